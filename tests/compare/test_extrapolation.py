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


def test_a_faster_approach_is_fitted_as_such_and_a_misfit_is_doubtful():
    limit = extrapolate([50, 100, 200], [1.08, 1.02, 1.005], [0.001] * 3)
    assert (limit.estimate, limit.note) == (pytest.approx(1), "the correction falls as N^−2")
    limit = extrapolate([50, 100, 200], [1.0, 1.03, 1.0], [0.001] * 3)
    assert (limit.doubtful, limit.note.split("; ")[-1]) == (True, "no power of N fits the sizes")


@pytest.mark.parametrize(
    ("sizes", "kept", "refused"),
    [([3, 6, 12], 1, True), ([20, 30, 40], 0.1, True), ([30, 60, 120], 0.1, False), ([10, 15, 20], 1, False)],
)
def test_flat_values_do_not_make_up_for_small_sizes(sizes, kept, refused):
    limit = extrapolate(sizes, [1, 1, 1], [0.01] * 3, kept_fraction=kept)
    assert (np.isnan(limit.estimate), limit.doubtful) == (refused, not refused)
    assert "small" in limit.note


@pytest.mark.parametrize("correction", [-3 * SIZES**-0.7, 0.5 / np.sqrt(SIZES)])
def test_the_systematic_error_covers_a_slow_approach(correction):
    slow = limits(2 + correction)
    assert np.mean([abs(each.estimate - 2) < 1.96 * each.stderr for each in slow]) < 0.5
    assert np.mean([each.low < 2 < each.high for each in slow]) > 0.9


@pytest.mark.parametrize(("slope", "widening"), [(0, 1.15), (-1, 1.4)])
def test_the_systematic_error_leaves_a_good_limit_alone(slope, widening):
    found = limits(1.535 + slope / SIZES)
    assert np.mean([each.error / each.stderr for each in found]) < widening
    assert 0.92 < np.mean([each.low < 1.535 < each.high for each in found]) < 0.99


@pytest.mark.parametrize(("phi", "sizes"), [(0.25, [50, 100, 200, 400]), (1 / 3, [100, 200, 400])])
def test_the_rounding_of_the_kept_weights_does_not_bend_the_fit(phi, sizes):
    sizes = np.array(sizes)
    values, errors = 2 * np.floor(phi * sizes + 0.5) / sizes - 0.5 / sizes, [0.001] * len(sizes)
    limit = extrapolate(sizes, values, errors, kept_fraction=phi)
    assert abs(limit.estimate - 2 * phi) < 0.1 * limit.stderr < 0.001
    assert not limit.doubtful
    assert fit_line(1 / sizes, values, errors).p_value < 0.01
