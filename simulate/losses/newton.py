"""The general method: Newton steps inside the proximal method of multipliers.

Each round replaces the kinks of the hinge, the lasso and the bounds by stiff springs, centred on the last
round's multipliers, and ties the weights loosely to where they were. That problem is smooth and strictly
convex, so Newton's method with a line search solves it. Its solution gives the next multipliers, and the
springs stiffen. The rounds converge to the exact minimum, with exact zeros, at a finite stiffness.

The method is Rockafellar's (Mathematics of Operations Research 1, 97, 1976).
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from simulate.common.arrays import Floats
from simulate.losses.objective import FORCE_TOLERANCE, Iterate, Objective, is_minimum, pull_sizes, pulls_at
from simulate.solver.solution import UndecidedError

ROUNDS = 60
STEPS = 200  # in one round
GROWTH = 5.0  # of the stiffness, from one round to the next
STIFFEST = 1e8
SILENT = 1e-13  # a weight with a smaller share of the fields is the rounding error of a zero


class _Springs(NamedTuple):
    """The smooth problem of one round."""

    pulls: Floats  # the hinge's multipliers
    hinge: float  # and its stiffness
    holds: Floats  # the multipliers of the lasso and the bounds
    kink: Floats  # and their stiffness
    anchor: Floats  # the weights when the round began
    tether: Floats  # and the stiffness of the tie to them


class _Slopes(NamedTuple):
    """The first and second derivatives of a round's problem, term by term."""

    pulls: Floats
    by_pattern: Floats  # the second derivative in each field
    penalty: Floats  # the first derivative of the other terms in each weight
    by_weight: Floats  # and their second


def minimise(objective: Objective, weights: Floats, pulls: Floats) -> Iterate:
    """The checked minimum, from a guess at the weights and at the hinge's pulls."""
    patterns, importance = objective.patterns, objective.importance
    magnitudes = np.abs(patterns)
    squares = importance @ patterns**2
    squares[squares == 0.0] = squares.max() or 1.0
    gaps, holds = objective.targets - patterns @ weights, np.zeros(weights.size)
    smooth = objective.loss != "hinge" and not objective.kinked
    for number in range(ROUNDS):
        stiffness = min(GROWTH**number, STIFFEST)
        pull = _typical_pull(objective, weights, pulls)
        tether = pull * squares * (0.0 if smooth else 1e-2 / GROWTH ** (1.5 * number))
        curvature = 1.0 if objective.loss in ("square", "squared-hinge") else pull
        kink = stiffness * (curvature * squares / 10 + objective.ridge)
        springs = _Springs(pulls, stiffness * pull, holds, kink, weights, tether)
        tolerance = max(FORCE_TOLERANCE / 2, 0.0 if smooth else 1e-3 / stiffness**2)
        weights, gaps = _descend(objective, springs, magnitudes, weights, gaps, tolerance)
        point, holds = _release(objective, springs, weights, gaps, np.sqrt(squares))
        if is_minimum(objective, point):
            return point
        pulls = point.pulls
        recomputed = objective.targets - patterns @ weights
        gaps = np.where(
            np.abs(gaps - recomputed) > 1e-12 * (1 + magnitudes @ np.abs(weights)), recomputed, gaps
        )
    raise UndecidedError(
        f"the {objective.loss} fit did not converge: bring the inputs to one scale, or strengthen the penalty"
    )


def _typical_pull(objective: Objective, weights: Floats, pulls: Floats) -> float:
    """The scale of the multipliers, which is tiny when a weak penalty separates the patterns."""
    penalty = objective.ridge @ weights**2 + objective.ceiling @ np.abs(weights)
    return float(max(objective.importance @ np.abs(pulls), penalty) / objective.importance.sum()) or 1.0


def _slopes(objective: Objective, springs: _Springs, weights: Floats, gaps: Floats) -> _Slopes:
    if objective.loss == "hinge":
        stretched = springs.pulls + springs.hinge * gaps
        pulls = stretched.clip(0.0, 1.0)
        curvature = springs.hinge * (pulls == stretched)
    else:
        pulls, curvature = pulls_at(objective.loss, gaps)
    stretched = springs.holds + springs.kink * weights
    held = (objective.floor < stretched) & (stretched < objective.ceiling)
    penalty = stretched.clip(objective.floor, objective.ceiling)
    penalty += objective.ridge * weights + springs.tether * (weights - springs.anchor)
    by_weight = objective.ridge + springs.tether + springs.kink * held
    return _Slopes(pulls, objective.importance * curvature, penalty, by_weight)


def _descend(
    objective: Objective,
    springs: _Springs,
    magnitudes: Floats,
    weights: Floats,
    gaps: Floats,
    tolerance: float,
) -> tuple[Floats, Floats]:
    """Newton's method on one round's problem. Returns the weights and the gaps."""
    for _ in range(STEPS):
        slopes = _slopes(objective, springs, weights, gaps)
        forces = (objective.importance * slopes.pulls) @ objective.patterns - slopes.penalty
        sizes = pull_sizes(objective.importance, slopes.pulls) @ magnitudes
        if (
            np.abs(forces) <= tolerance * (sizes + objective.ridge * np.abs(weights) + objective.ceiling)
        ).all():
            break
        step = _newton_step(objective.patterns, slopes, forces)
        change = objective.patterns @ step
        length = _step_length(objective, springs, weights, gaps, step, change, float(forces @ step))
        weights, gaps = weights + length * step, gaps - length * change
    return weights, gaps


def _newton_step(patterns: Floats, slopes: _Slopes, forces: Floats) -> Floats:
    """Solve (BᵀB + diagonal) step = forces, where B holds the curved rows, in the smaller dimension."""
    curved = slopes.by_pattern > 1e-20 * slopes.by_pattern.max()
    rows = patterns[curved] * np.sqrt(slopes.by_pattern[curved])[:, None]
    squares = np.einsum("ij,ij->j", rows, rows)
    wide = len(rows) < 0.7 * forces.size
    diagonal = np.maximum(slopes.by_weight, (1e-11 if wide else 1e-14) * squares)
    diagonal[diagonal == 0.0] = diagonal.max() or 1.0
    if not len(rows):
        return np.asarray(forces / diagonal)
    if not wide:
        return _solve(blas.dsyrk(1.0, rows.T, lower=1), diagonal, forces)
    scale = 1.0 / np.sqrt(diagonal)
    rows *= scale
    amounts = _solve(blas.dsyrk(1.0, rows.T, trans=1, lower=1), np.ones(len(rows)), rows @ (scale * forces))
    return np.asarray(scale * (scale * forces - amounts @ rows))


def _solve(gram: Floats, diagonal: Floats, right: Floats) -> Floats:
    """(gram + diagonal)⁻¹ right, with a little more on the diagonal if rounding makes that indefinite."""
    diagonal = diagonal + gram.diagonal()
    for extra in (0.0, 1e-13, 1e-10, 1e-7):
        np.fill_diagonal(gram, diagonal * (1.0 + extra))
        factor, failed = lapack.dpotrf(gram, lower=1, clean=0)
        if not failed:
            return np.asarray(lapack.dpotrs(factor, right, lower=1)[0])
    raise UndecidedError("the fit is beyond the range of float64: bring the inputs and penalties nearer to 1")


def _step_length(
    objective: Objective,
    springs: _Springs,
    weights: Floats,
    gaps: Floats,
    step: Floats,
    change: Floats,
    descent: float,
) -> float:
    """Where the slope along a step, which starts at −descent, vanishes: Newton's method within a bracket."""
    low, high, length = 0.0, np.inf, 1.0
    weighted = objective.importance * change
    for _ in range(60):
        slopes = _slopes(objective, springs, weights + length * step, gaps - length * change)
        slope = float(slopes.penalty @ step - slopes.pulls @ weighted)
        noise = 1e-15 * (np.abs(slopes.penalty) @ np.abs(step) + np.abs(slopes.pulls) @ np.abs(weighted))
        if abs(slope) <= 1e-2 * abs(descent) + noise:
            break
        low, high = (length, high) if slope < 0.0 else (low, length)
        curvature = float(slopes.by_pattern @ change**2 + slopes.by_weight @ step**2)
        length = length - slope / curvature if curvature > 0.0 else np.inf
        if not low < length < min(high, 4 * low or high):
            length = min((low + high) / 2, 4 * low or high)
    return length


def _release(
    objective: Objective, springs: _Springs, weights: Floats, gaps: Floats, norms: Floats
) -> tuple[Iterate, Floats]:
    """The point with whatever a spring holds put exactly on its kink, and the new holding forces."""
    pulls = _slopes(objective, springs, weights, gaps).pulls
    if objective.loss == "hinge":
        gaps = (springs.pulls + springs.hinge * gaps - pulls) / springs.hinge
    stretched = springs.holds + springs.kink * weights
    holds = stretched.clip(objective.floor, objective.ceiling)
    weights = (stretched - holds) / springs.kink
    if objective.kinked:
        shares = norms * np.abs(weights)
        weights[shares < SILENT * shares.max()] = 0.0
    return Iterate(weights, gaps, pulls), holds
