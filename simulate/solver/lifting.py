"""The form of the problem that every method solves.

Append a constant c to each pattern and scale the result to unit length, z = (x, c)/|(x, c)|. Let e be the
unit vector along the new coordinate, and minimise |ρ| over u ≥ 0, where ρ = Zᵀu − e is the *residual*. If the
least residual is zero then u, unscaled, is a Gordan vector. Otherwise ρ = (v, −t), and w = v/(ct) is the
max-margin solution. Unlike the usual dual, this stays bounded and well conditioned as the margin vanishes.
"""

import math
from typing import NamedTuple

import numpy as np

from simulate.solver.compiled import Floats, Indices, entry, kernel
from simulate.solver.products import accumulate, square
from simulate.solver.scratch import scratch
from simulate.solver.simd import LANES, fma, load, spread, store, times, total

VANISHED = 1e-29
"""The |ρ|² below which a method stops and offers u as a Gordan vector."""


class Lifted(NamedTuple):
    """Patterns and their lifted form."""

    patterns: Floats
    rows: Floats  # z, padded with zeros to whole vectors
    scales: Floats  # 1/|(x, c)|
    height: float  # c
    inputs: int  # N, which is also the index of the new coordinate


class Point(NamedTuple):
    """Where a method stopped."""

    amounts: Floats  # u
    residual: Floats  # ρ


def lift(patterns: Floats) -> Lifted | None:
    """The lifted problem, valid until this thread lifts another. None unless every 1e-100 < |x| < 1e100."""
    count, inputs = patterns.shape
    rows, scales = scratch("rows", count, (inputs & -LANES) + LANES, np.float64), np.empty(count)
    height = _fill(patterns, rows, scales)
    return Lifted(patterns, rows, scales, height, inputs) if height else None


@entry
def _fill(patterns: Floats, rows: Floats, scales: Floats) -> float:
    """Fill the rows and scales. Returns c, the size of a typical entry of the shortest pattern, or 0."""
    count, inputs = patterns.shape
    whole, least = inputs & -LANES, np.inf
    for i in range(count):
        sums = spread(0.0)
        for j in range(0, whole, LANES):
            sums = fma(load(patterns, (i, j)), load(patterns, (i, j)), sums)
        length = total(sums)
        for j in range(whole, inputs):
            length += patterns[i, j] * patterns[i, j]
        if not 1e-200 < length < 1e200:
            return 0.0
        scales[i], least = length, min(least, length)
    height = math.sqrt(least / inputs)
    for i in range(count):
        scale = scales[i] = 1.0 / math.sqrt(scales[i] + height * height)
        for j in range(0, whole, LANES):
            store(rows, (i, j), times(load(patterns, (i, j)), spread(scale)))
        store(rows, (i, whole), spread(0.0))
        for j in range(whole, inputs):
            rows[i, j] = patterns[i, j] * scale
        rows[i, inputs] = height * scale
    return height


@kernel
def residual_of(
    rows: Floats, inputs: int, chosen: Indices, count: int, amounts: Floats, rescale: bool, out: Floats
) -> float:
    """Put in `out` the residual of u on the chosen rows, or of its best multiple. Returns the multiple."""
    for j in range(0, out.size, LANES):
        store(out, j, spread(0.0))
    accumulate(rows, chosen, count, amounts, out)
    length = square(out, out.size)
    multiple: float = out[inputs] / length if rescale and length > 0.0 else 1.0
    for j in range(0, out.size, LANES):
        store(out, j, times(load(out, j), spread(multiple)))
    out[inputs] -= 1.0
    return multiple
