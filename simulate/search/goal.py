"""What a search is asked for, and the one place where a support is judged."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from simulate.common.arrays import Floats, Indices
from simulate.common.checks import non_negative
from simulate.solver import Solution, UndecidedError, max_margin
from simulate.solver.inputs import as_problem, require_finite


@dataclass(frozen=True, slots=True)
class Goal:
    """Patterns to be stored with more than some margin.

    Throughout the package, `chosen` is a subset of `candidates`. Its *support* adds the protected columns.
    """

    patterns: Floats
    positive: bool
    labels: Floats | None  # the column that multiplies a free threshold
    margin: float
    protected: Indices
    candidates: Indices

    def support(self, chosen: Indices) -> Indices:
        """The chosen and the protected columns, in order."""
        return np.sort(np.concatenate([self.protected, chosen]))

    def solve(self, chosen: Indices, start: Floats | None = None) -> Solution:
        """The max-margin perceptron on a support."""
        columns = self.patterns.take(self.support(chosen), axis=1)
        if columns.size == 0:  # a column of zeros stands for no column at all
            columns = np.zeros((len(columns), 1))
        return max_margin(columns, start, self.positive, self.labels)

    def met_by(self, solution: Solution) -> bool:
        """Whether a solution is certified to have the margin."""
        return solution.separable is True and solution.margin > self.margin

    def met_on(self, chosen: Indices) -> bool:
        """Whether a support is certified to have the margin."""
        return self.met_by(self.solve(chosen))

    def decide(self, chosen: Indices) -> Solution:
        """Like `solve`, for callers that may not take "undecided" for "no"."""
        solution = self.solve(chosen)
        if solution.separable is None:
            raise UndecidedError(f"no verdict on a support of {len(self.protected) + len(chosen)} columns")
        return solution

    def magnitudes(self, chosen: Indices, solution: Solution) -> Floats:
        """The size of each chosen column's weight in a separating solution."""
        assert solution.weights is not None
        return np.abs(solution.weights[np.searchsorted(self.support(chosen), chosen)])

    def conditioned(self) -> Floats:
        """An easier problem with the same answers, with one row for each input and a last for any threshold.

        Whatever a weight of either sign can supply for free is projected out of the other columns. Without a
        required margin each column gets a mean square of 1. With one, all share a scale, the `margin`'s unit.
        """
        columns = self.patterns.T / np.where(self.patterns.any(axis=0), self._scales(), 1.0)[:, None]
        if self.labels is not None:
            columns -= np.outer(columns @ self.labels / len(self.labels), self.labels)
        if self.margin == 0:
            if self.protected.size and not self.positive:
                fixed, rest = columns[self.protected].T, columns[self.candidates].T
                columns[self.candidates] = (rest - fixed @ np.linalg.lstsq(fixed, rest)[0]).T
            sizes = np.sqrt(np.mean(columns**2, axis=1))
            columns /= np.where(sizes > 1e-12, sizes, np.inf)[:, None]
        return np.ascontiguousarray(columns if self.labels is None else np.vstack([columns, self.labels]))

    def _scales(self) -> Floats:
        largest: Floats = np.abs(self.patterns).max(axis=0)
        return largest if self.margin == 0 else np.full(len(largest), self.unit())

    def unit(self) -> float:
        """The root mean square of the patterns' entries."""
        return float(np.sqrt(np.mean(self.patterns**2)))


def as_goal(
    patterns: ArrayLike, positive: bool, threshold: ArrayLike | None, margin: float, protected: ArrayLike
) -> Goal:
    """The caller's arguments, checked."""
    problem = as_problem(patterns, positive, threshold)
    require_finite(problem.patterns)
    inputs, fixed = problem.patterns.shape[1], np.asarray(protected)
    if fixed.ndim != 1 or (fixed.size and (fixed.dtype.kind not in "iu" or not _within(fixed, inputs))):
        raise ValueError(f"protected must list column indices from 0 to {inputs - 1}, got {protected!r}")
    fixed = np.unique(fixed).astype(np.intp)
    candidates = np.setdiff1d(np.arange(inputs), fixed)
    margin = non_negative("margin", margin)
    return Goal(problem.patterns, problem.positive, problem.labels, margin, fixed, candidates)


def _within(indices: Indices, count: int) -> bool:
    return bool(indices.min() >= 0 and indices.max() < count)
