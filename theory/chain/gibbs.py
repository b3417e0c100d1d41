"""A Gibbs sample as the first step: its mean over the solutions, plus thermal noise.

With q the squared norm of the mean and R its overlap with a teacher T, a pattern's field is
ω + √(1 − q) y, where ω = RG + √(q − R²) g + θ·label and y is normal beyond the cut (κ − ω)/√(1 − q).
A weight over √(1 − q) has the density exp(bw − tw²/2) on its allowed side, where b mixes T and a normal.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri_exp

from theory.chain.population import Populations, Side, Trained, Weights
from theory.gaussian import Array, hazard, log_tail, overshoot
from theory.roots import rising_root

PRECISION = 1e-8


class Thermal(NamedTuple):
    """The patterns' cuts and θ; the weights' b/√t, and their means over √(1 − q) times `root`."""

    cut: Array
    threshold: float
    pull: Array
    mean: Array


def sample(state: Populations, margin: float, room: float) -> Populations:
    """The state after a uniform draw among the weights whose margin exceeds `margin`. Some must exist."""
    g, patterns = state.patterns.uncorrelated()
    h, weights = state.weights.uncorrelated()

    def at_odds(log_odds: float) -> Thermal:
        def excess(slope: float) -> float:
            mean = _thermal(state, g, h, margin, math.exp(log_odds), slope).mean
            overlap = weights.basis[0] @ mean
            return float(slope - overlap / math.sqrt(mean @ mean - overlap**2))

        slope = rising_root(excess, 0.0, xtol=PRECISION) if weights.basis else 0.0
        return _thermal(state, g, h, margin, math.exp(log_odds), slope)

    log_odds = rising_root(
        lambda x: x - 2 * math.log(np.linalg.norm(at_odds(x).mean)), 0.0, limits=(-60, 25), xtol=PRECISION
    )
    found, width = at_odds(log_odds), 1 / math.sqrt(1 + math.exp(log_odds))
    force = patterns.root * hazard(found.cut)
    beyond, patterns = _beyond(patterns.extended(force).partnered(g), found.cut)
    noise = patterns.root * beyond - force
    noise -= (patterns.basis[0] @ noise) * patterns.basis[0]
    fields = patterns.root * (margin + width * (beyond - found.cut))
    floor = -found.pull if state.task.positive else np.full_like(h, -np.inf)
    beyond, weights = _beyond(weights.extended(found.mean).partnered(h), floor)
    drawn = weights.root * (found.pull + beyond)
    drawn /= np.linalg.norm(drawn)
    state = replace(state, weights=weights.extended(drawn), patterns=patterns.partnered(noise))
    return state.with_fit(Trained(Weights(drawn, found.threshold), fields, margin, room))


def _thermal(state: Populations, g: Array, h: Array, margin: float, odds: float, slope: float) -> Thermal:
    """One pass from the patterns to the weights, given q/(1 − q) and R/√(q − R²)."""
    patterns, weights, gain = state.patterns, state.weights, math.sqrt(1 + odds)
    taught, teacher = sum(patterns.partners, 0 * g), sum(weights.basis, 0 * h)
    cut = margin * gain - math.sqrt(odds / (1 + slope**2)) * (slope * taught + g) / patterns.root
    shift, votes = 0.0, patterns.root**2 * patterns.signs
    if state.task.threshold:
        shift = rising_root(lambda s: -votes @ hazard(cut - s * patterns.signs), 0.0, xtol=PRECISION)
        cut = cut - shift * patterns.signs
    force = patterns.root * hazard(cut)
    field = math.sqrt(state.load * (force @ force)) * h + state.load * (taught - slope * g) @ force * teacher
    if not state.task.positive:
        return Thermal(cut, shift / gain, field / weights.root, field)

    def excess(level: float) -> float:
        """The level less the mean variance of a normal cut at zero."""
        floor = -field / (weights.root * math.sqrt(level))
        hazards = hazard(floor)
        return float(level - 1 + weights.root**2 @ (hazards * overshoot(floor, hazards)))

    level = rising_root(excess, 0.5, 0.1, limits=(1e-6, 1), xtol=PRECISION)
    pull = field / (weights.root * math.sqrt(level))
    mean = weights.root * overshoot(-pull, hazard(-pull)) / math.sqrt(level)
    return Thermal(cut, shift / gain, pull, mean)


def _beyond(side: Side, cut: Array) -> tuple[Array, Side]:
    """A normal for each member, given that it exceeds the member's cut."""
    uniform, draws = side.draws.uniform()
    return -ndtri_exp(np.log(uniform) + log_tail(cut)), replace(side, draws=draws)
