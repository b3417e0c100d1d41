"""Checks of the numbers that a caller passes to a numerical method."""

import math
from numbers import Real

import numpy as np


def non_negative(name: str, value: object) -> float:
    """An argument that must be a finite number, 0 or more."""
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise ValueError(f"{name} must be a finite number, 0 or more, got {value!r}")
    return float(value)


def whole_number(name: str, value: object) -> int:
    """An argument that must be a whole number, 0 or more."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < 0:
        raise ValueError(f"{name} must be a whole number, 0 or more, got {value!r}")
    return int(value)
