"""One round of pruning and retraining, and the recursion over several."""

import math

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import ndtr

import theory
from theory import chain
from theory.chain.question import Question
from theory.chain.solutions import sampled_solution


def strain(load, kept, target, p):
    """α E z² over φ(1 − p²/m), by adaptive quadrature in t. The margin `target` is reachable below 1."""
    margin, spread = theory.gardner(load).margin, math.sqrt(1 - p * p)

    def mean(b, power):
        def integrand(t):
            multiplier, centre = max(margin - t, 0), target - p * max(margin, t)
            floor = b * multiplier
            cut = (floor - centre) / spread
            edge = spread * math.exp(-cut * cut / 2) / math.sqrt(2 * math.pi)
            first = floor * ndtr(cut) + centre * ndtr(-cut) + edge
            second = floor**2 * ndtr(cut) + (centre**2 + spread**2) * ndtr(-cut) + (centre + floor) * edge
            return (multiplier * first if power == 1 else second) * math.exp(-t * t / 2)

        points = [margin + spread * step for step in (-10, 0, 5)]
        return quad(integrand, -30, 30, points=[0, *points], epsabs=1e-14)[0] / math.sqrt(2 * math.pi)

    b = brentq(mean, -50, 0, args=(1,))
    return load * mean(b, 2) / (kept * (1 - p * p / theory.overlap(kept).mass))


@pytest.mark.parametrize(("load", "kept"), [(0.01, 0.01), (0.05, 0.01), (0.05, 0.5), (1, 0.3), (1.999, 0.97)])
def test_the_retrained_margin_is_just_reachable_at_the_best_overlap(load, kept):
    result = theory.retrained(load, kept)
    low, high = result.margin / theory.gardner(load).margin, theory.overlap(kept).overlap
    step = 0.05 * min(result.overlap - low, high - result.overlap)
    below, at, above = (strain(load, kept, result.margin, result.overlap + k * step) for k in (-1, 0, 1))
    assert at == pytest.approx(1, abs=1e-5)
    assert min(below, above) > at


@pytest.mark.parametrize(("load", "kept"), [(0.01, 0.01), (0.01, 0.9), (0.9, 0.5), (1.9, 0.99)])
def test_a_random_mask_leaves_a_dense_perceptron_at_a_higher_load(load, kept):
    margin = theory.retrained(load, kept, mask="random").margin
    assert margin == pytest.approx(theory.gardner(load / kept).margin, abs=1e-6)


@pytest.mark.parametrize("kept", [0.01, 0.5, 0.99])
def test_a_random_mask_fails_at_twice_the_kept_fraction(kept):
    result = theory.retrained(2 * kept * np.array([1 - 1e-5, 1 + 1e-5]), kept, mask="random")
    assert result.separable.tolist() == [True, False]


def test_at_light_load_retraining_returns_the_pruned_vector():
    result, cosine = theory.retrained(1e-6, 0.2), theory.overlap(0.2).overlap
    assert result.overlap == pytest.approx(cosine, abs=1e-5)
    assert result.margin / theory.gardner(1e-6).margin == pytest.approx(cosine, abs=1e-5)


@pytest.mark.parametrize("rounds", [1, 8])
def test_keeping_everything_changes_nothing(rounds):
    result = theory.retrained([0.01, 1.999], 1, rounds)
    assert result.margin == pytest.approx(theory.gardner([0.01, 1.999]).margin)
    assert result.overlap.tolist() == [1, 1]
    assert theory.capacity("iterative", 1, rounds=rounds).capacity == 2


def test_the_capacity_is_where_the_margin_vanishes_and_inverts_to_the_fewest_weights():
    kept = np.array([0.01, 0.5, 0.95])
    loads = theory.capacity("magnitude-retrain", kept).capacity
    assert (2 * kept < loads).all()
    assert (loads < theory.capacity("best-mask", kept).capacity).all()
    assert theory.retrained(loads * (1 - 1e-6), kept).separable.all()
    assert not theory.retrained(loads * (1 + 1e-6), kept).separable.any()
    assert theory.fewest_weights(loads).kept_fraction == pytest.approx(kept, abs=1e-7)


@pytest.mark.parametrize("rounds", [1, 2])
def test_above_the_capacity_the_result_says_inseparable(rounds):
    result = theory.retrained([1.8, 2, 5], 0.5, rounds)
    assert not result.separable.any()
    assert (result.margin == 0).all()
    assert np.isnan(result.overlap).all()


@pytest.mark.parametrize(("load", "kept"), [(0.01, 0.01), (0.5, 0.2), (1.3, 0.5), (1.99, 0.9)])
def test_one_round_of_the_chain_is_the_one_shot_theory(load, kept):
    one_shot = theory.retrained(load, kept)
    found = sampled_solution(Question(chain.rounds(kept)), load)
    margin, overlap, error = found.margin, found.overlap, found.numerical_error.margin
    assert error < 1e-3
    assert abs(margin - one_shot.margin) < 2 * error + one_shot.numerical_error
    assert overlap == pytest.approx(one_shot.overlap, abs=1e-3)
    assert abs(margin - theory.retrained(load, 0.99 * kept).margin) > 2 * error  # control: a nearby mask


def test_one_iterative_round_has_the_one_shot_capacity():
    assert theory.capacity("iterative", 0.5, rounds=1) == theory.capacity("magnitude-retrain", 0.5)


def test_an_uneven_schedule_matches_the_reference_round_by_round():
    steps = [chain.Train()]
    for keep, margin in {0.8: 0.1765, 0.65: 0.1397, 0.55: 0.0997, 0.48: 0.0590}.items():
        steps += [chain.Prune(keep), chain.Train()]
        assert chain.solve(steps, 1.5).margin == pytest.approx(margin, abs=1e-3)


def test_the_error_estimate_covers_fresh_populations():
    result = theory.retrained(1.3, 0.5, 2)
    fresh = chain.solve(chain.rounds(0.5, 2), 1.3, precision=1e-4).margin
    assert 0 < abs(fresh - result.margin) < 2 * result.numerical_error
    assert abs(fresh - theory.retrained(1.3, 0.5, 1).margin) > 2 * result.numerical_error  # control


def test_the_margin_of_several_rounds_vanishes_at_their_capacity():
    result = theory.capacity("iterative", 0.5, rounds=2)
    loads = result.capacity + 4 * result.numerical_error * np.array([-1, 1])
    assert theory.retrained(loads, 0.5, 2).separable.tolist() == [True, False]


def test_very_mild_pruning_takes_one_round_for_all_and_bounds_the_error():
    result = theory.capacity("iterative", 0.98, rounds=8)
    assert result.capacity == theory.capacity("magnitude-retrain", 0.98).capacity
    assert result.capacity + result.numerical_error == 2
    assert result.numerical_error < 3e-4
