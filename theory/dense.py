"""The unpruned perceptron: Gardner's limit and Cover's count."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc

from theory import domain
from theory.gaussian import Floats, hazard, log_tail, ramp, ramp_fourth, ramp_squared
from theory.quadrature import normal_rule
from theory.records import Prediction, broadcast
from theory.roots import rising_root

_LABELS = np.array([1, -1])


@dataclass(frozen=True)
class LargestMargin(Prediction):
    """The largest margin, the threshold that reaches it, and the share of the weights that are zero."""

    margin: Floats
    threshold: Floats
    silent: Floats
    separable: Floats


@dataclass(frozen=True)
class Gardner(Prediction):
    """The overlap of two typical solutions, their log-volume per weight, and the largest margin."""

    q: Floats
    entropy: Floats
    margin: Floats


@dataclass(frozen=True)
class Success(Prediction):
    """The probability that every pattern is classified correctly."""

    success: Floats


def gardner(load: ArrayLike) -> Gardner:
    """Gardner's replica-symmetric solution of the spherical perceptron.

    Parameters
    ----------
    load
        α = P/N, in (0, 2).

    Returns
    -------
    Gardner
        `q` and `entropy` describe the solutions at zero margin, relative to the whole sphere.
    """

    def point(load: float) -> Gardner:
        odds = overlap_odds(load)
        entropy = (odds - math.log1p(odds)) / 2 + load * mean_log_tail(odds)
        return Gardner(odds / (1 + odds), entropy, largest_margin(load))

    return broadcast(point, alpha=domain.separable_load(load))


def max_margin(load: ArrayLike, *, positive: bool = False, output_rate: ArrayLike = 0.5) -> LargestMargin:
    """The dense max-margin solution for random labels, with free or non-negative weights.

    Parameters
    ----------
    load
        α > 0.
    positive
        Whether w ≥ 0. Half of the weights are then zero, and the margin is that of free weights at 2α.
    output_rate
        The chance of a label +1, in (0, 1). Any value but ½ brings a free threshold θ, added to x·w/|w|.

    Returns
    -------
    LargestMargin
        Above the capacity `separable` is False, `margin` is 0 and the rest is NaN.
    """

    def point(load: float, output_rate: float) -> LargestMargin:
        if load >= dense_capacity(0.0, positive, output_rate):
            return LargestMargin(0.0, math.nan, math.nan, False)
        margin = rising_root(lambda k: load / dense_capacity(k, positive, output_rate) - 1, 0.0, xtol=1e-15)
        return LargestMargin(margin, _best_threshold(margin, output_rate), 0.5 if positive else 0.0, True)

    return broadcast(point, alpha=domain.load(load), output_rate=domain.output_rate(output_rate))


def cover(load: ArrayLike, size: ArrayLike) -> Success:
    """Cover's probability that P patterns in general position are separable: Binomial(P − 1, ½) ≤ N − 1.

    Parameters
    ----------
    load
        α > 0. P is αN rounded half up.
    size
        N, the number of weights.

    Returns
    -------
    Success
        Exact at finite N.
    """

    def point(load: float, size: float) -> Success:
        return Success(separable_probability(domain.rounded_count(load, size), size), kind="exact")

    return broadcast(point, alpha=domain.load(load), n=domain.size(size))


def separable_probability(patterns: float, size: float) -> float:
    """`cover` at one point, for any real number of patterns."""
    return 1.0 if patterns <= size else float(betainc(float(patterns - size), size, 0.5))


def dense_capacity(margin: float, positive: bool = False, output_rate: float = 0.5) -> float:
    """Gardner's 1/α = E(κ − θy − t)₊² at the best threshold θ. Fixed signs halve the capacity."""
    demands = margin - _best_threshold(margin, output_rate) * _LABELS
    return float(
        (0.5 if positive else 1) / (np.array([output_rate, 1 - output_rate]) @ ramp_squared(demands))
    )


def dispersion(margin: float, output_rate: float = 0.5) -> float:
    """The variance over the mean of the number of patterns that an instance stores at this margin.

    It is Var λ²/(E λ²)² − 2α at the capacity of free weights: a heuristic that gives Cover's 1 at κ = 0.
    """
    demands = margin - _best_threshold(margin, output_rate) * _LABELS
    shares = np.array([output_rate, 1 - output_rate])
    second, fourth = shares @ ramp_squared(demands), shares @ ramp_fourth(demands)
    return float(fourth / second**2 - 1 - 2 / second)


def _best_threshold(margin: float, output_rate: float) -> float:
    """The θ at which the multipliers of the two classes balance: E[y(κ − θy − t)₊] = 0."""
    if output_rate == 0.5:
        return 0.0
    votes = np.array([output_rate, output_rate - 1])
    return rising_root(lambda threshold: -votes @ ramp(margin - threshold * _LABELS), 0.0)


@lru_cache(maxsize=4096)
def largest_margin(load: float) -> float:
    """The root κ of α E(κ − t)₊² = 1, which is negative above α = 2."""
    return rising_root(lambda margin: load * ramp_squared(margin) - 1, 0.0, xtol=1e-15)


@lru_cache(maxsize=4096)
def overlap_odds(load: float) -> float:
    """q/(1 − q), the root of q/(1 − q) = α E R(t̃)²."""

    def mismatch(log_odds: float) -> float:
        odds = math.exp(log_odds)
        return 1 - load * mean_squared_hazard(odds) / odds

    return math.exp(rising_root(mismatch, math.log(2 * load / (2 - load)), limits=(-700, 40)))


def mean_squared_hazard(odds: float) -> float:
    """E R(t̃)² with t̃ = −√odds t."""
    t, weights = normal_rule(0.0, 0.5 / math.sqrt(odds), order=14)
    return float(weights @ hazard(math.sqrt(odds) * t) ** 2)


def mean_log_tail(odds: float) -> float:
    """E ln H(t̃) with t̃ = −√odds t."""
    t, weights = normal_rule(0.0, 0.5 / math.sqrt(odds), order=14)
    return float(weights @ log_tail(math.sqrt(odds) * t))
