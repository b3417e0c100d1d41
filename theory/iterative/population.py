"""Sampled patterns and weights that carry every solution found so far.

The solutions are stored by their coordinates in an orthonormal basis that gains one direction per round.
This keeps the algebra well conditioned when successive solutions nearly coincide.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from theory.dense import largest_margin
from theory.gaussian import Array

PATTERNS = 2**14
WEIGHTS = 2**16  # they cause most of the noise and cost little


@dataclass(frozen=True)
class Population:
    """The state after k solutions. Arrays have one row per solution or basis direction.

    Attributes
    ----------
    margins, solutions
        κ_j, and the coordinates of solution j.
    fields, multipliers
        Each pattern's field along the basis directions, and its multiplier in each solution.
    weights, shares
        Each surviving weight's component along the basis directions, and the fraction of N it stands for.
    survivors
        The indices of those weights in the dense population.
    """

    margins: Array
    solutions: Array
    fields: Array
    multipliers: Array
    weights: Array
    shares: Array
    survivors: NDArray[np.intp]


@lru_cache(maxsize=4)
def sobol_normals(dimension: int, replica: int) -> Array:
    """Scrambled Sobol normals, one row per dimension; the same on every call."""
    from scipy.stats.qmc import Sobol

    points = Sobol(dimension, rng=replica).random(WEIGHTS)
    return np.ascontiguousarray(ndtri(points + 2.0**-31).T)


def dense(load: float, normals: Array, final_fraction: float) -> Population:
    """The dense solution. Its weights are drawn too wide and reweighted, as the large ones survive."""
    margin, t = largest_margin(load), normals[None, :PATTERNS]
    stretch = 1 - ndtri(final_fraction / 2) / 2
    weights = stretch * ndtri(0.5 + ndtr(normals) / 2)
    shares = np.exp(-(weights**2) * (1 - stretch**-2) / 2)
    shares /= shares.sum()
    return Population(
        margins=np.array([margin]),
        solutions=np.ones((1, 1)),
        fields=np.maximum(margin, t),
        multipliers=np.maximum(margin - t, 0),
        weights=weights[None] / math.sqrt(shares @ weights**2),
        shares=shares,
        survivors=np.arange(WEIGHTS),
    )


def pruned(population: Population, kept_fraction: float) -> Population:
    """Keep the weights that are largest in the last solution; the smallest of them survives in part."""
    order = np.argsort(-abs(population.solutions[-1] @ population.weights))
    ranked, shares = population.shares[order], np.empty(len(order))
    shares[order] = np.minimum(ranked, kept_fraction - (np.cumsum(ranked) - ranked))
    kept = np.flatnonzero(shares > 0)
    return replace(
        population,
        weights=population.weights.take(kept, axis=1),
        shares=shares[kept],
        survivors=population.survivors[kept],
    )


def extended(
    population: Population, margin: float, overlaps: Array, reaction: Array, normals: Array
) -> Population:
    """Add the solution with this margin, these overlaps with the basis, and this reaction Λ·b per pattern."""
    spread = math.sqrt(1 - overlaps @ overlaps)
    explained = overlaps @ population.fields
    cavity = explained + reaction + spread * normals[:PATTERNS]
    weights = _retrained_weights(population, overlaps, normals[population.survivors])
    return replace(
        population,
        margins=np.append(population.margins, margin),
        solutions=np.vstack([np.pad(population.solutions, ((0, 0), (0, 1))), np.append(overlaps, spread)]),
        fields=np.vstack([population.fields, (np.maximum(margin, cavity) - explained) / spread]),
        multipliers=np.vstack([population.multipliers, np.maximum(margin - cavity, 0)]),
        weights=np.vstack([population.weights, (weights - overlaps @ population.weights) / spread]),
    )


def kept_overlaps(population: Population) -> Array:
    """M, the overlaps of the basis directions over the surviving weights."""
    return (population.weights * population.shares) @ population.weights.T


def _retrained_weights(population: Population, overlaps: Array, noise: Array) -> Array:
    """W·M⁻¹p plus noise that is made exactly orthogonal to W and fills the norm."""
    weights, shares, gram = population.weights, population.shares, kept_overlaps(population)
    noise = noise - np.linalg.solve(gram, weights @ (shares * noise)) @ weights
    slopes = np.linalg.solve(gram, overlaps)
    return np.asarray(slopes @ weights + noise * math.sqrt((1 - overlaps @ slopes) / (shares @ noise**2)))
