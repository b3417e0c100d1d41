"""Removing the features' units, on which the magnitudes of their weights would depend."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simulate.common.arrays import Floats

DOUBLE_ROUNDING = 1e-13  # relative; R and spreadsheets write 15 digits
SINGLE_ROUNDING = 1e-6  # eight steps of single precision
RESIDUE_BITS = 10  # what cancellation leaves of a double's 53


def constant_columns(inputs: ArrayLike) -> NDArray[np.bool_]:
    """Say which columns are constant up to rounding.

    A column is constant if its range is at most 10⁻¹³ of its size, or 10⁻⁶ if it holds single-precision
    numbers that are not all whole. So is what is left of a sum that should be zero: numbers below 10⁻¹³
    with at most ten significant bits. A column that is merely small, or far from zero, is not constant.

    Parameters
    ----------
    inputs
        P × N finite numbers.

    Returns
    -------
    numpy.ndarray
        N booleans.

    Examples
    --------
    >>> constant_columns([[0.1 + 0.2, 1e-20, 1e9], [0.3, 3e-20, 1e9 + 1]]).tolist()
    [True, False, False]
    """
    values = np.asarray(inputs, float)
    size = np.abs(values).max(axis=0)
    spread = np.ptp(values / np.where(size > 0, size, 1.0), axis=0)
    constant: NDArray[np.bool_] = spread <= DOUBLE_ROUNDING
    for column in np.flatnonzero(~constant & (spread <= SINGLE_ROUNDING)):
        constant[column] = _is_single_precision(np.unique(values[:, column]))
    for column in np.flatnonzero(~constant & (size <= DOUBLE_ROUNDING)):
        digits = np.frexp(values[:, column])[0] * 2**RESIDUE_BITS
        constant[column] = np.allclose(digits, digits.round(), rtol=1e-12, atol=0)
    return constant


def _is_single_precision(values: Floats) -> bool:
    """Whether these are rounded float32 numbers, as they are in memory or as they are printed."""
    if (values == values.round()).all():  # counts are exact
        return False
    single = values.astype(np.float32)
    return bool((single == values).all() or (single.astype(str).astype(float) == values).all())


@dataclass(frozen=True, eq=False)
class Scaling:
    """The change of units x → (x − centre) / scale. An infinite scale removes a column."""

    centre: Floats
    scale: Floats

    @classmethod
    def of(cls, inputs: Floats, standardise: bool, bias: bool, importance: Floats | None = None) -> Self:
        """Give each column unit mean square, after centring it if there is a bias to absorb the shift.

        Either way the same patterns can be separated as before. With a bias, a constant column adds
        nothing, and is removed. Without ``standardise`` nothing changes.
        """
        size = inputs.shape[1]
        if not standardise:
            return cls(np.zeros(size), np.ones(size))
        largest = np.abs(inputs).max(axis=0)
        unit = np.ldexp(1.0, np.frexp(largest)[1] - 1)  # a power of 2 divides exactly; no square overflows
        bounded, constant = inputs / unit, constant_columns(inputs)
        centre = np.average(bounded, axis=0, weights=importance) if bias else np.zeros(size)
        scale = np.sqrt(np.average((bounded - centre) ** 2, axis=0, weights=importance)) * unit
        if not bias:  # a constant then serves as one, unless it is zero up to rounding
            constant &= np.ptp(bounded, axis=0) >= SINGLE_ROUNDING * largest / unit
        return cls(centre * unit, np.where(constant, np.inf, scale))

    def apply(self, inputs: Floats) -> Floats:
        """The inputs in the new units."""
        return (inputs - self.centre) / self.scale

    def restore(self, weights: Floats) -> Floats:
        """The weights that give the same fields on the original inputs. Any bias is the last weight."""
        size = len(self.scale)
        original = weights[:size] / self.scale
        return np.append(original, weights[size:] - original @ self.centre)
