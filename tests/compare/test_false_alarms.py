import numpy as np
import pandas as pd
import pytest
from scipy import stats

import compare
import simulate
from compare.agreement import assess, mean_p_value

REPEATS = 20_000
ALLOWED = 0.01 + 3 * np.sqrt(0.01 / REPEATS)


def flagged(size, trials, shift=0.0):
    """How often thresholds drawn from Cover's law are flagged, each as a table of one row."""
    draws = size + 1 + np.random.default_rng(size).negative_binomial(size, 0.5, (REPEATS, trials))
    table = pd.DataFrame({"estimate": draws.mean(axis=1), "stderr": stats.sem(draws, axis=1)}).assign(
        observable="threshold",
        trials=trials,
        patterns=0,
        theory=2 * size + 1 + shift * np.sqrt(2 * size / trials),
        theory_spread=np.sqrt(2 * size),
        kind=np.arange(REPEATS),  # the correction for many tests is within a kind
    )
    return (~compare.assess(table)["agreement"].isin(["agrees", "too few trials"])).mean()


@pytest.mark.parametrize("size", [1, 20])
@pytest.mark.parametrize("trials", [2, 3, 10, 100])
def test_a_right_prediction_is_flagged_at_most_once_in_a_hundred(size, trials):
    assert flagged(size, trials) < ALLOWED


@pytest.mark.parametrize(("trials", "shift"), [(10, 6), (100, 4)])
def test_a_wrong_prediction_is_still_flagged(trials, shift):
    assert flagged(20, trials, shift) > 0.85


@pytest.mark.parametrize("trials", [2, 3, 5, 12, 30, 100])
@pytest.mark.parametrize("law", ["normal", "skewed", "tied"])
def test_means_raise_few_false_alarms_and_a_dozen_trials_have_power(law, trials):
    rng, shape = np.random.default_rng(0), (REPEATS, trials)
    values = {
        "normal": rng.normal(size=shape),
        "skewed": rng.gamma(4, size=shape) - 4,
        "tied": rng.choice([-2, -1, 1, 2], shape, p=[0.1, 0.4, 0.4, 0.1]),
    }[law]
    values = values[values.std(axis=1) > 0]
    residual = values.mean(axis=1) / stats.sem(values, axis=1)
    assert (mean_p_value(residual, trials) < 0.01).mean() < ALLOWED
    assert trials < 12 or (mean_p_value(residual + 6, trials) < 0.01).mean() > 0.9


def labels(gaps, sizes, trials=12, stderr=0.001, rows=1):
    """The labels of a mean that is so far from its limit at each size, in a table with other rows."""
    table = pd.DataFrame({"n": sizes, "estimate": gaps}).merge(pd.Series(range(rows), name="alpha"), "cross")
    table = table.assign(protocol="mine", phi=0.5, parameters="", observable="margin", theory=0.0)
    table = compare.assess(table.assign(kind="asymptotic", trials=trials, stderr=stderr))
    return list(table.query("alpha == 0")["agreement"])


def test_only_a_gap_that_shrinks_is_a_finite_size_shift():
    sizes = np.array([100, 200, 400])
    assert labels(8 / sizes, sizes) == labels(0.4 / np.sqrt(sizes), sizes) == ["finite-size shift"] * 3
    assert labels([0.08] * 3, sizes) == labels(0.08 + 2 / sizes, sizes) == ["persistent gap"] * 3
    assert labels([0.08], [400]) == ["differs at this N"]
    assert labels([0.008, 0.008], [100, 110], trials=100) == ["differs at this N"] * 2


@pytest.mark.parametrize(
    ("residual", "trials", "label"),
    [
        (81, 12, "differs at this N"),
        (8, 12, "too few trials"),
        (81, 3, "too few trials"),
        (1, 3, "too few trials"),
        (1, 12, "agrees"),
    ],
)
def test_a_large_residual_never_agrees_however_long_the_table(residual, trials, label):
    assert labels([residual * 0.001], [400], trials, rows=1000) == [label]


def test_a_proportion_that_no_outcome_could_flag_does_not_agree():
    table = pd.DataFrame({"trials": [10] * 50 + [100], "estimate": 0.5, "theory": 0.5})
    found = compare.assess(table.assign(observable="success", kind="exact"))["agreement"]
    assert list(found[-2:]) == ["too few trials", "agrees"]


@pytest.mark.parametrize("trials", [3, 12])
def test_a_dozen_trials_show_that_pruning_helps_and_three_are_too_few(tmp_path, trials):
    keys = {"sizes": 100, "teacher_density": 0.05, "alphas": [1, 1.5, 2], "phis": [0.05, 0.1, 0.2, 0.4, 0.8]}
    study = simulate.Study(trials=trials, protocols=["dense", "magnitude"], **keys)
    table = compare.differences(simulate.run(study, tmp_path, jobs=1))
    best = table.query("observable == 'generalisation'").sort_values("difference").iloc[0]
    assert best["differs"] == (trials == 12)
    assert ("too few trials" in best["note"]) == (trials == 3)


def test_two_equal_values_have_no_error_bar_and_raise_no_alarm(tmp_path):
    study = simulate.Study(seed=58, trials=2, sizes=20, protocols="first-inseparable")
    (row,) = compare.estimates(simulate.run(study, tmp_path, jobs=1)).itertuples()
    assert (row.kind, row.agreement) == ("exact", "too few trials")
    assert np.isnan([row.stderr, row.low, row.high]).all()
    assert "same value" in row.note


def test_a_unanimous_outcome_has_an_error(tmp_path):
    study = simulate.Study(trials=5, sizes=20, alphas=0.1, phis=0.9, protocols="magnitude")
    rows = compare.estimates(simulate.run(study, tmp_path, jobs=1)).set_index("observable")
    assert list(rows.loc[["success", "error"], "estimate"]) == [1, 0]
    assert (rows["stderr"].drop("silent") > 0).all()


def test_the_solvers_threshold_is_not_credited_to_a_constrained_learner(tmp_path):
    study = simulate.Study(
        trials=5, sizes=10, protocols="first-inseparable", learner=lambda patterns: abs(patterns.sum(axis=0))
    )
    (row,) = compare.estimates(simulate.run(study, tmp_path, jobs=1)).itertuples()
    assert (row.theory, row.kind) == (21, "exact")
    assert "the learner plays no part" in row.note


def test_a_gap_within_the_predictions_numerical_error_is_no_alarm():
    row = {"protocol": "p", "n": 100, "observable": "margin", "kind": "asymptotic", "trials": 200}
    row |= {"estimate": 0.0043, "stderr": 0.0002, "theory": 0.0029}
    verdicts = [
        assess(pd.DataFrame([row | {"theory_error": each}]))["agreement"].item() for each in (0, 0.002)
    ]
    assert verdicts == ["differs at this N", "agrees"]
