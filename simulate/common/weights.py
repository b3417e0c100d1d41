"""Ranking weights by size, and scoring them on patterns."""

import math

import numpy as np

from simulate.common.arrays import Floats, Indices
from simulate.common.compiling import cached

TIE_DECIMALS = 9
ZERO_FIELD = 1e-12  # relative to the sum of |x_i w_i|: below this, a field is a rounded zero
_NO_OFFSETS = np.empty(0)


def snapped(weights: Floats) -> Floats:
    """The weights to nine decimals of the largest, so that a solver's rounding breaks no tie."""
    largest = np.abs(weights).max() or 1.0
    return np.asarray((weights / largest).round(TIE_DECIMALS) * largest)


def root_mean_square(weights: Floats) -> float:
    """That of all the weights, or 1 if they are all zero."""
    return math.sqrt(weights.dot(weights) / weights.size) or 1.0


def at_unit_scale(weights: Floats) -> Floats:
    """The weights with a mean square of 1, which is how the user's functions and the theory see them."""
    return weights / root_mean_square(weights)


@cached()
def magnitudes(weights: Floats) -> Floats:
    """|w| relative to the largest, equal for weights that tie once `snapped`."""
    magnitude, steps = np.abs(weights), 10.0**TIE_DECIMALS
    return np.rint(magnitude / (magnitude.max() or 1.0) * steps) / steps


def magnitude_order(weights: Floats) -> Indices:
    """Indices by decreasing magnitude. Weights that tie keep their index order."""
    return (-magnitudes(weights)).argsort(kind="stable")


@cached(fastmath={"reassoc", "contract"})
def overlap_and_silence(weights: Floats, dense: Floats) -> tuple[float, float]:
    """The cosine between the two, and the share of the weights that are zero."""
    product, square, dense_square, zeros = 0.0, 0.0, 0.0, 0
    for i in range(weights.size):
        product += weights[i] * dense[i]
        square += weights[i] * weights[i]
        dense_square += dense[i] * dense[i]
        zeros += weights[i] == 0.0
    norms = math.sqrt(square) * math.sqrt(dense_square)
    return product / norms if norms else 0.0, zeros / weights.size


def score(
    patterns: Floats, weights: Floats, offsets: Floats | None = None, required: float = 0.0
) -> tuple[int, float]:
    """The number of errors, and the margin: the least field (x·w + offset)/|w|.

    A field that does not exceed the required margin is an error, so a field of zero always is. With no
    weights the margin is 0, or ±∞ if the offsets decide every field.
    """
    return _score(
        np.ascontiguousarray(patterns, float),
        np.ascontiguousarray(weights, float),
        _NO_OFFSETS if offsets is None else offsets,
        float(required),
    )


@cached(fastmath={"reassoc", "contract"})
def _score(patterns: Floats, weights: Floats, offsets: Floats, required: float) -> tuple[int, float]:
    errors, least, square = 0, np.inf, 0.0
    for weight in weights:
        square += weight * weight
    norm = np.sqrt(square)
    for row in range(patterns.shape[0]):
        field, scale = offsets[row] if offsets.size else 0.0, 0.0
        for i in range(weights.size):
            term = patterns[row, i] * weights[i]
            field += term
            scale += abs(term)
        if abs(field) <= ZERO_FIELD * scale:
            field = 0.0
        errors += field <= required * norm
        least = min(least, field)
    return errors, least / norm if norm > 0.0 else least * np.inf if least else 0.0
