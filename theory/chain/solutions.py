"""The state of the weights after a protocol, at one load."""

import math
from functools import lru_cache

import numpy as np

from theory.chain import closed_forms
from theory.chain.coverage import require_covered
from theory.chain.observables import NO_SOLUTION, Errors, Solution, observe
from theory.chain.question import Question
from theory.chain.replicas import Imprecise, bias, mean_and_error, refined
from theory.chain.walk import final_state, inseparable
from theory.gaussian import Array

MARGIN_SCALE = 3.0  # above this margin, the precision is relative to it
MARGIN, ERROR = Errors._fields.index("margin"), Errors._fields.index("error")


def solution_of(
    asked: Question, load: float, precision: float = 1e-3, wanted: tuple[str, ...] = Errors._fields
) -> Solution:
    """The solution by a closed form where one holds, and otherwise from populations."""
    return closed_forms.solution(asked, load) or sampled_solution(asked, load, precision, wanted)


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
        if any(failed) and mean[MARGIN] + errors[MARGIN] < 0:
            return NO_SOLUTION
        least = 2 if asked.task.correlated else 1  # a rotation undoes the evenness of quasi-random members
        allowed = np.full(len(mean), 2 * precision)
        allowed[MARGIN] = precision * np.fmax(mean[MARGIN] / MARGIN_SCALE, least)
        margins = np.array(values)[:, MARGIN]
        if margins.min() <= asked.required_margin < margins.max():
            allowed[ERROR] = 1  # the error share jumps where the margin passes the required one
        matters = np.isin(Errors._fields, [*wanted, "margin"] if any(failed) else wanted)
        if (excess := np.nan_to_num(errors / allowed)[matters].max()) > 1:
            raise Imprecise(excess)
        if any(failed) and mean[MARGIN] <= 0:
            return NO_SOLUTION
        separable = mean[MARGIN] > asked.required_margin or (
            mean[ERROR] == 0 and not math.isnan(mean[MARGIN])
        )
        if separable:
            mean[ERROR] = errors[ERROR] = 0
        elif not errors[ERROR]:  # errors may be rarer than one member
            errors[ERROR] = bias(asked, size)
        named = dict(zip(Errors._fields, mean.tolist(), strict=True))
        return Solution(bool(separable), **named, numerical_error=Errors(*np.nan_to_num(errors).tolist()))

    return refined(attempt, asked, f"the chain at alpha = {load:g}")


@lru_cache(maxsize=2**14)
def _replica(asked: Question, load: float, size: int, index: int) -> tuple[bool, Array]:
    """Whether one pair of populations finds the last fit inseparable, and its values."""
    state = final_state(asked, load, size, index)
    return inseparable(state), observe(state, asked.required_margin)
