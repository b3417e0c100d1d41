"""Shrink the directions in which the inputs vary most, so that sweeps converge as for independent inputs.

The flattened patterns are Tx, where T is triangular and lengthens no vector. They are separable exactly when
the originals are, and have the same Gordan vectors. Their margin is another, but the sweeps restore the
original norm (see `shifts`), and so find the originals' multipliers.

T is a *filter*, with two diagonals, where that is enough: for unequal variances, and for correlations that
pass from each input to the next. Otherwise T = L⁻¹, where LLᵀ = 1 + C/λ and C is the inputs' covariance.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from simulate.solver.compiled import Floats, Singles, entry, summing_kernel
from simulate.solver.inputs import Separation, as_patterns
from simulate.solver.lifting import Lifted, lift
from simulate.solver.scratch import scratch

FILTER_FROM = 112  # with fewer inputs, a filter costs more than it saves
FACTOR_FROM = 180  # and so does L
EVEN = 1.8  # the likeness below which patterns are left as they are
FILTERED = 2.5  # and the most that a filter may leave
PAIRS = 96  # of patterns, to estimate that from
SAMPLE = 1.25  # patterns per input, to estimate C from
PROBED = 32  # inputs, to estimate each pattern's flattened length from
LEVEL = 0.5  # λ, in typical variances
RESOLUTION = 3e-7  # the least λ that float32 resolves, relative to the trace of C
SEPARABLE = 1.9  # patterns per input, below which a Gordan vector is unlikely, and float32 will do


class Transform(NamedTuple):
    """T, for compiled code. It has no entries if the patterns are not flattened."""

    diagonal: Floats
    beside: Floats  # a filter's entries to the left of the diagonal, or nothing
    lower: Singles  # L, or nothing


NO_TRANSFORM = Transform(np.zeros(0), np.zeros(0), np.zeros((0, 0), np.float32))


def flatten(lifted: Lifted) -> tuple[Lifted, Transform] | None:
    """The flattened problem and T, unless the inputs are even already or that would not pay."""
    patterns, positive, labels = lifted.original
    count, inputs = patterns.shape
    load = count / inputs
    if positive or inputs < FILTER_FROM or not 0.5 <= load <= 5.0:
        return None
    if (likeness := _likeness(lifted.rows[:count], inputs)) < EVEN:
        return None
    rows = lifted.rows[: min(count, round(SAMPLE * inputs)), :inputs]  # centred, and of nearly unit length
    with np.errstate(all="ignore"):  # whatever goes wrong cannot be lifted
        flat, transform = scratch("flat", count, inputs, np.float64), _filter_for(rows, load)
        _filter(as_patterns(rows[: PAIRS + 1]), transform.diagonal, transform.beside, flat)
        if _likeness(flat, inputs) < min(FILTERED, likeness / 1.5):
            _filter(patterns, transform.diagonal, transform.beside, flat)
        elif _factor_pays(inputs, load, likeness):
            lower = _factor(rows)
            transform = Transform(1.0 / lower.diagonal().astype(np.float64), np.zeros(0), lower)
            _divide(patterns, lower, flat, roughly=labels is None and load < SEPARABLE)
        else:
            return None
        problem = lift(Separation(as_patterns(flat), False, labels), name="flat rows")
    return (problem, transform) if problem else None


@entry
def _likeness(rows: Floats, inputs: int) -> float:
    """N times the mean squared cosine of neighbouring rows: 1 for even inputs, and N for parallel rows."""
    pairs, total = min(PAIRS, rows.shape[0] - 1), 0.0
    for i in range(pairs):
        total += _squared_cosine(rows[i], rows[i + 1], inputs)
    return inputs * total / pairs


@summing_kernel
def _squared_cosine(one: Floats, other: Floats, inputs: int) -> float:
    product = first = second = 0.0
    for j in range(inputs):
        product += one[j] * other[j]
        first += one[j] * one[j]
        second += other[j] * other[j]
    return product * product / (first * second + 1e-300)


def _factor_pays(inputs: int, load: float, likeness: float) -> bool:
    """As measured. Above capacity, plain sweeps are quick unless the patterns are very much alike."""
    return inputs >= FACTOR_FROM and load >= 0.7 and likeness > (6.0 if load < 2.1 else 40.0)


def _filter_for(rows: Floats, load: float) -> Transform:
    """Take from each input what the one before it predicts, and cap the variance of the rest.

    The cap falls with the load, as the support vectors come to span the weaker inputs too.
    """
    variances = np.einsum("ij,ij->j", rows, rows)
    products = np.einsum("ij,ij->j", rows[:, 1:], rows[:, :-1])
    significant = products**2 > 16 / len(rows) * variances[1:] * variances[:-1]
    slopes = np.append(0.0, np.where(significant, products / variances[:-1], 0.0))
    variances[1:] -= slopes[1:] * products
    varying = np.sort(variances[variances > 0.0])
    cap = varying[int(max(0.8 - 0.36 * load, 0.05) * varying.size)] if varying.size else np.nan
    diagonal = np.fmin(1.0 / (1.0 + np.abs(slopes)), np.sqrt(cap / variances))
    return NO_TRANSFORM._replace(diagonal=diagonal, beside=-slopes * diagonal)


@entry
def _filter(patterns: Floats, diagonal: Floats, beside: Floats, out: Floats) -> None:
    for i in range(patterns.shape[0]):
        out[i, 0] = diagonal[0] * patterns[i, 0]
        for j in range(diagonal.size - 1):
            out[i, j + 1] = diagonal[j + 1] * patterns[i, j + 1] + beside[j + 1] * patterns[i, j]


def _factor(rows: Floats) -> Singles:
    """L. The typical variance is that of an input, given a good part of the others."""
    (count, inputs), half = rows.shape, min(rows.shape) // 2
    weighted = scratch("weighted", count, inputs, np.float32)
    weighted[:] = rows
    weighted /= _flat_lengths(rows[:, :PROBED]).astype(np.float32)[:, None]
    gram = scratch("covariance", inputs, inputs, np.float32).T
    gram = blas.ssyrk(1.0, weighted.T, c=gram, overwrite_c=1)
    least = RESOLUTION * gram.trace()
    np.fill_diagonal(gram, gram.diagonal() + least)
    level = LEVEL * np.median(lapack.spotrf(gram[:half, :half])[0].diagonal()[half // 2 :]) ** 2
    np.fill_diagonal(gram, gram.diagonal() + level)
    upper, failed = lapack.spotrf(gram, overwrite_a=1)
    upper *= np.nan if failed else (level + least) ** -0.5
    return np.asarray(upper.T)


def _flat_lengths(rows: Floats) -> Floats:
    """Each row's length, relative to the median, under the covariance of the rows divided by those lengths.

    The sweeps see flattened rows of unit length, so C must be that of such rows. It matters where some
    patterns are far smoother than others, as in images.
    """
    rows, lengths = np.ascontiguousarray(rows), np.ones(len(rows))
    for _ in range(4):
        weighted = rows / lengths[:, None]
        gram = weighted.T @ weighted
        lower = lapack.dpotrf(gram + 1e-10 * gram.trace() * np.eye(len(gram)), lower=1)[0]
        whitened = rows @ lapack.dtrtri(lower, lower=1)[0].T
        found = np.sqrt(np.vecdot(whitened, whitened))
        found = np.fmin(np.fmax(found / np.median(found), 0.02), 50.0)
        changes = np.sort(found / lengths)
        if changes[-changes.size // 4] < 1.5 * changes[changes.size // 4]:  # no more than noise
            break
        lengths = found
    return lengths


def _divide(patterns: Floats, lower: Singles, out: Floats, roughly: bool) -> None:
    """Put L⁻¹x in each row of `out`. Float32 can guess a support, but cannot find a Gordan vector."""
    count, inputs = patterns.shape
    if roughly:
        singles = scratch("weighted", count, inputs, np.float32)
        singles[:] = patterns
        out[:] = blas.strsm(1.0, lower.T, singles.T, trans_a=1, overwrite_b=1).T
    else:
        doubles = scratch("gram", inputs, inputs, np.float64)
        out[:], doubles[:] = patterns, lower
        blas.dtrsm(1.0, doubles.T, out.T, trans_a=1, overwrite_b=1)
