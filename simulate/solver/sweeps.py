"""The first-order method: Gauss-Seidel sweeps over the rows of the lifted problem, with Nesterov momentum.

A sweep sets each u_i in turn to its best value, u_i ← max(u_i − z_i·ρ, 0). Sweeps run in stages. A stage
takes the residual and the fields in float64, lists the rows that may matter, and follows only the *change* of
the residual in float32, so it has the accuracy of float64 at the cost of float32.

Far from capacity the sweeps converge by themselves. Near it they find the active set but for a few rows, and
stop when pivots would be cheaper.
"""

import math
from typing import NamedTuple

import numpy as np

from simulate.solver.compiled import Floats, Indices, Singles, entry, integer, kernel
from simulate.solver.flattening import NO_TRANSFORM, Transform
from simulate.solver.lifting import VANISHED, Lifted, Reached, residual_of
from simulate.solver.products import project, square
from simulate.solver.scratch import scratch
from simulate.solver.shifts import Shifts, fit_shifts, restore_norm, step_shifts
from simulate.solver.simd import SINGLE_LANES, fma, load, spread, store, total

STAGE = 10  # sweeps in the first stage; later ones grow by an eighth of the sweeps so far
SCREEN = 0.2  # a resting row with a field this many standard deviations above zero sits out the stage
STEADY = 0.4  # changes of the support per sweep, below which pivots are cheaper
FACTOR_COST = 0.35  # of factoring the support, in sweeps per row
CONVERGED = 1e-27  # |step|²/|ρ|² of the last sweep
RESTORE_EVERY = 3  # sweeps, between two steps of the shifts of flattened patterns
RESTORING = 14.0  # such a step's rate is at most this over the momentum's age, or the two would oscillate
RESOLVED = 1e-6  # |ρ|² below which ρ, computed from u, has too few digits to give the weights


class _Stage(NamedTuple):
    """The listed rows, packed, and followed by two blocks of rows that never move."""

    listed: Indices
    fields: Floats  # z·ρ when the stage began
    amounts: Floats
    velocity: Floats


def sweeps(
    problem: Lifted, start: Floats | None = None, transform: Transform = NO_TRANSFORM
) -> tuple[Reached, bool]:
    """Sweep from a certificate of any length, or from zero. Also returns whether the point has converged."""
    count, width = problem.scales.size, problem.rows.shape[1]
    point, shifts = Reached(np.zeros(len(problem.rows)), np.empty(width)), np.zeros((3, width))
    rows, amounts = problem.rows[:count], point.amounts[:count]
    if start is not None:
        amounts[: start.size] = start[:count]
        _lift_certificate(amounts, problem.scales)
        if not problem.original.plain:
            fit_shifts(problem, amounts, shifts[0])
    singles = scratch("singles", count + 2, (width + SINGLE_LANES - 1) & -SINGLE_LANES, np.float32)
    listed, work = np.empty(count + 8, np.int64), np.zeros((4, count + 8))
    bounds, balance = problem.bounds, problem.balance
    converged = _iterate(
        rows,
        problem.inputs,
        bounds,
        balance,
        amounts,
        point.residual,
        shifts,
        singles,
        listed,
        work,
        *transform,
    )
    point.amounts[count:] = shifts[0, :bounds]
    return point, converged


@entry
def _lift_certificate(guess: Floats, scales: Floats) -> None:
    """Turn multipliers into u, up to a factor, with zero for any entry that is negative or not finite."""
    largest = 0.0
    for i in range(guess.size):
        amount = guess[i] / scales[i]
        guess[i] = amount if 0.0 < amount < np.inf else 0.0
        largest = max(largest, guess[i])
    for i in range(guess.size if largest else 0):
        guess[i] /= largest


@entry
def _iterate(
    rows: Floats,
    inputs: int,
    bounds: int,
    balance: int,
    amounts: Floats,
    residual: Floats,
    shifted: Floats,
    singles: Singles,
    listed: Indices,
    work: Floats,
    diagonal: Floats,
    beside: Floats,
    lower: Singles,
) -> bool:
    stage, velocity = _Stage(listed, work[0], work[1], work[2]), work[3]
    transform, flattened, plain = (
        Transform(diagonal, beside, lower),
        diagonal.size > 0,
        bounds == 0 and balance < 0,
    )
    shifts = Shifts(bounds, balance, residual, shifted[0], shifted[1], transform, shifted[2])
    _narrow(rows, singles)
    done = age = length = flips = integer(0)
    moved = moved_before = norm_before = np.inf
    while True:
        size = _measure(rows, inputs, amounts, residual, stage, done == 0 and plain)
        for j in range(0 if plain and not flattened else inputs):
            residual[j] += shifts.sizes[j]
            size += j < bounds and shifts.sizes[j] > 0.0
        norm = square(residual, residual.size)
        target = max(CONVERGED * norm, 1e-3 * VANISHED)
        if norm < VANISHED or (moved <= target and norm > RESOLVED):
            return True
        if not norm < (4.0 if flattened else 2.0 * norm_before):  # strongly correlated rows overshoot
            return False
        if done:
            remaining = length * math.log(moved / target) / math.log(moved_before / moved)
            finishing = 0.0 < remaining < FACTOR_COST * min(size, inputs) and done < 2 * inputs
            steady = flips <= STEADY * length and size <= 1.02 * inputs + 1
            if not finishing and (steady or done > 0.7 * inputs):
                return False
        cut = SCREEN * math.sqrt(norm / inputs) if done else np.inf
        count = _screen(rows, amounts, velocity, residual, cut, stage)
        length, moved_before, norm_before = STAGE + done // 8, moved, norm
        moved, age = _accelerate(singles, stage, shifts, count, length, age)
        done, flips = done + length, 0
        for k in range(count):
            flips += (amounts[listed[k]] > 0.0) != (stage.amounts[k] > 0.0)
            amounts[listed[k]], velocity[listed[k]] = stage.amounts[k], stage.velocity[k]


@kernel
def _narrow(rows: Floats, singles: Singles) -> None:
    """Copy the rows to float32. Two rows of zeros follow, for the change of ρ and its previous value."""
    for i in range(singles.shape[0]):
        width = rows.shape[1] if i < rows.shape[0] else 0
        for j in range(width):
            singles[i, j] = rows[i, j]
        for j in range(width, singles.shape[1]):
            singles[i, j] = 0.0


@kernel
def _measure(
    rows: Floats, inputs: int, amounts: Floats, residual: Floats, stage: _Stage, rescale: bool
) -> int:
    """Compute ρ from u, after scaling u to its best multiple if asked. Returns the size of the support."""
    size = integer(0)
    for i in range(amounts.size):
        stage.listed[size], stage.amounts[size] = i, amounts[i]
        size += amounts[i] > 0.0
    multiple = residual_of(rows, inputs, stage.listed, size, stage.amounts, rescale, residual)
    for i in range(amounts.size if rescale else 0):
        amounts[i] *= multiple
    return size


@kernel
def _screen(
    rows: Floats, amounts: Floats, velocity: Floats, residual: Floats, cut: float, stage: _Stage
) -> int:
    """List the rows that are positive, moving, or have a field below the cut. Returns how many."""
    listed, fields = stage.listed, stage.fields
    for i in range(amounts.size):
        listed[i] = i
    project(rows, listed, amounts.size, residual, fields)
    count = 0
    for i in range(amounts.size):
        listed[count], fields[count] = i, fields[i]
        stage.amounts[count], stage.velocity[count] = amounts[i], velocity[i]
        count += (amounts[i] > 0.0) | (velocity[i] != 0.0) | (fields[count] < cut)
    for k in range(count, count + 8):
        listed[k], fields[k], stage.amounts[k], stage.velocity[k] = 0, np.inf, 0.0, 0.0
    return count


@kernel
def _accelerate(
    singles: Singles, stage: _Stage, shifts: Shifts, count: int, length: int, age: int
) -> tuple[float, int]:
    """Run a stage. Returns |step|² of its last sweep, and the sweeps since the momentum last restarted."""
    change, before, moved = singles[-1], singles[-2], 0.0
    for j in range(change.size):
        change[j], before[j] = 0.0, before[j] - change[j]
    for left in range(length - 1, -1, -1):
        momentum = np.float32(age / (age + 3.0))
        for j in range(change.size):
            change[j], before[j] = change[j] + momentum * (change[j] - before[j]), change[j]
        moved, agreement = _sweep(singles, stage, count, np.float64(momentum), change)
        shifted, along = step_shifts(shifts, np.float64(momentum), change, before)
        moved += shifted
        if shifts.transform.diagonal.size and left % RESTORE_EVERY == 0:
            moved += restore_norm(shifts, min(0.75, RESTORING / (age + 3.0)), change, before)
        age = age + 1 if agreement + along > 0.0 else 0
    return moved, age


@kernel
def _sweep(
    singles: Singles, stage: _Stage, count: int, momentum: float, change: Singles
) -> tuple[float, float]:
    """One pass, in blocks of four rows that step together. Returns |step|² and step · velocity."""
    listed, moved, agreement = stage.listed, 0.0, 0.0
    a = b = c = d = listed[0]
    of_a = of_b = of_c = of_d = zero = spread(np.float32(0.0))
    for k in range(0, count + 4, 4):
        p, q, r, s = listed[k], listed[k + 1], listed[k + 2], listed[k + 3]
        sum_p = sum_q = sum_r = sum_s = zero
        for j in range(
            0, change.size, SINGLE_LANES
        ):  # apply the last block's steps, and read this one's fields
            part = fma(load(singles, (b, j)), of_b, fma(load(singles, (a, j)), of_a, load(change, j)))
            part = fma(load(singles, (d, j)), of_d, fma(load(singles, (c, j)), of_c, part))
            store(change, j, part)
            sum_p, sum_q = fma(load(singles, (p, j)), part, sum_p), fma(load(singles, (q, j)), part, sum_q)
            sum_r, sum_s = fma(load(singles, (r, j)), part, sum_r), fma(load(singles, (s, j)), part, sum_s)
        for n, shift in enumerate((total(sum_p), total(sum_q), total(sum_r), total(sum_s))):
            glide = momentum * stage.velocity[k + n]
            ahead = stage.amounts[k + n] + glide
            step = max(-stage.fields[k + n] - shift, -ahead)
            stage.amounts[k + n], stage.velocity[k + n] = ahead + step, glide + step
            moved, agreement = moved + step * step, agreement + step * (glide + step)
            of_a, of_b, of_c, of_d = of_b, of_c, of_d, spread(np.float32(step))
        a, b, c, d = p, q, r, s
    return moved, agreement
