"""What to try when the fast path's answer fails the check, which takes ill-conditioned patterns."""

import numpy as np

from simulate.solver.certificate import ZERO, certify
from simulate.solver.compiled import Floats
from simulate.solver.conclusion import as_inseparable, as_separable, unlift
from simulate.solver.fast import solve_fast
from simulate.solver.inputs import Separation, as_patterns
from simulate.solver.lifting import Lifted, Reached, balanced_pair, lift
from simulate.solver.orthogonal import orthogonal
from simulate.solver.solution import Solution


def solve_carefully(problem: Lifted, reached: Reached) -> Solution | None:
    """A certified solution if any fallback finds one, starting from the point that the fast path reached."""
    problem = problem._replace(rows=problem.rows.copy())  # the fallbacks lift other problems
    with np.errstate(all="ignore"):
        return (
            _equilibrated(problem.original)
            or _orthogonal(problem, np.nan_to_num(reached.amounts))
            or _orthogonal(problem, balanced_pair(problem))
            or _uncentred(problem.original)
        )


def _uncentred(problem: Separation) -> Solution | None:
    """With a threshold, try again with the mean input left in: subtracting it can drown short patterns."""
    if problem.labels is None or not (lifted := lift(problem, centre=False)):
        return None
    return _orthogonal(lifted, balanced_pair(lifted))


def _equilibrated(problem: Separation) -> Solution | None:
    """Seek a Gordan vector with all rows and columns on one scale, which cannot change the verdict."""
    even, row_sizes = problem.patterns, np.ones(len(problem.patterns))
    for _ in range(4):
        even = even / _sizes(even, axis=0)
        sizes = _sizes(even, axis=1)
        even, row_sizes = even / sizes[:, None], row_sizes * sizes
    if not (lifted := _lift_rescaled(problem, even, row_sizes)):
        return None
    return as_inseparable(problem, solve_fast(lifted)[1].amounts, lifted.scales / row_sizes, "equilibrated")


def _sizes(matrix: Floats, axis: int) -> Floats:
    sizes = np.abs(matrix).mean(axis=axis)
    return np.where(sizes > 0.0, sizes, 1.0)


def _lift_rescaled(problem: Separation, patterns: Floats, row_sizes: Floats) -> Lifted | None:
    """Lift patterns whose rows have been divided by these sizes, with the threshold's column to match."""
    labels = None if problem.labels is None else problem.labels / row_sizes
    return lift(Separation(as_patterns(patterns), problem.positive, labels))


def _orthogonal(problem: Lifted, start: Floats) -> Solution | None:
    try:
        point = orthogonal(problem, start)
        return (
            as_separable(problem, point, "orthogonal")
            or as_inseparable(problem.original, point.amounts, problem.scales, "orthogonal")
            or _cleared(problem, point)
        )
    except np.linalg.LinAlgError:
        return None


def _cleared(problem: Lifted, point: Reached) -> Solution | None:
    """Where a field of 1 is lost in the rounding of a huge row, ask for a field just clear of it instead."""
    if not (found := unlift(problem, point)):
        return None
    patterns = problem.original.patterns
    demands = np.maximum(4 * ZERO * (np.abs(patterns) @ np.abs(found[0]) + abs(found[2])), 1.0)
    stricter = _lift_rescaled(problem.original, patterns / demands[:, None], demands)
    if not stricter or not (found := unlift(stricter, orthogonal(stricter, point.amounts))):
        return None
    return certify(problem.original, found[0], found[1] / demands, "orthogonal", found[2])
