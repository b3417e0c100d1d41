import numpy as np
import pandas as pd
import pytest

import compare
import simulate
from simulate.capacity import crossing, extrapolate

LOADS = np.arange(1.2, 2.85, 0.1)


def capacities(folder, tolerance=0.0, **keys):
    return compare.capacities(simulate.run(simulate.Study(**keys), folder, jobs=1), tolerance)


def cover_crossing(size, trials, rng):
    """By Cover's formula, the first inseparable count is 1 + the tosses that a coin needs for N heads."""
    first = size + rng.negative_binomial(size, 0.5, trials) + 1
    counts = np.round(LOADS * size)
    return crossing(pd.DataFrame(1.0 * (counts < first[:, None]), columns=counts), size)


def nominal(covered):
    return abs(np.mean(covered) - 0.95) < 3 * np.sqrt(0.95 * 0.05 / len(covered))


@pytest.fixture(scope="module")
def experiments():
    rng = np.random.default_rng(1)
    return [[cover_crossing(size, 100, rng) for size in (50, 100, 200)] for _ in range(150)]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    alphas = {"start": 0.1, "stop": 2.8, "step": 0.1}
    protocols = ["dense", "magnitude", "magnitude-retrain", "random-retrain"]
    study = simulate.Study(trials=200, sizes=[20, 40, 80], alphas=alphas, phis=0.5, protocols=protocols)
    return simulate.run(study, tmp_path_factory.mktemp("run"), jobs=1)


def test_intervals_of_the_50_percent_load_cover_at_their_nominal_rate(experiments):
    found = [one for sizes in experiments for one in sizes]
    assert nominal([one.low <= 2 <= one.high for one in found])
    assert not nominal([one.low <= 2.02 <= one.high for one in found])


def test_intervals_of_the_limit_cover_at_their_nominal_rate(experiments):
    fits = [
        extrapolate([50, 100, 200], [one.load for one in sizes], [one.stderr for one in sizes])
        for sizes in experiments
    ]
    assert nominal([fit.low <= 2 <= fit.high for fit in fits])
    assert not nominal([fit.low <= 2.03 <= fit.high for fit in fits])
    assert nominal([fit.p_value > 0.05 for fit in fits])


@pytest.mark.parametrize(
    ("protocol", "known"), [("dense", 2), ("random-retrain", 1), ("magnitude-retrain", 1.535)]
)
def test_limits_match_known_capacities(run, protocol, known):
    (limit,) = compare.capacities(run).query("protocol == @protocol and n == inf").itertuples()
    assert limit.theory == pytest.approx(known, abs=1e-3)
    assert abs(limit.capacity - known) < 3 * limit.stderr < abs(limit.capacity - 1.15 * known)
    assert abs(limit.width_exponent - 0.5) < 3 * limit.width_exponent_stderr < 0.5


def test_unchanged_weights_are_extrapolated_only_with_a_tolerance(run):
    *sizes, limit = compare.capacities(run).query("protocol == 'magnitude'").itertuples()
    assert all(row.low < row.capacity < row.high for row in sizes)
    assert np.isnan(limit.capacity)
    assert "falls slowly to 0" in limit.note
    (limit,) = compare.capacities(run, 0.01).query("protocol == 'magnitude' and n == inf").itertuples()
    assert abs(limit.residual) < 3


def test_only_a_learner_with_that_theory_is_said_to_fall_to_zero(tmp_path):
    table = capacities(
        tmp_path, trials=2, sizes=10, alphas=0.5, phis=0.5, protocols="magnitude", learner="l1"
    )
    assert table["note"].iloc[-1].endswith("no theory here says how the 50% load depends on N")


def test_tiny_sizes_are_not_extrapolated(tmp_path):
    keys = {"trials": 100, "sizes": [2, 3, 4], "alphas": [0.5, 1, 1.5, 2, 2.5, 3], "patterns": "binary"}
    *sizes, limit = capacities(tmp_path, protocols="dense", **keys).itertuples()
    assert all(row.stderr > 0 for row in sizes)
    assert np.isnan([limit.capacity, limit.low, limit.residual]).all()
    assert "too small" in limit.note


def test_the_systematic_error_counts_in_the_interval_and_the_residual(run):
    limits = compare.capacities(run, 0.03).dropna(subset="systematic")
    error = np.hypot(limits["stderr"], limits["systematic"])
    assert limits["systematic"].max() > 0
    assert list(limits["high"] - limits["capacity"]) == pytest.approx(list(1.96 * error), rel=1e-4)
    assert list(limits["residual"] * error) == pytest.approx(list(limits["capacity"] - limits["theory"]))


def test_two_sizes_are_not_extrapolated(tmp_path):
    table = capacities(tmp_path, trials=50, sizes=[10, 20], alphas=LOADS, protocols="dense")
    assert list(table["capacity"].notna()) == [True, True, False]
    assert "needs 3 sizes" in table["note"].iloc[-1]


@pytest.mark.parametrize(("alphas", "side"), [([0.5, 1], "above 1"), ([3, 4], "below 3")])
def test_a_crossing_off_the_grid_is_not_guessed(tmp_path, alphas, side):
    row = capacities(tmp_path, trials=30, sizes=20, alphas=alphas, protocols="dense").iloc[0]
    assert np.isnan(row["capacity"])
    assert row["note"] == f"not bracketed by the grid: it lies {side}"


def test_a_coarse_grid_gives_its_bracket_and_no_false_precision(tmp_path):
    row = capacities(tmp_path, trials=30, sizes=40, alphas=[1, 4], protocols="dense").iloc[0]
    assert (row["low"], row["high"]) == (1, 4)
    assert np.isnan([row["capacity"], row["stderr"]]).all()
    assert "too coarse" in row["note"]


def test_the_capacity_is_the_first_fall_of_a_curve_that_recovers(tmp_path):
    keys = {"sizes": 300, "teacher_density": 0.05, "phis": 0.06, "protocols": "magnitude-retrain"}
    row = capacities(tmp_path, trials=20, alphas=[0.25, 0.5, 1, 2, 24], **keys).iloc[0]
    assert row["low"] < 0.45 < row["high"] < 1
    assert "success recovers at α = 24" in row["note"]


def test_a_load_with_ten_weights_has_no_bias():
    rng = np.random.default_rng(3)
    found = [cover_crossing(10, 200, rng) for _ in range(1000)]
    bias = np.mean([(one.load - 2) / one.stderr for one in found])
    assert abs(bias) < 0.1 + 2 / np.sqrt(len(found))
