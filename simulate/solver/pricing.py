"""Choose the row that enters the active set. Most pivots look only at a shortlist of low fields z·ρ."""

from simulate.solver.compiled import Floats, Indices, kernel
from simulate.solver.products import project

FREE, ACTIVE, REFUSED = 0, 1, 2
VIOLATION = 1e-12  # how far below 1 a field x·w may end


@kernel
def shortlist(rows: Floats, status: Indices, residual: Floats, listed: Indices, fields: Floats) -> int:
    """List a few of the free rows, those with the lowest fields. Returns how many."""
    count, wanted = 0, 8 + rows.shape[1] // 10
    for i in range(rows.shape[0]):
        listed[count] = i
        count += status[i] == FREE
    project(rows, listed, count, residual, fields)
    low = 0.0
    for k in range(count):
        low = min(low, fields[k])
    high = cut = -low
    for _ in range(12):  # bisect for a cut that lets one to two times `wanted` through
        below = 0
        for k in range(count):
            below += fields[k] <= cut
        low, high = (cut, high) if below < wanted else (low, cut)
        if wanted <= below <= 2 * wanted or low >= high:
            break
        cut = 0.5 * (low + high)
    kept = 0
    for k in range(count):
        listed[kept], fields[kept] = listed[k], fields[k]
        kept += fields[kept] <= cut
    return kept


@kernel
def most_violated(
    heights: Floats, level: float, noise: float, listed: Indices, fields: Floats, count: int
) -> int:
    """The position of the lowest violated field, or −1. `heights` and `level` are z and ρ along e."""
    best, lowest = -1, -noise
    for k in range(count):
        if fields[k] < lowest and fields[k] < VIOLATION * level * heights[listed[k]]:
            best, lowest = k, fields[k]
    return best
