"""The max-margin solves of one trial, each made once and each helping the next."""

import numpy as np

from simulate.common.arrays import Floats, Indices
from simulate.common.compiling import cached
from simulate.solver import Solution, max_margin
from simulate.solver.fast import SWEEPS_FROM
from simulate.tasks import Task

REMEMBERED = 24  # solves that may start another
_IMPLIED = Solution(False, None, 0.0, None, "implied")


class Solves:
    """Shares work without changing any answer.

    A solve that is large enough to use a start takes the certificate of the most similar one. A problem is
    inseparable if one with no more patterns, and all of its inputs, was. Sets of inputs are held as the bits
    of an integer.
    """

    def __init__(self) -> None:
        self._count = 0
        self._solved: dict[int, Solution] = {}
        self._inseparable: list[tuple[int, int]] = []
        self._starts: list[tuple[int, int, Floats | None]] = []

    def solve(self, task: Task, support: Indices) -> Solution:
        count, size = task.patterns.shape
        if count != self._count:
            self._count, self._solved = count, {}
        inputs = int.from_bytes(_bits(support, size), "little")
        if (solution := self._solved.get(inputs)) is None:
            solution = self._solved[inputs] = self._solve(task, support, count, inputs)
        return solution

    def _solve(self, task: Task, support: Indices, count: int, inputs: int) -> Solution:
        for fewer, more in self._inseparable:
            if fewer <= count and inputs | more == more:
                return _IMPLIED
        start = (
            self._nearest(count, len(support), inputs) if min(count, len(support)) >= SWEEPS_FROM else None
        )
        if task.signs is None and not task.threshold:  # the usual case, which needs no `Problem` made
            solution = max_margin(task.columns(support), start)
        else:
            problem = task.problem(support)
            solution = max_margin(problem.patterns, start, problem.positive, problem.threshold)
        if solution.separable:
            self._starts.append((count, inputs, solution.certificate))
            del self._starts[:-REMEMBERED]
        elif solution.separable is not None:
            self._inseparable.append((count, inputs))
        return solution

    def _nearest(self, count: int, kept: int, inputs: int) -> Floats | None:
        """The certificate of the problem that differs in the fewest entries: among equals, the latest."""
        start, nearest = None, np.inf
        for other_count, other_inputs, certificate in self._starts:
            distance = abs(count - other_count) * kept + (inputs ^ other_inputs).bit_count() * count
            if distance <= nearest:
                start, nearest = certificate, distance
        return start


@cached()
def _bits(support: Indices, size: int) -> np.ndarray:
    bits = np.zeros(size // 8 + 1, np.uint8)
    for index in support:
        bits[index >> 3] |= 1 << (index & 7)
    return bits
