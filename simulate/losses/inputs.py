"""Check what the caller passed, and take the mean input out of a problem that has a threshold."""

import numpy as np
from numpy.typing import ArrayLike

from simulate.common.arrays import Floats
from simulate.solver.inputs import Separation, as_problem, require_finite


def as_finite_problem(patterns: ArrayLike, positive: bool, threshold: ArrayLike | None) -> Separation:
    """The patterns, which may have no columns, with the signs and the labels."""
    problem = as_problem(patterns, positive, threshold, least_inputs=0)
    require_finite(problem.patterns)
    return problem


def as_vector(name: str, values: ArrayLike, size: int, each: str) -> Floats:
    """One finite number for each pattern or column."""
    vector = np.asarray(values)
    if vector.shape != (size,) or vector.dtype.kind not in "biuf" or not np.isfinite(vector).all():
        raise ValueError(f"{name} must hold one finite number for each of the {size} {each}")
    return vector.astype(np.float64)


def centred(patterns: Floats, labels: Floats, importance: Floats) -> tuple[Floats, Floats]:
    """The patterns less the mean input, which a free threshold absorbs, and that mean."""
    inputs = labels[:, None] * patterns
    first = inputs[0].copy()
    inputs -= first  # so that a constant input becomes exactly zero
    mean = importance @ inputs / importance.sum()
    inputs -= mean
    inputs *= labels[:, None]
    return inputs, first + mean
