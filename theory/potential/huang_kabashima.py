"""The Franz-Parisi potential of the perceptron with weights ±1.

The patterns contribute as for spherical weights. A weight whose reference value is J sees the field
A′ + J(p̂ − p̂′), where A′ and the reference's own field A are normal with variances r̂, q̂ and covariance p̂′.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from theory import domain
from theory.binary_weights import binary_capacity, binary_odds, conjugate
from theory.errors import ConvergenceError
from theory.fields import gibbs_fields
from theory.gaussian import Array, Floats
from theory.potential.equations import Candidate, resolution
from theory.potential.response import ThermalResponse
from theory.quadrature import normal_rule
from theory.records import Prediction, broadcast
from theory.roots import rising_root

FROZEN = math.log(1e-6)  # a smaller thermal share counts as r = 1
TOLERANCE = 1e-6


@dataclass(frozen=True)
class BinaryPotential(Prediction):
    """The log-number per weight of solutions at overlap p with a typical one, and the order parameters."""

    q: Floats
    entropy: Floats = math.nan
    p_prime: Floats = math.nan
    r: Floats = math.nan
    exists: Floats = False
    residual: Floats = math.nan


def binary_potential(load: ArrayLike, overlap: ArrayLike) -> BinaryPotential:
    """The Huang-Kabashima potential, in the replica-symmetric approximation.

    Parameters
    ----------
    load
        α, above 0 and up to the capacity 0.833.
    overlap
        p, from 0 to 1 − 1e-8.

    Returns
    -------
    BinaryPotential
        A negative entropy means that no solution lies at that overlap, and `kind` is ``"estimate"``. It
        turns negative as p → 1, so typical solutions are isolated. Still closer to 1, r reaches 1 and the
        saddle point ends: `exists` is False and every number but q is NaN.
    """
    most = binary_capacity().capacity
    return broadcast(
        _solve,
        alpha=domain.numbers("the load alpha", load, lambda a: (a > 0) & (a <= most), f"in (0, {most:.7f}]"),
        p=domain.numbers("the overlap p", overlap, lambda p: (p >= 0) & (p <= 1 - 1e-8), "in [0, 1 - 1e-8]"),
    )


def _solve(load: float, overlap: float) -> BinaryPotential:
    """Bracket the thermal share θ, and at each θ the pull B."""
    fields, pull = gibbs_fields(load, binary_odds(load), resolution(overlap)), 0.0

    @cache
    def balanced(log_thermal: float) -> tuple[float, float, BinaryPotential]:
        nonlocal pull
        response = ThermalResponse(math.exp(log_thermal))
        trial = cache(lambda pull: _evaluate(Candidate(fields, overlap, response, pull)))
        pull = rising_root(lambda pull: trial(pull)[0], pull, 0.05, xtol=1e-10)
        return trial(pull)

    if balanced(FROZEN)[1] >= 0:
        return BinaryPotential(fields.q, kind="estimate")
    root = 0.0  # at p = q all the noise is thermal
    if balanced(root)[1] > 1e-9:
        root = rising_root(lambda x: balanced(x)[1], root, 0.5, limits=(FROZEN, 0), xtol=1e-10)
    if not (result := balanced(root)[2]).residual < TOLERANCE:
        raise ConvergenceError(f"no binary saddle point found at alpha = {load:g}, p = {overlap:g}")
    return result


def _evaluate(state: Candidate) -> tuple[float, float, BinaryPotential]:
    """The mismatches in b and ln(1 − r) on going to the conjugates and back, and the potential."""
    fields, response, p, unit = state.fields, state.response, state.overlap, state.unit
    assert isinstance(response, ThermalResponse)
    q, spread, thermal = fields.q, fields.q * fields.slack, response.thermal * unit**2  # 1 − q and 1 − r
    force = state.deviation + state.pull / q * fields.multiplier
    p_prime_hat = unit * fields.total(fields.multiplier * force) / (spread * thermal)
    r_hat = unit**2 * fields.total(force**2 + response.force_variance(state.cavity)) / thermal**2
    bias, weights, own, seen = _spin_fields(p, conjugate(fields.load, 1 / fields.slack), p_prime_hat, r_hat)
    p_prime = weights @ (np.tanh(own) * np.tanh(seen))
    pull_mismatch = state.pull - (p - (p - p_prime) / spread) / unit
    thermal_mismatch = math.log(thermal / (weights @ (4 * expit(2 * seen) * expit(-2 * seen))))
    patterns = fields.total(response.entropy(state.cavity)) - r_hat * thermal
    entropy = patterns - p * bias - (p - p_prime) * p_prime_hat + weights @ np.logaddexp(seen, -seen)
    residual = max(abs(pull_mismatch), abs(thermal_mismatch))
    result = BinaryPotential(
        q, entropy, p_prime, 1 - thermal, True, residual, kind="asymptotic" if entropy > -1e-9 else "estimate"
    )
    return pull_mismatch, thermal_mismatch, result


def _spin_fields(
    p: float, q_hat: float, p_prime_hat: float, r_hat: float
) -> tuple[float, Array, Array, Array]:
    """The bias p̂ − p̂′ that gives the overlap p, and a rule over A and A′ + bias given J = 1."""
    t, t_weights = normal_rule(0.0, 0.5)
    own = math.sqrt(q_hat) * t
    t_weights = t_weights * (1 + np.tanh(own))  # J = 1 has the probability (1 + tanh A)/2
    noise = math.sqrt(max(r_hat - p_prime_hat**2 / q_hat, 1e-20))

    def rule(bias: float) -> tuple[Array, Array, Array]:
        mean = p_prime_hat / q_hat * own + bias
        z, z_weights = normal_rule(-mean / noise, 0.7 / noise)
        seen = mean[:, None] + noise * z
        return (t_weights[:, None] * z_weights).ravel(), np.repeat(own, z.shape[1]), seen.ravel()

    def mismatch(scaled_bias: float) -> float:
        weights, _, seen = rule(scale * scaled_bias)
        return math.log((1 - p) / max(weights @ (2 * expit(-2 * seen)), 1e-300))

    scale = math.sqrt(1 + r_hat)
    bias = scale * rising_root(mismatch, math.sqrt(-math.log1p(-p)), 0.5)
    return bias, *rule(bias)
