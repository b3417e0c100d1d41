import numpy as np
import pytest

from simulate.capacity import extrapolate, fit_line

SIZES = np.array([100, 200, 400, 800])
ERRORS = np.array([0.006, 0.004, 0.006, 0.004])


def limits(values, repeats=300):
    rng = np.random.default_rng(0)
    return [extrapolate(SIZES, rng.normal(values, ERRORS), ERRORS) for _ in range(repeats)]


def test_values_far_from_their_limit_are_refused_although_they_fit_a_line():
    """Sparse 0/1 patterns, whose limit is near 2.43. The line gives 3.04."""
    limit = extrapolate([25, 50, 100], [0.34, 1.69, 2.36], [0.03] * 3)
    assert np.isnan(limit.estimate)
    assert "use larger sizes" in limit.note


def test_small_sizes_that_spoil_the_fit_are_left_out():
    limit = extrapolate([800, 25, 50, 100, 200, 400], [2.43, 0.34, 1.69, 2.41, 2.42, 2.43], [0.02] * 6)
    assert (limit.note, limit.doubtful) == ("without N = 25, 50", False)
    assert limit.low < 2.43 < limit.high < 2.5


def test_a_misfit_is_doubtful_and_its_interval_reaches_the_larger_sizes():
    limit = extrapolate([50, 100, 200], [1.1, 1.02, 1.01], [0.001] * 3)
    assert limit.estimate + limit.shift == pytest.approx(1)
    assert (limit.doubtful, limit.note) == (True, "the sizes do not fit a line in 1/N")
    assert limit.estimate + 10 * limit.stderr < 1 < limit.high


@pytest.mark.parametrize(
    ("sizes", "kept", "refused", "reason"),
    [
        ([3, 6, 12], 1, True, "too small"),
        ([20, 30, 40], 0.1, True, "too small"),
        ([30, 60, 120], 0.1, False, "N = 30 keeps fewer than 10"),
        ([10, 15, 20], 1, False, "below 40"),
        ([100, 110, 120], 1, False, "factor of 2"),
    ],
)
def test_flat_values_do_not_make_up_for_poor_sizes(sizes, kept, refused, reason):
    limit = extrapolate(sizes, [1, 1, 1], [0.01] * 3, kept_fraction=kept)
    assert (np.isnan(limit.estimate), limit.doubtful) == (refused, not refused)
    assert reason in limit.note


def test_the_systematic_error_covers_a_slow_approach():
    """The loads of 1% errors at φ = 0.9, where theory gives 1.855."""
    values, errors = 1.855 - np.array([0.148, 0.101, 0.050, 0.031]), 1.25 * ERRORS
    line, limit = fit_line(1 / SIZES, values, errors), extrapolate(SIZES, values, errors)
    assert line.intercept + 3 * line.intercept_stderr < 1.855 < limit.estimate + limit.systematic < 1.88
    slow = limits(2 - SIZES**-0.7 * 3)
    assert np.mean([abs(each.estimate - 2) < 1.96 * each.stderr for each in slow]) < 0.5
    assert np.mean([each.low < 2 < each.high for each in slow]) > 0.9


@pytest.mark.parametrize("slope", [0, -1])
def test_the_systematic_error_leaves_a_good_limit_alone(slope):
    found = limits(1.535 + slope / SIZES)
    assert np.mean([np.hypot(1, each.systematic / each.stderr) for each in found]) < 1.15
    assert 0.92 < np.mean([each.low < 1.535 < each.high for each in found]) < 0.99
