"""A grid as a run stores it, and the cells that it asks for."""

from collections.abc import Generator, Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

from pydantic import BaseModel, NonNegativeInt, PositiveInt

from simulate.common.counts import rounded_count
from simulate.store.identity import Description

Parameters = tuple[tuple[str, float], ...]
"""Names and values in the order of the names, without those that are at their default."""


class Cell(NamedTuple):
    """One measurement in one trial: a protocol with some patterns, kept weights and parameters."""

    protocol: str
    patterns: int
    kept: int
    parameters: Parameters = ()


class Point(NamedTuple):
    """A grid point as it was asked for, and the cell that it rounds to."""

    alpha: float | None
    phi: float
    cell: Cell


class Aim(NamedTuple):
    """A curve whose capacity is wanted: of success, or with a ``tolerance`` of the error fraction."""

    protocol: str
    phi: float
    parameters: Parameters
    tolerance: float = 0.0


class Grid(BaseModel, frozen=True, extra="allow"):
    """The sizes, loads and protocols to measure, and how many trials. Other keys are further axes.

    A grid with a ``precision`` has no loads and no trials: the run adds further grids that have. Those
    measure every ``stride``-th trial from ``first_trial`` on, and have more sizes if it ``adds_sizes``.
    """

    __pydantic_extra__: dict[str, tuple[int | float, ...]]
    trials: int = 0
    sizes: tuple[int, ...]
    alphas: tuple[float, ...] = ()
    phis: tuple[float, ...] = ()
    protocols: tuple[str, ...]
    precision: float | None = None
    most_trials: int | None = None
    tolerance: float = 0.0
    baseline: str | None = None
    adds_sizes: bool = False
    first_trial: NonNegativeInt = 0
    stride: PositiveInt = 1

    def __iter__(self) -> Generator[tuple[str, Any]]:
        """The keys that a study can give, so that ``Study(**dict(grid))`` repeats a study's grid."""
        return (item for item in super().__iter__() if item[0] not in ("adds_sizes", "first_trial", "stride"))

    @property
    def indices(self) -> range:
        """The trials that it measures."""
        return range(self.first_trial, self.trials, self.stride)

    def axes(self, protocol: Description) -> dict[str, tuple[Any, ...]]:
        """The values along each axis of a protocol, by the grid's key: α, φ, then its parameters."""
        listed = self.__pydantic_extra__
        return {
            "alphas": self.alphas if protocol.loaded else (None,),
            "phis": self.phis if protocol.pruned else (1.0,),
            **{each.key: listed.get(each.key, (each.default,)) for each in protocol.parameters.values()},
        }

    def points(self, size: int, protocols: Mapping[str, Description]) -> Iterator[Point]:
        for name in self.protocols:
            alphas, phis, *others = self.axes(protocols[name]).values()
            varied = [
                without_defaults(dict(zip(protocols[name].parameters, values, strict=True)), protocols[name])
                for values in product(*others)
            ]
            for alpha, phi, parameters in product(alphas, phis, varied):
                count = 0 if alpha is None else rounded_count(alpha, size)
                yield Point(alpha, phi, Cell(name, count, rounded_count(phi, size), parameters))

    def aims(self, protocols: Mapping[str, Description]) -> Iterator[Aim]:
        """The curves that its precision applies to."""
        if not self.precision:
            return
        for _, phi, cell in self.at_one_load().points(self.sizes[0], protocols):
            makes_errors = "error" in protocols[cell.protocol].observables
            yield Aim(cell.protocol, phi, cell.parameters, self.tolerance if makes_errors else 0.0)

    def at_one_load(self) -> "Grid":
        """A grid with one point for each curve and size."""
        return self.model_copy(update={"alphas": (1.0,)})


class Stage(NamedTuple):
    """Grids to run together, how things stand before them, and the work to follow, in units of theirs."""

    grids: tuple[Grid, ...]
    state: str = ""
    beyond: float = 0.0


def without_defaults(values: Mapping[str, float], protocol: Description) -> Parameters:
    return tuple(sorted(item for item in values.items() if item[1] != protocol.parameters[item[0]].default))


def with_defaults(parameters: Parameters, protocol: Description) -> dict[str, Any]:
    return {name: each.default for name, each in protocol.parameters.items()} | dict(parameters)
