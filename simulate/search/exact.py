"""The provably smallest support, by branch and bound.

Removing a column never helps. So one proof that some columns are not enough disposes of all their subsets.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from simulate.common.arrays import Floats, Indices
from simulate.common.checks import whole_number
from simulate.search.elimination import eliminate
from simulate.search.goal import Goal, as_goal
from simulate.solver import UndecidedError


def smallest_support(
    patterns: ArrayLike,
    at_most: int | None = None,
    *,
    positive: bool = False,
    threshold: ArrayLike | None = None,
    margin: float = 0.0,
    protected: ArrayLike = (),
    max_solves: int = 1_000_000,
) -> Indices | None:
    """Find the fewest inputs that store the patterns, and prove that no fewer do.

    The work grows exponentially with the number of inputs. Random patterns take seconds at N = 30.

    Parameters
    ----------
    patterns, positive, threshold, margin, protected
        As for `find_mask`.
    at_most : int, optional
        Consider only supports of up to this many columns, besides the protected ones.
    max_solves : int
        The most supports to hand to `max_margin` in the course of the proof.

    Returns
    -------
    ndarray or None
        The sorted indices of one smallest support, the protected columns included. None if there is provably
        none.

    Raises
    ------
    UndecidedError
        If the proof needs more than `max_solves`, or a verdict that the solver cannot give.

    Examples
    --------
    >>> smallest_support([[2.0, -1.0, 1.0], [-1.0, 2.0, 1.0]])
    array([2])
    """
    goal = as_goal(patterns, positive, threshold, margin, protected)
    everything = goal.candidates.tolist()
    size = len(everything) if at_most is None else whole_number("at_most", at_most)
    tree = _Tree(goal, size, whole_number("max_solves", max_solves))
    if (dense := tree.judge(everything)) is not None:
        tree.record(everything)
        tree.explore(_Branch([], everything, dense[1]))
    return None if tree.best is None else goal.support(tree.best)


@dataclass(frozen=True, slots=True)
class _Branch:
    """The supports that have every `taken` column, and any of the `optional` ones."""

    taken: list[int]
    optional: list[int]
    magnitudes: Floats  # of each input's weight on all of these columns, which together meet the goal


@dataclass(slots=True)
class _Tree:
    goal: Goal
    size: int  # the largest support that is still of interest
    max_solves: int
    solves: int = 0
    best: Indices | None = None

    def explore(self, root: _Branch) -> None:
        """Record ever smaller supports, until the branch holds none of interest."""
        waiting = [root]
        while waiting:
            branch = waiting.pop()
            if len(branch.taken) <= self.size:
                waiting += self._split(branch)

    def _split(self, branch: _Branch) -> list[_Branch]:
        """Fill the support with the strongest optional columns. Any other support lacks one of those."""
        ranked = sorted(branch.optional, key=lambda column: -branch.magnitudes[column])
        room, taken = self.size - len(branch.taken), branch.taken.copy()
        strongest, rest = ranked[:room], ranked[room:]
        if self.judge(taken + strongest) is not None:
            self.record(taken + strongest)
            return [branch]  # again, with less room
        spared = {}
        for column in strongest:
            without = self.judge(branch.taken + [other for other in ranked if other != column])
            if without is None:
                taken.append(column)
            else:
                spared[column] = without
        # The first child has the most room left, so it gets the smallest margin, which is soonest used up.
        order = sorted(spared, key=lambda column: spared[column][0])
        return [
            _Branch(taken + order[:place], order[place + 1 :] + rest, spared[column][1])
            for place, column in enumerate(order)
        ]

    def judge(self, columns: list[int]) -> tuple[float, Floats] | None:
        """The margin and each input's |w| if some columns meet the goal. None if they provably do not."""
        if self.solves == self.max_solves:
            found = "" if self.best is None else f"; the smallest so far is {self.goal.support(self.best)}"
            raise UndecidedError(f"no proof within max_solves={self.max_solves}{found}")
        self.solves += 1
        chosen = np.array(columns, np.intp)
        solution = self.goal.decide(chosen)
        if not self.goal.met_by(solution):
            return None
        magnitudes = np.zeros(self.goal.patterns.shape[1])
        magnitudes[chosen] = self.goal.magnitudes(chosen, solution)
        return solution.margin, magnitudes

    def record(self, columns: list[int]) -> None:
        """Shrink a support that meets the goal, and keep it if it is of interest."""
        chosen = eliminate(self.goal, np.array(columns, np.intp))
        if len(chosen) <= self.size:
            self.best, self.size = chosen, len(chosen) - 1
