"""Replaying one trial, to look at its patterns and weights."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from simulate.common.arrays import Floats
from simulate.common.counts import rounded_count
from simulate.common.keys import in_one_line, known_name
from simulate.common.streams import stream_checksums
from simulate.plugins.loading import Loader
from simulate.protocols import PROTOCOLS
from simulate.runner.checking import checked_identity
from simulate.runner.local import run_locally
from simulate.runner.measuring import measure_cell
from simulate.runner.probes import Prober
from simulate.store.grid import Cell, without_defaults
from simulate.store.run import Run, open_run
from simulate.study import Study, load_study
from simulate.study.building import read_protocol
from simulate.study.grid_keys import GridKeys
from simulate.study.model import Model
from simulate.study.protocol import MARGIN
from simulate.study.stored import stored_protocol
from simulate.tasks import InputSource, Task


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
    threshold
        θ, on the scale of ``weights``.
    task
        The patterns with their labels, constraints and teacher.
    """

    patterns: Floats
    dense_weights: Floats | None
    weights: Floats | None
    outcome: str
    errors: int | None
    margin: float | None
    overlap: float | None
    value: float | None
    threshold: float = 0.0
    task: Task | None = None


def replay(
    run: str | Path | Run,
    n: int,
    trial: int,
    alpha: float | None = None,
    phi: float = 1.0,
    protocol: str = "dense",
    *,
    study: Study | str | Path | None = None,
    **parameters: float,
) -> Replay:
    """Recompute one trial of a run at one grid point. If the trial raised, so does this.

    Parameters
    ----------
    run
        The run, or its folder.
    n, trial
        The size, and the trial's index from 0.
    alpha, phi, protocol
        The grid point.
    study
        Needed if the run used the user's code or data, since a stored run never chooses code to execute.
    **parameters
        Any other parameter of the grid point, by the name of its column, such as ``rounds`` or ``p``.
    """
    if not 0 <= trial < 2**32:
        raise ValueError(f"trials count from 0, so there is no trial {trial}")
    run = open_run(run)
    name = known_name(protocol, [*dict.fromkeys([*PROTOCOLS, *run.model.protocols])], "protocol")
    with in_one_line(f"{run.folder} cannot be replayed"):
        model = _stored_model(run, name) if study is None else _checked_model(run, study, name)
    with in_one_line("there is no such grid point"):
        cell = _cell(model, name, n, alpha, phi, parameters)

    instance = model.trial(n, trial, model.task_values(cell))
    state, found = measure_cell(model, instance, n, cell)
    task = instance.tasks(cell.patterns or int(found.get("value") or 0))
    errors, margin, overlap, value = map(found.get, ("errors", "margin", "overlap", "value"))
    numbers = None if errors is None else int(errors), margin, overlap, value
    return Replay(
        task.patterns, state.dense, state.weights, state.outcome.label, *numbers, state.threshold, task
    )


def _stored_model(run: Run, name: str) -> Model:
    stored = run.model
    if stored.has_own_parts:
        raise ValueError("it used plug-ins or data, which a run never loads by itself: pass its study")
    today = {
        key: each.model_copy(update={"outdated": ""}) for key, each in stored.protocols.items() if key == name
    }
    stored.joined(stored.model_copy(update={"protocols": today, **stream_checksums()}))
    return Model(stored, (), stored.task, InputSource(stored.patterns), {name: stored_protocol(stored, name)})


def _checked_model(run: Run, study: Study | str | Path, name: str) -> Model:
    study = study if isinstance(study, Study) else load_study(study)
    model = study.build()
    run.model.joined(checked_identity(Prober(model, model, partial(run_locally, jobs=1)), run.folder))
    if name not in (*PROTOCOLS, *study.protocol):
        raise ValueError(f"the study does not define its protocol {name}")
    return replace(model, protocols={name: model.protocols.get(name) or read_protocol(study, name, Loader())})


def _cell(
    model: Model, name: str, size: int, alpha: float | None, phi: float, given: dict[str, float]
) -> Cell:
    protocol = model.protocols[name]
    axes = MARGIN | protocol.axes.parameters
    values = protocol.values(
        {known_name(key, axes, f"parameter of {name}"): each for key, each in given.items()}
    )
    description = protocol.described([protocol.steps(values)], ())
    if description.loaded and alpha is None:
        raise ValueError(f"the protocol {name} needs alpha")
    keys = GridKeys.model_validate(
        {"sizes": size, "alphas": alpha or (), "phis": phi, "margins": values["required_margin"]}
    )
    cell = Cell(
        name,
        rounded_count(keys.alphas[0], size) if description.loaded and keys.alphas else 0,
        rounded_count(phi, size) if description.pruned else size,
        without_defaults({key: values[key] for key in description.parameters}, description),
    )
    if not cell.kept or (description.loaded and not cell.patterns):
        raise ValueError(f"it has no {'pattern' if cell.kept else 'weight'} at size {size}")
    return cell
