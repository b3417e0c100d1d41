"""Least squares with no penalty."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import blas, lapack, orth
from scipy.optimize import nnls

from simulate.common.arrays import Floats
from simulate.losses.inputs import as_finite_problem, as_vector, centred
from simulate.losses.newton import minimise
from simulate.losses.objective import Minimum, Objective
from simulate.solver.solution import UndecidedError

WELL_CONDITIONED = 1e-8  # the least reciprocal condition number at which a Gram matrix is used
SILENT = 1e-12  # a weight with a smaller share of the fields is the rounding error of a zero
TOLERANCE = 1e-9  # of the gradient, relative to its terms


def reconstruct(
    patterns: ArrayLike, fields: ArrayLike, *, positive: bool = False, threshold: ArrayLike | None = None
) -> Minimum:
    """Find the weights whose fields Xw + θy are closest to the given ones, in the sum of squares.

    Parameters
    ----------
    patterns : array_like of shape (P, N)
        One pattern per row, multiplied by its label.
    fields : array_like of shape (P,)
        The fields to reproduce, usually those before a cut.
    positive : bool
        Whether to require w ≥ 0.
    threshold : array_like of shape (P,), optional
        The ±1 labels y, which multiply a free threshold θ.

    Returns
    -------
    Minimum
        Of all the best weights, those of least norm. θ does not count in the norm.

    Examples
    --------
    >>> reconstruct([[1.0, 1.0]], [4.0]).weights.round(12)
    array([2., 2.])
    """
    matrix, positive, labels = as_finite_problem(patterns, positive, threshold)
    targets = as_vector("fields", fields, len(matrix), "patterns")
    return least_squares(matrix, targets, np.ones(len(matrix)), positive, labels)


def least_squares(
    patterns: Floats, targets: Floats, importance: Floats, positive: bool, labels: Floats | None
) -> Minimum:
    """`reconstruct` for checked arguments, with an importance for each pattern."""
    offset, mean = 0.0, np.zeros(patterns.shape[1])
    if labels is not None:
        patterns, mean = centred(patterns, labels, importance)
        offset = float(np.average(labels * targets, weights=importance))
        targets = targets - offset * labels
    roots = np.sqrt(importance)
    patterns, targets = roots[:, None] * patterns, roots * targets
    weights = np.zeros(patterns.shape[1])
    if patterns.any() and targets.any():
        weights = _non_negative(patterns, targets) if positive else _least_norm(patterns, targets)
        if not _is_best(patterns, targets, weights, positive):
            raise UndecidedError("the least-squares fit did not converge: bring the inputs to one scale")
    return Minimum(weights, offset - float(mean @ weights))


def gram_factor(patterns: Floats, wide: bool) -> tuple[Floats, Floats] | None:
    """The factor of XᵀX, or XXᵀ if wide, scaled to unit diagonal, and the scale. None if nearly singular."""
    gram = blas.dsyrk(1.0, patterns.T, trans=int(wide), lower=1)
    scale = 1.0 / np.sqrt(np.where(gram.diagonal() > 0.0, gram.diagonal(), 1.0))
    factor, failed = lapack.dpotrf(gram * scale * scale[:, None], lower=1)
    return None if failed or lapack.dpocon(factor, 1.0, uplo="L")[0] < WELL_CONDITIONED else (factor, scale)


def _least_norm(patterns: Floats, targets: Floats) -> Floats:
    """By the smaller Gram matrix with one refinement or, if that is nearly singular, by singular values."""
    wide = len(patterns) < patterns.shape[1]
    if not (found := gram_factor(patterns, wide)):
        return np.asarray(np.linalg.lstsq(patterns, targets)[0], float)
    factor, scale = found
    weights = np.zeros(patterns.shape[1])
    for _ in range(2):
        gaps = targets - patterns @ weights
        solved = scale * lapack.dpotrs(factor, scale * (gaps if wide else gaps @ patterns), lower=1)[0]
        weights += solved @ patterns if wide else solved
    return weights


def _non_negative(patterns: Floats, targets: Floats) -> Floats:
    """Lawson and Hanson's solution, shortened if other weights give the same fields."""
    norms = np.linalg.norm(patterns, axis=0)
    used, weights = norms > 0.0, np.zeros(norms.size)
    weights[used] = nnls(patterns[:, used] / norms[used], targets, maxiter=50 * norms.size)[0] / norms[used]
    span = orth(patterns[:, used].T).T
    if len(span) < used.sum() and weights.any():
        weights[used] = _shortest(span, weights[used])
    return np.where(weights * norms > SILENT * np.linalg.norm(targets), weights, 0.0)


def _shortest(span: Floats, weights: Floats) -> Floats:
    """The shortest w ≥ 0 with the same products with some orthonormal rows.

    A vanishing ridge finds which entries are positive, and least squares on those gives their values.
    """
    (count, size), unit = span.shape, np.linalg.norm(weights)
    targets = span @ weights / unit
    penalties = np.full(size, 1e-11), np.full(size, -np.inf), np.zeros(size)
    ridged = Objective("square", span, targets, np.ones(count), *penalties)
    free = minimise(ridged, np.zeros(size), targets).weights > 0
    while True:
        weights = np.zeros(size)
        weights[free] = np.linalg.lstsq(span[:, free], targets, rcond=1e-11)[0]
        if weights.min() >= 0.0:
            return np.asarray(unit * weights)
        free &= weights >= 0.0


def _is_best(patterns: Floats, targets: Floats, weights: Floats, positive: bool) -> bool:
    forces, magnitudes = (targets - patterns @ weights) @ patterns, np.abs(patterns)
    excess = np.where(positive & (weights == 0.0), forces, np.abs(forces))
    sizes = (np.abs(targets).max() + magnitudes @ np.abs(weights)) @ magnitudes
    return bool((excess <= TOLERANCE * sizes).all())
