"""Masks, Gardner's solution and Cover's count, against plain quadrature and known limits."""

import math

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import log_ndtr
from scipy.stats import norm

import theory
from theory import gaussian

LOADS = [0.01, 0.1, 1.0, 1.9, 1.999]


def normal_mean(function, low=-12.0, high=12.0):
    points = [x for x in (-1, -0.1, 0, 0.1, 1) if low < x < high]
    total = quad(lambda t: function(t) * math.exp(-t * t / 2), low, high, points=points, epsabs=1e-12)[0]
    return total / math.sqrt(2 * math.pi)


def test_the_far_tail_stays_finite():
    assert gaussian.log_tail(40.0) == pytest.approx(-804.6084, abs=1e-4)
    assert gaussian.hazard(40.0) == pytest.approx(40.02497, abs=1e-5)
    assert gaussian.overshoot(1e9, gaussian.hazard(1e9)) == pytest.approx(1e-9, rel=1e-12, abs=0)


@pytest.mark.parametrize("kept", [0.01, 0.2, 0.9, 0.999, 1.0])
def test_the_kept_mass_is_the_integral_beyond_the_threshold(kept):
    result = theory.overlap(kept)
    assert 2 * norm.sf(result.threshold) == pytest.approx(kept)
    assert result.mass == pytest.approx(2 * normal_mean(lambda t: t * t, result.threshold), abs=1e-10)
    assert result.overlap**2 == pytest.approx(result.mass)
    assert theory.overlap(kept, "random").mass == kept


@pytest.mark.parametrize("load", LOADS)
def test_gardner_solves_its_equations(load, hazard):
    result = theory.gardner(load)
    odds, margin = result.q / (1 - result.q), result.margin
    assert load * normal_mean(lambda t: hazard(math.sqrt(odds) * t) ** 2) == pytest.approx(odds, rel=1e-9)
    patterns = load * normal_mean(lambda t: log_ndtr(math.sqrt(odds) * t))
    assert result.entropy == pytest.approx((math.log(1 - result.q) + odds) / 2 + patterns, abs=1e-7)
    assert load * normal_mean(lambda t: (margin - t) ** 2, high=margin) == pytest.approx(1, abs=1e-9)


def test_gardner_at_both_ends():
    light, full = theory.gardner(1e-6), theory.gardner(2 - 1e-6)
    assert light.q / 1e-6 == pytest.approx(2 / math.pi, rel=1e-5)
    assert light.entropy / 1e-6 == pytest.approx(-math.log(2), rel=1e-5)
    assert light.margin == pytest.approx(1e3, rel=1e-5)
    assert (1 - full.q) / 1e-6 == pytest.approx(1 / 4, rel=1e-3)
    assert full.margin / 1e-6 == pytest.approx(math.sqrt(2 * math.pi) / 8, rel=1e-5)


@pytest.mark.parametrize("size", [1, 7, 100])
def test_cover_counts_the_dichotomies(size):
    counts = range(1, 4 * size + 1)
    expected = [sum(math.comb(count - 1, k) for k in range(size)) / 2 ** (count - 1) for count in counts]
    result = theory.cover(np.array(counts) / size, size)
    assert result.success == pytest.approx(expected, rel=1e-10, abs=0)
    assert result.kind == "exact"


def test_the_first_inseparable_count_has_mean_2n_plus_1_and_variance_2n():
    counts = np.arange(1, 400)
    probability = -np.diff(theory.cover(counts / 50, 50).success, prepend=1)
    assert probability @ counts == pytest.approx(101)
    assert probability @ (counts - 101) ** 2 == pytest.approx(100)


def test_pattern_counts_round_half_up_in_decimal():
    assert 1.005 * 100 < 100.5
    assert theory.cover(2.005, 100).success == theory.cover(2.01, 100).success < 0.5
    assert theory.capacity("random-retrain", 0.285, size=100).capacity == 0.58


def test_capacities_in_closed_form():
    assert theory.capacity("dense").capacity == 2
    assert theory.capacity("random-retrain", 0.3).capacity == 0.6
    best = theory.capacity("best-mask", [0.2, 0.5, 0.7, 0.9])
    assert best.capacity == pytest.approx([1.1408, 1.7965, 1.9551, 1.9983], abs=1e-4)
    assert best.kind == "estimate"
