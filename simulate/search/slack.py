"""How far a support is from separating the patterns: a convex measure that guides the swaps.

The *slack* of a support is the least value over its weights of

    Σ_patterns importance · (1 − x·w)₊² + Σ_weights ridge · w² + Σ_weights barrier · (−w)₊².

As the ridge vanishes it tends to 0 on a separating support, but not on any other.
The barrier stands in for a sign constraint. Nothing here is a verdict: only `max_margin` gives those.
"""

import math
from dataclasses import dataclass

import numpy as np

from simulate.common.arrays import Floats, Indices
from simulate.search.compiled import compiled

NEWTON_STEPS = 30


@dataclass(frozen=True, slots=True)
class SlackFit:
    """The weights of least slack on a support."""

    support: Indices
    weights: Floats
    shortfall: Floats  # 1 − x·w for each pattern
    slack: float
    work: float


@dataclass(slots=True)
class Slack:
    """The slack as a function of the support. `columns` has one row for each input."""

    columns: Floats
    importance: Floats
    ridge: Floats
    barrier: Floats

    def fit(self, support: Indices, start: Floats) -> SlackFit:
        """Minimise over the weights, from a guess at them."""
        size, count = len(support), self.columns.shape[1]
        weights, vectors = start.copy(), np.zeros((3, count))
        terms = self.columns[support], self.importance, self.ridge[support], self.barrier[support]
        slack, work = _minimise(*terms, weights, np.zeros((2, size, size)), np.empty((2, size)), vectors)
        return SlackFit(support, weights, vectors[0], slack, work)

    def swap_changes(self, fit: SlackFit) -> Floats:
        """The change of slack if the i-th weight gave way to input j, and the same patterns fell short."""
        short = np.flatnonzero(fit.shortfall > 0)
        root = np.sqrt(self.importance[short])
        seen = self.columns[:, short] * root
        overlaps = seen[fit.support] @ seen.T
        stiffness = self.ridge[fit.support] + self.barrier[fit.support] * (fit.weights < 0)
        inverse = np.linalg.inv(overlaps[:, fit.support] + np.diag(stiffness))
        response, softness = inverse @ overlaps, np.abs(inverse.diagonal())[:, None]
        novelty = np.einsum("jp,jp->j", seen, seen) - np.einsum("ij,ij->j", overlaps, response)
        weights = fit.weights[:, None]
        pull = seen @ (root * fit.shortfall[short]) + response * (weights / softness)
        if self.barrier.any():
            pull = np.maximum(pull, 0)
        gain = pull**2 / (np.maximum(novelty, 0) + self.ridge + response**2 / softness)
        changes: Floats = weights**2 / softness - gain
        return changes


@compiled
def _minimise(
    columns: Floats,
    importance: Floats,
    ridge: Floats,
    barrier: Floats,
    weights: Floats,
    matrices: Floats,
    per_weight: Floats,
    per_pattern: Floats,
) -> tuple[float, float]:
    """Newton's method with a line search. Returns the slack, and the number of multiplications."""
    size, count = columns.shape
    gram, factor = matrices[0], matrices[1]
    step, row = per_weight[0], per_weight[1]
    shortfall, counted, change = per_pattern[0], per_pattern[1], per_pattern[2]
    for p in range(count):
        shortfall[p] = 1.0
    for i in range(size):
        weight = weights[i]
        for p in range(count):
            shortfall[p] -= weight * columns[i, p]
    slack, work = math.inf, 0.0
    for _ in range(NEWTON_STEPS):
        for p in range(count):  # the Gram matrix of the patterns that fall short
            now = importance[p] if shortfall[p] > 0 else 0.0
            if now != counted[p]:
                for i in range(size):
                    row[i] = columns[i, p]
                    scaled = (now - counted[p]) * row[i]
                    for j in range(i + 1):
                        gram[i, j] += scaled * row[j]
                counted[p] = now
                work += size * size / 2
        for i in range(size):  # its Cholesky factor, and the forward substitution
            stiffness = ridge[i] + (barrier[i] if weights[i] < 0 else 0.0)
            for j in range(i + 1):
                rest = gram[i, j]
                for m in range(j):
                    rest -= factor[i, m] * factor[j, m]
                factor[i, j] = rest / factor[j, j] if j < i else math.sqrt(max(rest, 0.0) + stiffness)
            pull = -stiffness * weights[i]
            for p in range(count):
                pull += columns[i, p] * counted[p] * shortfall[p]
            for j in range(i):
                pull -= factor[i, j] * step[j]
            step[i] = pull / factor[i, i]
        for p in range(count):
            change[p] = 0.0
        for i in range(size - 1, -1, -1):
            part = step[i] = step[i] / factor[i, i]
            for j in range(i):
                step[j] -= factor[i, j] * part
            for p in range(count):
                change[p] += part * columns[i, p]
        work += size**3 / 6 + (2 * size + 10) * count

        length, low, high, crossed = 1.0, 0.0, math.inf, 0
        for attempt in range(20):  # safeguarded Newton steps along the line
            slack, slope, curvature, crossed = 0.0, 0.0, 0.0, 0
            for p in range(count):
                left = shortfall[p] - length * change[p]
                stiffness = importance[p] if left > 0 else 0.0
                crossed += stiffness != counted[p]
                slack += stiffness * left * left
                slope -= stiffness * left * change[p]
                curvature += stiffness * change[p] * change[p]
            for i in range(size):
                moved = weights[i] + length * step[i]
                stiffness = ridge[i] + (barrier[i] if moved < 0 else 0.0)
                crossed += barrier[i] > 0 and (moved < 0) != (weights[i] < 0)
                slack += stiffness * moved * moved
                slope += stiffness * moved * step[i]
                curvature += stiffness * step[i] * step[i]
            if abs(slope) <= 0.02 * curvature * length or attempt == 19:
                break
            low, high = (low, length) if slope > 0 else (length, high)
            length -= slope / curvature
            if not low < length < high:
                length = (low + high) / 2
        for i in range(size):
            weights[i] += length * step[i]
        for p in range(count):
            shortfall[p] -= length * change[p]
        if crossed == 0:
            break
    return slack, work
