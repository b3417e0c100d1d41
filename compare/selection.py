"""Estimates from which some trials are missing, for reasons that may depend on their result.

A trial is *inseparable* if it has no weights to measure, and *lost* if it raised an error, was undecided, or
failed in some other way. Neither happens at random, so the rest are a selected sample.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simulate.capacity import FEWEST_TRIALS, Crossing, crossing
from simulate.common import Floats

MOSTLY = 0.9  # a mean over a smaller share of the trials is a selected sample
NEARLY_ALL = 0.99  # a load at which fewer trials have weights lies within the dense transition
HARMLESS_LOSS = (
    0.1  # times √trials: so few cannot move a proportion by more than a fifth of its largest error
)
FEW_TRIALS, FEWER = 30, 4  # a load is thin with less than the first, if another has so many times more


def is_selected(used: ArrayLike, stored: ArrayLike, lost: ArrayLike = 0) -> NDArray[np.bool_]:
    """Whether an estimate over ``used`` of the ``stored`` trials cannot stand for them all."""
    used, stored, lost = np.broadcast_arrays(used, stored, lost)
    return np.asarray((used < MOSTLY * stored) | (lost > HARMLESS_LOSS * np.sqrt(stored)))


def is_thin(stored: ArrayLike) -> NDArray[np.bool_]:
    """Which loads of a curve have few trials beside the others, as do those that only sought a transition."""
    stored = np.asarray(stored)
    return np.asarray((stored < FEW_TRIALS) & (FEWER * stored <= stored.max(initial=0)))


def crossing_of_mean(
    loads: Floats,
    values: Floats,
    stored: Floats,
    rng: np.random.Generator,
    level: float,
    draws: Floats,
    joint: Floats | None = None,
) -> Crossing:
    """Where a falling mean passes a level, provided that most trials still have a value there.

    ``values`` is trials × loads, with NaN where there is none, and ``stored`` counts the trials at each load.
    """
    if len(values) < FEWEST_TRIALS:
        return crossing(loads, values, rng)
    share = np.isfinite(values).sum(axis=0) / stored
    scarce = np.flatnonzero(share < MOSTLY)
    end = scarce[0] + (share[scarce[0]] > 0) if scarce.size else len(loads)
    found = crossing(loads[:end], values[:, :end], rng, level, draws[:end], joint) if end else Crossing()
    there = np.interp(found.load.value, loads, share) if np.isfinite(found.load.value) else np.nan
    sampled = loads[~is_thin(stored)]
    if found.load.value < sampled[0] or found.load.value > sampled[-1]:
        note = "it lies among loads with few trials: add a grid of alphas around it"
        found = replace(found, doubtful=True).noting(note)
    if MOSTLY <= there < NEARLY_ALL:
        note = f"a selected sample: {1 - there:.0%} of the trials have no weights at this load"
        return replace(found, doubtful=True).noting(note)
    if not scarce.size or there >= MOSTLY:
        return found
    if scarce[0] > 0 and np.nanmean(values[:, 0]) < level:  # it lies below the grid
        return found
    return Crossing(
        note=f"withheld: a selected sample, since only {share[scarce[0]]:.0%} of the trials have weights at "
        f"α = {loads[scarce[0]]:.3g}, and the tolerance is not reached well before that"
    )
