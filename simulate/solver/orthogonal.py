"""The fallback for ill-conditioned patterns: the same pivots with a full QR factorisation.

A Gram matrix squares the condition number. Here Z_Sᵀ = QR is updated by rotations, with the coordinates in
order of decreasing scale, and the residual is read from the columns of Q that are orthogonal to the active
rows. Small coordinates then keep their relative accuracy beside large ones.
"""

import numpy as np
from scipy.linalg import qr, qr_delete, qr_insert, solve_triangular

from simulate.solver.compiled import EPSILON, Floats
from simulate.solver.lifting import Lifted, Point

NOISE = 8 * EPSILON


class _Basis:
    """The active rows and their factorisation. `axis` is the lifted coordinate."""

    def __init__(self, rows: Floats, axis: int, active: list[int]) -> None:
        self.rows, self.axis, self.active = rows, axis, active
        self.q, self.r = qr(rows[active].T, check_finite=False)

    def add(self, row: int) -> bool:
        """Append a row, unless it depends on the active ones."""
        last, vector = len(self.active), self.rows[row]
        q, r = qr_insert(self.q, self.r, vector, last, "col", check_finite=False)
        if abs(r[last, last]) <= NOISE * (np.abs(vector) @ np.abs(q[:, last])):
            return False
        self.q, self.r = q, r
        self.active.append(row)
        return True

    def drop(self, position: int) -> None:
        self.q, self.r = qr_delete(self.q, self.r, position, 1, "col", overwrite_qr=True, check_finite=False)
        del self.active[position]

    def _solve(self, right: Floats, transposed: bool = False) -> Floats:
        triangle = self.r[: len(self.active)]
        return np.asarray(solve_triangular(triangle, right, trans=int(transposed), check_finite=False))

    def amounts(self) -> Floats:
        """The least-squares u, refined once."""
        span = self.q[:, : len(self.active)]
        amounts = self._solve(span[self.axis])
        error = amounts @ self.rows[self.active]
        error[self.axis] -= 1.0
        return amounts - self._solve(error @ span)

    def residual(self) -> Floats:
        """The least-squares ρ, refined to be orthogonal to the active rows."""
        span, rest = self.q[:, : len(self.active)], self.q[:, len(self.active) :]
        residual: Floats = -rest @ rest[self.axis]
        for _ in range(2 if self.active else 0):
            residual -= span @ self._solve(self.rows[self.active] @ residual, transposed=True)
        return residual


def _descend(basis: _Basis, amounts: Floats) -> Floats:
    """Move to the least-squares point, dropping each row that reaches zero."""
    while basis.active:
        target = basis.amounts()
        negative = np.flatnonzero(target < 0.0)
        if not negative.size:
            return target
        fractions = amounts[negative] / (amounts[negative] - target[negative])
        blocking = int(negative[fractions.argmin()])
        amounts = np.delete(np.maximum(amounts + fractions.min() * (target - amounts), 0.0), blocking)
        basis.drop(blocking)
    return amounts


def orthogonal(problem: Lifted, start: Floats) -> Point:
    """Pivot from u = `start`, whose positive entries must be on independent rows."""
    rows = problem.rows[:, : problem.inputs + 1]
    order = np.argsort(-np.abs(rows).max(axis=0), kind="stable")
    rows, restore = rows[:, order], np.argsort(order)
    basis, magnitudes = _Basis(rows, int(restore[-1]), np.flatnonzero(start).tolist()), np.abs(rows)
    amounts, refused = _descend(basis, start[basis.active]), np.zeros(len(rows), bool)
    for _ in range(10 * min(rows.shape) + 100):
        residual = basis.residual()
        fields = rows @ residual
        violated = (fields < -NOISE * (magnitudes @ np.abs(residual))) & ~refused
        violated[basis.active] = False
        if not violated.any():
            break
        row = int(np.where(violated, fields, 0.0).argmin())
        if basis.add(row):
            amounts = _descend(basis, np.append(amounts, 0.0))
        if row in basis.active:
            refused[:] = False
        else:
            refused[row] = True
    result = np.zeros(len(rows))
    result[basis.active] = amounts
    return Point(result, basis.residual()[restore])
