"""Estimates from which some trials are missing, for reasons that may depend on their result.

A trial is *inseparable* if it has no weights to measure, and *lost* if it raised an error, was undecided, or
failed in some other way. Neither happens at random, so the rest are a selected sample.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simulate.capacity import MOSTLY as MOSTLY

HARMLESS_LOSS = 0.1  # times √trials: so few move a proportion by at most a fifth of its largest error
FEW_TRIALS, FEWER = 30, 4  # a load is thin with less than the first, if another has so many times more


def is_selected(used: ArrayLike, stored: ArrayLike, lost: ArrayLike = 0) -> NDArray[np.bool_]:
    """Whether an estimate over ``used`` of the ``stored`` trials cannot stand for them all."""
    used, stored, lost = np.broadcast_arrays(used, stored, lost)
    return np.asarray((used < MOSTLY * stored) | (lost > HARMLESS_LOSS * np.sqrt(stored)))


def is_thin(stored: ArrayLike) -> NDArray[np.bool_]:
    """Which loads of a curve have few trials beside the others, as do those that only sought a transition."""
    stored = np.asarray(stored)
    return np.asarray((stored < FEW_TRIALS) & (FEWER * stored <= stored.max(initial=0)))
