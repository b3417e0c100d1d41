"""Try the methods in order of speed until one gives a certified answer."""

import math

import numpy as np
from numpy.typing import ArrayLike

from simulate.solver.certificate import certify
from simulate.solver.compiled import Floats
from simulate.solver.fallbacks import solve_carefully
from simulate.solver.fast import solve_fast
from simulate.solver.inputs import Separation, as_problem, as_start, require_finite
from simulate.solver.lifting import lift
from simulate.solver.solution import Solution

DELICATE = 1e-5  # a margin, relative to the entries, below which rounding shows in the weights

_UNDECIDED = Solution(None, None, math.nan, None, "undecided")


def max_margin(
    patterns: ArrayLike,
    start: ArrayLike | None = None,
    positive: bool = False,
    threshold: ArrayLike | None = None,
) -> Solution:
    """Find the max-margin perceptron of some patterns, or prove that no perceptron separates them.

    It minimises |w|² subject to Xw + θy ≥ 1, where θ = 0 unless `threshold` gives the labels y.

    Parameters
    ----------
    patterns : array_like of shape (P, N)
        One pattern per row, multiplied by its label. Never modified.
    start : array_like, optional
        The certificate of a related problem: a longer or shorter prefix of the same rows, or the same rows
        with other columns. A hint of any length, which can save time and does not change the answer.
    positive : bool
        Whether to require w ≥ 0.
    threshold : array_like of shape (P,), optional
        The ±1 labels y, which multiply a free threshold θ. It does not count in |w|.

    Returns
    -------
    Solution
        The verdict, with a certificate that has been checked in float64.

    Raises
    ------
    ValueError
        If the patterns are not a non-empty, finite, real matrix, or a nonzero pattern has a length outside
        1e-100 to 1e100, or `threshold` is not one ±1 label for each pattern. With `positive` or
        `threshold`, the matrix may have no columns.

    Examples
    --------
    >>> max_margin([[2.0, 0.0], [0.0, 2.0]]).weights.round(12)
    array([0.5, 0.5])
    >>> max_margin([[1.0, 2.0], [-1.0, -2.0]]).separable
    False
    >>> round(max_margin([[3.0], [-1.0]], positive=True, threshold=[1, -1]).threshold, 12)
    -2.0
    """
    problem, hint = as_problem(patterns, positive, threshold), None if start is None else as_start(start)
    if problem.labels is not None and (problem.one_class or problem.patterns.size == 0):
        return _by_threshold_alone(problem, problem.labels)
    lifted = lift(problem)
    if lifted is None:
        return _with_zero_row(problem)
    solution, reached = solve_fast(lifted, hint)
    if hint is not None and (solution is None or 0.0 < solution.margin < DELICATE * lifted.height):
        solution, reached = solve_fast(lifted)  # so that the hint leaves no trace
    return solution or solve_carefully(lifted, reached) or _UNDECIDED


def _by_threshold_alone(problem: Separation, labels: Floats) -> Solution:
    """The threshold stores equal labels with no weights at all. With no inputs, it stores nothing else."""
    require_finite(problem.patterns)
    count, inputs = problem.patterns.shape
    multipliers = np.zeros(count)
    if problem.one_class:
        return Solution(True, np.zeros(inputs), math.inf, multipliers, "threshold", float(labels[0]))
    multipliers[[labels.argmin(), labels.argmax()]] = 0.5
    return certify(problem, None, multipliers, "threshold") or _UNDECIDED


def _with_zero_row(problem: Separation) -> Solution:
    """What cannot be lifted is bad input, but for a zero row with no threshold, which is its own proof."""
    require_finite(problem.patterns)
    zero = ~problem.patterns.any(axis=1)
    if not zero.any() or problem.labels is not None:
        raise ValueError("each pattern must have a length between 1e-100 and 1e100: rescale the patterns")
    return certify(problem, None, np.eye(1, zero.size, int(zero.argmax()))[0], "zero-row") or _UNDECIDED
