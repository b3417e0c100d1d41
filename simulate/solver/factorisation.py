"""Factor the Gram matrix of many rows at once, to start the active-set method from a guess."""

import math

from simulate.solver.compiled import Floats, Indices, kernel
from simulate.solver.simd import LANES, fma, load, spread, store, times, total

DEPENDENT = 1e-11
"""A unit row whose squared distance from the span of the earlier ones is below this ends the factor."""


@kernel
def gram(rows: Floats, chosen: Indices, size: int, out: Floats) -> None:
    """The upper triangle of the Gram matrix of the chosen rows, in 4 × 4 tiles that may overshoot it."""
    last = size - 1
    for band in range(0, size, 32):  # a band of rows stays in cache while the others stream past
        for k in range(band, size, 4):
            p, q, r, s = (
                chosen[k],
                chosen[min(k + 1, last)],
                chosen[min(k + 2, last)],
                chosen[min(k + 3, last)],
            )
            for i in range(band, min(band + 32, k + 1), 4):
                a, b = chosen[i], chosen[min(i + 1, last)]
                c, d = chosen[min(i + 2, last)], chosen[min(i + 3, last)]
                zero = spread(0.0)
                of_a = of_b = of_c = of_d = (zero, zero, zero, zero)
                for j in range(0, rows.shape[1], LANES):
                    four = load(rows, (p, j)), load(rows, (q, j)), load(rows, (r, j)), load(rows, (s, j))
                    of_a, of_b = _fma4(load(rows, (a, j)), four, of_a), _fma4(load(rows, (b, j)), four, of_b)
                    of_c, of_d = _fma4(load(rows, (c, j)), four, of_c), _fma4(load(rows, (d, j)), four, of_d)
                for n in range(4):
                    out[i, k + n], out[i + 1, k + n] = total(of_a[n]), total(of_b[n])
                    out[i + 2, k + n], out[i + 3, k + n] = total(of_c[n]), total(of_d[n])


@kernel
def _fma4(x, four, sums):
    return (
        fma(x, four[0], sums[0]),
        fma(x, four[1], sums[1]),
        fma(x, four[2], sums[2]),
        fma(x, four[3], sums[3]),
    )


@kernel
def cholesky(factor: Floats, inverse: Floats, size: int) -> int:
    """Turn a Gram matrix into R in place, four rows at a time. Returns how many leading rows are independent."""
    for i in range(0, size, 4):
        first = i & -LANES
        for j in range(first, size, 4 * LANES):
            zero = spread(0.0)
            of_a = of_b = of_c = of_d = (zero, zero, zero, zero)
            for k in range(i):
                four = (
                    load(factor, (k, j)),
                    load(factor, (k, j + 8)),
                    load(factor, (k, j + 16)),
                    load(factor, (k, j + 24)),
                )
                of_a, of_b = (
                    _fma4(spread(factor[k, i]), four, of_a),
                    _fma4(spread(factor[k, i + 1]), four, of_b),
                )
                of_c, of_d = (
                    _fma4(spread(factor[k, i + 2]), four, of_c),
                    _fma4(spread(factor[k, i + 3]), four, of_d),
                )
            minus = spread(-1.0)
            for n in range(4):
                at = j + n * LANES
                if at < size:
                    store(factor, (i, at), fma(minus, of_a[n], load(factor, (i, at))))
                    store(factor, (i + 1, at), fma(minus, of_b[n], load(factor, (i + 1, at))))
                    store(factor, (i + 2, at), fma(minus, of_c[n], load(factor, (i + 2, at))))
                    store(factor, (i + 3, at), fma(minus, of_d[n], load(factor, (i + 3, at))))
        for row in range(i, min(i + 4, size)):
            for k in range(i, row):
                amount = spread(-factor[k, row])
                for j in range(first, size, LANES):
                    store(factor, (row, j), fma(amount, load(factor, (k, j)), load(factor, (row, j))))
            if not factor[row, row] > DEPENDENT:
                return row
            inverse[row] = 1.0 / math.sqrt(factor[row, row])
            for j in range(first, row + 1):
                factor[row, j] = 0.0
            for j in range(first, size, LANES):
                store(factor, (row, j), times(spread(inverse[row]), load(factor, (row, j))))
    return size


@kernel
def factorise(rows: Floats, chosen: Indices, size: int, factor: Floats, inverse: Floats) -> int:
    """Fill a zeroed factor from the chosen rows, up to the first dependent one. Returns how many it took."""
    gram(rows, chosen, size, factor)
    rank = cholesky(factor, inverse, size)
    for i in range(size + 4):
        for j in range(rank if i < rank else i & -LANES, size + 4):
            factor[i, j] = 0.0
    return rank
