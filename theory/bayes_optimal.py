"""The least generalisation error that any learner can reach from a teacher's labels.

The teacher has unit mean square, and a share ρ of its weights is normal. With γ = √(q/(1 − q)) and
p± = η + (1 − 2η) Φ(±γt), the overlap q of the posterior mean with the teacher solves

    q̂ = α (1 − 2η)²/(1 − q) · E Σ± G(γt)²/p±,        q = E m²,

where m is the posterior mean of a weight w given q̂w + √q̂ z. Of several solutions, the one with the largest
free entropy holds. These are the replica equations of a generalised linear model (Barbier, Krzakala, Macris,
Miolane and Zdeborová, 2019).
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, ndtr, xlogy

from theory import domain
from theory.errors import ConvergenceError
from theory.gaussian import Array, Floats, density
from theory.quadrature import REACH, panels
from theory.records import Prediction, broadcast
from theory.roots import root_between

LOG_ODDS = np.arange(-90, 90, 0.5)  # ln(q/(1 − q)), at which solutions are bracketed
_T, _WIDTHS = panels(np.append(0, np.geomspace(1e-21, REACH, 250)))
_WEIGHTS = 2 * _WIDTHS * density(_T)  # for the average of an even function of t


@dataclass(frozen=True)
class Bayes(Prediction):
    """The least chance of a wrong label on a fresh pattern, label noise included."""

    generalisation: Floats


def bayes(load: ArrayLike, teacher_density: ArrayLike = 1.0, label_noise: ArrayLike = 0.0) -> Bayes:
    """The Bayes-optimal generalisation error, for independent inputs, free signs and unbiased labels.

    Parameters
    ----------
    load
        α = P/N.
    teacher_density
        ρ, the share of the teacher's weights that are not zero, in (0, 1].
    label_noise
        η, the chance that a label is flipped, in [0, 0.5].

    Returns
    -------
    Bayes

    Examples
    --------
    >>> bayes(2, teacher_density=[0.2, 1]).generalisation.round(4)
    array([0.0776, 0.1745])
    """
    return broadcast(
        _least_error,
        alpha=domain.load(load),
        teacher_density=domain.teacher_density(teacher_density),
        label_noise=domain.label_noise(label_noise),
    )


def _least_error(load: float, share: float, noise: float) -> Bayes:
    if noise == 0.5:
        return Bayes(0.5)

    def excess(log_odds: float) -> float:
        return log_odds - _log_odds(_conjugate(log_odds, load, noise), share)

    excesses = np.array([excess(log_odds) for log_odds in LOG_ODDS])
    rises = np.flatnonzero((excesses[:-1] < 0) & (excesses[1:] >= 0))
    if not len(rises):
        raise ConvergenceError("the overlap with the teacher was not found")
    roots = [root_between(excess, LOG_ODDS[place], LOG_ODDS[place + 1]) for place in rises]
    best = max(roots, key=lambda log_odds: _free_entropy(log_odds, load, share, noise))
    return Bayes(noise + (1 - 2 * noise) * math.atan(math.exp(-best / 2)) / math.pi)


def _chances(log_odds: float, noise: float) -> Array:
    """p₊ and p₋."""
    return np.asarray(noise + (1 - 2 * noise) * ndtr(np.outer([1, -1], math.exp(log_odds / 2) * _T)))


def _conjugate(log_odds: float, load: float, noise: float) -> float:
    """q̂."""
    information = density(math.exp(log_odds / 2) * _T) ** 2 / np.maximum(_chances(log_odds, noise), 1e-300)
    return float(load * (1 - 2 * noise) ** 2 * (1 + math.exp(log_odds)) * information.sum(axis=0) @ _WEIGHTS)


def _evidence(signal: float, share: float, squares: Array) -> Array:
    """ln of ρ times the likelihood ratio of a non-zero weight, at the signal q̂/ρ and b² = (q̂ + ρ)·squares."""
    return math.log(share) - math.log1p(signal) / 2 + squares / 2


def _log_odds(conjugate: float, share: float) -> float:
    """ln(q/(1 − q)) for the weights, with each part computed without cancellation."""
    signal = conjugate / share
    used = _evidence(signal, share, signal * _T**2) - _log_unused(share)
    found, missed = (signal * (_WEIGHTS @ (_T**2 * expit(sign * used))) for sign in (1, -1))
    return math.log(found / (1 + missed))


def _log_unused(share: float) -> float:
    return math.log1p(-share) if share < 1 else -math.inf


def _free_entropy(log_odds: float, load: float, share: float, noise: float) -> float:
    conjugate, chances = _conjugate(log_odds, load, noise), _chances(log_odds, noise)
    signal = conjugate / share
    used, unused = (
        _WEIGHTS @ np.logaddexp(_log_unused(share), _evidence(signal, share, variance * _T**2))
        for variance in (signal, signal / (1 + signal))
    )
    labels = load * xlogy(chances, chances).sum(axis=0) @ _WEIGHTS
    return float(share * used + (1 - share) * unused + labels - expit(log_odds) * conjugate / 2)
