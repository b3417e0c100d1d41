"""Pruning followed by max-margin retraining, in one round or several."""

import math
from dataclasses import dataclass, replace

from numpy.typing import ArrayLike

from theory import chain, domain, one_round
from theory.chain.steps import MAX_MARGIN, Prune, Steps
from theory.dense import largest_margin
from theory.gaussian import Floats
from theory.masks import split_mass
from theory.quadrature import QUADRATURE_ERROR
from theory.records import Prediction, broadcast

LIGHTEST_LOAD = 1e-4  # far below it, successive solutions coincide to within rounding


@dataclass(frozen=True)
class Retrained(Prediction):
    """The retrained margin with its numerical error, and the overlap with the dense vector."""

    margin: Floats
    overlap: Floats
    separable: Floats
    numerical_error: Floats


@dataclass(frozen=True)
class SmallestFraction(Prediction):
    """The smallest fraction of the weights that still separates after one round of retraining."""

    kept_fraction: Floats


def retrained(
    load: ArrayLike, kept_fraction: ArrayLike, rounds: ArrayLike = 1, mask: str = "magnitude"
) -> Retrained:
    """Margin and overlap after pruning the max-margin solution and retraining the kept weights.

    Parameters
    ----------
    load
        α > 0, and at least 1e-4 with several rounds.
    kept_fraction
        φ, in (0, 1].
    rounds
        K, from 1 to 128. Round j keeps the fraction φ^(j/K). It has no effect on a random mask.
    mask
        ``"magnitude"`` or ``"random"``.

    Returns
    -------
    Retrained
        Above the capacity `separable` is False, `margin` is 0 and `overlap` is NaN. With several rounds
        `numerical_error` is the 95% half-width of the margin over independent populations.
    """
    domain.choice("mask", mask, domain.MASKS)

    def point(load: float, kept_fraction: float, rounds: float) -> Retrained:
        if rounds > 1 and mask == "magnitude":
            return _several_rounds(load, kept_fraction, int(rounds))
        return _solved((MAX_MARGIN, Prune(kept_fraction, mask), MAX_MARGIN), load)

    return broadcast(
        point, alpha=domain.load(load), phi=domain.kept_fraction(kept_fraction), rounds=domain.rounds(rounds)
    )


def fewest_weights(load: ArrayLike) -> SmallestFraction:
    """The inverse of the capacity after one round of magnitude pruning and retraining.

    Parameters
    ----------
    load
        α, in (0, 2).

    Returns
    -------
    SmallestFraction
    """
    return broadcast(
        lambda load: SmallestFraction(one_round.smallest_fraction(load)), alpha=domain.separable_load(load)
    )


_INSEPARABLE = Retrained(0.0, math.nan, False, 0.0)


def _solved(steps: Steps, load: float) -> Retrained:
    try:
        found = chain.solve(steps, load)
    except chain.Inseparable:
        return _INSEPARABLE
    if not found.separable:
        return _INSEPARABLE
    return Retrained(found.margin, found.overlap, True, max(found.numerical_error.margin, QUADRATURE_ERROR))


def _several_rounds(load: float, kept_fraction: float, rounds: int) -> Retrained:
    if load >= 2 * split_mass(kept_fraction)[0]:  # no mask reaches this load
        return _INSEPARABLE
    if one_round.is_mild(kept_fraction):  # one round stands for all, and the dense margin bounds the error
        result = _solved(chain.rounds(kept_fraction), load)
        return replace(result, numerical_error=max(largest_margin(load) - result.margin, QUADRATURE_ERROR))
    if load < LIGHTEST_LOAD:
        raise ValueError(
            f"the load alpha must be at least {LIGHTEST_LOAD:g} with several rounds, got {load:g}"
        )
    return _solved(chain.rounds(kept_fraction, rounds), load)
