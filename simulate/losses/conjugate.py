"""Solve for a Newton step by conjugate gradients, in float32."""

from typing import NamedTuple

import numpy as np

from simulate.common.arrays import Floats
from simulate.losses.compiled import loop
from simulate.solver.compiled import Indices, Singles
from simulate.solver.simd import SINGLE_LANES, fma, load, spread, store, total


class Hessian(NamedTuple):
    """The loss's second derivatives: Σ curvature · row rowᵀ over the listed rows, or the rows themselves."""

    rows: Singles  # padded with zeros to whole vectors
    explicit: bool  # whether the rows are the matrix itself
    listed: Indices
    curvatures: Floats


@loop
def conjugate_gradients(
    hessian: Hessian, count: int, ridge: Floats, scales: Floats, right: Floats, share: float, limit: int
) -> tuple[Floats, int]:
    """The x with (hessian + ridge) x = right, but for a share of the residual, and the iterations taken.

    `scales` is the reciprocal of the matrix's diagonal, roughly. Where it is 0, x is held at 0.
    """
    size, width = right.size, hessian.rows.shape[1]
    direction, product = np.zeros(width, np.float32), np.zeros(width, np.float32)
    solution, residual, norm = np.zeros(size), right.copy(), 0.0
    for j in range(size):
        direction[j] = scales[j] * right[j]
        norm += scales[j] * right[j] ** 2
    target = share * share * norm
    for done in range(limit):
        _multiply(hessian, count, direction, product)
        bend = 0.0
        for j in range(size):
            bend += direction[j] * (product[j] + ridge[j] * direction[j])
        if not bend > 0.0:
            return solution, limit
        length, before, norm = norm / bend, norm, 0.0
        for j in range(size):
            solution[j] += length * direction[j]
            residual[j] -= length * (product[j] + ridge[j] * direction[j])
            norm += scales[j] * residual[j] ** 2
        if norm <= target:
            return solution, done + 1
        for j in range(size):
            direction[j] = scales[j] * residual[j] + norm / before * direction[j]
    return solution, limit


@loop
def _multiply(hessian: Hessian, count: int, vector: Singles, out: Singles) -> None:
    """One pass over the listed rows, four at a time. The list is padded with rows of no curvature."""
    rows, listed, curvatures = hessian.rows, hessian.listed, hessian.curvatures
    for j in range(out.size):
        out[j] = 0.0
    for k in range(0, count, 4):
        a, b, c, d = listed[k], listed[k + 1], listed[k + 2], listed[k + 3]
        if hessian.explicit:
            of_a, of_b = (
                spread(np.float32(curvatures[k] * vector[a])),
                spread(np.float32(curvatures[k + 1] * vector[b])),
            )
            of_c, of_d = (
                spread(np.float32(curvatures[k + 2] * vector[c])),
                spread(np.float32(curvatures[k + 3] * vector[d])),
            )
        else:
            of_a = of_b = of_c = of_d = spread(np.float32(0.0))
            for j in range(0, out.size, SINGLE_LANES):
                part = load(vector, j)
                of_a, of_b = fma(load(rows, (a, j)), part, of_a), fma(load(rows, (b, j)), part, of_b)
                of_c, of_d = fma(load(rows, (c, j)), part, of_c), fma(load(rows, (d, j)), part, of_d)
            of_a = spread(np.float32(curvatures[k] * total(of_a)))
            of_b = spread(np.float32(curvatures[k + 1] * total(of_b)))
            of_c = spread(np.float32(curvatures[k + 2] * total(of_c)))
            of_d = spread(np.float32(curvatures[k + 3] * total(of_d)))
        for j in range(0, out.size, SINGLE_LANES):
            part = fma(load(rows, (a, j)), of_a, fma(load(rows, (b, j)), of_b, load(out, j)))
            store(out, j, fma(load(rows, (c, j)), of_c, fma(load(rows, (d, j)), of_d, part)))
