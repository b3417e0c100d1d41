"""Observables: the numbers that are read off the weights at the end of a protocol."""

import math
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

from simulate.common.arrays import Floats
from simulate.common.weights import at_unit_scale, overlap_and_silence, root_mean_square
from simulate.plugins import Offers, Plugin, Role
from simulate.tasks import Task
from simulate.trial import State

OBSERVABLE = Role(
    "an observable", ("weights", "task"), ("patterns", "dense", "scales", "size"), ("threshold",)
)
WITH_TEACHER = ("generalisation", "recovered")
BUILT_IN = ("success", "error", "margin", "overlap", "silent", *WITH_TEACHER, "distribution")
BIN_WIDTH = 0.25  # of the distribution, in units of the weights' root mean square

Readings = Mapping[str, float | None]


def readings(state: State, task: Task, required_margin: float, own: Mapping[str, Plugin]) -> Readings:
    """What is stored for a protocol that ended in this state."""
    weights = state.weights
    if weights is None or state.dense is None:
        return state.readings or {}
    if state.margin is not None and state.margin > required_margin:
        errors, margin = 0, state.margin
    else:
        errors, margin = task.score(weights, state.threshold, required_margin)
    overlap, silent = overlap_and_silence(weights, state.dense)
    found = {
        "errors": errors,
        "margin": margin if math.isfinite(margin) else None,  # the threshold alone decides, and |w| = 0
        "overlap": overlap,
        "silent": silent,
    }
    if task.teacher is not None and task.generalisation is not None:
        found["generalisation"] = task.generalisation(weights, state.threshold)
        found["recovered"] = float(np.mean(weights[task.teacher != 0] != 0))
    for name, observable in own.items():
        found[name] = _own_reading(observable, weights, state.threshold, state.dense, task)
    return found


def histogram(weights: Floats) -> tuple[int, list[int]]:
    """The first bin that holds a non-zero weight, counted from the one that starts at 0, and the counts."""
    bins = np.floor(at_unit_scale(weights)[weights != 0] / BIN_WIDTH).astype(int)
    return (int(bins.min()), np.bincount(bins - bins.min()).tolist()) if bins.size else (0, [])


def _own_reading(
    observable: Plugin, weights: Floats, threshold: float, dense: Floats, task: Task
) -> float | None:
    scale = root_mean_square(weights)
    offers: Offers = {
        "weights": lambda: weights / scale,
        "task": lambda: _copied(task),
        "patterns": task.patterns.copy,
        "threshold": lambda: threshold / scale,
        "dense": lambda: at_unit_scale(dense),
        "scales": lambda: task.scales.copy(),
        "size": lambda: task.size,
    }
    number = np.asarray(observable(offers), dtype=float)
    if number.size != 1 or not np.isfinite(number).all():
        shown = np.array2string(number, threshold=6)
        raise ValueError(f"the observable {observable.name} must return one finite number, not {shown}")
    return float(number.item())


def _copied(task: Task) -> Task:
    values = {field.name: getattr(task, field.name) for field in fields(task)}
    arrays: dict[str, Any] = {
        name: each.copy() for name, each in values.items() if isinstance(each, np.ndarray)
    }
    return replace(task, **arrays)
