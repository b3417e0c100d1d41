"""Pruning without retraining. The pruned vector is a random direction at its overlap with the dense one."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, owens_t

from theory import domain
from theory.dense import Success, largest_margin, separable_probability
from theory.fields import dense_fields
from theory.gaussian import Array, Floats, density, log_tail, ramp, ramp_fourth, tail
from theory.masks import removed_mass_rule, split_mass
from theory.quadrature import QUADRATURE_ERROR, panels
from theory.records import Capacity, Prediction, broadcast
from theory.roots import root_between


@dataclass(frozen=True)
class PrunedError(Prediction):
    """The fraction of the patterns that the pruned vector gets wrong."""

    error: Floats


@dataclass(frozen=True)
class Rate(Prediction):
    """A log-probability per weight."""

    rate: Floats


def pruned_error(
    load: ArrayLike, kept_fraction: ArrayLike, learner: str = "max-margin", mask: str = "magnitude"
) -> PrunedError:
    """Error fraction of the pruned vector: ε = E H(cu) over the dense fields u, with c = √(m/(1 − m)).

    Parameters
    ----------
    load
        α, in (0, 2).
    kept_fraction
        φ, in (0, 1].
    learner
        ``"max-margin"`` or ``"gibbs"``.
    mask
        ``"magnitude"`` or ``"random"``.

    Returns
    -------
    PrunedError
    """
    domain.choice("learner", learner, domain.LEARNERS)
    domain.choice("mask", mask, domain.MASKS)
    return broadcast(
        lambda load, kept_fraction: PrunedError(error_fraction(load, kept_fraction, learner, mask)),
        alpha=domain.separable_load(load),
        phi=domain.kept_fraction(kept_fraction),
    )


def pruned_success(
    load: ArrayLike, kept_fraction: ArrayLike, size: ArrayLike, mask: str = "magnitude"
) -> Success:
    """Probability that the pruned max-margin vector makes no error at finite N.

    It averages (1 − ε)^P over the fluctuations of the margin and of the kept mass.

    Parameters
    ----------
    load
        α > 0. P is αN rounded half up.
    kept_fraction
        φ, in (0, 1]. φN rounded half up must be at least 1.
    size
        N.
    mask
        ``"magnitude"`` or ``"random"``.

    Returns
    -------
    Success
        An estimate, except that it is Cover's exact value when no weight is removed or P = 0.
    """
    domain.choice("mask", mask, domain.MASKS)

    def point(load: float, kept_fraction: float, size: float) -> Success:
        patterns, kept = domain.rounded_count(load, size), domain.kept_count(kept_fraction, size)
        if kept == size or patterns == 0:
            return Success(separable_probability(patterns, size), kind="exact")
        return Success(success_probability(patterns, kept, int(size), mask), kind="estimate")

    return broadcast(
        point, alpha=domain.load(load), phi=domain.kept_fraction(kept_fraction), n=domain.size(size)
    )


def independent_rate(load: ArrayLike, overlap: ArrayLike, learner: str = "gibbs") -> Rate:
    """The Franz-Parisi rate if patterns failed independently: α E ln Φ(pu/√(1 − p²)) over the fields u.

    Parameters
    ----------
    load
        α, in (0, 2).
    overlap
        p, in (−1, 1).
    learner
        ``"gibbs"`` or ``"max-margin"``.

    Returns
    -------
    Rate
    """
    domain.choice("learner", learner, domain.LEARNERS)

    def point(load: float, overlap: float) -> Rate:
        fields = dense_fields(load, learner)
        return Rate(fields.total(log_tail(-overlap / math.sqrt(1 - overlap**2) * fields.field)))

    return broadcast(point, alpha=domain.separable_load(load), p=domain.overlap(overlap))


def tolerant_capacity(kept_fraction: float, learner: str, mask: str, tolerance: float) -> Capacity:
    """The load at which the error fraction reaches the tolerance."""

    def room(load: float) -> float:
        return tolerance - error_fraction(load, kept_fraction, learner, mask)

    return Capacity(_last_load(room, 1e-7, 2 - 1e-7), QUADRATURE_ERROR)


def half_success(kept: int, size: int, mask: str) -> Capacity:
    """The load at which half of the pruned max-margin vectors make no error."""
    if kept == size:
        return Capacity(2.0, kind="exact")
    load = _last_load(lambda load: success_probability(load * size, kept, size, mask) - 0.5, 0.1 / size, 2)
    return Capacity(load, 1e-4, kind="estimate")


def _last_load(room: Callable[[float], float], low: float, high: float) -> float:
    """The load at which a falling function reaches zero: 0 if it starts below, 2 if it never does."""
    if room(low) < 0:
        return 0.0
    return 2.0 if room(high) >= 0 else root_between(room, low, high, xtol=1e-10)


def error_fraction(load: float, kept_fraction: float, learner: str, mask: str) -> float:
    """`pruned_error` at one point."""
    mass, removed = split_mass(kept_fraction, mask)
    if removed == 0:
        return 0.0
    fields = dense_fields(load, learner)
    return float(fields.weights @ tail(math.sqrt(mass / removed) * fields.field))


def success_probability(patterns: float, kept: int, size: int, mask: str) -> float:
    """E[1{κ > 0} (1 − ε)^P] over a normal margin κ and the removed mass, for any real P > 0."""
    if (variance := _margin_variance(patterns / size)) <= 0:  # only far above α = 2, where κ < 0
        return 0.0
    mean, deviation = largest_margin(patterns / size), math.sqrt(variance / size)
    removed, mass_weights = removed_mass_rule(kept, size, mask)
    gain = np.sqrt((1 - removed) / removed)[:, None]
    margin, weights = _positive_margins(mean, deviation, gain)
    error = ndtr(margin) * tail(gain * margin) + tail(margin) / 2 - owens_t(margin, gain)
    survival = np.exp(patterns * np.log1p(-np.maximum(error, 0)))
    return min(float(mass_weights @ (weights * survival).sum(axis=1)), 1.0)


def _margin_variance(load: float) -> float:
    """N Var κ = (α Var λ² − 2)/(2α E λ)², a heuristic that is right at α = 2 and as α → 0."""
    margin = largest_margin(load)
    return float((load * ramp_fourth(margin) - 1 / load - 2) / (2 * load * ramp(margin)) ** 2)


def _positive_margins(mean: float, deviation: float, gain: Array) -> tuple[Array, Array]:
    """For each gain c, a rule over κ > 0 that resolves both the normal law and the rise of Φ(cκ)."""
    bulk = np.maximum(mean + deviation * np.array([-7, -4, -2, 0, 2, 4, 7]), 0)
    rise = np.clip(np.array([1.5, 2.5, 3.5, 4.5, 6]) / gain, bulk[0], bulk[-1])
    margin, weights = panels(np.sort(np.hstack([np.tile(bulk, (len(gain), 1)), rise])), order=6)
    return margin, weights * density((margin - mean) / deviation) / deviation
