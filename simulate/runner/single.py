"""Replaying one trial, to look at its patterns and weights."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from simulate.grid import Grid
from simulate.model import Model, build_model
from simulate.protocols import PROTOCOLS
from simulate.pruning import Floats
from simulate.store.folder import Run, open_run
from simulate.study import Study, load_study
from simulate.trial import Trial


@dataclass(frozen=True)
class Replay:
    """One result of a run, with the arrays behind it.

    Attributes
    ----------
    patterns
        P × N, with the labels folded in.
    dense_weights, weights
        Before and after the protocol, both of length N; None where there are none.
    outcome, errors, margin, overlap, value
        As in the run's rows.
    """

    patterns: Floats
    dense_weights: Floats | None
    weights: Floats | None
    outcome: str
    errors: int | None
    margin: float | None
    overlap: float | None
    value: float | None


def replay(
    run: str | Path | Run,
    n: int,
    trial: int,
    alpha: float | None = None,
    phi: float = 1.0,
    protocol: str = "dense",
    *,
    rounds: int = 8,
    overlap: float | None = None,
    study: Study | str | Path | None = None,
) -> Replay:
    """Recompute one trial of a run at one grid point. If the trial raised, so does this.

    Parameters
    ----------
    run
        The run, or its folder.
    n, trial
        The size, and the trial's index from 0.
    alpha, phi, protocol, rounds, overlap
        The grid point.
    study
        Needed if the run used plug-ins, since a stored run never chooses code to execute.
    """
    if not 0 <= trial < 2**32:
        raise ValueError(f"trials count from 0, so there is no trial {trial}")
    axes = {"sizes": n, "alphas": alpha, "phis": phi, "rounds": rounds, "overlaps": overlap}
    given = {key: value for key, value in axes.items() if value is not None}
    try:
        cell = next(Grid.model_validate(given | {"trials": 1, "protocols": protocol}).points(n)).cell
    except ValidationError as error:
        first = error.errors()[0]
        cause = " ".join([*map(str, first["loc"][:1]), first["msg"].removeprefix("Value error, ")])
        raise ValueError(f"there is no such grid point: {cause}") from error
    run = open_run(run)
    model = _model(run, study)
    needs = {"rule": model.rule, "rule-retrain": model.rule, "rare-event": model.identity.particles}
    if needs.get(cell.protocol, True) is None:
        raise ValueError(f"the protocol {cell.protocol} can be replayed only with a study that has it")
    instance = Trial(model, n, trial)
    result = PROTOCOLS[cell.protocol].measure(instance, cell)
    count = cell.patterns or int(result.value or 0)
    arrays = instance.patterns(count), instance.fit(count).weights, result.weights
    return Replay(*arrays, result.outcome.label, result.errors, result.margin, result.overlap, result.value)


def _model(run: Run, study: Study | str | Path | None) -> Model:
    stored = run.model
    if study is not None:
        model = (study if isinstance(study, Study) else load_study(study)).build()
    elif stored.has_plugins:
        raise ValueError(f"{run.folder} used plug-ins, which a run never loads by itself: pass its study")
    else:
        model = build_model(
            stored.seed, stored.patterns, stored.learner, stored.rule, stored.sweeps, stored.particles
        )
    try:
        stored.joined(model.identity)
    except ValueError as error:
        raise ValueError(f"{run.folder} cannot be replayed: {error}") from error
    return model
