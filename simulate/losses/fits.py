"""Minimise a loss with a ridge and a lasso: once, or for the many related fits of a trial."""

import numpy as np
from numpy.typing import ArrayLike

from simulate.common.arrays import Floats
from simulate.losses.inputs import as_finite_problem, as_strength, as_vector, centred
from simulate.losses.least_squares import least_squares
from simulate.losses.newton import minimise
from simulate.losses.objective import LOSSES, Minimum, Objective
from simulate.solver.inputs import Problem


def least_loss(
    patterns: ArrayLike,
    loss: str,
    ridge: float,
    lasso: float = 0.0,
    *,
    positive: bool = False,
    threshold: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> Minimum:
    """Minimise Σ s ℓ(u) + ridge |w|²/2 + lasso |w|₁, where u = Xw + θy are the fields.

    Parameters
    ----------
    patterns : array_like of shape (P, N)
        One pattern per row, multiplied by its label. Never modified.
    loss : {"square", "logistic", "hinge", "squared-hinge", "hebb"}
        ℓ(u) is (1 − u)²/2, ln(1 + exp(−u)), max(1 − u, 0), max(1 − u, 0)²/2 or −u.
    ridge, lasso : float
        The penalties. `hebb` needs a ridge, `square` needs neither, and the others need one of them.
    positive : bool
        Whether to require w ≥ 0.
    threshold : array_like of shape (P,), optional
        The ±1 labels y, which multiply a free threshold θ with no penalty. `hebb` then has no minimum.
        If the labels are all equal, the weights are zero and θ is the label.
    sample_weight : array_like of shape (P,), optional
        The factors s ≥ 0, by default 1.

    Returns
    -------
    Minimum
        The weights and θ, which have passed a check of the optimality conditions.

    Raises
    ------
    ValueError
        If an argument is malformed, or the loss needs a penalty that it lacks.
    UndecidedError
        If no point passes the check.

    Examples
    --------
    >>> least_loss([[2.0, 0.1], [2.0, -0.3]], "hinge", ridge=0.1, lasso=0.5).weights.round(9)
    array([0.5, 0. ])
    """
    problem = as_finite_problem(patterns, positive, threshold)
    importance = np.ones(len(problem.patterns))
    if sample_weight is not None:
        importance = as_vector("sample_weight", sample_weight, importance.size, "patterns")
        if importance.min() < 0.0 or not importance.any():
            raise ValueError("sample_weight must not be negative, nor all zero")
        counted = importance > 0.0
        labels = None if problem.labels is None else problem.labels[counted]
        problem, importance = Problem(problem.patterns[counted], positive, labels), importance[counted]
    return _fit(problem, importance, loss, ridge, lasso)


class LossFits:
    """The fits of one trial, which share their work between loads, penalties and cuts."""

    def fit(
        self,
        patterns: ArrayLike,
        support: ArrayLike | None,
        loss: str,
        ridge: float,
        lasso: float = 0.0,
        *,
        positive: bool = False,
        threshold: ArrayLike | None = None,
    ) -> Minimum:
        """`least_loss` on the columns in the boolean mask `support`, with zero for the other weights."""
        matrix, positive, labels = as_finite_problem(patterns, positive, threshold)
        mask = np.ones(matrix.shape[1], bool) if support is None else np.asarray(support)
        if mask.dtype != bool or mask.shape != matrix.shape[1:]:
            raise ValueError(f"support must be a boolean mask of the {matrix.shape[1]} columns")
        found = _fit(Problem(matrix[:, mask], positive, labels), np.ones(len(matrix)), loss, ridge, lasso)
        weights = np.zeros(mask.size)
        weights[mask] = found.weights
        return Minimum(weights, found.threshold)


def _fit(problem: Problem, importance: Floats, loss: str, ridge: float, lasso: float) -> Minimum:
    patterns, positive, labels = problem
    count, size = patterns.shape
    ridge, lasso = as_strength("ridge", ridge), as_strength("lasso", lasso)
    _require_minimum(loss, ridge, lasso, labels is not None)
    floor = -np.inf if positive else -lasso
    if loss == "hebb":
        forces = importance @ patterns
        return Minimum((forces - forces.clip(floor, lasso)) / ridge, 0.0)
    if labels is not None and problem.one_class:
        return Minimum(np.zeros(size), float(labels[0]))
    if ridge == lasso == 0.0:
        return least_squares(patterns, np.ones(count), importance, positive, labels)
    if labels is None and not size:
        return Minimum(np.zeros(0), 0.0)
    if labels is not None:
        patterns, mean = centred(patterns, labels, importance)
        patterns = np.column_stack([patterns, labels])
    penalties = np.zeros((3, patterns.shape[1]))
    penalties[:, :size] = [[ridge], [floor], [lasso]]
    targets = np.full(count, 0.0 if loss == "logistic" else 1.0)
    objective = Objective(loss, patterns, targets, importance, *penalties)
    weights = minimise(objective, np.zeros(patterns.shape[1]), np.full(count, 0.5)).weights
    if labels is None:
        return Minimum(weights, 0.0)
    weights, threshold = weights[:size], float(weights[size])
    if loss == "hinge":
        threshold = _middle_threshold(patterns[:, :size] @ weights, labels, importance)
    return Minimum(weights, float(threshold - mean @ weights))


def _require_minimum(loss: str, ridge: float, lasso: float, has_threshold: bool) -> None:
    if loss not in LOSSES:
        raise ValueError(f"loss must be one of {', '.join(LOSSES)}, got {loss!r}")
    if loss == "hebb" and has_threshold:
        raise ValueError("the hebb loss has no minimum with a free threshold")
    if loss == "hebb" and ridge == 0.0:
        raise ValueError("the hebb loss needs a ridge above 0")
    if loss != "square" and ridge == lasso == 0.0:
        raise ValueError(f"the {loss} loss needs a ridge or a lasso above 0")


def _middle_threshold(fields: Floats, labels: Floats, importance: Floats) -> float:
    """The middle of the interval of θ in which the hinge loss is least. Usually that is a single point."""
    kinks = labels * (1.0 - fields)
    order = kinks.argsort()
    slopes = importance[order].cumsum() - importance[labels > 0].sum()  # to the right of each kink
    flat = 1e-13 * importance.sum()
    ends = np.searchsorted(slopes, [-flat, flat]).clip(max=order.size - 1)
    return float(kinks[order[ends]].mean())
