"""The wrong formulas of "Notes for sparse perceptron", and the effects that docs/errata.md reports."""

import math

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq, fsolve
from scipy.special import log_ndtr, ndtr, ndtri

import theory


def gauss(x):
    return math.exp(-x * x / 2) / math.sqrt(2 * math.pi)


def normal_mean(function, low=-9.0):
    return quad(lambda t: function(t) * gauss(t), low, 9)[0]


def printed_bracket(q_hat, p_hat, p_prime_hat):
    """The term that follows r̂ in Eqs. 20, 21, 33 and 34."""
    return (p_hat - p_prime_hat) * (p_hat + p_prime_hat + 2 * q_hat * p_hat) / (1 + q_hat) ** 2


def right_bracket(q, p_hat, p_prime_hat):
    return q * (p_hat - p_prime_hat) ** 2 + (1 - q) * (p_hat**2 - p_prime_hat**2)


def printed_overlaps(q, r, p_hat, p_prime_hat, r_hat):
    """Eqs. 31, 32 and 33."""
    q_hat = q / (1 - q) ** 2
    denominator = (1 + r_hat) * (1 + q_hat) ** 2
    return (
        (p_hat * (1 + 2 * q_hat) - q_hat * p_prime_hat) / denominator,
        (p_prime_hat + q_hat * p_hat) / denominator,
        (r_hat + printed_bracket(q_hat, p_hat, p_prime_hat)) / (1 + r_hat) ** 2,
    )


def right_overlaps(q, r, p_hat, p_prime_hat, r_hat):
    return (
        (1 - r) * (p_hat - q * p_prime_hat),
        (1 - r) * (q * p_hat + (1 - 2 * q) * p_prime_hat),
        (1 - r) ** 2 * (r_hat + right_bracket(q, p_hat, p_prime_hat)),
    )


def uncoupled_solution(load, overlaps, r_hat_factor, integrals):
    """p, p′ and r at x = 0, with Gardner's q."""
    q = theory.gardner(load).q

    def unpack(p, p_prime, root_v):
        return np.array([p, p_prime, root_v**2 + p_prime**2 / q + (p - p_prime) ** 2 / (1 - q)])

    def mismatch(unknowns):
        point = unpack(*unknowns)
        mean = integrals(q, *point)
        conjugates = load * mean.p_hat, load * mean.p_prime_hat, r_hat_factor * mean.r_hat
        return overlaps(q, point[2], *conjugates) - point

    return unpack(*fsolve(mismatch, [q / 2, q / 2, 0.4], factor=0.1))


def test_section_1_removing_a_fraction_leaves_the_rest():
    removed = 0.2
    assert theory.capacity("random-retrain", 1 - removed).capacity == 1.6 == 4 * (2 * removed)


def test_eq_3_threshold():
    def overlap(threshold):
        return 2 * (threshold * gauss(threshold) + ndtr(-threshold))

    kept = [0.1, 0.5, 0.9]
    assert [overlap(ndtri(f)) for f in kept] == pytest.approx([1.350, 1.000, 0.650], abs=5e-4)
    assert [overlap(ndtri(1 - f / 2)) for f in kept] == pytest.approx(theory.overlap(kept).mass)


def test_eq_3_is_not_yet_a_cosine():
    dense = np.random.default_rng(1).standard_normal((100, 4000))
    pruned = dense * (abs(dense) > theory.overlap(0.5).threshold)
    cosines = (dense * pruned).sum(axis=1) / np.linalg.norm(dense, axis=1) / np.linalg.norm(pruned, axis=1)
    tolerance = 4 * cosines.std() / 10
    assert abs(cosines.mean() - theory.overlap(0.5).overlap) < tolerance
    assert abs(cosines.mean() - theory.overlap(0.5).mass) > tolerance


def test_eqs_16_to_21_and_31_to_33_leave_the_norms_free(integrals):
    q = theory.gardner(1).q
    q_hat = q / (1 - q) ** 2
    assert (1 + 2 * q_hat) / (1 + q_hat) ** 2 == pytest.approx(0.403, abs=5e-4)  # the mean of J²
    p, _, r = uncoupled_solution(1, printed_overlaps, 1, integrals)
    assert [p, r, q] == pytest.approx([0.17494, 0.24943, 0.58531], abs=1e-5)


def test_eq_21_mended_is_stationary_at_the_solution(integrals):
    """This also confirms Eqs. 28 and 30, and the factor α in Eq. 29."""
    load, s = 0.5, theory.franz_parisi(0.5, 0.8)

    def free_energy(p, p_prime, r, p_hat, p_prime_hat, r_hat, precision):
        couplings = (s.x - p_hat) * p + p_prime * p_prime_hat + r * r_hat / 2
        weights = precision - r_hat - 1 - math.log(precision)
        weights += (r_hat + right_bracket(s.q, p_hat, p_prime_hat)) / precision
        return load * integrals(s.q, p, p_prime, r).log_tail + couplings + weights / 2

    point = np.array([s.p, s.p_prime, s.r, s.p_hat, s.p_prime_hat, s.r_hat, 1 / (1 - s.r)])
    gradient = [(free_energy(*(point + h)) - free_energy(*(point - h))) / 2e-5 for h in 1e-5 * np.eye(7)]
    assert gradient == pytest.approx([0] * 7, abs=1e-6)
    assert free_energy(*point) == pytest.approx(s.free_energy, abs=1e-7)


def test_eq_22_derivatives():
    q, p, p_prime, r, t, y, omega = 0.5, 0.6, 0.5, 0.7, 0.3, 0.8, -0.4

    def h(q, t):
        v = r - p_prime**2 / q - (p - p_prime) ** 2 / (1 - q)
        return -((p - p_prime) / (1 - q) ** 0.5 * y + v**0.5 * omega + p_prime / q**0.5 * t) / (1 - r) ** 0.5

    by_t, by_q = h(q, t + 1) - h(q, t), (h(q + 1e-6, t) - h(q - 1e-6, t)) / 2e-6
    assert by_t == pytest.approx(-p_prime / math.sqrt(q * (1 - r)))
    assert by_t != pytest.approx(-p_prime / (math.sqrt(q) * (1 - r)), rel=0.1)
    v = r - p_prime**2 / q - (p - p_prime) ** 2 / (1 - q)
    first = (p - p_prime) / (1 - q) ** 1.5 * y
    rest = (p_prime**2 / q**2 - (p - p_prime) ** 2 / (1 - q) ** 2) / v**0.5 * omega - p_prime / q**1.5 * t
    assert by_q == pytest.approx(-(first + rest) / (2 * math.sqrt(1 - r)))
    assert by_q != pytest.approx(-(-first + rest) / (2 * math.sqrt(1 - r)), rel=0.1)


def test_eq_23_third_identity(hazard):
    k, by_t, by_y = 1.2, -0.7, -0.4  # √(q/(1 − q)), and the slopes of h
    nodes, weights = np.polynomial.legendre.leggauss(100)
    t, t_weights = 7 * nodes, 7 * weights * np.vectorize(gauss)(7 * nodes)
    y = -k * t[:, None] + 9 * (nodes + 1)
    y_weights = 9 * weights * np.vectorize(gauss)(y) / ndtr(k * t)[:, None]
    h = by_t * t[:, None] + by_y * y
    inner, slope = (y_weights * hazard(h)).sum(axis=1), (y_weights * hazard(h) * (hazard(h) - h)).sum(axis=1)
    first = k * t_weights @ (hazard(-k * t) * inner)
    rest = t_weights @ (k * hazard(-k * t) * hazard((by_t - k * by_y) * t) + by_t * slope)
    assert t_weights @ (t * inner) == pytest.approx(-first + rest)
    assert t_weights @ inner != pytest.approx(first + rest, rel=0.1)


def test_eq_24_has_the_conjugate_inside_h(hazard):
    load, right = 0.8, theory.binary(0.8)
    q = right.q
    q_hat = load * normal_mean(lambda t: hazard(math.sqrt(q / (1 - q)) * t) ** 2) / (1 - q)  # Eq. 26
    assert normal_mean(lambda t: math.tanh(math.sqrt(q_hat) * t) ** 2) == pytest.approx(q)  # Eq. 27

    def entropy(inside):
        spins = q_hat * (q - 1) / 2 + normal_mean(lambda t: math.log(2 * math.cosh(math.sqrt(q_hat) * t)))
        return spins + load * normal_mean(lambda t: log_ndtr(-math.sqrt(inside / (1 - q)) * t))

    assert entropy(q) == pytest.approx(right.entropy)
    assert [entropy(q_hat), entropy(q)] == pytest.approx([-0.783, 0.035], abs=5e-4)


def test_eq_25_has_q_squared(hazard):
    def load(q, power):
        return q**power / (1 - q) / normal_mean(lambda t: hazard(math.sqrt(q / (1 - q)) * t) ** 2)

    printed, right = (brentq(lambda q, n: load(q, n) - 1, 0.1, 0.9, args=(power,)) for power in (2, 1))
    assert [printed, right] == pytest.approx([0.7491, 0.5853], abs=5e-5)
    assert right == pytest.approx(theory.gardner(1).q)
    assert [load(0.9999, 2), load(0.9999, 1)] == pytest.approx([2, 2], abs=1e-3)
    k = math.sqrt(right / (1 - right))
    assert normal_mean(lambda t: t * hazard(-k * t)) == pytest.approx(-(right**1.5) / math.sqrt(1 - right))


def test_eq_29_lacks_the_load(integrals):
    q = theory.gardner(0.5).q
    q_hat, mean = q / (1 - q) ** 2, integrals(q, q, q, q)
    assert [0.5 * mean.r_hat, mean.r_hat] == pytest.approx([q_hat, 2 * q_hat])
    p, _, r = uncoupled_solution(0.5, right_overlaps, 1, integrals)
    assert [p, r, q] == pytest.approx([0.2624, 0.5853, 0.3074], abs=1e-4)


@pytest.mark.parametrize(("load", "p"), [(0.05, -0.5), (1.0, 0.2), (1.0, 0.9), (1.9, 0.8)])
def test_eq_34_forces_r_above_one_for_every_coupling(load, p):
    s = theory.franz_parisi(load, p)
    p_hat = s.q_hat * s.p_prime_hat / (1 + 2 * s.q_hat)  # where the bracket is least
    least = printed_bracket(s.q_hat, p_hat, s.p_prime_hat)
    assert least == pytest.approx(-(s.p_prime_hat**2) / (1 + 2 * s.q_hat))
    assert (printed_bracket(s.q_hat, p_hat + np.array([-0.01, 0.01]), s.p_prime_hat) > least).all()
    assert 1 + (1 + 2 * s.r_hat / load + least) / (1 + s.r_hat / load) ** 2 > 1


def test_eq_34_contradicts_eq_33():
    q = theory.gardner(1).q
    q_hat = q / (1 - q) ** 2  # at x = 0 all four conjugates are equal, and the bracket vanishes
    eq_33, eq_34 = printed_overlaps(q, q, q_hat, q_hat, q_hat)[2], 1 + (1 + 2 * q_hat) / (1 + q_hat) ** 2
    assert [eq_33, eq_34] == pytest.approx([0.176, 1.403], abs=5e-4)
