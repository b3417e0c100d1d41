"""An estimate of the chance of success at finite N.

The number of patterns that an instance stores is taken as normal about N times the capacity. Its variance
over its mean comes from the margin's fluctuations in the dense perceptron with random labels. Shifts of order
1/N are left out. If the weights change after the last fit, the result is multiplied by (1 − ε)^P for their
error share ε.
"""

import math
from dataclasses import replace
from functools import lru_cache

from scipy.special import ndtr

from theory.chain.capacities import Unbounded, capacity_of, separating
from theory.chain.coverage import ERROR_VARIES, require_covered
from theory.chain.question import Question, for_success
from theory.chain.solutions import solution_of
from theory.chain.steps import Grow, Prune, Source, Train
from theory.dense import Success, dispersion
from theory.errors import Inseparable, NoTheory


def estimated_success(asked: Question, load: float, size: int) -> Success:
    """The estimate, if the last weights come from a learner that separates whenever it can."""
    asked = separating(for_success(asked))
    require_covered(asked)
    last = max(place for place, step in enumerate(asked.steps) if isinstance(step, Source))
    if not isinstance(fit := asked.steps[last], Train) or fit.makes_errors:
        raise NoTheory("for training that makes errors, the chance of making none at finite N is not known")
    if last == len(asked.steps) - 1:
        return Success(_fits_succeed(asked, load, size), kind="estimate")
    try:
        error = solution_of(asked, load, wanted=("error",)).error
    except Inseparable:
        return Success(0.0, kind="estimate")
    if math.isnan(error):
        raise NoTheory(ERROR_VARIES)
    fits = _fits_succeed(for_success(replace(asked, steps=asked.steps[: last + 1])), load, size)
    return Success(fits * (1 - error) ** (load * size), kind="estimate")


def _fits_succeed(asked: Question, load: float, size: float) -> float:
    """The variance grows with the number of patterns, as it does in Cover's law."""
    if (centre := _capacity(asked)) == math.inf:
        return float(solution_of(asked, load, wanted=("margin",)).separable)
    if asked.task.teacher_density is not None:
        raise NoTheory("with a teacher, the width of the transition at finite N is not known")
    chance = float(ndtr((centre - load) / math.sqrt(_dispersion(asked, centre) * load / size)))
    if len(asked.steps) == 1:
        return chance
    dense = Question((asked.any_solution,), asked.task)
    return min(chance, _fits_succeed(dense, load, size))  # no mask rescues the rest


@lru_cache(maxsize=1024)
def _dispersion(asked: Question, centre: float) -> float:
    """With fixed signs, the number of weights that the last fit uses varies too, as a binomial count."""
    free = dispersion(asked.required_margin, asked.task.output_rate)
    if not asked.task.positive:
        return free
    support = [1.0, *(step.keep for step in asked.steps if isinstance(step, Prune | Grow))][-1]
    used = 1 - solution_of(asked, 0.95 * centre, 0.01, wanted=("silent",)).silent
    return free + centre * max(1 / used - 1 / support, 0)


@lru_cache(maxsize=1024)
def _capacity(asked: Question) -> float:
    try:
        return float(capacity_of(asked).capacity)
    except Unbounded:
        return math.inf
