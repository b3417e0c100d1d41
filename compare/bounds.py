"""What no method can beat on a run's task. Each is NaN where the theory does not cover the task."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

import theory
from compare.predictions import Predictor
from compare.variants import Variant
from simulate.common import Floats
from theory import chain
from theory.ceiling import best_mask


def common(predictor: Predictor, variants: Sequence[Variant]) -> Variant | None:
    """One of the variants, if all have the same task and required margin, and so the same bounds."""
    with suppress(chain.NoTheory):
        first, *others = ((predictor.task(variant), variant.required_margin) for variant in variants)
        return variants[0] if all(other == first for other in others) else None
    return None


def dense_capacity(predictor: Predictor, variant: Variant) -> float:
    """Gardner's capacity of all N weights, at the variant's required margin. A table has no such limit."""
    if predictor.model.data:
        return np.nan
    with suppress(chain.NoTheory, theory.ConvergenceError):
        task, margin = predictor.task(variant), variant.required_margin
        capacity = partial(chain.capacity, [chain.Train()], task, margin)
        return float(predictor.memory.recall(("dense", task, margin), capacity).capacity)
    return np.nan


def ceiling(predictor: Predictor, variant: Variant, fractions: ArrayLike) -> Floats:
    """The capacity of the best mask at each kept fraction, as N → ∞. It is an estimate."""
    with suppress(chain.NoTheory, theory.ConvergenceError):
        task = predictor.task(variant)
        if task == chain.Task(positive=task.positive):
            return np.array(
                [_best_mask(phi, variant.required_margin, task.positive) for phi in np.ravel(fractions)]
            )
    return np.full(np.shape(fractions), np.nan)


def bayes_error(predictor: Predictor, variant: Variant, load: float) -> float:
    """The least generalisation error of any learner, as N → ∞. It holds for a teacher with free signs."""
    with suppress(chain.NoTheory, theory.ConvergenceError):
        task = predictor.task(variant)
        density, noise = task.teacher_density, task.label_noise
        if density is not None and task == chain.Task(teacher_density=density, label_noise=noise):
            return _bayes(float(load), density, noise)
    return np.nan


@cache
def _bayes(load: float, teacher_density: float, label_noise: float) -> float:
    return float(theory.bayes(load, teacher_density, label_noise).generalisation)


@cache
def _best_mask(phi: float, margin: float, positive: bool) -> float:
    return float(best_mask(phi, margin, positive).capacity)
