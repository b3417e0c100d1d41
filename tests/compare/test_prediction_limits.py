"""Where there is no prediction the row says why, and a stored prediction is never recomputed or stale."""

import shutil

import numpy as np
import pandas as pd
import pytest
import stored_runs

import compare
from compare.predictions import memory, predictor
from compare.variants import Variant
from theory import chain
from theory.protocols import DEFAULT_ROUNDS, PROTOCOLS

POINT = {"sizes": 16, "alphas": 0.5, "trials": 3}


def own(*steps, **keys):
    return POINT | {"protocol": {"mine": list(steps)}, "protocols": "mine"} | keys


def declared(function, step="prune", **keys):
    refit = ["train"] if step == "prune" else []
    return own("train", {step: function, "entrywise": True}, *refit, **keys)


@pytest.mark.parametrize(
    ("keys", "observable", "reason"),
    [
        (own("train", {"prune": lambda weights: weights}, "train"), "margin", "not declared entrywise"),
        (own("train", {"transform": lambda weights: weights}), "error", "not declared entrywise"),
        (own("train", {"prune": np.abs, "entrywise": True, "rescale": False}), "error", "rescale"),
        (own("train", "prune", "train", learner="perceptron"), "margin", "learner perceptron is not covered"),
        (own("train", "prune", {"train": "gibbs"}), "margin", "not as a refit"),
        (own("train", "search", "train"), "success", "the step search is not covered"),
        (own("train", "prune", "train", alphas=1.9), "margin", "no weights at this load"),
        (
            own("train", "prune", "train", teacher_density=1, label_noise=0.3),
            "success",
            "with a teacher, the width",
        ),
        (own("train", "prune", "grow", "train"), "margin", "straight after a max-margin fit"),
    ],
)
def test_a_row_without_theory_says_why(keys, observable, reason):
    (row,) = compare.predict(stored_runs.study(**keys)).query("observable == @observable").itertuples()
    assert np.isnan(row.theory)
    assert pd.isna(row.kind)
    assert reason in row.note


@pytest.mark.parametrize("step", ["prune", "transform"])
@pytest.mark.parametrize(
    "function",
    [
        lambda weights: weights / np.abs(weights).max(),
        lambda weights: weights - np.median(weights),
        lambda weights: np.cumsum(weights),
        lambda weights, patterns: weights * patterns.mean(axis=0),
        lambda weights, rng: weights + rng.random(weights.size),
    ],
    ids=["largest", "median", "position", "patterns", "chance"],
)
def test_a_false_declaration_is_refused_before_any_trial(tmp_path, step, function):
    with pytest.raises(ValueError, match="declared entrywise, but its answer for a weight depends on"):
        compare.predict(stored_runs.study(**declared(function, step)))
    with pytest.raises(ValueError, match="Remove entrywise"):
        stored_runs.run(tmp_path, **declared(function, step))
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("table", ["estimates", "capacity"])
def test_covers_formula_is_not_shown_for_a_required_margin(table):
    keys = POINT | {"protocols": ["dense", "magnitude", "random-retrain"], "phis": 1, "margins": [0, 0.2]}
    rows = compare.predict(stored_runs.study(**keys), table)
    assert {*rows.query("kind == 'exact'")["required_margin"]} == {0}


@pytest.mark.parametrize("name", PROTOCOLS)
def test_a_name_stands_for_the_same_steps_in_theory_and_in_a_study(name):
    model = stored_runs.study(**POINT, protocols=name).build().identity
    simulated = predictor.Predictor(model)._translated(Variant(name, ()), 0.3)
    aliased = PROTOCOLS[name](chain.Train(), 0.3, DEFAULT_ROUNDS)
    for one, other in zip(simulated, aliased, strict=True):
        if isinstance(one, chain.Transform):
            weights = np.linspace(-2, 2, 9)
            np.testing.assert_array_equal(one.function(weights), other.function(weights))
        else:
            assert one == other


@pytest.fixture
def computed(monkeypatch, cache):
    """Grows by one for each prediction that is worked out."""
    calls, task_of = [], predictor.task_of
    monkeypatch.setattr(predictor, "task_of", lambda *given: calls.append(given) or task_of(*given))
    return calls


def test_a_second_look_computes_nothing(tmp_path, computed):
    def look():
        figures = (compare.figure_data(tmp_path, name) for name in ("success", "error-margin"))
        return [compare.estimates(tmp_path), compare.capacities(tmp_path), *figures]

    stored_runs.run(tmp_path, protocols=["dense", "random-retrain"])
    first = look()
    assert computed
    computed.clear()
    for before, after in zip(first, look(), strict=True):
        pd.testing.assert_frame_equal(before, after)
    assert not computed


def test_changed_source_or_a_damaged_answer_is_computed_again(tmp_path, computed, cache, monkeypatch):
    first = compare.estimates(stored_runs.run(tmp_path, **POINT))
    count, path = len(computed), next(cache.rglob("output.pkl"))
    damaged = bytearray(path.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    path.write_bytes(damaged)
    pd.testing.assert_frame_equal(compare.estimates(tmp_path), first)
    assert len(computed) == count + 1
    monkeypatch.setattr(memory, "_source_digest", lambda: "another version")
    compare.estimates(tmp_path)
    assert len(computed) == 2 * count + 1


@pytest.mark.filterwarnings("ignore:Unable to write")
def test_a_folder_that_cannot_hold_answers_only_costs_time(cache):
    cache.rmdir()
    cache.write_text("a file in the way")
    assert memory.Memory().recall("question", lambda: 42) == 42


def test_reading_a_run_leaves_no_pickle_in_it(tmp_path, cache):
    before = stored_runs.contents(stored_runs.run(tmp_path, **POINT).folder)
    compare.estimates(tmp_path)
    assert stored_runs.contents(tmp_path) == before
    assert any(cache.rglob("*.pkl"))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (own("train", "prune"), own("train", "prune", "ternary")),
        (own("train", "prune"), own("train", "prune", signs="positive")),
        (own("train", "prune"), own("train", "prune", learner="lp")),
        (declared(lambda weights: weights), declared(lambda weights: weights**2)),
    ],
    ids=["steps", "task", "learner", "function"],
)
def test_the_predictions_of_another_model_are_not_taken_over(tmp_path, cache, one, other):
    first = compare.estimates(stored_runs.run(tmp_path / "one", **one))
    run = stored_runs.run(tmp_path / "other", **other)
    found = compare.estimates(run)
    assert not found["theory"].equals(first["theory"])
    shutil.rmtree(cache)
    pd.testing.assert_frame_equal(found, compare.estimates(run))
