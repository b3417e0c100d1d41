"""Quasi-random numbers for a population, and fresh normals that are uncorrelated with its history."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from theory.gaussian import Array

Mask: TypeAlias = NDArray[np.bool_]
Overlaps: TypeAlias = list[tuple[Mask, Array]]  # groups of members, each with a Gram matrix
JOINT = 6  # this many draws are the coordinates of one Sobol net; later ones are dealt out by rank
STRATUM = 12  # a stratum needs this many members for each column that it is made orthogonal to


@dataclass(frozen=True)
class Draws:
    """A repeatable source of one uniform number per member of a population.

    Successive quasi-random numbers avoid each other. If `shuffled`, neighbours get independent ones.
    """

    size: int
    seed: int
    shuffled: bool = False
    used: int = 0

    def uniform(self, key: Array | None = None) -> tuple[Array, "Draws"]:
        """The next numbers, and the source after them.

        A Sobol net is even only in its first few coordinates. Later numbers are a one-dimensional sequence
        dealt out in the order of `key`, so that members in a like state get evenly spread numbers. Among
        neighbours a state depends on more than a member's own draws, so there a key is always used.
        """
        if self.used < JOINT and (key is None or not self.shuffled):
            return _net(self.size, self.seed, self.shuffled)[self.used], replace(self, used=self.used + 1)
        rng = np.random.default_rng([self.seed, self.used])
        values = np.empty(self.size)
        sequence = _sequence(self.size, rng)
        if key is None:
            order = rng.permutation(self.size)
        elif self.shuffled:  # copies of a block tie, and in their own order neighbours would get like numbers
            order = np.lexsort([rng.random(self.size), key])
        else:
            order = np.argsort(key)
        values[order] = sequence
        return values, replace(self, used=self.used + 1)

    def normal(self, key: Array | None = None) -> tuple[Array, "Draws"]:
        """The next numbers as standard normals, and the source after them."""
        values, rest = self.uniform(key)
        return ndtri(values), rest


@lru_cache(maxsize=24)
def _net(size: int, seed: int, shuffled: bool) -> Array:
    from scipy.stats.qmc import Sobol

    points = Sobol(JOINT, rng=seed).random_base2((size - 1).bit_length())[:size]
    if shuffled:
        points = np.random.default_rng(seed).permutation(points)
    return np.ascontiguousarray(points.T + 2.0**-31)


def _sequence(size: int, rng: np.random.Generator) -> Array:
    """Van der Corput's sequence with Owen's scrambling: each aligned run of 2^m terms is stratified."""
    cells = np.zeros(1, dtype=np.intp)
    while len(cells) < size:
        flips = rng.random(len(cells)) < 0.5
        cells = np.concatenate([2 * cells + flips, 2 * cells + ~flips])
    return (cells[:size] + 0.5) / len(cells)


def fresh(normal: Array, root: Array, history: Array, strata: list[Mask]) -> tuple[Array, Overlaps]:
    """The normal, weighted by `root`, with unit variance and no overlap with the history in each stratum.

    These moments hold in the limit, because the normal is independent of everything before it. Imposing
    them removes the leading sampling noise. Strata that are too small join the largest. The history's
    overlaps over each resulting group come with it, since they are costly and a fit needs them too.
    """
    *others, largest = sorted(strata, key=np.count_nonzero)
    groups = []
    for stratum in others:
        if np.count_nonzero(stratum) < STRATUM * (len(history) + 2):
            largest = largest | stratum
        else:
            groups.append(stratum)
    result, overlaps = normal * root, []
    for group in [*groups, largest]:
        members = np.flatnonzero(group)
        columns, part = history.take(members, axis=1), result[members]
        overlaps.append((group, gram := columns @ columns.T))
        part -= np.linalg.solve(gram + 1e-11 * np.eye(len(gram)), columns @ part) @ columns
        result[members] = part * np.linalg.norm(root[members]) / np.linalg.norm(part)
    return result, overlaps
