"""The Franz-Parisi entropy and order parameters at a given overlap, kept fraction or coupling."""

import math
from dataclasses import dataclass

from numpy.typing import ArrayLike

from theory import domain
from theory.errors import ConvergenceError
from theory.gaussian import Floats
from theory.masks import split_mass
from theory.potential.boundaries import smallest_overlap
from theory.potential.equations import Candidate, reference
from theory.potential.response import ThermalResponse
from theory.potential.solver import Solver
from theory.records import Prediction, broadcast
from theory.roots import logistic, rising_root

EDGE_WIDTH = 1e-8  # overlaps this close to the edge count as on it
TOLERANCE = 1e-6


@dataclass(frozen=True)
class FranzParisi(Prediction):
    """A saddle point of the Franz-Parisi potential. Where none exists, every number but p and q is NaN.

    Attributes
    ----------
    p, p_prime
        A solution's overlap with the reference, and with an independent copy of the reference.
    entropy
        s, the log-volume per weight of the solutions at overlap p, relative to the whole sphere.
    rate
        s − ½ ln(1 − p²), the log-probability per weight that a direction at overlap p is a solution.
    free_energy, x
        f = s + xp, and the coupling x = −ds/dp.
    q, r
        The overlap of two references, and of two solutions.
    q_hat, p_hat, p_prime_hat, r_hat
        The conjugates. The first three diverge for the max-margin reference and are NaN there.
    replicon, stable
        Replica symmetry is locally stable while the replicon is below 1.
    exists
        Whether p is above the edge.
    residual
        The larger mismatch of the two saddle-point equations.
    """

    p: Floats
    entropy: Floats = math.nan
    rate: Floats = math.nan
    free_energy: Floats = math.nan
    x: Floats = math.nan
    q: Floats = math.nan
    p_prime: Floats = math.nan
    r: Floats = math.nan
    q_hat: Floats = math.nan
    p_hat: Floats = math.nan
    p_prime_hat: Floats = math.nan
    r_hat: Floats = math.nan
    replicon: Floats = math.nan
    stable: Floats = False
    exists: Floats = False
    residual: Floats = math.nan


def franz_parisi(
    load: ArrayLike,
    overlap: ArrayLike | None = None,
    *,
    kept_fraction: ArrayLike | None = None,
    coupling: ArrayLike | None = None,
    learner: str = "gibbs",
) -> FranzParisi:
    """The replica-symmetric Franz-Parisi potential of the spherical perceptron.

    Give exactly one of `overlap`, `kept_fraction` and `coupling`.

    Parameters
    ----------
    load
        α, in (0, 2).
    overlap
        p, in (−1, 1).
    kept_fraction
        φ, in (0, 1), for the overlap p = √m(φ) of a magnitude mask.
    coupling
        x, for the overlap at which −ds/dp = x.
    learner
        The reference: ``"gibbs"`` or ``"max-margin"``.

    Returns
    -------
    FranzParisi
        Below the edge `exists` is False. Where `stable` is False, `kind` is ``"estimate"``.
    """
    domain.choice("learner", learner, domain.LEARNERS)
    loads = domain.separable_load(load)
    if sum(value is not None for value in (overlap, kept_fraction, coupling)) != 1:
        raise ValueError("give exactly one of the overlap p, the kept fraction phi and the coupling x")
    if overlap is not None:
        return broadcast(lambda a, p: _at_overlap(a, p, learner), alpha=loads, p=domain.overlap(overlap))
    if kept_fraction is not None:
        fractions = domain.kept_fraction(kept_fraction)
        return broadcast(
            lambda a, phi: _at_overlap(a, _pruned_overlap(phi), learner), alpha=loads, phi=fractions
        )
    assert coupling is not None
    couplings = domain.numbers("the coupling x", coupling, lambda x: abs(x) <= 1e5, "between -1e5 and 1e5")
    return broadcast(lambda a, x: _at_coupling(a, x, learner), alpha=loads, x=couplings)


def _pruned_overlap(kept_fraction: float) -> float:
    if (overlap := math.sqrt(split_mass(kept_fraction)[0])) == 1:
        raise ValueError(
            f"the kept fraction phi = {domain.spelt(kept_fraction)} gives p = 1: the entropy diverges"
        )
    return overlap


def _at_overlap(load: float, overlap: float, learner: str) -> FranzParisi:
    fields = reference(load, learner, overlap)
    if overlap <= smallest_overlap(load, learner) + EDGE_WIDTH:
        return FranzParisi(overlap, q=fields.q, kind="estimate")
    return _measure(Solver().solve(fields, overlap))


def _at_coupling(load: float, coupling: float, learner: str) -> FranzParisi:
    """The entropy is concave, so x rises from −∞ at the edge to +∞ at p = 1."""
    edge, solver = smallest_overlap(load, learner), Solver()

    def solution(position: float) -> FranzParisi:
        overlap = edge + (1 - edge) * logistic(position)
        return _measure(solver.solve(reference(load, learner, overlap), overlap))

    target = math.asinh(coupling)
    return solution(
        rising_root(lambda y: math.asinh(solution(y).x) - target, target, limits=(-17, 20), xtol=1e-9)
    )


def _measure(state: Candidate) -> FranzParisi:
    fields, response, p, unit = state.fields, state.response, state.overlap, state.unit
    residual = max(abs(state.pull_mismatch) * unit, abs(state.norm_mismatch) * unit**2)
    if not (isinstance(response, ThermalResponse) and residual < TOLERANCE):
        raise ConvergenceError(f"no Franz-Parisi saddle point found at alpha = {fields.load:g}, p = {p:g}")
    q, b, thermal = fields.q, state.pull * unit, response.thermal * unit**2  # thermal is 1 − r
    entropy = math.log(thermal) / 2 + fields.total(response.entropy(state.cavity))
    force = unit * state.deviation + b / q * fields.multiplier
    x = (
        p * (1 - fields.total(response.stiffness(state.cavity))) - fields.total(fields.field * force)
    ) / thermal
    spread = q * fields.slack or math.nan  # 1 − q
    stable = state.replicon < 1
    return FranzParisi(
        p=p,
        entropy=entropy,
        rate=entropy - math.log(1 - p**2) / 2,
        free_energy=entropy + x * p,
        x=x,
        q=q,
        p_prime=p - q * fields.slack * (p - b),
        r=1 - thermal,
        q_hat=q / spread**2,
        p_hat=(p + q * b / spread) / thermal,
        p_prime_hat=b / (spread * thermal),
        r_hat=(1 - thermal - p**2 + b**2) / thermal**2,
        replicon=state.replicon,
        stable=stable,
        exists=True,
        residual=residual,
        kind="asymptotic" if stable else "estimate",
    )
