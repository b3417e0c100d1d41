"""What the bounds, the threshold and a flattening add to a sweep.

Each shifts one coordinate of the residual, so a pass over all of them costs as much as one pattern. A bound's
shift is the amount u of its row. The threshold's is the Lagrange multiplier of the balance of the classes,
and grows with their imbalance (the method of multipliers).

Flattened patterns Tx have a shift in every coordinate, found by the same method. It moves until TTᵀρ equals
the unshifted residual, and then the fields are those of the original problem.
"""

from typing import NamedTuple

import numpy as np

from simulate.solver.compiled import Floats, Singles, kernel, summing_kernel
from simulate.solver.flattening import Transform
from simulate.solver.lifting import Lifted

BALANCING = 0.5  # the share of the classes' imbalance that one sweep adds to the threshold's shift


class Shifts(NamedTuple):
    """The shifts during a stage of sweeps."""

    bounds: int
    balance: int
    residual: Floats  # ρ when the stage began
    sizes: Floats
    velocity: Floats
    transform: Transform
    work: Floats


def fit_shifts(problem: Lifted, amounts: Floats, values: Floats) -> None:
    """Scale the patterns' u to its best multiple, and fill in the shifts that suit it."""
    rows, bounds, balance = problem.rows[: amounts.size], problem.bounds, problem.balance
    residual = amounts @ rows
    values[:bounds] = np.maximum(-residual[:bounds], 0.0)
    residual += values
    if not (length := residual @ residual) > 1e-200:
        return
    multiple = residual[problem.inputs] / length
    amounts *= multiple
    values *= multiple
    if balance >= 0:  # the threshold that brings the fields of the support closest to zero
        fields, column = multiple * (rows @ residual) - rows[:, problem.inputs], rows[:, balance]
        values[balance] = -(amounts * column) @ fields / (amounts @ column**2)


@kernel
def step_shifts(shifts: Shifts, momentum: float, change: Singles, before: Singles) -> tuple[float, float]:
    """Step each shift once, and add that to the change of ρ. Returns |step|² and step · velocity."""
    moved = agreement = 0.0
    for j in range(shifts.bounds):
        glide = momentum * shifts.velocity[j]
        ahead = shifts.sizes[j] + glide
        step = max(-shifts.residual[j] - change[j], -ahead)
        shifts.sizes[j], shifts.velocity[j] = ahead + step, glide + step
        moved, agreement = moved + step * step, agreement + step * (glide + step)
        change[j] += step
    j = shifts.balance
    if j >= 0:
        step = BALANCING * (shifts.residual[j] + change[j] - shifts.sizes[j])
        shifts.sizes[j] += step
        change[j] += step
        before[j] += step  # so that it gains no momentum
        moved += step * step
    return moved, agreement


@kernel
def restore_norm(shifts: Shifts, rate: float, change: Singles, before: Singles) -> float:
    """Step the shifts of flattened patterns once, with no momentum. Returns |step|²."""
    work, size, moved = shifts.work, shifts.transform.diagonal.size, 0.0
    for j in range(size):
        work[j] = shifts.residual[j] + change[j]
    _there_and_back(shifts.transform, work)
    for j in range(size):
        step = rate * (shifts.residual[j] + change[j] - shifts.sizes[j] - work[j])
        shifts.sizes[j] += step
        change[j] += step
        before[j] += step
        moved += step * step
    return moved


@summing_kernel
def _there_and_back(transform: Transform, x: Floats) -> None:
    """x ← TTᵀx."""
    diagonal, beside, lower = transform
    size = diagonal.size
    if beside.size:
        for j in range(size):
            x[j] = diagonal[j] * x[j] + (beside[j + 1] * x[j + 1] if j + 1 < size else 0.0)
        for j in range(size - 1, -1, -1):
            x[j] = diagonal[j] * x[j] + (beside[j] * x[j - 1] if j else 0.0)
        return
    for i in range(size - 1, -1, -1):
        solved = x[i] = x[i] * diagonal[i]
        for j in range(i):
            x[j] -= lower[i, j] * solved
    for i in range(size):
        solved = x[i]
        for j in range(i):
            solved -= lower[i, j] * x[j]
        x[i] = solved * diagonal[i]
