"""The best mask: reference values, limits with independent answers, and the curves it must lie between."""

import math

import numpy as np
import pytest
from scipy.optimize import brentq, root
from scipy.special import entr, log_ndtr, ndtr
from scipy.stats import binom

import theory
from theory import chain
from theory.ceiling import best_mask, best_mask_bound, mask_entropy
from theory.quadrature import hermite_rule

FRACTIONS = [0.01, 0.05, 0.1, 0.2, 0.5, 0.7]


def binary_entropy(share):
    return entr(share) + entr(1 - share)


def test_reference_values():
    best, bound = best_mask(FRACTIONS), best_mask_bound(FRACTIONS)
    assert best.capacity == pytest.approx([0.1159, 0.4291, 0.7185, 1.1408, 1.7965, 1.9551], abs=6e-5)
    assert bound.capacity == pytest.approx([0.1319, 0.5245, 0.9263, 1.5896, 2, 2], abs=6e-5)
    assert (best.kind, bound.kind) == ("estimate", "asymptotic")
    masks = mask_entropy([0.56, 1.2], [0.2, 0.5])
    assert masks.bound - masks.entropy == pytest.approx([0.0040, 0.0093], abs=6e-5)


def test_reference_values_at_finite_size():
    sizes = [10, 20, 30, 100, 400]
    assert best_mask(0.2, size=sizes).capacity == pytest.approx([0.87, 1.00, 1.04, 1.105, 1.130], abs=5e-3)
    assert best_mask(0.5, size=sizes).capacity == pytest.approx([1.67, 1.73, 1.75, 1.781, 1.792], abs=5e-3)


@pytest.mark.parametrize("positive", [False, True])
@pytest.mark.parametrize("margin", [0, 1])
def test_every_fraction_converges_between_a_random_mask_and_the_bound(margin, positive):
    phi = np.array([0.001, 0.01, 0.1, 0.3, 0.49, 0.4999, 0.5, 0.8, 0.99, 0.999, 0.9999, 1])
    best = best_mask(phi, margin, positive)
    dense = theory.capacity("dense", required_margin=margin, positive=positive).capacity
    assert (best.numerical_error < 1e-7 * best.capacity).all()
    assert (np.diff(best.capacity) >= 0).all()
    assert best.capacity[-1] == pytest.approx(dense)
    assert (best.capacity[:-1] > phi[:-1] * dense).all()
    assert (best.capacity <= best_mask_bound(phi, margin, positive).capacity).all()


def test_the_replica_symmetric_value_is_too_high():
    phi = np.array([0.01, 0.07, 0.08, 0.5])
    symmetric = 2 * theory.overlap(phi).mass
    assert (best_mask(phi).capacity < symmetric).all()
    assert list(symmetric > best_mask_bound(phi).capacity) == [True, True, False, False]


@pytest.mark.parametrize("positive", [False, True])
def test_at_a_large_margin_the_best_mask_keeps_the_largest_hebbian_weights(positive):
    """Every pattern then pulls alike, so the margin squared is the kept mass of their sum over α."""
    phi, margin = np.array([0.01, 0.2, 0.45]), 100
    mass = theory.overlap(2 * phi).mass / 2 if positive else theory.overlap(phi).mass
    assert best_mask(phi, margin, positive).capacity * margin**2 == pytest.approx(mass, rel=3e-4)


@pytest.mark.parametrize("positive", [False, True])
def test_the_mean_count_is_covers(positive):
    alpha, phi = np.array([0.5, 1.0, 1.9]), 0.2
    tosses = alpha + phi * positive
    exponent = binary_entropy(phi) + tosses * (binary_entropy(phi / tosses) - math.log(2))
    assert mask_entropy(alpha, phi, 0, positive).bound == pytest.approx(exponent, abs=1e-10)
    assert mask_entropy(alpha, phi, 0, positive, 10**7).bound == pytest.approx(exponent, abs=1e-5)
    alpha = np.array([0.05, 0.25, 0.5, 1.9])
    exact = math.comb(20, 4) * binom.cdf(3, np.round(20 * alpha) - 1 + 4 * positive, 0.5)
    assert np.exp(20 * mask_entropy(alpha, phi, 0, positive, 20).bound) == pytest.approx(exact)


@pytest.mark.parametrize("positive", [False, True])
def test_a_size_tends_to_the_limit_from_below(positive):
    for function in (best_mask, best_mask_bound):
        loads = function(0.1, 0, positive, [20, 200, 10**8]).capacity
        assert (np.diff(loads) > 0).all()
        assert loads[-1] == pytest.approx(function(0.1, 0, positive).capacity, abs=1e-5)
    load = best_mask_bound(0.1, 0, positive, 50).capacity
    assert math.exp(50 * mask_entropy(load, 0.1, 0, positive, 50).bound) == pytest.approx(0.5)


@pytest.mark.parametrize(("margin", "positive"), [(0, False), (0.7, False), (0, True), (0.7, True)])
def test_the_entropy_falls_from_that_of_all_masks_to_zero(margin, positive):
    random = 0.2 * best_mask(1, margin, positive).capacity
    last = best_mask(0.2, margin, positive).capacity
    masks = mask_entropy(np.linspace(random * (1 + 1e-9), last * (1 - 1e-9), 6), 0.2, margin, positive)
    assert masks.entropy[[0, -1]] == pytest.approx([binary_entropy(0.2), 0], abs=1e-7)
    assert (np.diff(masks.entropy) < 0).all()
    assert (masks.entropy[1:] < masks.bound[1:]).all()
    ends = mask_entropy([random / 2, last * 1.001], 0.2, margin, positive).entropy
    assert list(ends) == [binary_entropy(0.2), -math.inf]


def test_with_fixed_signs_spare_inputs_are_counted_up_to_the_dense_capacity():
    """There the masks are those that hold the active half of the inputs, and any of the silent half."""
    assert mask_entropy(1 - 1e-10, 0.7, 0, True).entropy == pytest.approx(binary_entropy(0.4) / 2, abs=1e-3)


@pytest.mark.parametrize(
    ("alpha", "margin", "positive", "start"),
    [(0.4, 0.5, False, [0.5, 0.1, 1.0, 1.5, 0.7]), (0.45, 0, True, [0.4, 0.15, 0.3, 0.7, 0.3])],
)
def test_the_entropy_is_a_stationary_value_of_the_replica_potential(alpha, margin, positive, start):
    """The potential is written out here, and made stationary by differences, with none of the equations."""
    z, weights = hermite_rule(120)
    phi = 0.2

    def potential(q, chi, shared, own, stiffness):
        s, a, b = 1 - q, math.sqrt(q) * z - margin, math.sqrt(shared) * z
        short = np.exp(-(a**2) / (2 * (chi + s)) + log_ndtr(-a * math.sqrt(chi / (s * (chi + s)))))
        psi = weights @ np.log(ndtr(a / math.sqrt(s)) + math.sqrt(chi / (chi + s)) * short)
        gain = math.log(1 + own / stiffness) / 2 + b**2 / (2 * stiffness)
        if positive:
            active = gain + log_ndtr(b * math.sqrt(1 / own + 1 / stiffness))
            gain = np.logaddexp(active, log_ndtr(-b / math.sqrt(own)))
        mu = brentq(lambda mu: weights @ (1 / (1 + np.exp(mu - gain))) - phi, -20, 20, xtol=1e-14)
        coupling = (stiffness + own - (shared + own) * (1 + chi) + shared * q) / 2
        return alpha * psi + coupling + mu * phi + weights @ np.logaddexp(0, gain - mu)

    def gradient(logs):
        return [potential(*np.exp(logs + h)) - potential(*np.exp(logs - h)) for h in 1e-4 * np.eye(5)]

    found = root(gradient, np.log(start), options={"eps": 1e-8, "factor": 0.1})
    assert np.abs(found.fun).max() < 1e-10
    expected = potential(*np.exp(found.x))
    assert mask_entropy(alpha, phi, margin, positive).entropy == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(("margin", "positive"), [(0, False), (1, False), (3, False), (0, True), (1, True)])
@pytest.mark.parametrize("phi", [0.02, 0.2, 0.45, 0.9])
def test_no_capacity_of_the_chain_exceeds_the_ceiling(phi, margin, positive):
    ceiling = best_mask(phi, margin, positive).capacity
    for rounds in (1, 3):
        reached = chain.capacity(chain.rounds(phi, rounds), chain.Task(positive), margin)
        assert reached.capacity <= ceiling + 3 * reached.numerical_error + 1e-9


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: best_mask(0), "phi"),
        (lambda: best_mask(0.2, -1), "margin"),
        (lambda: best_mask(0.2, 0.5, size=100), "both a size and a required margin"),
        (lambda: best_mask_bound(0.01, size=10), "keeps no weight"),
        (lambda: mask_entropy(-1, 0.2), "alpha"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
