"""Calling a user's function on a population, and testing that it treats each weight alone."""

import numpy as np

from theory.chain.steps import Entrywise
from theory.errors import NoTheory
from theory.gaussian import Array

PROBES = 128


def entrywise_values(function: Entrywise, weights: Array, scales: Array | None = None) -> Array:
    """A function's values, after a test that each depends on its own weight alone.

    It is called again on some of the weights: in another order, in parts, and beside larger ones. If
    there are `scales`, they are its second argument.

    Raises
    ------
    NoTheory
        If a value changes, or the function raises or returns anything but one finite number per weight.
    """
    arguments = np.array([weights] if scales is None else [weights, scales])
    values = _evaluate(function, arguments)
    stride = max(len(weights) // PROBES, 1)
    probes, expected = arguments[:, ::stride], values[::stride]
    order, places = np.argsort(abs(probes[0])), np.arange(len(expected))
    small, large = np.array_split(order, 2)
    trials = {
        "its position, the other weights or chance": (probes[:, order], order),
        "the larger weights": (probes[:, small], small),
        "the smaller weights": (probes[:, large], large),
        "the other weights": (np.hstack([probes, 5 * probes]), places),
    }
    slack = 1e-12 * float(np.median(abs(expected)))
    for fault, (argument, own) in trials.items():
        if not np.allclose(_evaluate(function, argument)[: len(own)], expected[own], 1e-9, slack):
            raise NoTheory(f"{_name(function)} is not entrywise: its value at one weight depends on {fault}")
    return values


def _evaluate(function: Entrywise, arguments: Array) -> Array:
    """The function's values on a copy of its arguments: one finite number for each weight."""
    weights = arguments[0]
    try:
        values = np.asarray(function(*arguments.copy()), dtype=float)
    except Exception as error:
        raise NoTheory(f"{_name(function)} raised {type(error).__name__}: {error}") from error
    if values.shape != weights.shape:
        raise NoTheory(f"{_name(function)} returned the shape {values.shape} for {weights.size} weights")
    if not np.isfinite(values).all():
        wrong = weights[~np.isfinite(values)][0]
        raise NoTheory(f"{_name(function)} is not finite at the weight {wrong:.6g}")
    return values


def _name(function: Entrywise) -> str:
    return f"the function {getattr(function, '__name__', function)}"
