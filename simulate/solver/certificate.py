"""The one check that every verdict passes, in float64, on the caller's own patterns."""

import math

import numba
import numpy as np

from simulate.solver.compiled import EPSILON, Floats, entry
from simulate.solver.solution import Solution

ZERO = 1e-13
"""A sum is zero when it is below this fraction of the sum of its terms' magnitudes."""
GAP = 1e-9
"""How far apart the two bounds on the margin may be, relatively, beyond their rounding errors."""


def certify(patterns: Floats, weights: Floats | None, multipliers: Floats, method: str) -> Solution | None:
    """The solution that these vectors prove, if any. Without weights, the multipliers are a Gordan vector."""
    if weights is None:
        return Solution(False, None, 0.0, multipliers, method) if is_gordan(patterns, multipliers) else None
    margin = certified_margin(patterns, weights, multipliers)
    return Solution(True, weights, margin, multipliers, method) if margin > 0.0 else None


@entry
def _combine(patterns: Floats, multipliers: Floats) -> tuple[Floats, Floats, float]:
    """Xᵀa, |X|ᵀa and Σa, which is NaN unless a ≥ 0."""
    sums, magnitudes, mass = np.zeros(patterns.shape[1]), np.zeros(patterns.shape[1]), 0.0
    for i in range(patterns.shape[0]):
        amount = multipliers[i]
        if amount != 0.0:
            mass += amount if amount > 0.0 else np.nan
            for j in range(patterns.shape[1]):
                term = amount * patterns[i, j]
                sums[j] += term
                magnitudes[j] += abs(term)
    return sums, magnitudes, mass


@entry
def is_gordan(patterns: Floats, multipliers: Floats) -> bool:
    """Whether u ≥ 0, u ≠ 0 and Xᵀu = 0, each column being judged on its own scale."""
    sums, magnitudes, mass = _combine(patterns, multipliers)
    valid = 0.0 < mass < np.inf
    for j in range(sums.size):
        valid &= abs(sums[j]) <= ZERO * magnitudes[j] < np.inf
    return valid


@numba.extending.register_jitable(fastmath={"reassoc", "contract"})
def _field(patterns: Floats, row: int, weights: Floats) -> tuple[float, float]:
    """x·w and |x|·|w|."""
    field, magnitude = 0.0, 0.0
    for j in range(weights.size):
        term = patterns[row, j] * weights[j]
        field += term
        magnitude += abs(term)
    return field, magnitude


@entry
def certified_margin(patterns: Floats, weights: Floats, multipliers: Floats) -> float:
    """min(Xw)/|w| if every field is positive and the upper bound |Xᵀa|/Σa agrees with it, or else 0."""
    least, least_with_rounding = np.inf, np.inf
    for i in range(patterns.shape[0]):
        field, magnitude = _field(patterns, i, weights)
        if not field > ZERO * magnitude:
            return 0.0
        least = min(least, field)
        least_with_rounding = min(least_with_rounding, field + 16 * EPSILON * magnitude)
    sums, magnitudes, mass = _combine(patterns, multipliers)
    square, bound = 0.0, 0.0
    for j in range(weights.size):
        square += weights[j] * weights[j]
        bound += max(abs(sums[j]) - 16 * EPSILON * magnitudes[j], 0.0) ** 2
    length = math.sqrt(square)
    agree = mass < np.inf and math.sqrt(bound) / mass <= (1.0 + GAP) * least_with_rounding / length
    return least / length if agree else 0.0
