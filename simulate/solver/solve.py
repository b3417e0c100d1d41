"""Try the methods in order of speed until one gives a certified answer."""

import math

import numpy as np
from numpy.typing import ArrayLike

from simulate.solver.active_set import active_set
from simulate.solver.certificate import certify
from simulate.solver.compiled import Floats
from simulate.solver.inputs import as_hint, as_patterns, require_finite
from simulate.solver.lifting import Lifted, lift
from simulate.solver.solution import Solution

UNDECIDED = Solution(None, None, math.nan, None, "undecided")


def max_margin(patterns: ArrayLike, start: ArrayLike | None = None) -> Solution:
    """Find the max-margin perceptron of some patterns, or prove that none separates them."""
    matrix = as_patterns(patterns)
    hint = None if start is None else as_hint(start, len(matrix))
    problem = Lifted(*lift(matrix), matrix.shape[1])
    if math.isnan(problem.height):
        require_finite(matrix)
        zero = ~matrix.any(axis=1)
        return certify(matrix, None, zero / max(zero.sum(), 1), "zero-row") or UNDECIDED
    return (
        (hint is not None and _pivot(matrix, problem, hint / problem.scales))
        or _pivot(matrix, problem, np.zeros(0))
        or _careful(matrix, problem)
        or UNDECIDED
    )


def _conclude(matrix, problem, amounts, residual, separable, method):
    multipliers = amounts * problem.scales
    level = -problem.height * residual[problem.inputs]
    if separable and level > 0.0:
        found = certify(matrix, residual[: problem.inputs] / level, multipliers / level, method)
        if found:
            return found
    mass = multipliers.sum()
    if not mass > 0:
        return None
    found = certify(matrix, None, multipliers / mass, method)
    if found:
        return found
    multipliers[amounts < 1e-13 * amounts.max()] = 0.0
    return certify(matrix, None, multipliers / multipliers.sum(), method)


def _pivot(matrix, problem, guess):
    support = np.argsort(-guess)[: np.count_nonzero(guess > 0)]
    return _conclude(matrix, problem, *active_set(problem.rows, problem.inputs, guess, support), "active-set")


def _careful(matrix, problem):
    from simulate.solver.orthogonal import orthogonal

    with np.errstate(all="ignore"):
        return _conclude(matrix, problem, *orthogonal(problem), "orthogonal")
