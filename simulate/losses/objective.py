"""What a fit minimises, and the check of its optimality conditions.

A pattern's *gap* is its target less its field, and its *pull* is the slope of its loss in the gap:

    loss            target   pull
    square          1        gap
    squared-hinge   1        max(gap, 0)
    hinge           1        1 if gap > 0, 0 if gap < 0, and anything between at 0
    logistic        0        1/(1 + exp(−gap))

At the minimum the *force* on each weight, Σ importance · pull · pattern − ridge · w, is what the lasso and
the bound can hold: lasso · sign(w) where w ≠ 0, and anything from `floor` to `ceiling` where w = 0.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from simulate.common.arrays import Floats
from simulate.losses.compiled import loop

LOSSES = ("square", "logistic", "hinge", "squared-hinge", "hebb")

FORCE_TOLERANCE = 1e-10
"""The force left on a weight, relative to the sum of its terms' magnitudes."""
FIELD_TOLERANCE = 1e-11
"""The error of a gap, relative to the sum of its terms' magnitudes."""
LEAST_PULL = 1e-3
"""In such a sum each pattern counts with at least this share of the mean pull, so that none is empty."""


class Minimum(NamedTuple):
    """The result of a fit, whose fields are Xw + θy.

    Attributes
    ----------
    weights : ndarray of shape (N,)
        The weights w. One that the lasso or its bound holds at zero is exactly 0.
    threshold : float
        θ, or 0 without a threshold.
    """

    weights: Floats
    threshold: float


class Objective(NamedTuple):
    """A loss and its penalties. A threshold is one more column, with no ridge, floor or ceiling."""

    loss: str
    patterns: Floats
    targets: Floats  # of order 1
    importance: Floats
    ridge: Floats  # this and the next two have an entry for each column
    floor: Floats  # −lasso, or −∞ with w ≥ 0
    ceiling: Floats  # lasso

    @property
    def kinked(self) -> bool:
        """Whether the penalty has a kink at zero, which can hold a weight there."""
        return bool((self.floor < self.ceiling).any())


class Iterate(NamedTuple):
    """A candidate for the minimum.

    The gaps are carried beside the weights because a small gap, computed from the weights, has few digits.
    """

    weights: Floats
    gaps: Floats
    pulls: Floats


def pulls_at(loss: str, gaps: Floats) -> tuple[Floats, Floats]:
    """The pulls of a loss other than the hinge, and their slopes."""
    if loss == "logistic":
        pulls = expit(gaps)
        return pulls, pulls * (1.0 - pulls)
    if loss == "square":
        return gaps, np.ones(gaps.size)
    return np.maximum(gaps, 0.0), (gaps > 0.0).astype(float)


def pull_sizes(importance: Floats, pulls: Floats) -> Floats:
    """What each pattern's magnitudes are multiplied by in the size of a force."""
    sizes = importance * np.abs(pulls)
    return np.asarray(sizes + LEAST_PULL * sizes.sum() / sizes.size)


def is_minimum(objective: Objective, point: Iterate) -> bool:
    """Whether a point meets the optimality conditions."""
    weights, gaps, pulls = point
    if objective.loss == "hinge":
        pulls = np.where(gaps == 0.0, np.clip(pulls, 0.0, 1.0), gaps > 0.0)
    else:
        pulls = pulls_at(objective.loss, gaps)[0]
    _, patterns, targets, importance, ridge, floor, ceiling = objective
    sizes = pull_sizes(importance, pulls)
    return _balanced(patterns, weights, targets - gaps, importance * pulls, sizes, ridge, floor, ceiling)


@loop
def unheld(force: float, weight: float, floor: float, ceiling: float) -> float:
    """The part of a force that the lasso and the bound do not hold."""
    least, most = ceiling if weight > 0.0 else floor, floor if weight < 0.0 else ceiling
    return force - min(max(force, least), most)


@loop
def _balanced(
    patterns: Floats,
    weights: Floats,
    fields: Floats,
    pulls: Floats,
    sizes: Floats,
    ridge: Floats,
    floor: Floats,
    ceiling: Floats,
) -> bool:
    """Whether the weights give these fields, and the pulls leave no force on them."""
    forces, terms = np.zeros(weights.size), np.zeros(weights.size)
    for i in range(fields.size):
        field, magnitude, pull, size = 0.0, 1.0, pulls[i], sizes[i]
        for j in range(weights.size):
            field += patterns[i, j] * weights[j]
            magnitude += abs(patterns[i, j] * weights[j])
            forces[j] += pull * patterns[i, j]
            terms[j] += size * abs(patterns[i, j])
        if not abs(field - fields[i]) <= FIELD_TOLERANCE * magnitude < np.inf:
            return False
    for j in range(weights.size):
        left = unheld(forces[j] - ridge[j] * weights[j], weights[j], floor[j], ceiling[j])
        if not abs(left) <= FORCE_TOLERANCE * (terms[j] + ridge[j] * abs(weights[j]) + ceiling[j]) < np.inf:
            return False
    return True
