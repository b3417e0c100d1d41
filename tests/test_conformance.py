"""What every step, protocol, learner, ensemble and task key must do. A new registry entry is tested here.

A step that has a parameter with no default needs a line in `SPELT`, and a task key needs one in `TASKS`.
"""

import functools
import random
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from stored_runs import assert_same_rows, contents

import compare
import simulate
from compare.predictions import Predictor
from compare.variants import Variant
from simulate.learners import LEARNERS
from simulate.protocols import PROTOCOLS
from simulate.runner.measuring import measure_cell
from simulate.steps import STEPS, Reweighting, Step
from simulate.steps.prune import RULES
from simulate.store.grid import without_defaults
from simulate.study.protocol import parts
from simulate.tasks import RandomTasks
from simulate.tasks.ensembles import ENSEMBLES

SIZE = 12
GRID = {"seed": 11, "trials": 2, "sizes": SIZE, "alphas": [0.5, 0.75, 3], "phis": [0.5, 0.75]}
EFFORTS = {"sweeps": 8, "particles": 16}
AXES = {"overlaps": [0.8, 0.9], "rounds": [2, 3], "cycles": [2, 5]}  # others take their default and 0.5 more


def jitter(weights, rng):
    return np.abs(weights) + 0.3 * rng.random(weights.size)


def skew(weights):
    return np.mean(weights**3)


SPELT = {
    "transform": {"transform": jitter},
    "repeat": {"repeat": ["prune", "train"]},
    "noise": {"noise": 0.2},
}
TASKS = {
    "signs": {"signs": "positive"},
    "inhibitory": {"inhibitory": 0.25},
    "threshold": {"threshold": True},
    "input_rate": {"input_rate": 0.3},
    "output_rate": {"output_rate": 0.2},
    "teacher_density": {"teacher_density": 0.25},
    "label_noise": {"teacher_density": 0.5, "label_noise": [0, 0.1]},
    "input_spread": {"input_spread": [0, 1]},
    "input_correlation": {"input_correlation": 0.5, "teacher_density": 1},
}
CORE = {"protocols": ["dense", "magnitude", "random-retrain", "iterative"], "margins": [0, 0.2]}


def around(kind, spelt=None):
    """A protocol that gives the step something to do."""
    step = spelt or SPELT.get(kind, kind)
    start = ["initialise", {"train": "descent"}] if kind == "rewind" else ["train"]
    return [*start, {"prune": True, "keep": 0.8}, step] if STEPS[kind].needs_load else [step]


CASES = {
    **{f"step {kind}": {"protocol": {"mine": around(kind)}} for kind in STEPS},
    "all protocols": {"protocols": [*PROTOCOLS], "rule": jitter, "observables": [skew]},
    **{
        f"learner {learner}, {patterns}": CORE | {"learner": learner, "patterns": patterns}
        for learner in LEARNERS
        for patterns in ENSEMBLES
        if learner != "reconstruct"
    },
    **{
        f"rule {rule}": {
            "protocol": {"mine": ["train", {"prune": rule, "group": 4}, {"train": "reconstruct"}]}
        }
        for rule in RULES
    },
    **{f"task {key}": CORE | TASKS[key] for key in RandomTasks.model_fields},
}


def study_of(keys):
    axes = {
        key: AXES.get(key) or [each.model_fields[name].default + more for more in (0, 0.5)]
        for each in STEPS.values()
        for name, key in each.axes().items()
    }
    names = keys.get("protocols") or [*keys["protocol"]]
    steps = str([keys.get("protocol", {}).get(name) or PROTOCOLS[name] for name in np.atleast_1d(names)])
    used = {
        key: axes[key] for kind, step in STEPS.items() for key in step.axes().values() if f"'{kind}'" in steps
    }
    return simulate.Study(**GRID | EFFORTS | used | keys)


@dataclass
class Case:
    study: simulate.Study
    run: simulate.Run


@pytest.fixture(scope="module", params=CASES)
def case(request, tmp_path_factory):
    study = study_of(CASES[request.param])
    return Case(study, simulate.run(study, tmp_path_factory.mktemp("run"), jobs=1, progress=False))


def cells(model):
    return [point.cell for point in model.grids[0].points(SIZE, model.identity.protocols)]


def measured(study, arrange):
    """Each cell's outcome and readings in trial 1, with one fresh trial for each group of cells."""
    model, found = study.build(), {}
    for group in arrange([*dict.fromkeys(cells(model))]):
        trials = functools.cache(functools.partial(model.trial, SIZE, 1))
        for cell in group:
            state, readings = measure_cell(model, trials(model.task_values(cell)), SIZE, cell)
            found[cell] = state.outcome.label, readings
    return found


def shuffled(cells):
    return [random.Random(0).sample(cells, len(cells))]


def alone(cells):
    return [[cell] for cell in cells]


def assert_stored(run, found):
    rows = run.rows.query("trial == 1")
    assert len(rows) == len(found)
    for row in rows.to_dict("records"):
        protocol = run.model.protocols[row["protocol"]]
        parameters = without_defaults({name: row[name] for name in protocol.parameters}, protocol)
        ours = found[row["protocol"], row["patterns"], row["kept"], parameters]
        stored, readings = ([each[name] for name in ours[1]] for each in (row, ours[1]))
        assert row["outcome"] == ours[0], row
        assert stored == pytest.approx(np.array(readings, float), rel=1e-6, abs=1e-7, nan_ok=True), row


@pytest.mark.parametrize("arrange", [shuffled, alone])
def test_the_store_holds_what_any_order_of_cells_gives(case, arrange):
    outcomes = Counter(case.run.rows["outcome"])
    assert outcomes["measured"] + outcomes["unmixed"] > 0 == outcomes["raised"] + outcomes["undecided"]
    assert_stored(case.run, measured(case.study, arrange))


def test_a_step_that_remembers_other_cells_is_caught(tmp_path, monkeypatch):
    class Forgetful(Step, frozen=True):
        kind = "forgetful"

        def apply(self, state, trial):
            rng = trial.lasting.setdefault("one stream for all cells", trial.rng("noise"))
            return state.reweighted(trial.task, state.weights + rng.random(SIZE))

    monkeypatch.setitem(STEPS, "forgetful", Forgetful)
    study = study_of({"protocol": {"mine": around("forgetful")}})
    with pytest.raises(AssertionError, match="mine"):
        assert_stored(simulate.run(study, tmp_path, jobs=1, progress=False), measured(study, alone))


def test_two_workers_give_the_same_rows(case, tmp_path):
    assert_same_rows(simulate.run(case.study, tmp_path, jobs=2, progress=False), case.run)


def test_the_record_gives_back_the_steps_and_leaves_nothing_to_do(case):
    model, stored = case.study.build(), simulate.open_run(case.run.folder)
    for cell in cells(model):
        rebuilt = simulate.steps_of(stored.model, cell.protocol, cell.kept / SIZE, dict(cell.parameters))
        assert settings(rebuilt) == settings(model.steps(cell, SIZE))
    before = contents(stored.folder)
    simulate.run(case.study, stored.folder, jobs=1, progress=False)
    assert contents(stored.folder) == before


def settings(steps):
    return [
        (type(part), {name: getattr(value, "name", value) for name, value in part}) for part in parts(steps)
    ]


def test_a_run_is_read_without_the_registries(case, cache):
    rows = case.run.rows
    with ExitStack() as stack:
        for registry in STEPS, LEARNERS, PROTOCOLS, ENSEMBLES:
            stack.enter_context(mock.patch.dict(registry, clear=True))
        stranger = simulate.open_run(case.run.folder)
        pd.testing.assert_frame_equal(stranger.rows, rows)
        assert predicted(stranger.model) == set()


def predicted(model, phi=0.5):
    """The observables, and capacity, that get a prediction under some protocol of the model."""
    predictor, found = Predictor(model), set()
    for name, protocol in model.protocols.items():
        unset = [key for key, each in protocol.parameters.items() if each.default is None]
        variant = Variant(name, tuple((key, 0.9 if key == "p" else 0.1) for key in unset))
        answers = {each: predictor.at_load(variant, each, 100, 0.3, phi) for each in protocol.observables}
        answers["capacity"] = predictor.capacity(variant, phi)
        assert all(answer.note for answer in answers.values() if np.isnan(answer.theory))
        found |= {each for each, answer in answers.items() if not np.isnan(answer.theory)}
    return found


def identity(**keys):
    return study_of(keys).build().identity


def test_known_components_do_get_predictions():
    assert predicted(identity(protocols="magnitude")) >= {"success", "error", "overlap", "capacity"}


@pytest.mark.parametrize("kind", [kind for kind, step in STEPS.items() if step.apply is not Step.apply])
def test_a_variant_of_a_step_inherits_no_curve(monkeypatch, cache, kind):
    class Novel(STEPS[kind], frozen=True):
        def unrolled(self, phi):
            yield self.model_copy(update={"keep": phi} if "keep" in type(self).model_fields else {})

        def apply(self, state, trial):
            raise NotImplementedError

    monkeypatch.setitem(STEPS, kind, Novel)
    assert predicted(identity(protocol={"mine": around(kind)})) == set()


@pytest.mark.parametrize("kind", sorted(LEARNERS.keys() - {"reconstruct"}))
def test_only_a_learner_that_declares_errors_runs_on_inseparable_patterns(tmp_path, kind):
    study = study_of({"learner": kind, "protocols": "dense", "alphas": 6})
    rows = simulate.run(study, tmp_path, jobs=1, progress=False).rows
    assert set(rows["outcome"]) == {"measured" if LEARNERS[kind].makes_errors else "inseparable"}
    assert not rows["success"].any()
    kinds = set(compare.predict(study).query("observable == 'success'")["kind"])
    assert ("exact" in kinds) != LEARNERS[kind].makes_errors  # Cover's formula


@pytest.mark.parametrize("kind", sorted(LEARNERS.keys() - {"reconstruct"}))
def test_a_variant_of_a_learner_inherits_only_what_separability_decides(monkeypatch, cache, kind):
    class Novel(LEARNERS[kind], frozen=True):
        kind = "novel"

    monkeypatch.setitem(LEARNERS, "novel", Novel)
    separability = set() if Novel.makes_errors else {"success", "capacity"}
    assert predicted(identity(learner="novel", protocols=["magnitude", "magnitude-retrain"])) == set()
    assert predicted(identity(learner="novel", protocols="dense")) == separability


@pytest.mark.parametrize("change", [{"patterns": "novel"}, {"task": {"novel": 0.5}}], ids=str)
def test_an_unknown_ensemble_or_task_key_gets_no_curve(change):
    assert predicted(identity(protocols=[*PROTOCOLS], rule=jitter).model_copy(update=change)) == set()


def test_a_new_entrywise_step_gets_its_own_curve(tmp_path, monkeypatch):
    class Cube(Reweighting, frozen=True):
        kind = "cube"

        def function(self, weights):
            return weights**3

    monkeypatch.setitem(STEPS, "cube", Cube)
    study = simulate.Study(trials=30, sizes=400, alphas=0.1, protocol={"mine": ["train", "cube"]})
    table = compare.estimates(simulate.run(study, tmp_path, jobs=1, progress=False))
    (row,) = table.query("observable == 'overlap'").itertuples()
    assert row.theory == pytest.approx(3 / 15**0.5, abs=1e-3)  # E z⁴ / √(E z⁶) for Gaussian weights
    assert abs(row.estimate - row.theory) < 4 * row.stderr + 10 / 400 < 1 - row.theory
