"""The distribution of the weights after a protocol."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from theory import domain
from theory.chain.coverage import require_covered
from theory.chain.editing import signed_weights
from theory.chain.question import question
from theory.chain.replicas import mean_and_error
from theory.chain.steps import Step
from theory.chain.task import PLAIN, Task
from theory.chain.walk import final_state, inseparable
from theory.errors import Inseparable
from theory.gaussian import Array
from theory.records import Prediction

MEMBERS = 2**16
REPLICAS = 4


@dataclass(frozen=True)
class WeightDensity(Prediction):
    """A histogram of the non-zero weights, at unit mean square over all N.

    Attributes
    ----------
    density, numerical_error
        In each bin, the share of all N weights over the bin's width, and its error. Over the whole line it
        integrates to 1 − `silent`.
    silent
        The share of all N weights that are zero.
    """

    density: Array
    numerical_error: Array
    silent: float


def weight_density(
    steps: Iterable[Step], load: float, edges: ArrayLike, task: Task = PLAIN, required_margin: float = 0.0
) -> WeightDensity:
    """The distribution of the weights after a protocol, as N → ∞.

    Parameters
    ----------
    steps, load, task, required_margin
        As in `solve`.
    edges
        The rising edges of the bins. The weights have unit mean square over N, and keep their signs.

    Returns
    -------
    WeightDensity

    Raises
    ------
    NoTheory
        As in `solve`, and as `Inseparable` if the last fit has no solution.
    """
    asked, load = question(steps, task, required_margin), float(domain.load(load))
    require_covered(asked)
    bins = domain.numbers("the bin edges", edges, np.isfinite, "finite")
    if bins.ndim != 1 or len(bins) < 2 or (np.diff(bins) <= 0).any():
        raise ValueError("the bin edges must be a list of at least two rising numbers")
    rows = []
    for replica in range(REPLICAS):
        if inseparable(state := final_state(asked, load, MEMBERS, replica)):
            raise Inseparable(f"the last fit is inseparable at alpha = {load:g}, so there are no weights")
        weights, shares = signed_weights(state), state.weights.root[state.support] ** 2
        shares = shares * (weights != 0)
        rows.append([*np.histogram(weights, bins, weights=shares)[0] / np.diff(bins), 1 - shares.sum()])
    mean, errors = mean_and_error(np.array(rows))
    return WeightDensity(mean[:-1], errors[:-1], max(float(mean[-1]), 0.0))
