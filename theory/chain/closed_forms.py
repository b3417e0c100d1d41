"""The questions that have a closed form, which is quicker and more precise than a population.

Each function returns None where it has nothing to say.
"""

import math
from dataclasses import replace

from theory import domain, one_round, unchanged
from theory.chain.observables import NO_SOLUTION, Errors, Solution
from theory.chain.question import Question, for_success, is_random_mask
from theory.chain.steps import (
    GIBBS,
    MAX_MARGIN,
    WHITENED,
    FewestWeights,
    FirstInseparable,
    OtherFit,
    Prune,
    RandomDirection,
    RareEvent,
    Train,
)
from theory.chain.task import PLAIN
from theory.dense import Success, cover, dense_capacity, max_margin
from theory.masks import split_mass
from theory.potential.observables import franz_parisi
from theory.quadrature import QUADRATURE_ERROR
from theory.records import Capacity, Value

_ERRORS = Errors(*[QUADRATURE_ERROR] * 3)


def solution(asked: Question, load: float) -> Solution | None:
    """Dense weights for random labels; and once pruned ones, in the plain task with no required margin."""
    task, first = asked.task, asked.steps[0]
    must_separate = isinstance(first, Train) and not first.makes_errors
    if must_separate and (limit := capacity(Question((first,), task), None, 0.0)) and load >= limit.capacity:
        if len(asked.steps) > 1:
            raise asked.stopped(1, load)
        return NO_SOLUTION
    if asked.steps == (MAX_MARGIN,) and task.teacher_density is None and task.isotropic:
        dense = max_margin(load, positive=task.positive, output_rate=task.output_rate)
        if dense.margin > asked.required_margin:
            return Solution(True, dense.margin, 1.0, 0.0, dense.silent)
    if not _is_plain(asked) or first not in (MAX_MARGIN, GIBBS):
        return None
    match asked.steps:
        case (Train("gibbs"),):
            return Solution(True, 0.0, 1.0, 0.0, 0.0)
        case (Train(learner), Prune(keep, str(mask), None)):
            error = unchanged.error_fraction(load, keep, learner, mask)
            return Solution(False, math.nan, _overlap(keep, mask), error, 1 - keep, numerical_error=_ERRORS)
        case (Train("max-margin"), Prune(keep, str(mask), None), Train("max-margin")):
            if (found := one_round.solve(load, keep, mask)) is None:
                return NO_SOLUTION
            return Solution(True, *found, 0.0, 1 - keep, numerical_error=_ERRORS)
    return None


def observable(asked: Question, name: str, load: float, size: int | None) -> Value | None:
    """What is known of single observables, for steps that have no whole `solution`."""
    match name, asked.steps, _pruned_once(asked):
        case "threshold", (FirstInseparable(),), _ if size and _counting_holds(asked):
            return Value(2 * size + 1, spread=math.sqrt(2 * size), kind="exact")  # the moments of Cover's law
        case _ if not _is_plain(asked):
            return None
        case "error", _, (Train("max-margin" | "gibbs" as learner), keep, mask) if load < 2:
            return Value(unchanged.error_fraction(load, keep, learner, mask), QUADRATURE_ERROR)
        case "overlap", _, (fit, keep, mask) if _rotates(fit) and (load < 2 or fit.makes_errors):
            return Value(_overlap(keep, mask))
        case "rate", (Train("max-margin" | "gibbs" as learner), RareEvent(overlap)), _ if load < 2:
            found = franz_parisi(load, overlap, learner=learner)
            return Value(found.rate, kind=found.kind) if found.exists else None
        case "threshold", (Train("max-margin"), FewestWeights()), _ if size and load < 2:
            return Value(size * one_round.smallest_fraction(load))
    return None


def success(asked: Question, load: float, size: int) -> Success | None:
    """Cover's count, and the estimate for max-margin weights that are pruned and left unchanged."""
    if (keep := _blind_support(asked)) and _counting_holds(asked):
        kept = domain.kept_count(keep, size)
        return cover(load * size / kept, kept)
    match _pruned_once(asked):
        case (Train("max-margin"), keep, mask):
            return unchanged.pruned_success(load, keep, size, mask)
    return None


def capacity(asked: Question, size: int | None, tolerance: float) -> Capacity | None:
    """With random labels: a support chosen blindly, one cut, and cuts that remove next to nothing."""
    task, margin = asked.task, asked.required_margin
    if (keep := _blind_support(asked)) and not (tolerance and margin):
        if size and not tolerance and _counting_holds(asked):
            return Capacity(2 * domain.kept_count(keep, size) / size, kind="exact")
        only_counts = not margin and task.full_rank and not (task.positive and task.correlated)
        if task.teacher_density is None and (task.isotropic or only_counts):
            return Capacity(keep * dense_capacity(margin, task.positive, task.output_rate))
    match _pruned_once(asked):
        case (Train("max-margin" | "gibbs" as learner), keep, mask) if tolerance:
            return unchanged.tolerant_capacity(keep, learner, mask, tolerance)
        case (Train("max-margin"), keep, mask) if size:
            return unchanged.half_success(domain.kept_count(keep, size), size, mask)
        case (Train("max-margin" | "gibbs"), _, _):
            return Capacity(0.0)
    keeps = _magnitude_rounds(for_success(asked))
    if task != PLAIN or not keeps or (tolerance and margin):
        return None
    if len(keeps) == 1:
        return Capacity(one_round.capacity(keeps[0], "magnitude", margin), QUADRATURE_ERROR)
    if one_round.is_mild(keeps[-1]):  # one round stands for any number, and the dense value bounds the error
        least = one_round.capacity(keeps[-1], "magnitude", margin)
        return Capacity(least, dense_capacity(margin) - least)
    return None


def _is_plain(asked: Question) -> bool:
    return asked.task == PLAIN and not asked.required_margin


def _counting_holds(asked: Question) -> bool:
    """Cover's count needs free weights, unbiased random labels, and patterns in general position."""
    task = replace(asked.task, input_spread=0.0, input_correlation=0.0, covariance=None)
    return _is_plain(replace(asked, task=task)) and asked.task.full_rank


def _blind_support(asked: Question) -> float | None:
    """The kept fraction, if success asks only for a solution on a support chosen without the patterns."""
    steps = for_success(asked).steps
    masks = [step for step in steps if isinstance(step, Prune)]
    finders = (MAX_MARGIN, WHITENED)
    if steps[-1] not in finders or not all(step in finders or is_random_mask(step) for step in steps):
        return None
    if any(mask.group for mask in masks):  # how many weights are left then depends on rounding and on chance
        return None
    return masks[-1].keep if masks else 1.0


def _pruned_once(asked: Question) -> tuple[Train | OtherFit, float, str] | None:
    """The fit, φ and mask of one cut in the plain task, or of a random direction at its overlap."""
    match asked.steps:
        case (Train() | OtherFit() as fit, Prune(keep, str(mask), None), *rest):
            if _is_plain(asked) and rest in ([], [RandomDirection()]):
                return fit, keep, mask
    return None


def _magnitude_rounds(asked: Question) -> list[float]:
    """Each round's kept fraction, if the steps are max-margin fits with magnitude cuts between them."""
    fits, cuts = asked.steps[::2], asked.steps[1::2]
    keeps = [cut.keep for cut in cuts if isinstance(cut, Prune) and cut == Prune(cut.keep)]
    return keeps if set(fits) == {MAX_MARGIN} and len(keeps) == len(cuts) == len(fits) - 1 else []


def _rotates(fit: Train | OtherFit) -> bool:
    if isinstance(fit, OtherFit):
        return fit.rotates
    return fit.euclidean and fit.learner != "reconstruct"


def _overlap(keep: float, mask: str) -> float:
    return math.sqrt(split_mass(keep, mask)[0])
