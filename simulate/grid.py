"""A grid: the sizes, loads and protocols to measure, and how many trials to spend on them."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches
from itertools import product
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

from simulate.cells import Cell
from simulate.counts import inclusive_range, rounded_count
from simulate.protocols import PROTOCOLS

MOST_POINTS = 200_000


def known_name(name: str, choices: Collection[str], what: str) -> str:
    """The choice that ``name`` spells, in any letter case and with underscores or spaces for hyphens."""
    plain = name.strip().lower().replace("_", "-").replace(" ", "-")
    if plain in choices:
        return plain
    close = get_close_matches(plain, choices, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices)}"
    raise ValueError(f"unknown {what} {name!r}; {hint}")


def _plain_number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"a number is needed, not {str(value).lower()}")
    return value


def _listed(value: Any) -> Any:
    if isinstance(value, dict):
        bounds = {str(key).lower(): item for key, item in value.items()}
        if set(bounds) != {"start", "stop", "step"} or not {*map(type, bounds.values())} <= {int, float}:
            raise ValueError("a range needs exactly the numbers start, stop and step")
        return inclusive_range(**bounds)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    return [value] if isinstance(value, str | int | float) else value


def _distinct(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(
        dict.fromkeys(float(f"{value:.12g}") if isinstance(value, float) else value for value in values)
    )


Whole = Annotated[int, BeforeValidator(_plain_number)]
Real = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_plain_number)]
ProtocolName = Annotated[str, AfterValidator(lambda name: known_name(name, PROTOCOLS, "protocol"))]
LISTED, DISTINCT = BeforeValidator(_listed), AfterValidator(_distinct)


class Point(NamedTuple):
    """A grid point as it was asked for, and the cell that it rounds to."""

    alpha: float | None
    phi: float
    cell: Cell


class Grid(BaseModel, frozen=True, extra="forbid"):
    trials: Annotated[Whole, Field(ge=1, le=10_000_000)]
    sizes: Annotated[tuple[Annotated[Whole, Field(ge=1)], ...], LISTED, DISTINCT]
    alphas: Annotated[tuple[Annotated[Real, Field(gt=0, le=1000)], ...], LISTED, DISTINCT] = ()
    phis: Annotated[tuple[Annotated[Real, Field(gt=0, le=1)], ...], LISTED, DISTINCT] = ()
    overlaps: Annotated[tuple[Annotated[Real, Field(gt=-1, lt=1)], ...], LISTED, DISTINCT] = ()
    rounds: Annotated[tuple[Annotated[Whole, Field(ge=1, le=1000)], ...], LISTED, DISTINCT] = (8,)
    protocols: Annotated[tuple[ProtocolName, ...], LISTED, DISTINCT] = (
        "dense",
        "magnitude",
        "magnitude-retrain",
        "random",
        "random-retrain",
    )

    @model_validator(mode="after")
    def _every_point_is_measurable(self) -> Self:
        if not self.sizes or not self.protocols:
            raise ValueError(f"{'protocols' if self.sizes else 'sizes'} is empty")
        for protocol in self.protocols:
            for axis in PROTOCOLS[protocol].axes:
                if not getattr(self, axis):
                    raise ValueError(f"the protocol {protocol} needs {axis}")
        points = len(self.sizes) * sum(np.prod([*map(len, self._axes(name))]) for name in self.protocols)
        if points > MOST_POINTS:
            raise ValueError(f"the grid has {points:,} points; the limit is {MOST_POINTS:,}")
        least = min(self.sizes)
        if self.alphas and not rounded_count(min(self.alphas), least):
            raise ValueError(f"alphas: {min(self.alphas):g} gives no pattern at size {least}")
        if self.phis and not rounded_count(min(self.phis), least):
            raise ValueError(f"phis: {min(self.phis):g} keeps no weight at size {least}")
        if "rare-event" in self.protocols and least < 5:
            raise ValueError("the protocol rare-event needs sizes of 5 or more")
        return self

    def points(self, size: int) -> Iterator[Point]:
        for protocol in self.protocols:
            for alpha, phi, setting in product(*self._axes(protocol)):
                count = 0 if alpha is None else rounded_count(alpha, size)
                yield Point(alpha, phi, Cell(protocol, count, rounded_count(phi, size), float(setting)))

    def _axes(self, protocol: str) -> tuple[tuple[Any, ...], ...]:
        used = {axis: getattr(self, axis) for axis in PROTOCOLS[protocol].axes}
        return (
            used.get("alphas", (None,)),
            used.get("phis", (1.0,)),
            used.get("rounds", used.get("overlaps", (0,))),
        )
