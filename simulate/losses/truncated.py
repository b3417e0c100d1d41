"""The quick method for the smooth losses: Newton steps that are solved only roughly.

Forces are computed in float64, and each step by a few conjugate gradients in float32, which need no matrix
to be formed. With a lasso or signs, a step moves only the weights that are not held at zero, and stops any
that would cross it. The method gives up when a factorisation would have been cheaper.
"""

import math
from typing import NamedTuple

import numpy as np

from simulate.common.arrays import Floats
from simulate.losses.compiled import loop
from simulate.losses.conjugate import Hessian, conjugate_gradients
from simulate.losses.objective import FORCE_TOLERANCE, Iterate, Objective, unheld
from simulate.solver.compiled import Singles
from simulate.solver.inputs import as_patterns
from simulate.solver.scratch import scratch
from simulate.solver.simd import SINGLE_LANES

STEPS = 40
FINEST = 2e-5  # the least share of the forces that a step in float32 can leave


class Moments(NamedTuple):
    """All that the square loss needs of the patterns."""

    gram: Floats  # XᵀX
    sums: Floats  # of the rows


def truncated_newton(objective: Objective, weights: Floats, moments: Moments | None = None) -> Iterate:
    """Approach the minimum from these weights. Given its moments, the square loss iterates on those alone."""
    count, size = objective.patterns.shape
    source, targets = moments or (objective.patterns, objective.targets)
    rows = scratch("singles", len(source), (size + SINGLE_LANES - 1) & -SINGLE_LANES, np.float32)
    source = as_patterns(source)
    squares = _narrow(source, rows)
    hessian = Hessian(
        rows, moments is not None, np.arange(len(rows) + 4) % len(rows), np.zeros(len(rows) + 4)
    )
    if moments:
        squares, hessian.curvatures[:size] = source.diagonal(), 1.0
    point = Iterate(weights.copy(), np.zeros(count), np.zeros(count))
    logistic, least_pull = objective.loss == "logistic", -np.inf if objective.loss == "square" else 0.0
    _iterate(source, targets, *objective[3:], logistic, least_pull, hessian, squares / count, *point)
    if moments:
        point.gaps[:] = point.pulls[:] = objective.targets - objective.patterns @ point.weights
    return point


@loop
def _narrow(matrix: Floats, singles: Singles) -> Floats:
    """Copy a matrix to padded float32 rows. Returns each column's sum of squares."""
    size = matrix.shape[1]
    squares = np.zeros(size)
    for i in range(matrix.shape[0]):
        for j in range(size):
            singles[i, j] = matrix[i, j]
            squares[j] += matrix[i, j] ** 2
        for j in range(size, singles.shape[1]):
            singles[i, j] = 0.0
    return squares


@loop
def _iterate(
    patterns: Floats,
    targets: Floats,
    importance: Floats,
    ridge: Floats,
    floor: Floats,
    ceiling: Floats,
    logistic: bool,
    least_pull: float,
    hessian: Hessian,
    squares: Floats,
    weights: Floats,
    gaps: Floats,
    pulls: Floats,
) -> None:
    """Move the weights in place. With an explicit Hessian, `patterns` and `targets` are the moments."""
    size = weights.size
    budget = (100 + 2 * min(patterns.shape)) * (4 if hessian.explicit else 1)
    forces, scales, step, origin = np.zeros(size), np.zeros(size), np.zeros(size), weights.copy()
    lowest, last_norm, length = np.inf, 0.0, 1.0
    for _ in range(STEPS):
        for j in range(size):
            weights[j] = origin[j] + length * step[j]
            side = origin[j] if origin[j] != 0.0 else forces[j]
            if floor[j] < ceiling[j] and weights[j] * side <= 0.0:
                weights[j] = 0.0
        pulled = np.zeros(size)
        if hessian.explicit:
            value = _evaluate_moments(patterns, targets, gaps.size, weights, pulled)
            count, pull, curvature = size, math.sqrt(2 * gaps.size * abs(value)), float(gaps.size)
        else:
            value = _evaluate(
                patterns, targets, importance, logistic, least_pull, weights, gaps, pulls, pulled
            )
            count, pull, curvature = _curvatures(importance, pulls, logistic, least_pull, hessian)
        for j in range(size):
            value += ridge[j] * weights[j] ** 2 / 2 + ceiling[j] * abs(weights[j])
        if not value <= lowest + 1e-13 * (gaps.size if hessian.explicit else lowest):
            length *= 0.3
            continue
        worst = norm = 0.0
        for j in range(size):
            forces[j] = unheld(pulled[j] - ridge[j] * weights[j], weights[j], floor[j], ceiling[j])
            free, diagonal = weights[j] != 0.0 or forces[j] != 0.0, curvature * squares[j] + ridge[j]
            scales[j] = 1.0 / diagonal if (free or floor[j] == ceiling[j]) and diagonal > 0.0 else 0.0
            terms = 0.3 * pull * math.sqrt(squares[j]) + ridge[j] * abs(weights[j]) + ceiling[j]
            worst = max(worst, abs(forces[j]) / (terms + 1e-300))
            norm += scales[j] * forces[j] ** 2
            origin[j] = weights[j]
        if worst <= FORCE_TOLERANCE or budget <= 0:
            return
        # The better the last step's model was, the more exactly the next step is worth solving.
        share = min(0.05, 0.1 * norm / last_norm) if last_norm else 0.05
        share = max(share, FINEST, 0.3 * FORCE_TOLERANCE / worst)
        step, spent = conjugate_gradients(hessian, count, ridge, scales, forces, share, budget)
        lowest, last_norm, length, budget = value, norm, 1.0, budget - spent


@loop
def _evaluate(
    patterns: Floats,
    targets: Floats,
    importance: Floats,
    logistic: bool,
    least_pull: float,
    weights: Floats,
    gaps: Floats,
    pulls: Floats,
    pulled: Floats,
) -> float:
    """Fill the gaps and pulls, and add the patterns' forces to `pulled`, in one pass. Returns the loss."""
    value, last = 0.0, gaps.size - 1
    for first in range(0, gaps.size, 4):
        a, b, c, d = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
        of_a = of_b = of_c = of_d = 0.0
        for j in range(weights.size):
            of_a, of_b = of_a + patterns[a, j] * weights[j], of_b + patterns[b, j] * weights[j]
            of_c, of_d = of_c + patterns[c, j] * weights[j], of_d + patterns[d, j] * weights[j]
        gaps[a], gaps[b], gaps[c], gaps[d] = (
            targets[a] - of_a,
            targets[b] - of_b,
            targets[c] - of_c,
            targets[d] - of_d,
        )
        for i in range(a, d + 1):
            if logistic:
                small = math.exp(-abs(gaps[i]))
                pulls[i] = (1.0 if gaps[i] > 0.0 else small) / (1.0 + small)
                value += importance[i] * (max(gaps[i], 0.0) + math.log1p(small))
            else:
                pulls[i] = max(gaps[i], least_pull)
                value += importance[i] * pulls[i] ** 2 / 2
        of_a, of_b = importance[a] * pulls[a], importance[b] * pulls[b] * (b > a)
        of_c, of_d = importance[c] * pulls[c] * (c > b), importance[d] * pulls[d] * (d > c)
        for j in range(weights.size):
            pulled[j] += (
                of_a * patterns[a, j] + of_b * patterns[b, j] + of_c * patterns[c, j] + of_d * patterns[d, j]
            )
    return value


@loop
def _evaluate_moments(gram: Floats, sums: Floats, count: int, weights: Floats, pulled: Floats) -> float:
    """The same for the square loss, from the moments and with no gaps."""
    value = count / 2
    for i in range(weights.size):
        force = sums[i]
        for j in range(weights.size):
            force -= gram[i, j] * weights[j]
        pulled[i] = force
        value -= weights[i] * (sums[i] + force) / 2
    return value


@loop
def _curvatures(
    importance: Floats, pulls: Floats, logistic: bool, least_pull: float, hessian: Hessian
) -> tuple[int, float, float]:
    """List the curved rows. Returns how many, and the sums of the pulls' magnitudes and of the curvatures."""
    count, pull, total = 0, 0.0, 0.0
    for i in range(pulls.size):
        curvature = importance[i] * (pulls[i] * (1.0 - pulls[i]) if logistic else pulls[i] > least_pull)
        pull, total = pull + importance[i] * abs(pulls[i]), total + curvature
        if curvature > 0.0:
            hessian.listed[count], hessian.curvatures[count] = i, curvature
            count += 1
    for i in range(count, count + 4):
        hessian.curvatures[i] = 0.0
    return count, pull, total
