"""The form of the problem that every method solves.

Append a constant c to each pattern and scale the result to unit length, z = (x, c)/|(x, c)|. Let e be the unit
vector along the new coordinate, and minimise |ρ| over u ≥ 0, where ρ = Zᵀu − e is the *residual*. If the least
residual is zero then u, unscaled, is a Gordan vector. Otherwise ρ = (v, −t), and w = v/(ct) is the max-margin
solution. Unlike the usual dual, this problem stays bounded and well conditioned as the margin goes to zero.
"""

import math
from typing import NamedTuple

import numpy as np

from simulate.solver.compiled import Floats, entry
from simulate.solver.simd import BYTES, LANES, fma, load, spread, store, times, total


class Lifted(NamedTuple):
    """Lifted patterns."""

    rows: Floats  # z, padded with zeros to whole vectors
    scales: Floats  # 1/|(x, c)|
    height: float  # c
    inputs: int  # N, which is also the index of the new coordinate


@entry
def aligned(count: int, width: int) -> Floats:
    """An uninitialised matrix that starts on a cache line."""
    memory = np.empty(count * width + LANES)
    first = -np.int64(memory.ctypes.data) % BYTES // 8
    return memory[first : first + count * width].reshape(count, width)


@entry
def lift(patterns: Floats) -> tuple[Floats, Floats, float]:
    """The rows, scales and height. The height is NaN unless every |x|² is positive and far from overflow."""
    count, inputs = patterns.shape
    whole = inputs & -LANES
    rows, scales = aligned(count, whole + LANES), np.empty(count)
    least = np.inf
    for i in range(count):
        sums = spread(0.0)
        for j in range(0, whole, LANES):
            sums = fma(load(patterns, (i, j)), load(patterns, (i, j)), sums)
        square = total(sums)
        for j in range(whole, inputs):
            square += patterns[i, j] * patterns[i, j]
        if not 1e-200 < square < 1e200:
            return rows, scales, np.nan
        scales[i], least = square, min(least, square)
    height = math.sqrt(least / inputs)
    for i in range(count):
        scale = scales[i] = 1.0 / math.sqrt(scales[i] + height * height)
        for j in range(0, whole, LANES):
            store(rows, (i, j), times(load(patterns, (i, j)), spread(scale)))
        store(rows, (i, whole), spread(0.0))
        for j in range(whole, inputs):
            rows[i, j] = patterns[i, j] * scale
        rows[i, inputs] = height * scale
    return rows, scales, height
