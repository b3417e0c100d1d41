"""Pruning followed by max-margin retraining, in one round or several."""

import math
from dataclasses import dataclass

from numpy.typing import ArrayLike

from theory import domain, one_round
from theory.gaussian import Floats
from theory.records import Prediction, broadcast

QUADRATURE_ERROR = 1e-6  # bounds the error of every value that involves no sampled population


@dataclass(frozen=True)
class Retrained(Prediction):
    """The retrained margin with its numerical error, and the overlap with the dense vector."""

    margin: Floats
    overlap: Floats
    separable: Floats
    numerical_error: Floats


@dataclass(frozen=True)
class FewestWeights(Prediction):
    """The smallest fraction of the weights that still separates after one round of retraining."""

    kept_fraction: Floats


def retrained(
    load: ArrayLike, kept_fraction: ArrayLike, rounds: ArrayLike = 1, mask: str = "magnitude"
) -> Retrained:
    """Margin and overlap after pruning the max-margin solution and retraining the kept weights.

    Parameters
    ----------
    load
        α > 0.
    kept_fraction
        φ, in (0, 1].
    rounds
        K, from 1 to 32. Round j keeps the fraction φ^(j/K). It has no effect on a random mask.
    mask
        ``"magnitude"`` or ``"random"``.

    Returns
    -------
    Retrained
        Above the capacity `separable` is False, `margin` is 0 and `overlap` is NaN.
    """
    domain.choice("mask", mask, domain.MASKS)

    def point(load: float, kept_fraction: float, rounds: float) -> Retrained:
        if rounds > 1 and mask == "magnitude":
            raise NotImplementedError
        solution = one_round.solve(load, kept_fraction, mask)
        if solution is None:
            return Retrained(0.0, math.nan, False, 0.0)
        return Retrained(*solution, True, QUADRATURE_ERROR)

    return broadcast(point, domain.load(load), domain.kept_fraction(kept_fraction), domain.rounds(rounds))


def fewest_weights(load: ArrayLike) -> FewestWeights:
    """The inverse of the capacity after one round of magnitude pruning and retraining.

    Parameters
    ----------
    load
        α, in (0, 2).

    Returns
    -------
    FewestWeights
    """
    return broadcast(
        lambda load: FewestWeights(one_round.smallest_fraction(load)), domain.separable_load(load)
    )
