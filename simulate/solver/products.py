"""Products of selected padded rows with a vector, four rows at a time."""

from simulate.solver.compiled import Floats, Indices, kernel
from simulate.solver.simd import LANES, fma, load, spread, store, total


@kernel
def square(vector: Floats, size: int) -> float:
    """|vector[:size]|², where zeros fill the last whole vector."""
    sums = spread(0.0)
    for j in range(0, size, LANES):
        sums = fma(load(vector, j), load(vector, j), sums)
    result: float = total(sums)
    return result


@kernel
def project(rows: Floats, chosen: Indices, count: int, vector: Floats, out: Floats) -> None:
    """out[:count] = rows[chosen[:count]] @ vector. Up to three further entries of `out` are overwritten."""
    last = count - 1
    for k in range(0, count, 4):
        a, b, c, d = chosen[k], chosen[min(k + 1, last)], chosen[min(k + 2, last)], chosen[min(k + 3, last)]
        sum_a = sum_b = sum_c = sum_d = spread(0.0)
        for j in range(0, rows.shape[1], LANES):
            part = load(vector, j)
            sum_a = fma(load(rows, (a, j)), part, sum_a)
            sum_b = fma(load(rows, (b, j)), part, sum_b)
            sum_c = fma(load(rows, (c, j)), part, sum_c)
            sum_d = fma(load(rows, (d, j)), part, sum_d)
        out[k], out[k + 1], out[k + 2], out[k + 3] = total(sum_a), total(sum_b), total(sum_c), total(sum_d)


@kernel
def accumulate(rows: Floats, chosen: Indices, count: int, amounts: Floats, out: Floats) -> None:
    """out += amounts[:count] @ rows[chosen[:count]]."""
    for k in range(0, count - 3, 4):
        a, b, c, d = chosen[k], chosen[k + 1], chosen[k + 2], chosen[k + 3]
        of_a, of_b = spread(amounts[k]), spread(amounts[k + 1])
        of_c, of_d = spread(amounts[k + 2]), spread(amounts[k + 3])
        for j in range(0, rows.shape[1], LANES):
            part = fma(load(rows, (a, j)), of_a, fma(load(rows, (b, j)), of_b, load(out, j)))
            store(out, j, fma(load(rows, (c, j)), of_c, fma(load(rows, (d, j)), of_d, part)))
    for k in range(count - count % 4, count):
        add_row(rows, chosen[k], amounts[k], out)


@kernel
def add_row(rows: Floats, row: int, amount: float, out: Floats) -> None:
    """out += amount × rows[row]."""
    for j in range(0, rows.shape[1], LANES):
        store(out, j, fma(load(rows, (row, j)), spread(amount), load(out, j)))
