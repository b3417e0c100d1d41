"""The path that nearly every solve takes: sweeps where they pay, then pivots unless the sweeps converge."""

import math

from simulate.solver.active_set import active_set
from simulate.solver.compiled import Floats
from simulate.solver.conclusion import as_inseparable, as_separable
from simulate.solver.flattening import flatten
from simulate.solver.lifting import VANISHED, Lifted, Reached
from simulate.solver.solution import Solution
from simulate.solver.sweeps import sweeps

SWEEPS_FROM = 56  # with fewer inputs or patterns, pivots from zero are faster than any guess
TALL = 10  # as they are with more than this many patterns per input


def solve_fast(problem: Lifted, start: Floats | None = None) -> tuple[Solution | None, Reached]:
    """A certified solution if this path finds one, and the point where it stopped."""
    count, inputs = problem.original.patterns.shape
    if min(count, inputs) < SWEEPS_FROM or count > TALL * inputs:
        point = active_set(problem)
    elif flattened := flatten(problem):
        flat, transform = flattened
        point, converged = sweeps(flat, start, transform)
        if converged and (solution := as_inseparable(problem.original, point.amounts, flat.scales, "sweeps")):
            return solution, point
        guess = point.amounts * flat.scales / problem.scales
        point = active_set(problem, guess / guess.max() if 0.0 < guess.max() < math.inf else None)
    else:
        point, converged = sweeps(problem, start)
        if converged and (solution := _conclude(problem, point, "sweeps")):
            return solution, point
        point = active_set(problem, point.amounts if math.isfinite(point.residual[problem.inputs]) else None)
    return _conclude(problem, point, "active-set"), point


def _conclude(problem: Lifted, point: Reached, method: str) -> Solution | None:
    solution = as_separable(problem, point, method) if point.residual.dot(point.residual) > VANISHED else None
    return solution or as_inseparable(problem.original, point.amounts, problem.scales, method)
