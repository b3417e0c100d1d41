"""The damped fixed-point iteration of one fit: slow, but it needs no good start, as Newton's method does."""

import math
from collections.abc import Iterator

import numpy as np

from theory.chain.responses import response
from theory.chain.saddle import FitEquations, FitPoint
from theory.chain.steps import WHITENED, Train
from theory.gaussian import Array
from theory.roots import rising_root

SWEEPS = (0, 3, 9, 21, 45, 93, 189, 381)  # Newton's method is tried after these numbers of sweeps
DAMPING = 0.5


def relax(saddle: FitEquations, x: Array, fit: Train) -> FitPoint | None:
    """The solution from a rough x, or None."""
    points = _loss_sweeps(saddle, x, fit) if fit.makes_errors else _margin_sweeps(saddle, x, fit)
    for sweeps, point in zip(range(SWEEPS[-1] + 1), points, strict=False):
        found = saddle.solve(point.x, fit) if sweeps in SWEEPS else None
        if found and (fit == WHITENED or found.x[saddle.kappa] > 0):
            return found
    return None


def _margin_sweeps(saddle: FitEquations, x: Array, fit: Train) -> Iterator[FitPoint]:
    """Each sweep moves c, σ, A and |r| part of the way to the values that the weights imply."""
    length = max(float(np.linalg.norm(saddle.reaction(x, fit).values)), x[saddle.sigma] / 4)
    while point := _normalised(saddle, x, length, fit):
        yield point
        x, moments, growth = point.x.copy(), point.weight_moments, min(max(point.growth, 0.25), 4)
        direction = np.append(moments[saddle.c], point.novelty)
        x[: saddle.sigma + 1] += DAMPING * (direction / np.linalg.norm(direction) - x[: saddle.sigma + 1])
        x[: saddle.sigma + 1] /= np.linalg.norm(x[: saddle.sigma + 1])
        memory = (
            moments[saddle.sigma : -1] / math.sqrt(saddle.load) + growth * point.pattern_moments[saddle.a]
        )
        x[saddle.a] += DAMPING * (memory - x[saddle.a])
        length *= 1 + DAMPING * (growth - 1)


def _normalised(saddle: FitEquations, x: Array, length: float, fit: Train) -> FitPoint | None:
    """The point with the κ, θ and t at which |r| is `length`, E[yr] = 0 and E[v²] = 1."""
    x = x.copy()

    def excess(kappa: float) -> float:
        x[saddle.kappa] = kappa
        _balance(saddle, x, fit)
        return float(np.linalg.norm(saddle.reaction(x, fit).values)) - length

    excess(rising_root(excess, x[saddle.kappa], 0.1, xtol=1e-7))
    x[-1] = 1.0
    if (point := saddle.at(x, WHITENED)) is None:
        return None
    force, norm = point.coefficients @ saddle.weights.columns, np.linalg.norm(point.response.values)
    if fit == WHITENED:
        x[-1] = norm
        return saddle.at(x, fit)
    target = min(1, 0.999 * norm / point.stiffness)  # a penalty can only shrink b/χ̂

    def surplus(log_level: float) -> float:
        found = response(fit, force, saddle.members, x[saddle.kappa], math.exp(log_level), point.stiffness)
        return float(np.linalg.norm(found.values) - target) * (1 if fit.learner == "lp" else -1)

    x[-1] = math.exp(rising_root(surplus, 0.0, limits=(-200, 200), xtol=1e-7))
    return saddle.at(x, fit)


def _loss_sweeps(saddle: FitEquations, x: Array, fit: Train) -> Iterator[FitPoint]:
    """Each sweep solves for V and θ, moves c, σ and A part of the way, and rescales to E[v²] = 1."""
    x = x.copy()

    def shortfall(log_level: float) -> float:
        x[-1] = math.exp(log_level)
        point = saddle.at(x, fit)
        return 1 - point.growth if point else 1.0

    while True:
        _balance(saddle, x, fit)
        x[-1] = math.exp(rising_root(shortfall, math.log(x[-1]), 0.3, limits=(-40, 40), xtol=1e-3))
        if (point := saddle.at(x.copy(), fit)) is None:
            return
        yield point
        x[: saddle.kappa] += DAMPING * point.residual[: saddle.kappa]
        x[:-1] /= np.linalg.norm(x[: saddle.sigma + 1])


def _balance(saddle: FitEquations, x: Array, fit: Train) -> None:
    """If there is a threshold, set it in x so that E[yr] = 0."""

    def imbalance(threshold: float) -> float:
        x[saddle.theta] = threshold
        return float(saddle.patterns.columns[-1] @ saddle.reaction(x, fit).values)

    if len(saddle.patterns.columns) > saddle.theta:
        x[saddle.theta] = rising_root(imbalance, x[saddle.theta], 0.1, xtol=1e-7)
