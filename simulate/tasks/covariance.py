"""Covariances of the inputs. Each is applied as a root R, with C = RᵀR: inputs z become zR."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from simulate.common.arrays import Floats

LARGEST = 10_000  # inputs under a full matrix, which then takes 0.8 GB


def deviations(spread: float, size: int) -> Floats:
    """exp(spread z) at the normal quantiles z, scaled to a mean variance of 1."""
    from scipy.special import ndtri

    values = np.exp(spread * ndtri((np.arange(size) + 0.5) / size))
    return np.asarray(values / np.sqrt(np.mean(values**2)))


@lru_cache(maxsize=4)
def chain_root(correlation: float, size: int) -> Floats:
    """The root of the matrix with entries correlation^|i − j|."""
    from scipy.linalg import toeplitz

    root: Floats = np.triu(toeplitz(correlation ** np.arange(size)))
    root[1:] *= np.sqrt(1 - correlation**2)
    return root


@dataclass(frozen=True, eq=False)
class Covariance:
    """The user's own covariance: a matrix, or a function of the size that gives one."""

    name: str
    source: Floats | Callable[[int], Any]
    _roots: dict[int, Floats] = field(default_factory=dict, repr=False)

    @property
    def width(self) -> int | None:
        """The only size that it has, unless it is a function."""
        return None if callable(self.source) else len(self.source)

    def matrix(self, size: int) -> Floats:
        """The matrix at a size. A ValueError says what is wrong with it."""
        root = self.root(size)
        return root.T @ root

    def root(self, size: int) -> Floats:
        if size not in self._roots:
            try:
                self._roots[size] = _checked_root(
                    self.source(size) if callable(self.source) else self.source, size
                )
            except ValueError as error:
                raise ValueError(f"the covariance {self.name} {error}") from error
        return self._roots[size]


def _checked_root(given: Any, size: int) -> Floats:
    if size > LARGEST:
        raise ValueError(f"has {size:,} inputs; the limit is {LARGEST:,}")
    matrix = np.asarray(given)
    if matrix.shape != (size, size):
        raise ValueError(f"has the shape {matrix.shape}, and the size {size} needs ({size}, {size})")
    if matrix.dtype.kind not in "biuf" or not np.isfinite(matrix).all():
        raise ValueError("has an entry that is not a finite, real number")
    matrix = matrix.astype(float)
    scales = np.sqrt(np.abs(matrix.diagonal()))
    if (np.abs(matrix - matrix.T) > 1e-6 * np.outer(scales, scales)).any():
        raise ValueError("is not symmetric")
    try:
        root = np.linalg.cholesky((matrix + matrix.T) / 2).T
    except np.linalg.LinAlgError:
        root = np.zeros_like(matrix)
    if (root.diagonal() <= 1e-7 * scales).any():  # an input that the earlier ones determine, up to rounding
        least = np.linalg.eigvalsh(matrix)[0]
        raise ValueError(f"is not positive definite: its least eigenvalue is {least:.3g}")
    return np.ascontiguousarray(root)
