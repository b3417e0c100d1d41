"""Training that needs no equations, only products with the matrix: gradient descent and Hebb's rule."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from theory.chain.population import Populations, Side, Trained, Weights
from theory.chain.steps import Descend, Train
from theory.errors import ConvergenceError
from theory.gaussian import Array

NEGLIGIBLE = 1e-3  # a new direction under this share of its vector is left out, which costs about its square
MEMBERS_PER_COLUMN = 100


def descend(state: Populations, step: Descend) -> Populations:
    """The state after the epochs."""
    root, labels = state.patterns.root, state.patterns.signs
    for _ in range(step.epochs):
        state, fields = fields_of(state, state.current)
        force = root * expit(-fields / root)
        state, gradient = _gradient(state, force)
        state = state.with_values(state.current.values + step.rate * gradient)
        if state.task.threshold:
            threshold = state.current.threshold + step.rate * state.load * float(force @ (root * labels))
            state = replace(state, current=replace(state.current, threshold=threshold))
    return _as_fit(state, state.current)


def hebb(state: Populations, step: Train) -> Populations:
    """The state after Hebb's rule. The ridge sets only the scale."""
    state, gradient = _gradient(state, state.patterns.root)
    excess = (gradient if state.task.positive else abs(gradient)) - step.lasso * state.weights.root
    values = np.sign(gradient) * np.maximum(excess, 0) * state.support / (step.ridge or 1)
    if not values.any():
        raise ConvergenceError("the lasso leaves fewer weights than a population resolves")
    return _as_fit(state, Weights(values))


def fields_of(state: Populations, weights: Weights) -> tuple[Populations, Array]:
    """The state with these weights in its history, and their fields."""
    vector = state.inputs.whiten(weights.values)
    if _is_new(state.weights, vector):
        partner, patterns = state.patterns.uncorrelated(state.fields(weights) / state.patterns.root)
        state = replace(state, weights=state.weights.extended(vector), patterns=patterns.partnered(partner))
    return state, state.fields(weights)


def _gradient(state: Populations, force: Array) -> tuple[Populations, Array]:
    """The state with these forces in its history, and Xᵀr/√N."""
    if _is_new(state.patterns, force):
        key = state.current.values / state.weights.root + 1e3 * state.taught + 2e3 * state.support
        partner, weights = state.weights.uncorrelated(key, state.support)
        state = replace(state, weights=weights.partnered(partner), patterns=state.patterns.extended(force))
    return state, state.inputs.gradient(state.backward(force))


def _is_new(side: Side, vector: Array) -> bool:
    if MEMBERS_PER_COLUMN * len(side.basis) > len(vector):
        raise ConvergenceError("descent takes more directions than a population resolves")
    square = float(vector @ vector)
    return square - sum(float(column @ vector) ** 2 for column in side.basis) > NEGLIGIBLE**2 * square


def _as_fit(state: Populations, weights: Weights) -> Populations:
    state, fields = fields_of(state, weights)
    return state.with_fit(Trained(weights, fields))
