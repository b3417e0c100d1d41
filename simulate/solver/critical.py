"""Critical counts of one instance: how many patterns it stores, and how few weights it needs."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simulate.common.arrays import Floats
from simulate.common.weights import magnitude_order
from simulate.solver import Solution, UndecidedError, max_margin
from simulate.solver.inputs import as_patterns, require_finite

PATTERNS_PER_MARGIN = 3.19  # near capacity, about 3.19 N κ more unit-variance patterns fit


def first_inseparable(
    patterns: ArrayLike, *, positive: bool = False, threshold: ArrayLike | None = None
) -> int | None:
    """The least P for which the first P patterns are inseparable.

    For patterns in general position with a symmetric distribution, it has mean 2N + 1 and variance 2N.

    Parameters
    ----------
    patterns : array_like of shape (P, N)
        One pattern per row, multiplied by its label.
    positive, threshold
        As for `max_margin`.

    Returns
    -------
    int or None
        None if all the patterns together are separable.

    Raises
    ------
    UndecidedError
        If a prefix that the search needs has no certified verdict.
    """
    matrix = as_patterns(patterns)
    require_finite(matrix)
    count, inputs = matrix.shape
    labels = np.zeros(count) if threshold is None else np.asarray(threshold, dtype=float)
    separable, inseparable = 0, count + 1  # the longest and the shortest prefix known to be so
    probe, start, solves = round((2 - positive) * inputs - math.sqrt(2 * inputs)), None, 0
    while inseparable - separable > 1:
        probe = min(max(probe, separable + 1), inseparable - 1)
        solution, start = _decide(
            matrix[:probe], start, positive, None if threshold is None else labels[:probe]
        )
        solves += 1
        if solution.weights is None:
            inseparable = int(np.flatnonzero(start)[-1]) + 1  # the proof uses no later row
            probe = (
                inseparable - 2 ** (solves // 3) if separable else inseparable - math.isqrt(inputs * solves)
            )
        else:
            later = slice(probe, inseparable - 1)
            separable = probe + _still_separated(
                matrix[later], solution.weights, solution.threshold * labels[later]
            )
            scale = float(np.abs(matrix[probe - 1]).max() / 3 + np.abs(matrix[0]).mean()) / 1.7
            room = min(solution.margin / scale, count) if scale else 0.0
            probe += max(round(0.8 * PATTERNS_PER_MARGIN * inputs * room), 2 ** (solves // 2))
        if solves > 6 and inseparable <= count:  # the patterns do not follow the estimate
            probe = (separable + inseparable) // 2
    return inseparable if inseparable <= count else None


def fewest_weights(
    patterns: ArrayLike,
    order: ArrayLike | None = None,
    *,
    positive: bool = False,
    threshold: ArrayLike | None = None,
) -> int | None:
    """The least k for which the first k inputs of an order still separate the patterns, after retraining.

    Parameters
    ----------
    patterns : array_like of shape (P, N)
        One pattern per row, multiplied by its label.
    order : array_like of int, optional
        A permutation of the N inputs, the most important first. By default, decreasing magnitude of the
        dense max-margin weights.
    positive, threshold
        As for `max_margin`.

    Returns
    -------
    int or None
        None if the patterns are inseparable even with every input.

    Raises
    ------
    UndecidedError
        If a subset that the search needs has no certified verdict.
    """
    matrix = as_patterns(patterns)
    inputs: int = matrix.shape[1]
    columns = None if order is None else _as_permutation(order, inputs)
    dense, start = _decide(matrix, None, positive, threshold)
    if dense.weights is None:
        return None
    if math.isinf(dense.margin):  # the threshold needs no weight
        return 0
    if columns is None:
        columns = magnitude_order(dense.weights)
    inseparable, separable = 0, inputs
    while separable - inseparable > 1:
        probe = (inseparable + separable) // 2
        solution, start = _decide(matrix.take(columns[:probe], axis=1), start, positive, threshold)
        if solution.separable:
            separable = probe
        else:
            inseparable = probe
    return separable


def _decide(
    patterns: Floats, start: Floats | None, positive: bool, threshold: ArrayLike | None
) -> tuple[Solution, Floats]:
    """A solution that has a verdict, and its certificate."""
    solution = max_margin(patterns, start, positive, threshold)
    if solution.certificate is None:
        count, inputs = patterns.shape
        raise UndecidedError(f"no certified verdict for {count} patterns on {inputs} inputs")
    return solution, solution.certificate


def _still_separated(patterns: Floats, weights: Floats, offsets: Floats) -> int:
    """How many leading patterns these weights already store, with fields clear of rounding."""
    stored = patterns @ weights + offsets > 1e-9 * (np.abs(patterns) @ np.abs(weights))
    return len(stored) if stored.all() else int(stored.argmin())


def _as_permutation(order: ArrayLike, inputs: int) -> NDArray[np.intp]:
    columns = np.asarray(order)
    if (
        columns.dtype.kind not in "iu"
        or columns.ndim != 1
        or not np.array_equal(np.sort(columns), np.arange(inputs))
    ):
        raise ValueError(f"order must list each of the {inputs} inputs once, as integers from 0")
    return columns.astype(np.intp)
