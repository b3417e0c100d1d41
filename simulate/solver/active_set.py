"""The active-set method: Lawson and Hanson's pivots on the lifted problem, with a Cholesky factor.

The active rows S carry u > 0, and RᵀR = Z_S Z_Sᵀ. The residual ρ is updated by increments and never
recomputed from u, so it keeps its relative accuracy when it is as small as the margin.
"""

import math

import numpy as np

from simulate.solver.compiled import EPSILON, Floats, Indices, entry, kernel
from simulate.solver.factorisation import factorise
from simulate.solver.lifting import aligned
from simulate.solver.products import accumulate, add_row, project, square
from simulate.solver.simd import LANES
from simulate.solver.triangle import drop_column, solve_backward, solve_forward

VIOLATION = 1e-12  # how far below 1 a field may end
VANISHED = 1e-28  # |ρ|² at which the patterns are taken to be inseparable
DEPENDENT = 1e-14  # squared distance from the span of S below which a row cannot enter
FREE, ACTIVE, REFUSED = 0, 1, 2


@kernel
def _descend(rows, factor, inverse, active, size, status, amounts, pull, residual, work):
    """Move u to the least-squares point of S, dropping each row that reaches zero. Returns the new size.

    On entry `pull` is −R⁻ᵀZ_S ρ, so that the full step is R⁻¹ `pull`.
    """
    step, moved, carry = work[0], work[1], work[2]
    for k in range(size):
        moved[k] = 0.0
    while True:
        solve_backward(factor, inverse, size, pull, step)
        fraction, blocking = 1.0, -1
        for k in range(size):
            if amounts[k] + fraction * step[k] < 0.0:
                fraction, blocking = max(-amounts[k] / step[k], 0.0), k
        for k in range(size):
            amounts[k] = max(amounts[k] + fraction * step[k], 0.0)
            moved[k] += fraction * step[k]
            pull[k] *= 1.0 - fraction
        if blocking < 0:
            accumulate(rows, active, size, moved, residual)
            return size
        add_row(rows, active[blocking], moved[blocking], residual)
        status[active[blocking]] = FREE
        drop_column(factor, inverse, size, blocking, pull, carry)
        size -= 1
        for k in range(blocking, size):
            active[k], amounts[k], moved[k] = active[k + 1], amounts[k + 1], moved[k + 1]


@kernel
def _append(rows, factor, inverse, active, size, row, column):
    """Extend the factor by a row, unless it depends on the active ones."""
    project(rows, active, size, rows[row], column)
    solve_forward(factor, inverse, size, column)
    distance = 1.0 - square(column[: (size + LANES - 1) & -LANES])
    if not distance > DEPENDENT:
        return False
    for k in range(size):
        factor[k, size] = column[k]
    inverse[size], active[size] = 1.0 / math.sqrt(distance), row
    return True


@kernel
def _shortlist(rows, status, residual, candidates, fields, length):
    """Put about `length` of the free rows with the lowest fields z·ρ first in `candidates`. Returns how many."""
    count = 0
    for i in range(status.size):
        candidates[count] = i
        count += status[i] == FREE
    project(rows, candidates, count, residual, fields)
    low, high = 0.0, 0.0
    for k in range(count):
        low = min(low, fields[k])
    high = cut = -low
    for _ in range(12):
        below = 0
        for k in range(count):
            below += fields[k] <= cut
        if below < length:
            low = cut
        elif below > 2 * length:
            high = cut
        else:
            break
        if low >= high:
            break
        cut = 0.5 * (low + high)
    kept = 0
    for k in range(count):
        candidates[kept], fields[kept] = candidates[k], fields[k]
        kept += fields[kept] <= cut
    return kept


@kernel
def _most_violated(rows, inputs, residual, noise, candidates, fields, count):
    """The position of the lowest field that is violated beyond rounding, or −1."""
    best, lowest = -1, -noise
    for k in range(count):
        if fields[k] < lowest and fields[k] < VIOLATION * residual[inputs] * rows[candidates[k], inputs]:
            best, lowest = k, fields[k]
    return best


@entry
def active_set(rows: Floats, inputs: int, guess: Floats, support: Indices) -> tuple[Floats, Floats, bool]:
    """Pivot from u = `guess` on the rows `support`. Returns u, ρ and whether ρ is nonzero."""
    count, width = rows.shape
    limit = min(count, inputs + 1)
    stride = ((limit + 2 * LANES) & -LANES) | LANES  # an odd number of cache lines, to spread over the cache
    factor, work = aligned(limit + LANES, stride), aligned(7, max(stride, width))
    factor[:] = 0.0
    work[:] = 0.0
    inverse, amounts, pull, residual = work[3], work[4], work[5], work[6, :width]
    active, status, candidates = (
        np.zeros(limit, np.int64),
        np.zeros(count, np.int64),
        np.zeros(count, np.int64),
    )
    fields = np.empty(count + 4)

    size = min(support.size, limit)
    size = factorise(rows, support, size, factor, inverse)
    for k in range(size):
        active[k], amounts[k], status[support[k]] = support[k], guess[support[k]], ACTIVE
    accumulate(rows, active, size, amounts, residual)
    along = residual[inputs] / square(residual) if size else 0.0
    for k in range(size):
        amounts[k] *= along
    for j in range(width):
        residual[j] *= along
    residual[inputs] -= 1.0

    listed, worst, refined_at, refinements = np.int64(0), 0.0, np.inf, 0
    length = 1.0
    for _ in range(30 * limit + 100):
        length = square(residual)
        noise = 2 * EPSILON * math.sqrt(length)
        best = -1
        if length > 1e-6 * refined_at and length > VANISHED and size <= inputs:
            project(rows, candidates, listed, residual, fields)
            best = _most_violated(rows, inputs, residual, noise, candidates, fields, listed)
            if best < 0 or fields[best] > 0.3 * worst:
                listed = _shortlist(rows, status, residual, candidates, fields, 8 + inputs // 10)
                best = _most_violated(rows, inputs, residual, noise, candidates, fields, listed)
                worst = fields[best]
        if best >= 0:
            row, field = candidates[best], fields[best]
            listed -= 1
            candidates[best] = candidates[listed]
            if not _append(rows, factor, inverse, active, size, row, pull):
                status[row] = REFUSED
                continue
            for k in range(size):
                pull[k] = 0.0
            status[row], amounts[size], pull[size] = ACTIVE, 0.0, -field * inverse[size]
            size, refinements = size + 1, 0
        else:
            project(rows, active, size, residual, pull)
            error = 0.0
            for k in range(size):
                pull[k] = -pull[k]
                error = max(error, abs(pull[k]))
            settled = error <= noise or refinements >= 3 or length <= VANISHED
            if settled and length > 1e-6 * refined_at or refinements >= 6 or length <= VANISHED:
                break
            solve_forward(factor, inverse, size, pull)
            refined_at, refinements = length, refinements + 1
        size = _descend(rows, factor, inverse, active, size, status, amounts, pull, residual, work)

    result = np.zeros(count)
    for k in range(size):
        result[active[k]] = amounts[k]
    return result, residual, length > VANISHED and size <= inputs
