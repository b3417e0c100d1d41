"""How much of a Gaussian weight vector survives a mask."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, erfcinv, gammainc, gammaincc, ndtr

from theory import domain
from theory.gaussian import Array, Floats
from theory.quadrature import hermite_rule
from theory.records import Prediction, broadcast


@dataclass(frozen=True)
class Overlap(Prediction):
    """What a mask leaves of a vector of standard normal weights.

    Attributes
    ----------
    threshold
        The smallest kept magnitude.
    mass
        The kept share of |w|².
    overlap
        The cosine between the pruned and the dense vector.
    """

    threshold: Floats
    mass: Floats
    overlap: Floats


def overlap(kept_fraction: ArrayLike, mask: str = "magnitude") -> Overlap:
    """Overlap of a pruned vector with the dense one, for weights of unit variance.

    A magnitude mask has the threshold θ = Φ⁻¹(1 − φ/2) and keeps the mass m = 2[θG(θ) + H(θ)]. A random
    mask has θ = 0 and m = φ. The overlap is √m.

    Parameters
    ----------
    kept_fraction
        φ, in (0, 1].
    mask
        ``"magnitude"`` or ``"random"``.

    Returns
    -------
    Overlap

    Examples
    --------
    >>> round(overlap(0.5).mass, 4)
    0.9287
    """
    domain.choice("mask", mask, domain.MASKS)

    def point(kept_fraction: float) -> Overlap:
        mass = split_mass(kept_fraction, mask)[0]
        return Overlap(_threshold(kept_fraction) if mask == "magnitude" else 0.0, mass, math.sqrt(mass))

    return broadcast(point, phi=domain.kept_fraction(kept_fraction))


def _threshold(kept_fraction: Floats) -> Floats:
    return math.sqrt(2) * abs(erfcinv(kept_fraction))


def split_mass(kept_fraction: float, mask: str = "magnitude") -> tuple[float, float]:
    """The kept mass m and the removed mass 1 − m, each to full relative precision."""
    if mask == "random":
        return kept_fraction, 1 - kept_fraction
    half_square = _threshold(kept_fraction) ** 2 / 2
    return float(gammaincc(1.5, half_square)), float(gammainc(1.5, half_square))


@lru_cache(maxsize=256)
def removed_mass_rule(kept: int, size: int, mask: str) -> tuple[Array, Array]:
    """Nodes and weights for the removed mass at finite N: a beta law with the exact mean and variance."""
    if mask == "random":
        return _beta_rule((size - kept) / 2, kept / 2)
    mean, variance = _removed_mass_moments(kept, size)
    concentration = mean * (1 - mean) / variance - 1
    return _beta_rule(mean * concentration, (1 - mean) * concentration)


def _removed_mass_moments(kept: int, size: int) -> tuple[float, float]:
    """The mean and variance of the removed share of |w|².

    Given the smallest kept weight, the removed ones are independent, which gives the moments of their sum of
    squares. The share is independent of |w|, so its moments are those divided by the moments of |w|².
    """
    removed = size - kept
    above, weights = _beta_rule(kept, removed + 1)
    half_square = _threshold(above) ** 2 / 2
    second, fourth = gammainc(1.5, half_square) / (1 - above), 3 * gammainc(2.5, half_square) / (1 - above)
    total = removed * (weights @ second)
    spread = weights @ (removed * (fourth - second**2) + (removed * second - total) ** 2)
    return total / size, (spread - 2 * total**2 / size) / (size * (size + 2))


def _beta_rule(a: float, b: float) -> tuple[Array, Array]:
    nodes, weights = hermite_rule(16)
    return np.clip(betaincinv(a, b, ndtr(nodes)), 1e-300, 1 - 1e-16), weights
