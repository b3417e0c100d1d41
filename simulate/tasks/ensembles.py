"""Ensembles of random inputs. Each is one endless sequence, and a load is a prefix of it."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from simulate.common.arrays import Floats

Ensemble = Callable[[np.random.Generator, int], Iterable[ArrayLike]]
"""``ensemble(rng, size)`` yields rows of ``size`` inputs, singly or in blocks."""

BLOCK = 32


def gaussian(rng: np.random.Generator, size: int) -> Iterator[Floats]:
    while True:
        yield rng.standard_normal((BLOCK, size))


def binary(rng: np.random.Generator, size: int) -> Iterator[Floats]:
    while True:
        yield np.where(rng.random((BLOCK, size)) < 0.5, -1.0, 1.0)


def sparse(rng: np.random.Generator, size: int, rate: float) -> Iterator[Floats]:
    """Inputs that are active with that chance and otherwise 0, scaled to unit variance."""
    while True:
        yield (rng.random((BLOCK, size)) < rate) / np.sqrt(rate * (1 - rate))


ENSEMBLES: dict[str, Ensemble] = {"gaussian": gaussian, "binary": binary}


class InputSequence:
    """The rows of an ensemble, drawn as they are needed."""

    def __init__(
        self,
        ensemble: Ensemble,
        rng: Callable[[], np.random.Generator],
        size: int,
        coloured: Callable[[Floats], Floats],
    ) -> None:
        self._blocks = map(coloured, _checked_blocks(ensemble, rng, size))
        self._rows = np.empty((0, size))
        self._drawn = 0

    def first(self, count: int) -> Floats:
        while self._drawn < count:
            block = next(self._blocks, None)
            if block is None:
                raise ValueError(f"the ensemble ended after {self._drawn} patterns, and {count} are needed")
            end = self._drawn + len(block)
            if end > len(self._rows):
                drawn = self._rows[: self._drawn]
                self._rows = np.empty((max(end, count + BLOCK, 2 * len(drawn)), block.shape[1]))
                self._rows[: self._drawn] = drawn
            self._rows[self._drawn : end] = block
            self._drawn = end
        return self._rows[:count]


def _checked_blocks(
    ensemble: Ensemble, rng: Callable[[], np.random.Generator], size: int
) -> Iterator[Floats]:
    for drawn in ensemble(rng(), size):
        block = np.atleast_2d(np.asarray(drawn, dtype=float))
        if block.shape[1:] != (size,) or not block.size:
            raise ValueError(f"the ensemble gave shape {np.shape(drawn)}, not rows of {size} inputs")
        if not np.isfinite(block).all():
            raise ValueError("the ensemble gave a value that is not finite")
        yield block
