"""Try the methods in order of speed until one gives a certified answer."""

import math

import numpy as np
from numpy.typing import ArrayLike

from simulate.solver.compiled import Floats
from simulate.solver.conclusion import as_inseparable
from simulate.solver.fallbacks import solve_carefully
from simulate.solver.fast import solve_fast
from simulate.solver.inputs import as_patterns, as_start, require_finite
from simulate.solver.lifting import lift
from simulate.solver.solution import Solution

DELICATE = 1e-5  # a margin, relative to the entries, below which rounding shows in the weights

_UNDECIDED = Solution(None, None, math.nan, None, "undecided")


def max_margin(patterns: ArrayLike, start: ArrayLike | None = None) -> Solution:
    """Find the max-margin perceptron of some patterns, or prove that no perceptron separates them.

    Parameters
    ----------
    patterns : array_like of shape (P, N)
        One pattern per row, multiplied by its label. Never modified.
    start : array_like, optional
        The certificate of a related problem: a longer or shorter prefix of the same rows, or the same rows
        with other columns. A hint of any length, which can save time and does not change the answer.

    Returns
    -------
    Solution
        The verdict, with a certificate that has been checked in float64.

    Raises
    ------
    ValueError
        If the patterns are not a non-empty, finite, real matrix, or a nonzero pattern has a length outside
        1e-100 to 1e100.

    Examples
    --------
    >>> max_margin([[2.0, 0.0], [0.0, 2.0]]).weights.round(12)
    array([0.5, 0.5])
    >>> max_margin([[1.0, 2.0], [-1.0, -2.0]]).separable
    False
    """
    matrix, hint = as_patterns(patterns), None if start is None else as_start(start)
    problem = lift(matrix)
    if problem is None:
        return _with_zero_row(matrix)
    solution, reached = solve_fast(problem, hint)
    if hint is not None and (solution is None or 0.0 < solution.margin < DELICATE * problem.height):
        solution, reached = solve_fast(problem)  # so that the hint leaves no trace
    return solution or solve_carefully(problem, reached) or _UNDECIDED


def _with_zero_row(patterns: Floats) -> Solution:
    """Patterns that cannot be lifted: a zero row is its own proof, and anything else is bad input."""
    require_finite(patterns)
    zero = ~patterns.any(axis=1)
    if not zero.any():
        raise ValueError("each pattern must have a length between 1e-100 and 1e100: rescale the patterns")
    return as_inseparable(patterns, np.eye(1, zero.size, int(zero.argmax()))[0], "zero-row") or _UNDECIDED
