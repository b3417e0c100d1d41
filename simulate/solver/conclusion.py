"""Read a verdict off a point of the lifted problem, and have it checked."""

import math

from simulate.solver.certificate import certify
from simulate.solver.compiled import Floats
from simulate.solver.lifting import Lifted, Point
from simulate.solver.solution import Solution


def unlift(problem: Lifted, point: Point) -> tuple[Floats, Floats] | None:
    """The weights and multipliers that a point stands for, unless its residual has vanished."""
    level = -problem.height * float(point.residual[problem.inputs])
    if not level > 1e-250:
        return None
    return point.residual[: problem.inputs] / level, point.amounts * problem.scales / level


def as_separable(problem: Lifted, point: Point, method: str) -> Solution | None:
    """The certified solution with the weights of this point, if they pass."""
    found = unlift(problem, point)
    return certify(problem.patterns, *found, method) if found else None


def as_inseparable(patterns: Floats, multipliers: Floats, method: str) -> Solution | None:
    """The certified solution with a multiple of these multipliers as its Gordan vector, if it passes."""
    mass = multipliers.sum()
    return certify(patterns, None, multipliers / mass, method) if 0.0 < mass < math.inf else None
