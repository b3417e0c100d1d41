"""Which weights to keep, and how a weight vector scores on the patterns."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from simulate.compiling import cached
from simulate.counts import rounded_count as rounded_count

Floats = NDArray[np.float64]
Order = NDArray[np.intp]
Rule = Callable[[Floats, Floats, np.random.Generator], Floats]
"""``rule(weights, patterns, rng)`` gives each weight an importance; the most important are kept."""

TIE_DECIMALS = 9
ZERO_FIELD = 1e-12  # relative to the sum of |x_i w_i|: below this, a field is a rounded zero


def magnitude_order(weights: Floats) -> Order:
    """Indices by decreasing magnitude.

    Magnitudes that agree to nine decimals of the largest are tied and keep their index order, so that a
    solver's rounding does not choose the mask.
    """
    magnitude = np.abs(weights)
    return np.argsort(-np.round(magnitude / (magnitude.max() or 1.0), TIE_DECIMALS), kind="stable")


def score(patterns: Floats, weights: Floats) -> tuple[int, float]:
    """The number of errors and the margin, the least field x·w/|w|. A field of zero is an error."""
    return _score(np.ascontiguousarray(patterns, float), np.ascontiguousarray(weights, float))


@cached(fastmath={"reassoc", "contract"})
def _score(patterns: Floats, weights: Floats) -> tuple[int, float]:
    errors, least, square = 0, np.inf, 0.0
    for row in range(patterns.shape[0]):
        field, scale = 0.0, 0.0
        for i in range(weights.size):
            term = patterns[row, i] * weights[i]
            field += term
            scale += abs(term)
        if abs(field) <= ZERO_FIELD * scale:
            field = 0.0
        errors += field <= 0.0
        least = min(least, field)
    for weight in weights:
        square += weight * weight
    return errors, least / np.sqrt(square) if square > 0.0 else 0.0
