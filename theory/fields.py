"""The fields that a dense solution gives its patterns, as weighted quadrature nodes."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from theory.dense import largest_margin, overlap_odds
from theory.gaussian import Array, Floats, hazard, overshoot
from theory.quadrature import ladder, normal_rule, panels


@dataclass(frozen=True)
class Fields:
    """The joint law of a pattern's field u and multiplier Λ, with α E Λ² = q.

    `drift` is t/√q − u for a Gibbs solution and its limit −Λ for the max-margin one; `slack` is (1 − q)/q.
    """

    load: float
    slack: float
    weights: Array
    field: Array
    multiplier: Array
    drift: Array

    @property
    def q(self) -> float:
        """The overlap of two solutions."""
        return 1 / (1 + self.slack)

    def total(self, values: Floats) -> Floats:
        """α E[values], the sum over the patterns per weight."""
        return self.load * (self.weights @ values)


@lru_cache(maxsize=64)
def dense_fields(load: float, learner: str, resolution: float = 1e-7) -> Fields:
    """The law of the fields, on nodes that resolve features of width `resolution` at the smallest field."""
    if learner == "gibbs":
        return gibbs_fields(load, overlap_odds(load), resolution)
    return _max_margin(load, resolution)


def _max_margin(load: float, resolution: float) -> Fields:
    """u = max(κ, t) and Λ = (κ − t)₊."""
    margin = largest_margin(load)
    t, weights = normal_rule(margin, resolution)
    multiplier = np.maximum(margin - t, 0)
    return Fields(load, 0.0, weights, np.maximum(margin, t), multiplier, -multiplier)


def gibbs_fields(load: float, odds: float, resolution: float) -> Fields:
    """u = √q t + √(1 − q) y with y > t̃, and Λ = √(1 − q) R(t̃), given the odds q/(1 − q)."""
    width = 1 / math.sqrt(1 + odds)
    t, t_weights = normal_rule(0.0, min(1 / math.sqrt(odds), 0.6))
    cut = -math.sqrt(odds) * t
    excess, y_weights = _beyond(cut, min(resolution / width, 0.5))
    field = width * excess
    weights = t_weights[:, None] * y_weights
    multiplier = np.broadcast_to(width * hazard(cut)[:, None], field.shape)
    drift = t[:, None] * math.sqrt(1 + 1 / odds) - field
    matters = weights > 1e-15
    return Fields(load, 1 / odds, weights[matters], field[matters], multiplier[matters], drift[matters])


def _beyond(cut: Array, resolution: float) -> tuple[Array, Array]:
    """For each cut, a rule for y − cut where y is normal and exceeds the cut."""
    unit = np.minimum(overshoot(cut, hazard(cut)), 0.8)[:, None]
    first, mode = np.maximum(-cut - 7.5, 0)[:, None], np.maximum(-cut, 0)[:, None]
    last = mode + (np.sqrt(np.maximum(cut, 0) ** 2 + 56) - np.maximum(cut, 0))[:, None]
    edges = np.hstack([first + (last - first) * np.linspace(0, 1, 5), first + unit * ladder(resolution, 2)])
    excess, weights = panels(np.sort(edges))
    weights = weights * np.exp(-((excess - mode) ** 2) / 2 - excess * np.maximum(cut, 0)[:, None])
    return excess, weights / weights.sum(axis=1, keepdims=True)
