"""Remove weights one at a time, and let the others make up for each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import lapack

from simulate.common.arrays import Floats, Indices
from simulate.common.checks import non_negative
from simulate.losses.inputs import as_finite_problem, as_vector

SINGULAR = 1e-12  # a column with a smaller share of its square outside the others' span depends on them


@dataclass(frozen=True, eq=False)
class SurgeonPath:
    """The weights after each removal.

    Attributes
    ----------
    order : ndarray of shape (N,)
        Every column, the first to be removed last, so that ``order[:kept]`` is what ``weights(kept)`` keeps.
    stages : ndarray of shape (removals + 1, N)
        The weights after 0, 1, 2, … removals.
    """

    order: Indices
    stages: Floats

    @property
    def fewest(self) -> int:
        """How many columns are left at the end: those that are protected or fill a quota."""
        return self.order.size + 1 - len(self.stages)

    def weights(self, kept: int) -> Floats:
        """All N weights when `kept` columns are left, counting the protected ones. The others are 0."""
        if not self.fewest <= kept <= self.order.size:
            raise ValueError(f"kept must be from {self.fewest} to {self.order.size}, got {kept}")
        return np.array(self.stages[self.order.size - kept])


def surgeon_path(
    patterns: ArrayLike,
    weights: ArrayLike,
    damping: float = 0.01,
    groups: ArrayLike | None = None,
    quota: ArrayLike | None = None,
    protected: ArrayLike | None = None,
) -> SurgeonPath:
    """Prune as in Optimal Brain Compression, in O(N³) operations for the whole path.

    Each step removes the weight with the least w²/[H⁻¹]ᵢᵢ, where H = XᵀX on the remaining columns, and moves
    the others so that the fields change least. The method is that of Frantar, Singh and Alistarh (2022).

    Parameters
    ----------
    patterns : array_like of shape (P, N)
        One pattern per row. Its sign does not matter.
    weights : array_like of shape (N,)
        The weights before the first removal.
    damping : float
        What is added to the diagonal of H, relative to the mean of that diagonal.
    groups : array_like of shape (N,), optional
        The group of each column, numbered from 0.
    quota : int or array_like, optional
        How many columns each group keeps: one number for all, or one for each group.
    protected : array_like, optional
        A boolean mask or the indices of columns that are updated but never removed, such as a threshold's.

    Returns
    -------
    SurgeonPath

    Examples
    --------
    >>> path = surgeon_path([[1.0, 1.0], [0.0, 1.0]], [1.0, 3.0], damping=0)
    >>> path.order, path.weights(1).round(12)
    (array([1, 0]), array([0. , 3.5]))
    """
    matrix = as_finite_problem(patterns, False, None).patterns
    size = matrix.shape[1]
    current = as_vector("weights", weights, size, "columns")
    member, spare = _spare_columns(groups, quota, size)
    removable = _unprotected(protected, size) & (spare[member] > 0)
    inverse = _inverse_hessian(matrix, non_negative("damping", damping))
    # A removal subtracts an outer product from H⁻¹. Only its diagonal and one row are ever needed.
    diagonal, updates = inverse.diagonal().copy(), np.empty((size, size))
    stages = [current]
    removed: list[int] = []
    while (candidates := np.flatnonzero(removable)).size:
        column = int(candidates[(current[candidates] ** 2 / diagonal[candidates]).argmin()])
        done = len(removed)
        row = inverse[column] - updates[:done, column] @ updates[:done]
        current = current - current[column] / row[column] * row
        updates[done] = row / np.sqrt(row[column])
        diagonal -= updates[done] ** 2
        removed.append(column)
        current[removed], removable[column] = 0.0, False
        stages.append(current)
        spare[member[column]] -= 1
        if not spare[member[column]]:
            removable[member == member[column]] = False
    order = np.concatenate([np.setdiff1d(np.arange(size), removed), removed[::-1]])
    return SurgeonPath(order.astype(np.intp), np.array(stages))


def _inverse_hessian(patterns: Floats, damping: float) -> Floats:
    hessian = patterns.T @ patterns
    if not hessian.size:
        return hessian
    np.fill_diagonal(hessian, hessian.diagonal() + damping * (hessian.diagonal().mean() or 1.0))
    factor, failed = lapack.dpotrf(hessian, lower=1)
    if not failed:
        lower = lapack.dpotri(factor, lower=1)[0]
        if (lower.diagonal() * hessian.diagonal()).max() < 1 / SINGULAR:
            return np.asarray(lower + np.tril(lower, -1).T)
    raise ValueError(f"the columns are linearly dependent, so damping must be larger than {damping:g}")


def _spare_columns(groups: ArrayLike | None, quota: ArrayLike | None, size: int) -> tuple[Indices, Indices]:
    """Each column's group, and how many columns each group may lose."""
    if (groups is None) != (quota is None):
        raise ValueError("groups and quota must be given together")
    if groups is None:
        return np.zeros(size, np.intp), np.array([size])
    member, keeps = np.asarray(groups), np.asarray(quota)
    if member.shape != (size,) or member.dtype.kind not in "iu" or (member < 0).any():
        raise ValueError(f"groups must hold a whole number, 0 or more, for each of the {size} columns")
    counts = np.bincount(member, minlength=keeps.size if keeps.ndim else 0)
    if keeps.shape not in ((), counts.shape) or keeps.dtype.kind not in "iu" or (keeps < 0).any():
        raise ValueError(f"quota must be a whole number, 0 or more, or one for each of {counts.size} groups")
    return member, counts - keeps.astype(np.intp)


def _unprotected(protected: ArrayLike | None, size: int) -> NDArray[np.bool_]:
    mask = np.ones(size, bool)
    if protected is not None and np.size(protected):
        try:
            mask[np.asarray(protected)] = False
        except IndexError:
            raise ValueError(f"protected must be a mask of the {size} columns, or their indices") from None
    return mask
