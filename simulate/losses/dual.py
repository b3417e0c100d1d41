"""The quick method for the hinge with a ridge: sweeps over the patterns' pulls, with Nesterov momentum.

The pulls give the weights: w is Σ importance · pull · pattern, less what the lasso and the bounds hold, over
the ridge. A sweep moves each pull in turn, within 0 to 1, so as to close its pattern's gap, and then each
holding force. Sweeps run in stages, over only those patterns that are near the kink. A threshold is given a
ridge of its own, whose centre follows it. The method gives up when factorisations would have been cheaper.
"""

from typing import NamedTuple

import numpy as np

from simulate.common.arrays import Floats, Indices
from simulate.losses.compiled import loop
from simulate.losses.objective import FIELD_TOLERANCE, Iterate, Objective

STAGE = 8  # sweeps in the first stage; later ones grow by a quarter of the sweeps so far
NEAR = 2.0  # a pattern at rest sits out a stage if its gap exceeds this many of the largest error
FOLLOWING = 0.3  # the share of its distance from the threshold that the centre moves in a sweep


class _Pulls(NamedTuple):
    """The patterns' side of the iteration."""

    amounts: Floats  # importance · pull
    velocity: Floats
    importance: Floats
    responses: Floats  # how much a field grows with its own amount


class _Weights(NamedTuple):
    """The weights' side."""

    values: Floats
    compliance: Floats  # 1/ridge
    holds: Floats  # the forces of the lasso and the bounds, or of the threshold's centre
    floor: Floats
    ceiling: Floats
    has_threshold: bool


def dual_sweeps(objective: Objective, weights: Floats, pulls: Floats) -> Iterate:
    """Approach the minimum from these pulls. Only the threshold is taken from the weights."""
    _, patterns, _, importance, ridge, floor, ceiling = objective
    has_threshold, compliance = bool(ridge[-1] == 0.0), np.full(weights.size, 1.0 / ridge[0])
    squares, amounts = np.vecdot(patterns, patterns), importance * pulls
    forces = amounts @ patterns
    holds = forces.clip(floor, ceiling)
    if has_threshold:  # it responds like one more input of the typical size
        typical = max(squares.mean() - 1.0, 1e-12) / (weights.size - 1)
        compliance[-1] *= typical
        holds[-1] = -weights[-1] / compliance[-1]
        squares += typical - 1.0
    weights, gaps = compliance * (forces - holds), np.empty(pulls.size)
    _iterate(
        patterns,
        _Pulls(amounts, np.zeros(pulls.size), importance, np.maximum(squares, 1e-300) / ridge[0]),
        _Weights(weights, compliance, holds, floor, ceiling, has_threshold),
        gaps,
    )
    gaps[np.abs(gaps) <= FIELD_TOLERANCE / 2] = 0.0
    return Iterate(weights, gaps, amounts / importance)


@loop
def _iterate(patterns: Floats, pulls: _Pulls, weights: _Weights, gaps: Floats) -> None:
    (count, size), values = patterns.shape, weights.values
    amounts, velocity, importance, _ = pulls
    budget = 8 * min(count, size) ** 2 + 400 * count  # in patterns visited
    listed, drift, held_drift = np.empty(count, np.intp), np.zeros(size), np.zeros(size)
    done = age = 0
    while True:
        error = abs(values[-1] + weights.compliance[-1] * weights.holds[-1]) * weights.has_threshold
        for i in range(count):
            gap = 1.0
            for j in range(size):
                gap -= patterns[i, j] * values[j]
            gaps[i], error = gap, max(error, gap * (amounts[i] < importance[i]), -gap * (amounts[i] > 0.0))
        if not error > FIELD_TOLERANCE / 2 or budget <= 0:
            return
        chosen = 0
        for i in range(count):
            listed[chosen] = i
            chosen += abs(gaps[i]) <= NEAR * error or velocity[i] != 0.0 or 0.0 < amounts[i] < importance[i]
        length = STAGE + done // 4
        for _ in range(length):
            momentum = age / (age + 3.0)
            for j in range(size):
                values[j], drift[j] = values[j] + momentum * drift[j], values[j]
            agreement = _sweep(patterns, listed[:chosen], pulls, values, weights.compliance, momentum)
            agreement += _hold(weights, held_drift, momentum)
            for j in range(size):
                drift[j] = values[j] - drift[j]
            if weights.has_threshold:
                shift = FOLLOWING * (values[-1] + weights.compliance[-1] * weights.holds[-1])
                values[-1] += shift
                weights.holds[-1] -= shift / weights.compliance[-1]
            age = age + 1 if agreement > 0.0 else 0
        done, budget = done + length, budget - length * (chosen + 1) - count


@loop
def _sweep(
    patterns: Floats, listed: Indices, pulls: _Pulls, weights: Floats, compliance: Floats, momentum: float
) -> float:
    """Move each listed pull once. Returns step · velocity, which is negative when the momentum overshoots."""
    amounts, velocity, importance, responses = pulls
    agreement, step, last = 0.0, 0.0, 0
    for i in listed:
        gap = 1.0
        for j in range(weights.size):  # apply the last pattern's step, and read this one's gap
            weight = weights[j] + step * compliance[j] * patterns[last, j]
            weights[j] = weight
            gap -= patterns[i, j] * weight
        ahead = amounts[i] + momentum * velocity[i]
        moved = min(max(ahead + gap / responses[i], 0.0), importance[i])
        amounts[i], velocity[i], step, last = moved, moved - amounts[i], moved - ahead, i
        agreement += responses[i] * step * velocity[i]
    for j in range(weights.size):
        weights[j] += step * compliance[j] * patterns[last, j]
    return agreement


@loop
def _hold(weights: _Weights, velocity: Floats, momentum: float) -> float:
    """The same for the holding forces. A weight that is held becomes exactly zero."""
    values, compliance, holds, floor, ceiling, _ = weights
    agreement = 0.0
    for j in range(values.size):
        if floor[j] < ceiling[j]:
            ahead = holds[j] + momentum * velocity[j]
            wanted = ahead + values[j] / compliance[j]
            moved = min(max(wanted, floor[j]), ceiling[j])
            holds[j], velocity[j], values[j] = moved, moved - holds[j], (wanted - moved) * compliance[j]
            agreement += compliance[j] * (moved - ahead) * velocity[j]
    return agreement
