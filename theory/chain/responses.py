"""How a learner enters the equations: a pattern's reaction to a field, and a weight's response to a force.

Both are in units in which v has unit mean square, and are multiplied by `root`. For a learner that must
separate, κ is the least field, and E[v²] = 1 fixes the level t. For a loss, κ is 1/|v| and t is the
susceptibility V, so that the reaction is κ(u − a) at the u that solves u = a − Vℓ′(u).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from theory.chain.draws import Mask
from theory.chain.steps import Train
from theory.errors import ConvergenceError
from theory.gaussian import Array, Floats

VANISHING_RIDGE = 1e-12
LEAST_SLOPE = 1e-5  # if every pattern saturated the hinge, the reactions would bring no new direction


class Response(NamedTuple):
    """What each member does, and how that changes.

    Attributes
    ----------
    values
        The reactions or the weights.
    free, slope
        Which members follow their argument, and with what slope.
    partials
        The derivatives by ``"kappa"``, ``"level"`` and ``"stiffness"``, where those are not zero.
    """

    values: Array
    free: Mask
    slope: Floats
    partials: dict[str, Array]


def reaction(fit: Train, demand: Array, root: Array, kappa: float, level: float) -> Response:
    """The reactions r to the demands κ − a."""
    if not fit.makes_errors:
        return Response(np.maximum(demand, 0), demand > 0, 1.0, {})
    every = np.ones(len(demand), dtype=bool)
    if fit.learner == "logistic":
        force = _logistic_force(1 - demand / (kappa * root), level)
        curvature = level * force * (1 - force)
        values, slope = kappa * level * root * force, curvature / (1 + curvature)
        partials = {"kappa": (values - slope * demand) / kappa, "level": values * (1 - slope) / level}
        return Response(values, every, slope, partials)
    if fit.learner == "hinge":
        saturated = root * (demand > kappa * level * root)
        values = np.clip(demand, 0, kappa * level * root) + LEAST_SLOPE * (demand - kappa * root)
        slope = ((demand > 0) & (saturated == 0)) + LEAST_SLOPE
        partials = {"kappa": level * saturated - LEAST_SLOPE * root, "level": kappa * saturated}
        return Response(values, every, slope, partials)
    free = demand > 0 if fit.learner == "squared-hinge" else every
    gain = level / (1 + level)
    return Response(gain * demand * free, free, gain, {"level": demand * free / (1 + level) ** 2})


def _logistic_force(cavity: Array, level: float) -> Array:
    """1/(1 + eᵘ) at u = a + V/(1 + eᵘ). Started toward the inflection at 0, Newton's method is monotonic."""
    field = np.clip(0, cavity, cavity + level)
    for _ in range(100):
        force = expit(-field)
        step = (cavity + level * force - field) / (1 + level * force * (1 - force))
        field += step
        if abs(step).max() < 1e-5:
            return np.asarray(expit(-field))
    raise ConvergenceError("the logistic reaction was not found")


class Members(NamedTuple):
    """Some members of the population: the root of their shares, their inputs' deviations, and their bound."""

    root: Array
    scales: Floats
    positive: bool


def response(
    fit: Train, force: Array, members: Members, kappa: float, level: float, stiffness: float
) -> Response:
    """The weights v under the forces b."""
    root, scales, positive = members
    if fit.learner == "whitened":  # b/t
        free = force > 0 if positive else np.ones(len(force), dtype=bool)
        values = force * free / level
        return Response(values, free, 1 / level, {"level": -values / level})
    if fit.learner == "lp":  # b/χ̂, clipped at ±t√e
        unclipped = (np.maximum(force, 0) if positive else force) / stiffness
        clipped = abs(unclipped) >= level * root * scales
        by_level, inside = np.copysign(root * scales, force) * clipped, unclipped * ~clipped
        partials = {"level": by_level, "stiffness": -inside / stiffness}
        return Response(inside + level * by_level, inside != 0, 1 / stiffness, partials)
    # The others are sign(b) (|b| − t·lasso/√e)₊/(χ̂ + t·ridge/e).
    of_a_loss = (fit.ridge or VANISHING_RIDGE, kappa * fit.lasso)
    ridge, lasso = {"max-margin": (1.0, 0.0), "l1": (0.0, 1.0)}.get(fit.learner, of_a_loss)
    slope = 1 / (stiffness + level * ridge / scales**2)
    free = (force if positive else abs(force)) > level * lasso * root / scales
    shrinking = np.copysign(root / scales, force) * free * slope
    values = force * free * slope - level * lasso * shrinking
    partials = {
        "stiffness": -values * slope,
        "level": -values * slope * ridge / scales**2 - lasso * shrinking,
    }
    if fit.lasso:
        partials["kappa"] = -level * fit.lasso * shrinking
    return Response(values, free, slope, partials)
