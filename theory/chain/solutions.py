"""The state of the weights after a protocol, at one load."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from theory import domain
from theory.chain.coverage import require_covered
from theory.chain.editing import signed_weights
from theory.chain.observables import NO_SOLUTION, Errors, Solution, observe
from theory.chain.population import Populations
from theory.chain.question import Question, question
from theory.chain.replicas import Imprecise, bias, mean_and_error, refined
from theory.chain.steps import Step
from theory.chain.task import PLAIN, Task
from theory.chain.walk import inseparable, walk
from theory.errors import Inseparable
from theory.gaussian import Array
from theory.records import Prediction

MARGIN_SCALE = 3.0  # above this margin, the precision is relative to it
DENSITY_POPULATION = 2**16, 4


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


@lru_cache(maxsize=4096)
def sampled_solution(
    asked: Question, load: float, precision: float = 1e-3, wanted: tuple[str, ...] = Errors._fields
) -> Solution:
    """The solution from populations alone. Only the `wanted` values are sure to reach the precision."""
    require_covered(asked)

    def attempt(size: int, count: int) -> Solution:
        failed, values = zip(*(_replica(asked, load, size, index) for index in range(count)), strict=True)
        mean, errors = mean_and_error(np.array(values))
        errors += bias(asked, size) * (errors > 0)
        if any(failed) and mean[0] + errors[0] < 0:
            return NO_SOLUTION
        least = 2 if asked.task.correlated else 1  # a rotation undoes the evenness of quasi-random members
        allowed = precision * np.array([np.fmax(mean[0] / MARGIN_SCALE, least), 2, 2, 2, 2, 2])
        margins = np.array(values)[:, 0]
        if margins.min() <= asked.required_margin < margins.max():
            allowed[2] = 1  # the error share jumps where the margin passes the required one
        matters = np.isin(Errors._fields, [*wanted, "margin"] if any(failed) else wanted)
        if (excess := np.nan_to_num(errors / allowed)[matters].max()) > 1:
            raise Imprecise(excess)
        if any(failed) and mean[0] <= 0:
            return NO_SOLUTION
        separable = mean[0] > asked.required_margin or (mean[2] == 0 and not math.isnan(mean[0]))
        if separable:
            mean[2] = errors[2] = 0
        elif not errors[2]:  # errors may be rarer than one member
            errors[2] = bias(asked, size)
        named = dict(zip(Errors._fields, mean.tolist(), strict=True))
        return Solution(bool(separable), **named, numerical_error=Errors(*np.nan_to_num(errors).tolist()))

    return refined(attempt, asked, f"the chain at alpha = {load:g}")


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
    (size, count), rows = DENSITY_POPULATION, []
    for index in range(count):
        if inseparable(state := _final_state(asked, load, size, index)):
            raise Inseparable(f"the last fit is inseparable at alpha = {load:g}, so there are no weights")
        weights, shares = signed_weights(state), state.weights.root[state.support] ** 2
        shares = shares * (weights != 0)
        rows.append([*np.histogram(weights, bins, weights=shares)[0] / np.diff(bins), 1 - shares.sum()])
    mean, errors = mean_and_error(np.array(rows))
    return WeightDensity(mean[:-1], errors[:-1], max(float(mean[-1]), 0.0))


@lru_cache(maxsize=2**14)
def _replica(asked: Question, load: float, size: int, index: int) -> tuple[bool, Array]:
    """Whether one pair of populations finds the last fit inseparable, and its values."""
    state = _final_state(asked, load, size, index)
    return inseparable(state), observe(state, asked.required_margin)


def _final_state(asked: Question, load: float, size: int, index: int) -> Populations:
    state, taken = walk(asked, load, size, index)
    if taken < len(asked.steps):
        raise asked.stopped(taken, load)
    return state
