"""Turn what the caller passed into the one array type that the compiled code takes."""

import numpy as np
from numpy.typing import ArrayLike

from simulate.solver.compiled import Floats


def as_patterns(patterns: ArrayLike) -> Floats:
    """A read-only, C-ordered float64 matrix. It shares memory with the input when it can."""
    try:
        array = np.asarray(patterns)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"got dtype {array.dtype}")
        array = array.astype(np.float64, order="C", copy=not array.flags.aligned).view()
    except (TypeError, ValueError) as error:
        raise ValueError(f"patterns must be a rectangular array of real numbers: {error}") from None
    if array.ndim != 2:
        raise ValueError(f"patterns must be a 2-D array with one pattern per row, got shape {array.shape}")
    if array.size == 0:
        raise ValueError(f"patterns must not be empty, got shape {array.shape}")
    array.setflags(write=False)
    return array


def require_finite(patterns: Floats) -> None:
    """Refuse NaN and infinity, naming the first."""
    finite = np.isfinite(patterns)
    if not finite.all():
        row, column = np.argwhere(~finite)[0]
        raise ValueError(
            f"patterns must be finite, got {patterns[row, column]} in row {row}, column {column}"
        )


def as_start(start: ArrayLike) -> Floats:
    """A hint as a float64 vector."""
    hint = np.asarray(start, np.float64)
    if hint.ndim != 1:
        raise ValueError(f"start must be a 1-D certificate, got shape {hint.shape}")
    return hint
