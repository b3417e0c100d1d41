"""The active-set method: Lawson and Hanson's pivots on the lifted problem, with a Cholesky factor.

The active rows S carry u > 0, and RᵀR = Z_S Z_Sᵀ. The residual ρ is updated by increments and never
recomputed from u, so it keeps its relative accuracy when it is as small as the margin.
"""

import math
from typing import NamedTuple

import numpy as np

from simulate.solver.compiled import EPSILON, Floats, Indices, entry, integer, kernel
from simulate.solver.factorisation import factorise
from simulate.solver.lifting import VANISHED, Lifted, Reached, balanced_pair, residual_of
from simulate.solver.pricing import ACTIVE, FREE, REFUSED, most_violated, shortlist
from simulate.solver.products import accumulate, add_row, project, square
from simulate.solver.scratch import scratch
from simulate.solver.simd import LANES
from simulate.solver.triangle import drop_column, solve_backward, solve_forward

DEPENDENT = 1e-7  # the distance from the span of S below which a row cannot join it
STALE = 1e-6  # refine once |ρ|² has shrunk by this factor, since old rounding errors have not

_NO_SUPPORT, _NO_TRIANGLE = np.zeros(0, np.int64), np.zeros((0, 0))


class _State(NamedTuple):
    rows: Floats
    factor: Floats  # R without its diagonal
    inverse: Floats  # the reciprocals of that diagonal
    active: Indices  # S
    status: Indices  # of every row
    amounts: Floats  # u on S
    residual: Floats
    pull: Floats  # −R⁻ᵀZ_S ρ, so that the step to the least-squares point of S is R⁻¹ pull
    step: Floats
    moved: Floats
    balance: int  # the threshold's coordinate, or −1
    tilt: Floats  # R⁻ᵀ times that column of Z_S


def active_set(problem: Lifted, guess: Floats | None = None) -> Reached:
    """Pivot to the optimum, from u = `guess` or from zero."""
    count, width = problem.rows.shape
    if guess is None and problem.readout is not None:
        guess = balanced_pair(problem)
    support, triangle = (_NO_SUPPORT, _NO_TRIANGLE) if guess is None else factorise(problem, guess)
    limit = min(count, problem.inputs + 1)
    stride = ((limit + 2 * LANES) & -LANES) | LANES  # an odd number of cache lines, to spread over the cache
    factor = scratch("factor", limit + LANES + 6, stride, np.float64)  # and six work vectors
    factor.fill(0.0)
    point = Reached(np.zeros(count) if guess is None else guess.copy(), np.empty(width))
    indices, fields = np.zeros((3, count), np.int64), np.empty(count + 4)
    _pivot(problem.rows, problem.inputs, problem.balance, support, triangle, *point, factor, indices, fields)
    return point


@entry
def _pivot(
    rows: Floats,
    inputs: int,
    balance: int,
    support: Indices,
    triangle: Floats,
    result: Floats,
    residual: Floats,
    factor: Floats,
    indices: Indices,
    fields: Floats,
) -> None:
    active, status, listed = indices[0], indices[1], indices[2]
    inverse, amounts, pull, step, moved = factor[-1], factor[-2], factor[-3], factor[-4], factor[-5]
    state = _State(
        rows, factor, inverse, active, status, amounts, residual, pull, step, moved, balance, factor[-6]
    )
    size = _begin(state, inputs, support, triangle, result)
    heights, count, worst, refined_at, refinements = rows[:, inputs], integer(0), 0.0, np.inf, 0
    for _ in range(30 * factor.shape[0]):
        length = square(residual, residual.size)
        noise, fresh, best = 2 * EPSILON * math.sqrt(length), length > STALE * refined_at, -1
        if fresh and length > VANISHED and size <= inputs:
            project(rows, listed, count, residual, fields)
            best = most_violated(heights, residual[inputs], noise, listed, fields, count)
            if best < 0 or fields[best] > 0.3 * worst:  # the shortlist is used up
                count = shortlist(rows, status, residual, listed, fields)
                best = most_violated(heights, residual[inputs], noise, listed, fields, count)
                worst = fields[max(best, 0)]
        if best >= 0:
            row, count = listed[best], count - 1
            listed[best] = listed[count]
            if not _append(state, size, row, fields[best]):
                continue
            size, refinements = size + 1, 0
        else:
            error = _refine(state, size)
            if length <= VANISHED or refinements >= 6 or (fresh and (error <= noise or refinements >= 3)):
                break
            solve_forward(factor, state.inverse, size, state.pull)
            refined_at, refinements = length, refinements + 1
        size = _descend(state, size)
    for k in range(size):
        result[active[k]] = state.amounts[k]


@kernel
def _begin(state: _State, inputs: int, support: Indices, triangle: Floats, guess: Floats) -> int:
    """Take over the guess and its factor, as far as the rows are independent, and clear the guess."""
    size = support.size
    for k in range(size - 1, -1, -1):
        size = size if triangle[k, k] > 10 * DEPENDENT else k
    for k in range(size):
        row = state.active[k] = support[k]
        state.amounts[k], state.status[row], state.inverse[k] = guess[row], ACTIVE, 1.0 / triangle[k, k]
        source, target = triangle[k, k + 1 : size], state.factor[k, k + 1 : size]
        for j in range(source.size):
            target[j] = source[j]
    multiple = residual_of(state.rows, inputs, state.active, size, state.amounts, size > 0, state.residual)
    for k in range(size):
        state.amounts[k] *= multiple
    for i in range(guess.size):
        guess[i] = 0.0
    if state.balance >= 0:
        for k in range(size):
            state.tilt[k] = state.rows[state.active[k], state.balance]
        solve_forward(state.factor, state.inverse, size, state.tilt)
    return size


@kernel
def _append(state: _State, size: int, row: int, field: float) -> bool:
    """Add a violated row to S with u = 0, unless it depends on S."""
    column = state.pull
    project(state.rows, state.active, size, state.rows[row], column)
    solve_forward(state.factor, state.inverse, size, column)
    distance = 1.0 - square(column, size)
    if not distance > DEPENDENT * DEPENDENT:
        state.status[row] = REFUSED
        return False
    state.inverse[size] = 1.0 / math.sqrt(distance)
    if state.balance >= 0:
        tilt = state.rows[row, state.balance]
        for k in range(size):
            tilt -= column[k] * state.tilt[k]
        state.tilt[size] = tilt * state.inverse[size]
    for k in range(size):
        state.factor[k, size], state.pull[k] = column[k], 0.0
    state.active[size], state.status[row] = row, ACTIVE
    state.amounts[size], state.pull[size] = 0.0, -field * state.inverse[size]
    return True


@kernel
def _refine(state: _State, size: int) -> float:
    """Put −Z_S ρ, which should be zero, in `pull`. Returns its largest magnitude."""
    project(state.rows, state.active, size, state.residual, state.pull)
    error = 0.0
    for k in range(size):
        state.pull[k] = -state.pull[k]
        error = max(error, abs(state.pull[k]))
    return error


@kernel
def _rebalance(state: _State, size: int) -> None:
    """Shift the threshold so that the two classes balance at the least-squares point of S."""
    excess = response = 0.0
    for k in range(size):
        excess += (
            state.amounts[k] * state.rows[state.active[k], state.balance] + state.tilt[k] * state.pull[k]
        )
        response += state.tilt[k] * state.tilt[k]
    shift = excess / response if response > DEPENDENT * DEPENDENT else 0.0
    state.residual[state.balance] += shift
    for k in range(size):
        state.pull[k] -= shift * state.tilt[k]


@kernel
def _descend(state: _State, size: int) -> int:
    """Move u to the least-squares point of S, dropping each row that reaches zero. Returns the new size."""
    active, amounts, pull, step, moved = state.active, state.amounts, state.pull, state.step, state.moved
    for k in range(size):
        moved[k] = 0.0
    while True:
        if state.balance >= 0:
            _rebalance(state, size)
        solve_backward(state.factor, state.inverse, size, pull, step)
        fraction, blocking = 1.0, -1
        for k in range(size):
            if amounts[k] + fraction * step[k] < 0.0:
                fraction, blocking = -amounts[k] / step[k], k
        for k in range(size):
            amounts[k] = max(amounts[k] + fraction * step[k], 0.0)
            moved[k] += fraction * step[k]
            pull[k] *= 1.0 - fraction
        if blocking < 0:
            accumulate(state.rows, active, size, moved, state.residual)
            return size
        add_row(state.rows, active[blocking], moved[blocking], state.residual)
        state.status[active[blocking]] = FREE
        drop_column(state.factor, state.inverse, size, blocking, pull, state.tilt, step)
        size -= 1
        for k in range(blocking, size):
            active[k], amounts[k], moved[k] = active[k + 1], amounts[k + 1], moved[k + 1]
