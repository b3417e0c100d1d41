"""What to try when the fast path's answer fails the check, which takes ill-conditioned patterns."""

import numpy as np

from simulate.solver.certificate import ZERO, certify
from simulate.solver.compiled import Floats
from simulate.solver.conclusion import as_inseparable, as_separable, unlift
from simulate.solver.fast import solve_fast
from simulate.solver.inputs import as_patterns
from simulate.solver.lifting import Lifted, Point, lift
from simulate.solver.orthogonal import orthogonal
from simulate.solver.solution import Solution


def solve_carefully(problem: Lifted, reached: Point) -> Solution | None:
    """A certified solution if any fallback finds one, starting from the point that the fast path reached."""
    problem = problem._replace(rows=problem.rows.copy())  # the fallbacks lift other problems
    with np.errstate(all="ignore"):
        return (
            _equilibrated(problem.patterns)
            or _orthogonal(problem, np.nan_to_num(reached.amounts))
            or _orthogonal(problem, np.zeros_like(reached.amounts))
        )


def _equilibrated(patterns: Floats) -> Solution | None:
    """Seek a Gordan vector with all rows and columns on one scale, which cannot change the verdict."""
    balanced, row_sizes = patterns, np.ones(len(patterns))
    for _ in range(4):
        sizes = np.abs(balanced).mean(axis=0)
        balanced = balanced / np.where(sizes > 0.0, sizes, 1.0)
        sizes = np.abs(balanced).mean(axis=1)
        balanced, row_sizes = balanced / sizes[:, None], row_sizes * sizes
    problem = lift(as_patterns(balanced))
    return (
        _trimmed(patterns, solve_fast(problem)[1], problem.scales / row_sizes, "equilibrated")
        if problem
        else None
    )


def _orthogonal(problem: Lifted, start: Floats) -> Solution | None:
    try:
        point = orthogonal(problem, start)
        return (
            as_separable(problem, point, "orthogonal")
            or _trimmed(problem.patterns, point, problem.scales, "orthogonal")
            or _cleared(problem, point)
        )
    except np.linalg.LinAlgError:
        return None


def _trimmed(patterns: Floats, point: Point, scales: Floats, method: str) -> Solution | None:
    """Try u as a Gordan vector, then without its rounding-level entries, which sparse patterns expose."""
    multipliers, kept = point.amounts * scales, point.amounts > ZERO * point.amounts.max()
    return as_inseparable(patterns, multipliers, method) or as_inseparable(
        patterns, kept * multipliers, method
    )


def _cleared(problem: Lifted, point: Point) -> Solution | None:
    """Where a field of 1 is lost in the rounding of a huge row, ask for a field just clear of it instead."""
    if not (found := unlift(problem, point)):
        return None
    demands = np.maximum(4 * ZERO * (np.abs(problem.patterns) @ np.abs(found[0])), 1.0)
    stricter = lift(as_patterns(problem.patterns / demands[:, None]))
    if not stricter or not (found := unlift(stricter, orthogonal(stricter, point.amounts))):
        return None
    return certify(problem.patterns, found[0], found[1] / demands, "orthogonal")
