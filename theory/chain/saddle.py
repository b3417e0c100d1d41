"""The equations of one fit, given the history, and Newton's method on them.

The unknowns are x = (c, σ, A, κ, θ, t). With the fresh normals g and h, and the learner's two `responses`:

    r = reaction(κ − G·c − σg − L·A − θy),    D = E[Lr],    T² = E[r²] − |D|²,    χ̂ = −α E[gr]/σ
    v = response(√α (H·D + Th) + W·(α E[Gr] + χ̂c))    on the support
    c = E[Wv],    σ² = E[v²] − |c|² = 1 − |c|²,    A = E[Hv]/√α − D,    E[hv] = √α T,    E[yr] = 0
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dgetrf, dgetrs

from theory.chain import responses
from theory.chain.draws import Mask
from theory.chain.responses import Members, Response
from theory.chain.steps import Train
from theory.gaussian import Array

TOLERANCE = 1e-3  # on the last step, relative to σ; the error left is about its square
SETTLED = 0.05  # a step that shrinks the next one to this share can lend it its Jacobian
ITERATIONS = 40


class Gram:
    """The overlaps of some columns over a changing subset of the members."""

    def __init__(self, columns: Array) -> None:
        self.columns = columns
        self.members: Mask = np.zeros(columns.shape[1], dtype=bool)
        self.matrix = np.zeros((len(columns), len(columns)))

    def start_from(self, members: Mask, matrix: Array, new: int) -> None:
        """Take over known overlaps. The column `new` has changed since, and is orthogonal to the others."""
        self.members, self.matrix = members, matrix
        matrix[new] = matrix[:, new] = 0
        matrix[new, new] = self.columns[new] ** 2 @ members

    def over(self, members: Mask) -> Array:
        """The overlaps over these members."""
        for sign, changed in ((1, members & ~self.members), (-1, self.members & ~members)):
            part = self.columns.take(np.flatnonzero(changed), axis=1)
            self.matrix += sign * (part @ part.T)
        self.members = members
        return self.matrix

    def derivatives(
        self, found: Response, dcoefficients: Array, dnamed: dict[str, Array]
    ) -> tuple[Array, Array]:
        """The derivatives of a response's overlaps with the columns, and of half its squared norm.

        Its argument is a sum of the columns, whose coefficients have the derivatives `dcoefficients`.
        """
        slopes = found.slope * found.free
        if np.ndim(found.slope):
            doverlaps = (self.columns * slopes) @ self.columns.T @ dcoefficients
        else:
            doverlaps = found.slope * self.over(found.free) @ dcoefficients
        dnorm = self.columns @ (slopes * found.values) @ dcoefficients
        for name, partial in found.partials.items():
            doverlaps += np.outer(self.columns @ partial, dnamed[name])
            dnorm += partial @ found.values * dnamed[name]
        return doverlaps, dnorm


@dataclass(frozen=True)
class FitPoint:
    """The unknowns x, and what follows from them."""

    x: Array
    reaction: Response  # r
    pattern_moments: Array
    spread: float  # T
    stiffness: float  # χ̂
    coefficients: Array  # of (W, H, h) in the force on a weight
    response: Response  # v
    weight_moments: Array
    novelty: float  # the part of v outside the history, which σ must equal
    growth: float  # E[hv]/(√α T), which must be 1
    residual: Array


class FitEquations:
    """The equations on the patterns' columns (−G, −g, −L, 1, −y) and the support's columns (W, H, h)."""

    def __init__(
        self, load: float, patterns: Array, root: Array, weights: Array, members: Members, directions: int
    ) -> None:
        self.load, self.root, self.members = load, root, members
        self.patterns, self.weights = Gram(patterns), Gram(weights)
        self.sigma, self.kappa = directions, len(weights)
        self.c, self.a, self.theta = slice(directions), slice(directions + 1, self.kappa), self.kappa + 1

    def solve(self, x: Array, fit: Train) -> FitPoint | None:
        """The solution, or None if it is out of reach from x."""
        point = self.at(x, fit)
        positive = [self.sigma, -1, self.kappa] if fit.makes_errors else [self.sigma, -1]
        for _ in range(ITERATIONS):
            if point is None:
                return None
            factors, pivots, singular = dgetrf(self.jacobian(point))
            if singular:
                return None
            x, step = point.x, -dgetrs(factors, pivots, point.residual)[0]
            length = np.linalg.norm(step[:-1]) + x[self.sigma] * abs(step[-1] / x[-1])
            if length < TOLERANCE * x[self.sigma]:
                return self.at(x + step, fit)
            changes = step[positive] / x[positive]
            damping = 1 / max(1, changes.max() / 1.5, -changes.min() / 0.6)
            for _ in range(8):
                if (point := self.at(x + damping * step, fit)) is not None:
                    rest = dgetrs(factors, pivots, point.residual)[0]
                    left = np.linalg.norm(rest[:-1]) + x[self.sigma] * abs(rest[-1] / x[-1])
                    if left < TOLERANCE * x[self.sigma] and left < SETTLED * length:
                        return self.at(point.x - rest, fit)
                    if left < (1 - damping / 8) * length:
                        break
                damping /= 2
            else:
                return None
        return None

    def reaction(self, x: Array, fit: Train) -> Response:
        """The patterns' reactions at x."""
        return responses.reaction(fit, x[:-1] @ self.patterns.columns, self.root, x[self.kappa], x[-1])

    def at(self, x: Array, fit: Train) -> FitPoint | None:
        """Everything at x, or None where the equations have no meaning."""
        load, c, sigma = self.load, x[self.c], x[self.sigma]
        if fit.makes_errors and not x[self.kappa] > 0:
            return None
        reaction = self.reaction(x, fit)
        moments = self.patterns.columns @ reaction.values
        known, stiffness = -moments[self.a], load * moments[self.sigma] / sigma
        variance = reaction.values @ reaction.values - known @ known
        if not (variance > 0 and stiffness > 0):
            return None
        spread, scale = math.sqrt(variance), math.sqrt(load)
        coefficients = np.concatenate(
            [stiffness * c - load * moments[self.c], scale * known, [scale * spread]]
        )
        force = coefficients @ self.weights.columns
        response = responses.response(fit, force, self.members, x[self.kappa], x[-1], stiffness)
        overlaps = self.weights.columns @ response.values
        variance = response.values @ response.values - overlaps[self.c] @ overlaps[self.c]
        if not variance > 0:
            return None
        novelty, growth = math.sqrt(variance), overlaps[-1] / (scale * spread)
        residual = np.concatenate(
            [
                overlaps[self.c] - c,
                [novelty - sigma],
                overlaps[self.sigma : -1] / scale - known - x[self.a],
                [growth - 1],
                moments[self.theta :],
                [(c @ c + sigma**2 - 1) / 2],
            ]
        )
        return FitPoint(
            x,
            reaction,
            moments,
            spread,
            stiffness,
            coefficients,
            response,
            overlaps,
            novelty,
            growth,
            residual,
        )

    def jacobian(self, point: FitPoint) -> Array:
        """∂residual/∂x. Each name below that starts with `d` is the derivative of its quantity by x."""
        x, overlaps = point.x, point.weight_moments
        load, scale, dx = self.load, math.sqrt(self.load), np.eye(len(x))
        dnamed = {"kappa": dx[self.kappa], "level": dx[-1]}
        dmoments, dreaction = self.patterns.derivatives(point.reaction, dx[:-1], dnamed)
        dknown = -dmoments[self.a]
        dspread = (dreaction + point.pattern_moments[self.a] @ dknown) / point.spread
        dstiffness = (load * dmoments[self.sigma] - point.stiffness * dx[self.sigma]) / x[self.sigma]
        dcoefficients = np.vstack(
            [
                point.stiffness * dx[self.c] + np.outer(x[self.c], dstiffness) - load * dmoments[self.c],
                scale * dknown,
                scale * dspread,
            ]
        )
        dnamed["stiffness"] = dstiffness
        doverlaps, dnorm = self.weights.derivatives(point.response, dcoefficients, dnamed)
        return np.vstack(
            [
                doverlaps[self.c] - dx[self.c],
                (dnorm - overlaps[self.c] @ doverlaps[self.c]) / point.novelty - dx[self.sigma],
                doverlaps[self.sigma : -1] / scale - dknown - dx[self.a],
                (doverlaps[-1] / scale - point.growth * dspread) / point.spread,
                dmoments[self.theta :],
                x[: self.sigma + 1] @ dx[: self.sigma + 1],
            ]
        )
