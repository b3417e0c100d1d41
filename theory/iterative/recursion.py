"""The recursion over the rounds, repeated on independent populations to measure its own error."""

import math
from functools import cache, lru_cache

import numpy as np

from theory import one_round
from theory.gaussian import Array
from theory.iterative.population import Population, dense, extended, pruned, sobol_normals
from theory.iterative.saddle import Saddle
from theory.masks import split_mass
from theory.roots import ConvergenceError, logistic, logit, rising_root

REPLICAS = 4
COVERAGE = 3.182  # Student's 95% factor for four replicas
MILD_MASS = 2e-5  # below this removed mass, extra rounds change less than a population can resolve


def solve(load: float, kept_fraction: float, rounds: int) -> tuple[float, float, float]:
    """The margin (negative above the capacity), the overlap with the dense vector, and the margin's error."""
    margins, overlaps = np.transpose([last_round(load, kept_fraction, rounds, r) for r in range(REPLICAS)])
    return float(margins.mean()), float(overlaps.mean()), _half_width(margins)


@lru_cache(maxsize=1024)
def capacity(kept_fraction: float, rounds: int) -> tuple[float, float]:
    """The capacity and its error: the root on one population, corrected by the mean margin of all there."""

    @cache
    def shortfall(x: float) -> float:
        return -last_round(2 * logistic(x), kept_fraction, rounds, 0)[0]

    x = rising_root(shortfall, logit(one_round.capacity(kept_fraction) / 2) + 0.3, 0.2, xtol=1e-3)
    load, lower = 2 * logistic(x), 2 * logistic(x - 0.1)
    slope = (shortfall(x) - shortfall(x - 0.1)) / (load - lower)
    margin, _, error = solve(load, kept_fraction, rounds)
    return load + margin / slope, error / slope


def is_mild(kept_fraction: float) -> bool:
    """Whether so little is removed that one round stands for any number of them."""
    return split_mass(kept_fraction)[1] < MILD_MASS


@lru_cache(maxsize=256)
def last_round(load: float, kept_fraction: float, rounds: int, replica: int) -> tuple[float, float]:
    """The margin and the dense overlap of the last round, or of the first inseparable one."""
    fractions = kept_fraction ** (np.arange(1, rounds + 1) / rounds)
    population = retrain_in_turn(load, fractions, replica)
    return float(population.margins[-1]), float(population.solutions[-1, 0])


def retrain_in_turn(load: float, fractions: Array, replica: int) -> Population:
    """Prune to each fraction and retrain, stopping at the first round that has no positive margin."""
    normals = sobol_normals(len(fractions) + 1, replica)
    population = dense(load, normals[0], fractions[-1])
    for fraction, noise in zip(fractions, normals[1:], strict=True):
        saddle, state = _retrain(load, population, fraction)
        population = extended(saddle.population, *saddle.solution(state), noise)
        if population.margins[-1] <= 0:
            break
    return population


def _retrain(load: float, population: Population, target: float) -> tuple[Saddle, Array]:
    """Solve at the target fraction; where Newton's method fails, approach it through milder masks."""
    reached, state = float(population.shares.sum()), None
    step = math.log(target / reached)
    for _ in range(60):
        fraction = reached * math.exp(step)
        arrived = fraction <= target * (1 + 1e-12)
        saddle = Saddle(load, pruned(population, target if arrived else fraction))
        if (solution := saddle.solve(state)) is None:
            step = math.log(max(fraction, target) / reached) / 2
        elif arrived or solution[0] <= 0:
            return saddle, solution
        else:
            reached, state = fraction, solution
    raise ConvergenceError(f"retraining did not converge at alpha = {load:g}, phi = {target:g}")


def _half_width(values: Array) -> float:
    return COVERAGE * float(values.std(ddof=1)) / math.sqrt(REPLICAS)
