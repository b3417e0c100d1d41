"""The fallback for ill-conditioned patterns: the same pivots with a full QR factorisation.

A Gram matrix squares the condition number. Here Z_Sᵀ = QR is updated by rotations, with the coordinates in
order of decreasing scale, and the residual is read from the columns of Q that are orthogonal to the active
rows. Small coordinates then keep their relative accuracy beside large ones.
"""

import numpy as np
from scipy.linalg import qr, qr_delete, qr_insert, solve_triangular

from simulate.solver.compiled import EPSILON, Floats
from simulate.solver.lifting import Lifted, Reached

NOISE = 8 * EPSILON


class _Basis:
    """The active rows and their factorisation. `axis` is the lifted coordinate, `balance` the threshold's."""

    def __init__(self, rows: Floats, axis: int, balance: int | None, active: list[int]) -> None:
        self.rows, self.axis, self.balance, self.active = rows, axis, balance, active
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

    def _target(self) -> Floats:
        """What Zᵀu approaches: e, moved along the threshold's coordinate until the classes balance."""
        span, target = self.q[:, : len(self.active)], np.zeros(len(self.q))
        target[self.axis] = 1.0
        if self.balance is not None and (tilt := span[self.balance]).any():
            target[self.balance] = -(tilt @ span[self.axis]) / (tilt @ tilt)
        return target

    def amounts(self) -> Floats:
        """The least-squares u, refined once."""
        span, target = self.q[:, : len(self.active)], self._target()
        amounts = self._solve(target @ span)
        error = amounts @ self.rows[self.active] - target
        return amounts - self._solve(error @ span)

    def residual(self) -> Floats:
        """The least-squares ρ, refined to be orthogonal to the active rows."""
        span, rest = self.q[:, : len(self.active)], self.q[:, len(self.active) :]
        residual: Floats = -rest @ (self._target() @ rest)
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


def orthogonal(problem: Lifted, start: Floats) -> Reached:
    """Pivot from u = `start`, whose positive entries must be on independent rows."""
    rows = problem.rows[:, : problem.inputs + 1]
    order = np.argsort(-np.abs(rows).max(axis=0), kind="stable")
    rows, restore = rows[:, order], np.argsort(order)
    balance = None if problem.readout is None else int(restore[problem.balance])
    basis, magnitudes = _Basis(rows, int(restore[-1]), balance, np.flatnonzero(start).tolist()), np.abs(rows)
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
    return Reached(result, basis.residual()[restore])
