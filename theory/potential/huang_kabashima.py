"""The Franz-Parisi potential of the perceptron with weights ±1.

The patterns contribute as for spherical weights. A weight whose reference value is J sees the field
A′ + J(p̂ − p̂′), where A′ and the reference's own field A are normal with variances r̂, q̂ and covariance p̂′.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from theory import domain
from theory.binary_weights import binary_capacity, binary_odds, conjugate
from theory.fields import Fields, gibbs_fields
from theory.gaussian import Array, Floats
from theory.potential.equations import State
from theory.potential.response import Response
from theory.quadrature import normal_rule
from theory.records import Prediction, broadcast
from theory.roots import ConvergenceError, newton, rising_root


@dataclass(frozen=True)
class BinaryPotential(Prediction):
    """The log-number per weight of solutions at overlap p with a typical one, and the order parameters."""

    entropy: Floats
    q: Floats
    p_prime: Floats
    r: Floats
    residual: Floats


def binary_potential(load: ArrayLike, overlap: ArrayLike) -> BinaryPotential:
    """The Huang-Kabashima potential, in the replica-symmetric approximation.

    Parameters
    ----------
    load
        α, from 0 up to the capacity 0.833.
    overlap
        p, in [0, 1).

    Returns
    -------
    BinaryPotential
        A negative entropy means that no solution lies at that overlap. It is negative as p → 1 at every
        load, so typical solutions are isolated.
    """
    most = binary_capacity().capacity
    loads = domain.numbers("the load alpha", load, lambda a: (a > 0) & (a <= most), f"in (0, {most:.6f}]")
    return broadcast(_solve, loads, domain.numbers("the overlap p", overlap, lambda p: (p >= 0) & (p < 1), "in [0, 1)"))


def _solve(load: float, overlap: float) -> BinaryPotential:
    """Find the fixed point of `_update` in (B, θ), by Powell's method from successively better iterates."""
    fields = gibbs_fields(load, binary_odds(load), 0.02)
    unknowns = np.array([0.0, 1.0])
    for _ in range(30):
        for _ in range(4):
            unknowns = _update(fields, overlap, unknowns)[0]
        root = newton(lambda *x: list(_update(fields, overlap, np.array(x))[0] - x), list(unknowns))
        if root is not None:
            return _update(fields, overlap, np.array(root))[1]
    raise ConvergenceError(f"no binary saddle point found at alpha = {load:g}, p = {overlap:g}")


def _update(fields: Fields, p: float, unknowns: Array) -> tuple[Array, BinaryPotential]:
    """From (B, θ) to the conjugates and back, with the potential evaluated on the way."""
    response = Response(min(max(unknowns[1], 1e-9), 1))
    state = State(fields, p, response, unknowns[0])
    q, spread, thermal = fields.q, fields.q * fields.slack, response.thermal * state.unit**2
    force = state.deviation + state.pull / q * fields.multiplier
    p_prime_hat = state.unit * fields.total(fields.multiplier * force) / (spread * thermal)
    r_hat = state.unit**2 * fields.total(force**2 + response.force_variance(state.cavity)) / thermal**2
    bias, weights, own, seen = _spin_fields(p, conjugate(fields.load, 1 / fields.slack), p_prime_hat, r_hat)
    p_prime, new_thermal = weights @ (np.tanh(own) * np.tanh(seen)), weights @ (1 - np.tanh(seen) ** 2)
    b = p - (p - p_prime) / spread
    variance = max(1 - p**2 - b**2 * fields.slack, new_thermal)
    updated = np.array([b / math.sqrt(variance), new_thermal / variance])
    patterns = fields.total(response.entropy(state.cavity)) - r_hat * thermal
    entropy = patterns - p * bias - (p - p_prime) * p_prime_hat + weights @ np.logaddexp(seen, -seen)
    return updated, BinaryPotential(entropy, q, p_prime, 1 - new_thermal, max(abs(updated - unknowns)))


def _spin_fields(p: float, q_hat: float, p_prime_hat: float, r_hat: float) -> tuple[float, Array, Array, Array]:
    """The bias p̂ − p̂′ that gives the overlap p, and a rule over A and A′ + bias given J = 1."""
    t, t_weights = normal_rule(-math.sqrt(q_hat), 0.5)
    own = q_hat + math.sqrt(q_hat) * t
    noise = math.sqrt(max(r_hat - p_prime_hat**2 / q_hat, 1e-20))

    def rule(bias: float) -> tuple[Array, Array, Array]:
        mean = p_prime_hat / q_hat * own + bias
        z, z_weights = normal_rule(-mean / noise, 0.7 / noise)
        seen = mean[:, None] + noise * z
        return (t_weights[:, None] * z_weights).ravel(), np.repeat(own, z.shape[1]), seen.ravel()

    def mismatch(bias: float) -> float:
        weights, _, seen = rule(bias)
        return math.log((1 - p) / max(weights @ (1 - np.tanh(seen)), 1e-300))

    bias = rising_root(mismatch, math.atanh(p) * math.sqrt(1 + r_hat) - p_prime_hat, 0.5)
    return bias, *rule(bias)
