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


def force_sizes(objective: Objective, magnitudes: Floats, weights: Floats, pulls: Floats) -> Floats:
    """The sum of the magnitudes of the terms in each force. `magnitudes` is |X|."""
    sizes = objective.importance * np.abs(pulls)
    sizes += LEAST_PULL * sizes.mean()
    return np.asarray(sizes @ magnitudes + objective.ridge * np.abs(weights) + objective.ceiling)


def is_minimum(objective: Objective, point: Iterate) -> bool:
    """Whether a point meets the optimality conditions."""
    patterns, (weights, gaps, pulls) = objective.patterns, point
    if objective.loss == "hinge":
        pulls = np.where(gaps == 0.0, np.clip(pulls, 0.0, 1.0), gaps > 0.0)
    else:
        pulls = pulls_at(objective.loss, gaps)[0]
    magnitudes = np.abs(patterns)
    errors = np.abs(objective.targets - patterns @ weights - gaps)
    forces = (objective.importance * pulls) @ patterns - objective.ridge * weights
    least = np.where(weights > 0.0, objective.ceiling, objective.floor)
    most = np.where(weights < 0.0, objective.floor, objective.ceiling)
    excess = np.maximum(least - forces, forces - most)
    return bool(
        np.isfinite(weights).all()
        and (errors <= FIELD_TOLERANCE * (1.0 + magnitudes @ np.abs(weights))).all()
        and (excess <= FORCE_TOLERANCE * force_sizes(objective, magnitudes, weights, pulls)).all()
    )
