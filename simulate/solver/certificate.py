"""The one check that every verdict passes, in float64, on the caller's own patterns."""

import math

import numpy as np

from simulate.solver.compiled import EPSILON, Floats, entry
from simulate.solver.inputs import Separation
from simulate.solver.simd import LANES, absolute, fma, load, spread, total
from simulate.solver.solution import Solution

ZERO = 1e-13
"""A sum is zero when it is below this fraction of the sum of its terms' magnitudes."""
GAP = 1e-9
"""How far apart the two bounds on the margin may be, relatively, beyond their rounding errors."""
ROUNDING = 16 * EPSILON
"""The rounding error allowed to a sum, relative to the sum of its terms' magnitudes."""


_NO_OFFSETS = np.zeros(0)


def certify(
    problem: Separation, weights: Floats | None, multipliers: Floats, method: str, threshold: float = 0.0
) -> Solution | None:
    """The solution that these vectors prove, if any. Without weights, the multipliers are a Gordan vector."""
    patterns, positive, labels = problem
    sums, magnitudes = np.zeros(patterns.shape[1]), np.zeros(patterns.shape[1])
    mass, vanishes = _combine(patterns, multipliers, positive, sums, magnitudes)
    if not 0.0 < mass < math.inf or (labels is not None and abs(labels @ multipliers) > ZERO * mass):
        return None
    if weights is None:
        return Solution(False, None, 0.0, multipliers, method) if vanishes else None
    if positive and weights.min() < 0.0:
        return None
    offsets = _NO_OFFSETS if labels is None else threshold * labels
    margin = _margin(patterns, weights, offsets, sums, magnitudes, mass)
    return Solution(True, weights, margin, multipliers, method, threshold) if margin > 0.0 else None


@entry
def _combine(
    patterns: Floats, multipliers: Floats, positive: bool, sums: Floats, magnitudes: Floats
) -> tuple[float, bool]:
    """Add up Xᵀa and |X|ᵀa. Returns Σa, or NaN unless a ≥ 0, and whether Xᵀa is zero in every column.

    With w ≥ 0 the negative entries of Xᵀa can only lower a field, and are set to zero.
    """
    mass, vanishes = 0.0, True
    for i in range(patterns.shape[0]):
        amount = multipliers[i]
        if amount != 0.0:
            mass += amount if amount > 0.0 else np.nan
            for j in range(sums.size):
                term = amount * patterns[i, j]
                sums[j] += term
                magnitudes[j] += abs(term)
    for j in range(sums.size):
        if positive and -np.inf < sums[j] < 0.0:
            sums[j] = 0.0
        vanishes &= abs(sums[j]) <= ZERO * magnitudes[j] < np.inf
    return mass, vanishes


@entry
def _margin(
    patterns: Floats, weights: Floats, offsets: Floats, sums: Floats, magnitudes: Floats, mass: float
) -> float:
    """min(Xw + offsets)/|w| if it is positive and the upper bound |Xᵀa|/Σa agrees with it, or else 0."""
    least, least_with_rounding, whole = np.inf, np.inf, weights.size & -LANES
    for i in range(patterns.shape[0]):
        fields = sizes = spread(0.0)
        for j in range(0, whole, LANES):
            x, w = load(patterns, (i, j)), load(weights, j)
            fields, sizes = fma(x, w, fields), fma(absolute(x), absolute(w), sizes)
        field, magnitude = total(fields), total(sizes)
        for j in range(whole, weights.size):
            field += patterns[i, j] * weights[j]
            magnitude += abs(patterns[i, j] * weights[j])
        if offsets.size:
            field, magnitude = field + offsets[i], magnitude + abs(offsets[i])
        if not field > ZERO * magnitude:
            return 0.0
        least = min(least, field)
        least_with_rounding = min(least_with_rounding, field + ROUNDING * magnitude)
    square, bound = 0.0, 0.0
    for j in range(weights.size):
        certain = max(abs(sums[j]) - ROUNDING * magnitudes[j], 0.0) / mass
        square, bound = square + weights[j] * weights[j], bound + certain * certain
    length = math.sqrt(square)
    return least / length if math.sqrt(bound) <= (1.0 + GAP) * least_with_rounding / length else 0.0
