"""The steps that change the support or the weights without reading the patterns again."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from theory.chain.draws import Mask
from theory.chain.entrywise import entrywise_values
from theory.chain.population import Populations, Weights
from theory.chain.steps import Entrywise, Prune, Transform
from theory.errors import ConvergenceError, NoTheory
from theory.gaussian import Array

TIE_DECIMALS = 9
FEWEST_KEPT = 24  # members


def signed_weights(state: Populations) -> Array:
    """The support's weights as a user's function sees them."""
    scaled = state.current.values / np.linalg.norm(state.current.values)
    return np.asarray(scaled * state.weights.signs / state.weights.root)[state.support]


def prune(state: Populations, step: Prune) -> Populations:
    """The state after a cut. The population's order is not random, so ties are decided by fresh lots."""
    side, scores = state.weights, np.full(len(state.support), -np.inf)
    scores[state.support] = _scores(state, step)
    kept = _best(np.argsort(-scores), state, step)
    if np.count_nonzero(kept) < FEWEST_KEPT:
        raise ConvergenceError(f"a population does not resolve the kept fraction phi = {step.keep:g}")
    if step.group or scores[kept].min() == scores[~kept].max(initial=-np.inf):
        solved = state.fits[-1].solved if state.fits else None
        lots, draws = side.draws.uniform(solved.gradient / side.root if solved else None)
        kept, side = _best(np.lexsort((lots, -scores)), state, step), replace(side, draws=draws)
    if state.current.values.any() and not state.current.values[kept].any():
        raise NoTheory(f"pruning to phi = {step.keep:g} leaves no weight that is not zero")
    after = replace(state, weights=side, support=kept).with_values(state.current.values)
    return replace(after, uncut=state.uncut or state.current)


def transform(state: Populations, step: Transform) -> Populations:
    """The state with a function of its weights, at their norm."""
    values = np.zeros(len(state.support))
    values[state.support] = _values(step.function, signed_weights(state), state, step.scaled)
    largest = abs(values).max() or 1.0
    values = state.with_values(values / largest * state.weights.signs * state.weights.root).current.values
    if not values.any():
        raise NoTheory("the transform sets every weight to zero")
    return state.with_values(values * np.linalg.norm(state.current.values) / np.linalg.norm(values))


def add_noise(state: Populations, strength: float) -> Populations:
    """The state with noise on its weights."""
    values = state.current.values
    noise, side = state.weights.uncorrelated(values / state.weights.root, state.support)
    deviation = strength * np.linalg.norm(values) / math.sqrt(state.share)
    return replace(state, weights=side).with_values(values + deviation * noise)


def initialise(state: Populations) -> Populations:
    """The state with fresh weights."""
    values, side = state.weights.uncorrelated(None, state.support)
    initial = Weights(abs(values) if state.task.positive else values)
    return rewind(replace(state, weights=side, initial=initial))


def rewind(state: Populations) -> Populations:
    """The state with its initial weights."""
    assert state.initial is not None
    return replace(state, current=state.initial).with_values(state.initial.values)


def grow(state: Populations, keep: float) -> Populations:
    """The state with a larger support."""
    root, solved = state.weights.root, state.fits[-1].solved
    assert solved is not None
    scores = (solved.gradient if state.task.positive else abs(solved.gradient)) / root
    absent = np.flatnonzero(~state.support)
    added = _first(absent[np.argsort(-scores[absent])], root, keep - state.share)
    return replace(state, support=state.support | added)


def _scores(state: Populations, step: Prune) -> Array:
    if step.rule == "random":
        return np.zeros(np.count_nonzero(state.support))
    weights = signed_weights(state).round(TIE_DECIMALS)
    if callable(step.rule):
        return _values(step.rule, weights, state, step.scaled)
    return np.abs(weights * _scales(state) if step.rule == "wanda" else weights)


def _values(function: Entrywise, weights: Array, state: Populations, scaled: bool) -> Array:
    return entrywise_values(function, weights, _scales(state) if scaled else None)


def _scales(state: Populations) -> Array:
    return np.asarray(np.broadcast_to(state.inputs.scales, len(state.support))[state.support])


def _best(ranked: NDArray[np.intp], state: Populations, step: Prune) -> Mask:
    """The support's leading members, among all or within each group."""
    if step.group is None:
        return _first(ranked, state.weights.root, step.keep) & state.support
    ranks = ranked.argsort().reshape(-1, step.group).argsort(axis=1).argsort(axis=1)
    return (ranks.ravel() < round(step.keep * step.group)) & state.support


def _first(ranked: NDArray[np.intp], root: Array, share: float) -> Mask:
    """The leading members whose shares add up most nearly to `share`."""
    shares, chosen = root[ranked] ** 2, np.zeros(len(root), dtype=bool)
    chosen[ranked[np.cumsum(shares) - shares / 2 < share + 1e-12]] = True
    return chosen
