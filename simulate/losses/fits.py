"""Minimise a loss with a ridge and a lasso: once, or for the many related fits of a trial."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simulate.common.arrays import Floats, Indices
from simulate.common.checks import non_negative
from simulate.losses.dual import dual_sweeps
from simulate.losses.inputs import as_finite_problem, as_vector, centred
from simulate.losses.least_squares import gram_factor, least_squares
from simulate.losses.newton import minimise
from simulate.losses.objective import LOSSES, Iterate, Minimum, Objective, is_minimum, pulls_at
from simulate.losses.truncated import Moments, truncated_newton
from simulate.solver.inputs import Separation, as_patterns, as_problem, require_finite

FIRST_PULL = 0.5  # the guess for a pattern that has not been fitted
WEAKEST = 1e-4  # ridge over a pattern's squared length, below which sweeps over the pulls are too slow
FIRM = 1e-4  # ridge |w|² over the sum of the pulls, above which the ridge decides the weights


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
    ridge, lasso = non_negative("ridge", ridge), non_negative("lasso", lasso)
    importance = np.ones(len(problem.patterns))
    if sample_weight is not None:
        importance = as_vector("sample_weight", sample_weight, importance.size, "patterns")
        if importance.min() < 0.0 or not importance.any():
            raise ValueError("sample_weight must not be negative, nor all zero")
        counted = importance > 0.0
        labels = None if problem.labels is None else problem.labels[counted]
        problem, importance = Separation(problem.patterns[counted], positive, labels), importance[counted]
    return _fit(problem, importance, loss, ridge, lasso)[0]


class _Start(NamedTuple):
    """Where a fit ended, and another may begin."""

    weights: Floats  # with a threshold, the last is θ for the centred inputs
    pulls: Floats


class LossFits:
    """The fits of one trial, which share their work between loads, penalties and cuts.

    What is shared only guides the search. Every fit is checked on its own patterns, so the results do not
    depend on the order of the calls, beyond the tolerance.

    Examples
    --------
    >>> LossFits().fit([[1.0, 5.0], [1.0, -2.0]], [True, False], "square", ridge=2.0).weights.round(6)
    array([0.5, 0. ])
    """

    def __init__(self) -> None:
        self._starts: dict[Hashable, _Start] = {}
        self._moments, self._summed = Moments(np.zeros((0, 0)), np.zeros(0)), 0
        self._finite = 0  # how many patterns have been checked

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
        """`least_loss` on the columns in the boolean mask `support`, with zero for the other weights.

        Time is saved when the patterns of all calls are prefixes of one sequence. None keeps every column.
        """
        matrix, positive, labels = as_problem(patterns, positive, threshold, least_inputs=0)
        count, size = matrix.shape
        if count > self._finite or loss == "hebb":  # the check of any other fit would fail on a NaN
            require_finite(matrix)
            self._finite = count
        mask = np.ones(size, bool) if support is None else np.asarray(support)
        if mask.dtype != bool or mask.shape != (size,):
            raise ValueError(f"support must be a boolean mask of the {size} columns")
        ridge, lasso = non_negative("ridge", ridge), non_negative("lasso", lasso)
        kept = np.flatnonzero(mask)
        unknowns = kept if labels is None else np.append(kept, size)
        kind = loss, ridge, lasso, positive, labels is None, size
        start = self._starts.get((kind, kept.size)) or self._starts.get((kind, size))
        if start is not None:
            start = _Start(
                start.weights[unknowns], np.append(start.pulls, np.full(count, FIRST_PULL))[:count]
            )
        problem = Separation(matrix if kept.size == size else matrix.take(kept, axis=1), positive, labels)
        by_moments = loss == "square" and labels is None and size <= 3 * count
        moments = self._moments_of(matrix, kept) if by_moments else None
        found, end = _fit(problem, np.ones(count), loss, ridge, lasso, start, moments)
        if end is not None and ridge > 0.0:  # with no ridge, a start could choose among several minima
            self._starts[kind, kept.size] = _Start(_spread(end.weights, unknowns, size + 1), end.pulls)
        return Minimum(_spread(found.weights, kept, size), found.threshold)

    def _moments_of(self, patterns: Floats, kept: Indices) -> Moments:
        """The moments of the kept columns. Those of all columns grow with the load."""
        count, size = patterns.shape
        if count < self._summed or size != self._moments.sums.size:
            self._moments, self._summed = Moments(np.zeros((size, size)), np.zeros(size)), 0
        gram, sums = self._moments
        if count > self._summed:
            added = patterns[self._summed :]
            gram += added.T @ added
            sums += added.sum(axis=0)
            self._summed = count
        return self._moments if kept.size == size else Moments(gram[kept].take(kept, axis=1), sums[kept])


def _spread(values: Floats, places: Indices, size: int) -> Floats:
    spread = np.zeros(size)
    spread[places] = values
    return spread


def _fit(
    problem: Separation,
    importance: Floats,
    loss: str,
    ridge: float,
    lasso: float,
    start: _Start | None = None,
    moments: Moments | None = None,
) -> tuple[Minimum, _Start | None]:
    """The minimum, and where the search ended if one was needed."""
    patterns, positive, labels = problem
    count, size = patterns.shape
    _require_minimum(loss, ridge, lasso, labels is not None)
    floor = -np.inf if positive else -lasso
    if loss == "hebb":
        forces = importance @ patterns
        return Minimum((forces - forces.clip(floor, lasso)) / ridge, 0.0), None
    if labels is not None and problem.one_class:
        return Minimum(np.zeros(size), float(labels[0])), None
    if ridge == lasso == 0.0 or (labels is None and not size):
        return least_squares(patterns, np.ones(count), importance, positive, labels), None
    if labels is not None:
        patterns, mean = centred(patterns, labels, importance)
        patterns = np.column_stack([patterns, labels])
    penalties = np.zeros((3, patterns.shape[1]))
    penalties[:, :size] = [[ridge], [floor], [lasso]]
    targets = np.full(count, 0.0 if loss == "logistic" else 1.0)
    objective = Objective(loss, as_patterns(patterns), targets, importance, *penalties)
    weights, _, pulls = _search(objective, start, moments)
    if labels is None:
        return Minimum(weights, 0.0), _Start(weights, pulls)
    threshold = float(weights[size])
    if loss == "hinge":
        threshold = _middle_threshold(patterns[:, :size] @ weights[:size], labels, importance)
    return Minimum(weights[:size], threshold - float(mean @ weights[:size])), _Start(weights, pulls)


def _search(objective: Objective, start: _Start | None, moments: Moments | None) -> Iterate:
    """A quick method's point if it passes the check, or else the general method's."""
    count, size = objective.patterns.shape
    cold = _Start(np.zeros(size), np.full(count, FIRST_PULL))
    if objective.loss == "hinge":
        if objective.ridge[0] > WEAKEST * np.vdot(objective.patterns, objective.patterns) / count:
            point = dual_sweeps(objective, *(start or cold))
            if _is_firm(objective, point) and is_minimum(objective, point):
                return point
    else:
        point = truncated_newton(objective, (start or cold).weights, moments)
        if _is_firm(objective, point):
            return point if is_minimum(objective, point) else minimise(objective, point.weights, point.pulls)
    return minimise(objective, *cold)


def _is_firm(objective: Objective, point: Iterate) -> bool:
    """Whether the check would notice an error in any direction, so that a start can leave no trace.

    Only the ridge acts along a direction that changes no field. It must be strong, or there must be none.
    """
    weights, gaps, pulls = point
    if not np.isfinite(weights).all():
        return False
    if objective.ridge[0] == 0.0 or not weights.any():  # the first has no start
        return True
    if FIRM * objective.importance @ np.abs(pulls) <= objective.ridge @ weights**2:
        return True
    curved = gaps == 0.0 if objective.loss == "hinge" else pulls_at(objective.loss, gaps)[1] > FIRM
    rows = objective.patterns[curved].compress(weights != 0.0, axis=1)
    return len(rows) >= rows.shape[1] and gram_factor(rows, wide=False) is not None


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
