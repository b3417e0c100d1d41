"""Turn what the caller passed into the one array type that the compiled code takes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simulate.common.compiling import require_jit
from simulate.solver.compiled import Floats


class Separation(NamedTuple):
    """Patterns, and what is asked of the perceptron that stores them."""

    patterns: Floats
    positive: bool = False  # w ≥ 0
    labels: Floats | None = None  # the column that multiplies a free threshold

    @property
    def plain(self) -> bool:
        """Whether the weights have free signs and there is no threshold."""
        return not self.positive and self.labels is None

    @property
    def one_class(self) -> bool:
        """Whether the threshold alone stores the patterns, which takes equal labels."""
        return self.labels is not None and bool(self.labels.min() == self.labels.max())


def as_problem(
    patterns: ArrayLike, positive: bool, threshold: ArrayLike | None, least_inputs: int = 1
) -> Separation:
    """The caller's arguments, checked but for the finiteness of the patterns."""
    require_jit()
    if not isinstance(positive, bool | np.bool_):
        raise ValueError(f"positive must be True or False, got {positive!r}")
    matrix = as_patterns(patterns, least_inputs=0 if positive or threshold is not None else least_inputs)
    if threshold is None:
        return Separation(matrix, bool(positive))
    labels = np.asarray(threshold)
    if labels.shape != (len(matrix),):
        raise ValueError(
            f"threshold must hold one label for each of the {len(matrix)} patterns, got shape {labels.shape}"
        )
    if labels.dtype.kind not in "iufO" or not ((labels == 1) | (labels == -1)).all():
        raise ValueError("threshold must hold the patterns' labels, each +1 or −1")
    return Separation(matrix, bool(positive), labels.astype(np.float64))


def as_patterns(patterns: ArrayLike, least_inputs: int = 1) -> Floats:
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
    if len(array) == 0 or array.shape[1] < least_inputs:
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
