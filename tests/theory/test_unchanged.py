"""Pruning without retraining: the error fraction, the probability of no error, and their capacities."""

import math

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import log_ndtr, ndtr, owens_t
from scipy.stats import norm

import theory
from theory.masks import removed_mass_rule

CORNERS = [(load, kept) for load in (0.01, 1.0, 1.999) for kept in (0.01, 0.5, 0.99)]


def gain(kept):
    mass = theory.overlap(kept).mass
    return math.sqrt(mass / (1 - mass))


def max_margin_error(margin, c):
    return ndtr(margin) * ndtr(-c * margin) + ndtr(-margin) / 2 - owens_t(margin, c)


@pytest.mark.parametrize(("load", "kept"), CORNERS)
def test_max_margin_error_matches_its_closed_form(load, kept):
    expected = max_margin_error(theory.gardner(load).margin, gain(kept))
    assert theory.pruned_error(load, kept).error == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("load", "kept"), CORNERS)
def test_gibbs_error_matches_nested_quadrature(load, kept):
    q, c = theory.gardner(load).q, gain(kept)
    width = math.sqrt(1 - q)

    def given(t):
        centre = math.sqrt(q) * t
        low, high = max(centre - 9 * width, 0), min(max(centre, 0) + 9 * width, 9 / c)
        log_norm = log_ndtr(centre / width) + t * t / 2 + math.log(2 * math.pi * width)

        def integrand(u):
            return ndtr(-c * u) * math.exp(-(((u - centre) / width) ** 2) / 2 - log_norm)

        return quad(integrand, low, high, epsabs=1e-10)[0] if low < high else 0.0

    expected = quad(given, -7, 7, points=[-width, 0, width, 5 * width], epsabs=1e-9)[0]
    assert theory.pruned_error(load, kept, "gibbs").error == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("learner", ["max-margin", "gibbs"])
def test_the_error_runs_from_chance_to_zero(learner):
    errors = theory.pruned_error([[0.5], [1.999]], [1e-14, 0.01, 0.5, 0.9, 1], learner).error
    assert errors[:, 0] == pytest.approx(0.5, abs=1e-5)
    assert (np.diff(errors) <= 0).all()
    assert (errors[:, -1] == 0).all()


def test_a_free_gibbs_solution_errs_by_the_angle():
    error = theory.pruned_error(1e-9, 0.3, "gibbs", "random").error
    assert error == pytest.approx(math.acos(math.sqrt(0.3)) / math.pi, abs=1e-8)


@pytest.mark.parametrize("learner", ["max-margin", "gibbs"])
def test_the_independent_rate_at_zero_overlap_halves_per_pattern(learner):
    assert theory.independent_rate(1.5, 0, learner).rate == pytest.approx(-1.5 * math.log(2))


def test_capacity_with_one_percent_of_errors():
    kept = [0.2, 0.5, 0.7, 0.9]
    loads = theory.capacity("magnitude", kept, tolerance=0.01).capacity
    assert loads == pytest.approx([0.26, 0.83, 1.34, 1.86], abs=0.005)
    assert theory.pruned_error(loads, kept).error == pytest.approx(0.01, abs=1e-8)


def test_capacity_with_a_tolerance_saturates():
    assert theory.capacity("magnitude", [0.99, 1]).capacity.tolist() == [0, 2]
    assert theory.capacity("magnitude", 0.5, tolerance=0.4).capacity == 2
    assert theory.capacity("magnitude", 0.5, tolerance=0.01, learner="gibbs").capacity == 0


def test_the_half_success_load_declines_slowly_with_size():
    result = theory.capacity("magnitude", [0.5, 0.9], size=[[200], [10**6]])
    assert result.capacity == pytest.approx(np.array([[0.74, 1.81], [0.39, 1.68]]), abs=0.01)
    assert result.kind == "estimate"
    assert theory.pruned_success(result.capacity[1], [0.5, 0.9], 10**6).success == pytest.approx(
        0.5, abs=1e-4
    )


def test_success_is_covers_when_nothing_is_removed_and_close_to_it_when_little_is():
    loads = np.linspace(1.8, 2.2, 5)
    whole, cover = theory.pruned_success(loads, 1, 1000), theory.cover(loads, 1000).success
    assert whole.kind == "exact"
    assert whole.success == pytest.approx(cover)
    assert theory.pruned_success(loads, 0.999, 1000).success == pytest.approx(cover, abs=0.01)


def test_success_at_large_size_is_the_leading_order():
    error = theory.pruned_error(0.39, 0.5).error
    assert theory.pruned_success(0.39, 0.5, 10**6).success == pytest.approx(
        math.exp(-0.39e6 * error), abs=2e-3
    )


@pytest.mark.parametrize("mask", ["magnitude", "random"])
@pytest.mark.parametrize("size", [100, 10**6])
def test_success_is_a_probability_that_falls_with_load_and_pruning(size, mask):
    loads = np.array([0.01, 0.3, 1, 1.9, 1.999, 2.2, 50])
    success = theory.pruned_success(loads[:, None], [0.01, 0.5, 0.99, 1], size, mask).success
    assert ((success >= 0) & (success <= 1)).all()
    assert (np.diff(success, axis=0) < 1e-6).all()
    assert (np.diff(success[:-1], axis=1) > -0.01).all()


def test_the_removed_mass_at_finite_size_matches_sampled_weights():
    squares = np.sort(np.random.default_rng(1).standard_normal((40_000, 20)) ** 2)
    sampled = squares[:, :10].sum(axis=1) / squares.sum(axis=1)
    nodes, weights = removed_mass_rule(10, 20, "magnitude")

    def residual(values, expected):
        return abs(values.mean() - expected) / (values.std() / math.sqrt(len(values)))

    assert residual(sampled, weights @ nodes) < 4
    assert residual(sampled**2, weights @ nodes**2) < 4
    assert residual(sampled, 1 - theory.overlap(0.5).mass) > 4  # control: the limit N → ∞


@pytest.mark.parametrize(("load", "kept"), [(0.8, 25), (1.7, 45)])
def test_success_matches_sampling_its_own_formula(load, kept):
    rng, size, draws = np.random.default_rng(2), 50, 20_000
    limit = theory.gardner(load).margin
    first, second, fourth = (
        quad(lambda t, k: (limit - t) ** k * norm.pdf(t), -12, limit, args=(k,))[0] for k in (1, 2, 4)
    )
    variance = (load * (fourth - second**2) - 2) / (2 * load * first) ** 2
    margin = rng.normal(limit, math.sqrt(variance / size), draws)
    squares = np.sort(rng.standard_normal((draws, size)) ** 2)
    c = np.sqrt(squares[:, -kept:].sum(axis=1) / squares[:, :-kept].sum(axis=1))
    sampled = (margin > 0) * (1 - max_margin_error(margin, c)) ** (load * size)
    tolerance = 4 * sampled.std() / math.sqrt(draws)
    assert abs(sampled.mean() - theory.pruned_success(load, kept / size, size).success) < tolerance
    leading = math.exp(-load * size * theory.pruned_error(load, kept / size).error)
    assert abs(sampled.mean() - leading) > tolerance  # control: no fluctuations
