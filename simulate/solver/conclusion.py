"""Read a verdict off a point of the lifted problem, and have it checked."""

import math

import numpy as np

from simulate.solver.certificate import ZERO, certify
from simulate.solver.compiled import Floats
from simulate.solver.inputs import Separation
from simulate.solver.lifting import Lifted, Reached
from simulate.solver.solution import Solution

SILENT = 1e-11  # of the largest weight: anything less is the rounding error of a zero


def unlift(problem: Lifted, point: Reached) -> tuple[Floats, Floats, float] | None:
    """The weights, multipliers and threshold that a point stands for, unless its residual has vanished."""
    level = -problem.height * float(point.residual[problem.inputs])
    if not level > 1e-250:
        return None
    count, weights, threshold = problem.scales.size, point.residual[: problem.inputs] / level, 0.0
    if problem.bounds:
        bounded = weights[: problem.bounds]
        bounded[(point.amounts[count:] > 0.0) | (bounded < 0.0)] = 0.0
    if problem.readout is not None:
        weights, threshold = weights[:-1], float(problem.readout @ weights)
    return weights, _balanced(problem.original, point.amounts[:count] * problem.scales / level), threshold


def as_separable(problem: Lifted, point: Reached, method: str) -> Solution | None:
    """The certified solution with the weights of this point, if they pass."""
    if not (found := unlift(problem, point)):
        return None
    weights, multipliers, threshold = found
    if not problem.original.plain:
        cleaned = np.where(np.abs(weights) > SILENT * np.abs(weights).max(), weights, 0.0)
        if solution := certify(problem.original, cleaned, multipliers, method, threshold):
            return solution
    return certify(problem.original, weights, multipliers, method, threshold)


def as_inseparable(problem: Separation, amounts: Floats, scales: Floats, method: str) -> Solution | None:
    """Try u as a Gordan vector, then without its rounding-level entries, which sparse patterns expose."""
    amounts = amounts[: scales.size]
    return _as_gordan(problem, amounts * scales, method) or _as_gordan(
        problem, (amounts > ZERO * amounts.max()) * amounts * scales, method
    )


def _as_gordan(problem: Separation, multipliers: Floats, method: str) -> Solution | None:
    multipliers = _balanced(problem, multipliers)
    mass = multipliers.sum()
    return certify(problem, None, multipliers / mass, method) if 0.0 < mass < math.inf else None


def _balanced(problem: Separation, multipliers: Floats) -> Floats:
    """With a threshold, the multipliers with each class rescaled to clear what rounding has left of y·a."""
    if problem.labels is None or not 0.0 < (mass := np.abs(problem.labels) @ multipliers) < math.inf:
        return multipliers
    return np.asarray(multipliers * (1.0 - np.sign(problem.labels) * (problem.labels @ multipliers / mass)))
