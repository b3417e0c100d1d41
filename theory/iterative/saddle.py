"""The saddle point of one retraining, given the solutions before it.

With the overlaps written p = Cy, where M = CCᵀ, and the multipliers whitened so that L = 1,

    f = α [E(κ′ − Z·p − Λ·b − √(1 − p²) g)₊² − |b − v|²] − φ(1 − y²).

The retrained margin κ′ is the one at which f = 0 at its saddle point in (y, b).
"""

import math

import numpy as np
from scipy.special import ndtr

from theory.gaussian import Array, density
from theory.iterative.population import Population, kept_overlaps


class Saddle:
    """The function f of the state (κ′, y, b), and Newton's method on it."""

    def __init__(self, load: float, population: Population) -> None:
        self.load, self.population = load, population
        self.kept_fraction = float(population.shares.sum())
        count, size = population.fields.shape
        self.y, self.b = slice(1, 1 + count), slice(1 + count, None)
        self.mixing = np.linalg.cholesky(kept_overlaps(population))
        multipliers = population.multipliers
        self.colouring = np.linalg.cholesky(multipliers @ multipliers.T / size)
        whitening = np.linalg.inv(self.colouring)
        fields, white = self.mixing.T @ population.fields, whitening @ multipliers
        self.features = np.vstack([np.ones(size), -fields, -white])
        tight = (population.margins * multipliers.mean(axis=1))[:, None] * population.solutions
        v = whitening @ tight @ self.mixing - white @ fields.T / size
        offset = np.hstack([np.zeros((count, 1)), -v, np.eye(count)])  # state → b − v
        self.quadratic = -load * offset.T @ offset
        self.quadratic[self.y, self.y] += self.kept_fraction * np.eye(count)
        self.metric = np.zeros_like(self.quadratic)  # state → p²
        self.metric[self.y, self.y] = self.mixing.T @ self.mixing

    def solve(self, start: Array | None) -> Array | None:
        """The state at the saddle point, or None if it is out of reach from this start."""
        state = self.guess() if start is None else start
        residual, jacobian = self.equations(state)
        for _ in range(25):
            inverse = np.linalg.inv(jacobian)
            step = -inverse @ residual
            if np.linalg.norm(step) < 1e-4 * math.sqrt(self.gap(state)):
                return np.asarray(state + step)
            for damping in 0.5 ** np.arange(6):
                trial = state + damping * step
                if self.gap(trial) > self.gap(state) / 3:
                    residual, jacobian = self.equations(trial)
                    if np.linalg.norm(inverse @ residual) < (1 - damping / 4) * np.linalg.norm(step):
                        break
            else:
                return None
            state = trial
        return None

    def gap(self, state: Array) -> float:
        """1 − y², the share of the new vector that no earlier solution explains."""
        return float(1 - state[self.y] @ state[self.y])

    def guess(self) -> Array:
        """A start near the pruned vector, further from it the more constraints are active per weight."""
        pruned = self.mixing.T @ self.population.solutions[-1]
        mass = pruned @ pruned
        active = self.load * np.mean(self.population.multipliers[-1] > 0) / self.kept_fraction
        gap = min((1 - mass) * active / max(1 - active, 0.7 * (1 - mass) ** (1 / 3)), 0.4)
        overlap = math.sqrt(mass * (1 - gap))
        room, pull = (2.0, 0.25) if len(pruned) == 1 else (3.0, 0.8)  # typical values near the capacity
        room *= min(active, 1) ** 2 * (1 - overlap**2) ** 1.5 * overlap**2
        margin = overlap * self.population.margins[-1] - room
        return np.concatenate([[margin], overlap * pruned / mass, -pull * self.colouring[-1]])

    def equations(self, state: Array) -> tuple[Array, Array]:
        """The residuals (f, ∂f/∂y, ∂f/∂b) and their Jacobian. The average over g is analytic."""
        features, scale = self.features, self.load / self.features.shape[1]
        slope = -2 * self.metric @ state  # of the variance 1 − p²
        variance = 1 + slope @ state / 2
        spread = math.sqrt(variance)
        demand = state @ features
        active, edge = ndtr(demand / spread), density(demand / spread)
        mean = demand * active + spread * edge
        total_active = active.sum()
        value = scale * (demand @ mean + variance * total_active) + state @ self.quadratic @ state
        gradient = scale * (2 * features @ mean + total_active * slope) + 2 * self.quadratic @ state
        cross = np.outer(features @ edge / spread, slope)
        hessian = 2 * (features * active) @ features.T + cross + cross.T - 2 * total_active * self.metric
        hessian -= (demand @ edge) / (2 * spread**3) * np.outer(slope, slope)
        hessian = scale * hessian + 2 * self.quadratic
        return np.append(value - self.kept_fraction, gradient[1:]), np.vstack([gradient, hessian[1:]])

    def solution(self, state: Array) -> tuple[float, Array, Array]:
        """The margin κ′, the overlaps p and each pattern's reaction Λ·b."""
        return float(state[0]), self.mixing @ state[self.y], -state[self.b] @ self.features[self.b]
