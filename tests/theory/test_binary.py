"""The perceptron with weights ±1: entropy, capacity and the Huang-Kabashima potential."""

import itertools
import math

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import entr

import theory

HALVES = np.array(list(itertools.product([1.0, -1.0], repeat=8))).T


def count_solutions(patterns):
    """Try all 2¹⁶ weight vectors, as pairs of halves."""
    left, right = patterns[:, :8] @ HALVES, patterns[:, 8:] @ HALVES
    return np.count_nonzero((left[:, :, None] > -right[:, None, :]).all(axis=0))


@pytest.mark.parametrize(("load", "trials"), [(0.25, 1000), (0.5, 400)])
def test_the_entropy_matches_exhaustive_enumeration(load, trials):
    instances = np.random.default_rng(1).standard_normal((trials, round(16 * load), 16))
    counts = np.array([count_solutions(patterns) for patterns in instances])
    assert (counts == 0).mean() < 0.01
    entropies = np.log(counts[counts > 0]) / 16
    tolerance = 4 * entropies.std() / math.sqrt(len(entropies))
    assert abs(entropies.mean() - theory.binary(load).entropy) < tolerance
    assert abs(entropies.mean() - (1 - load) * math.log(2)) > tolerance  # control: the annealed entropy


def test_the_capacity():
    result = theory.binary_capacity()
    assert [result.capacity, result.q] == pytest.approx([0.833079, 0.563949], abs=1e-6)
    assert theory.table("binary")["entropy"].item() == pytest.approx(0, abs=1e-10)


def test_each_of_the_first_patterns_halves_the_solutions():
    assert theory.binary(1e-5).entropy == pytest.approx((1 - 1e-5) * math.log(2), abs=1e-10)


def test_above_the_capacity_the_entropy_is_a_negative_estimate():
    assert theory.binary(0.83).kind == "asymptotic"
    result = theory.binary([0.84, 1.25])
    assert (result.entropy < 0).all()
    assert result.kind == "estimate"


@pytest.mark.parametrize("load", [0.1, 0.8])
def test_the_potential_peaks_at_p_equal_to_q_with_the_whole_entropy(load):
    dense = theory.binary(load)
    peak = theory.binary_potential(load, dense.q)
    assert [peak.entropy, peak.p_prime, peak.r] == pytest.approx([dense.entropy, dense.q, dense.q], abs=1e-7)


def test_the_potential_is_a_stationary_point_of_the_replica_functional(integrals):
    load, p = 0.6, 0.85
    result = theory.binary_potential(load, p)
    mean = integrals(result.q, p, result.p_prime, result.r)
    grid = np.linspace(-8, 8, 161)
    normal = np.exp(-(grid**2) / 2) / np.exp(-(grid**2) / 2).sum()
    q_hat = load * mean.q_hat
    own = math.sqrt(q_hat) * grid[:, None]

    def functional(p_hat, p_prime_hat, r_hat, p_prime, r, log_tail=None):
        seen = p_prime_hat / q_hat * own + math.sqrt(r_hat - p_prime_hat**2 / q_hat) * grid
        spins = sum(
            (1 + j * np.tanh(own)) / 2 * np.log(2 * np.cosh(seen + j * (p_hat - p_prime_hat)))
            for j in (1, -1)
        )
        log_tail = integrals(result.q, p, p_prime, r).log_tail if log_tail is None else log_tail
        return (
            load * log_tail
            - p * p_hat
            + p_prime * p_prime_hat
            + r_hat * (r - 1) / 2
            + normal @ spins @ normal
        )

    rest = [load * mean.p_prime_hat, load * mean.r_hat, result.p_prime, result.r]
    p_hat = brentq(lambda x: functional(x + 1e-4, *rest, 0) - functional(x - 1e-4, *rest, 0), 0, 10)
    point = np.array([p_hat, *rest])
    gradient = [
        (functional(*(point + step)) - functional(*(point - step))) / 2e-5 for step in 1e-5 * np.eye(5)
    ]
    assert gradient == pytest.approx([0] * 5, abs=1e-6)
    assert result.entropy == pytest.approx(functional(*point), abs=1e-7)


def test_without_patterns_the_potential_counts_the_corners_at_that_distance():
    assert theory.binary_potential(1e-7, 0.6).entropy == pytest.approx(entr(0.2) + entr(0.8), abs=1e-6)


def test_typical_solutions_are_isolated():
    near = theory.table("binary-potential", alpha=0.7, p=0.99).iloc[0]
    assert near.entropy < 0 < theory.binary(0.7).entropy
    assert (near.exists, near.kind) == (True, "estimate")
    nearer = theory.binary_potential(0.7, 0.9999)
    assert not nearer.exists
    assert math.isnan(nearer.entropy)
