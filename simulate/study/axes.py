"""Axes: the numbers of a study that are given as lists. Each becomes a column of the run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from types import GenericAlias
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, TypeAdapter

from simulate.common.keys import distinct, in_one_line, listed
from simulate.store.identity import Parameter

Numbers = tuple[int | float, ...]

COLUMNS = {
    *("protocol", "n", "patterns", "kept", "parameters", "trial", "outcome", "errors", "value", "control"),
    *("message", "alpha", "phi", "file", "line", "rank", "required_margin", "rate", "threshold", "success"),
    *("error", "margin", "overlap", "silent", "generalisation", "recovered", "distribution", "capacity"),
}
"""The names that the rows of a run have a use for."""
TABLE_COLUMNS = COLUMNS | {
    *("planned", "stored", "trials", "observable", "estimate", "low", "high", "stderr", "theory", "kind"),
    *("residual", "agreement", "over", "note", "doubtful", "tolerance", "precision", "systematic", "first"),
    *("second", "difference", "weight", "width", "count", "x", "y", "lost", "tied", "failed"),
}
"""And those of its tables, which an axis must leave alone too."""


class Sweep(tuple[int | float, ...]):
    """The numbers that were listed where one is needed."""


@dataclass(frozen=True)
class Swept:
    """Stands for a number that each grid point has in the column of this name."""

    name: str


@dataclass
class Axes:
    """The axes of one protocol.

    Attributes
    ----------
    owner
        The protocol's name, which makes the grid's keys for its lists its own.
    taken
        The lists that have a name in every protocol: those of the task and of the study's learner.
    parameters
        Each axis by its column.
    lists, readers
        By the grid's key: the values if the steps list them, or else the function that reads a study's.
    """

    owner: str
    taken: Mapping[str, Numbers] = field(default_factory=dict)
    parameters: dict[str, Parameter] = field(default_factory=dict)
    lists: dict[str, Numbers] = field(default_factory=dict)
    readers: dict[str, Callable[[Any], Numbers]] = field(default_factory=dict)

    @property
    def by_column(self) -> dict[str, Numbers]:
        """The lists so far."""
        return {
            name: self.lists[each.key] for name, each in self.parameters.items() if each.key in self.lists
        }

    def listing(self, name: str, values: Numbers | Swept, kind: str = "") -> Swept:
        """The axis for a list. Equal lists under one name move together, and others get name_2 and so on."""
        if isinstance(values, Swept):  # from a stored run, which has named it
            self.parameters.setdefault(values.name, Parameter(key=f"{self.owner}.{values.name}"))
            return values
        if name in TABLE_COLUMNS:
            name = f"{kind}_{name}".replace("-", "_")
        # An axis that the study leaves open has no list here, and so equals none.
        known = {**self.taken, **dict.fromkeys(self.parameters, ()), **self.by_column}
        names = (f"{name}_{number}" if number > 1 else name for number in count(1))
        name = next(each for each in names if known.get(each, values) == values)
        key, whole = f"{self.owner}.{name}", all(isinstance(value, int) for value in values)
        self.parameters[name], self.lists[key] = Parameter(key=key, whole=whole), values
        return Swept(name)

    def leaving_open(self, name: str, key: str, default: Any, reader: Callable[[Any], Numbers]) -> Swept:
        """The axis for a parameter whose values the study lists under its own key."""
        if name in TABLE_COLUMNS:
            raise ValueError(f"{name} cannot be an axis, since the tables have a column of that name")
        if name in self.parameters and self.parameters[name].key != key:
            raise ValueError(f"{name} is listed in one step and left open in a later one: give it in both")
        self.parameters[name], self.readers[key] = Parameter(key=key, default=default), reader
        return Swept(name)


def read_values(model: type[BaseModel], name: str, given: Any) -> tuple[Any, ...]:
    """One or more values of a field, checked as the field would check each."""
    with in_one_line(name):
        return distinct(_adapter(model, name).validate_python(listed(given)))


def read_value(model: type[BaseModel], name: str, given: Any) -> Any:
    """The value of a field, or a `Sweep` if it takes one number and is given a list."""
    if isinstance(given, Swept):
        return given
    try:
        with in_one_line(name):
            return _adapter(model, name).validate_python([given])[0]
    except ValueError:
        if not is_list(given):
            raise
    values = read_values(model, name, given)
    if not values or not all(map(_is_number, values)):
        raise ValueError(f"{name}: a list needs one or more numbers, not {given!r}")
    return Sweep(values)


def read_keyword(given: Any) -> Any:
    """A keyword of the user's function: a `Sweep` for a list of numbers or a range, else as it is."""
    given = given.tolist() if isinstance(given, np.ndarray | np.generic) else given
    values = listed(given) if is_list(given) else ()
    return Sweep(distinct(values)) if values and all(map(_is_number, values)) else given


def is_list(given: Any) -> bool:
    """Whether a value is written as a list or a range."""
    if isinstance(given, Mapping):
        return "start" in map(str.lower, given)
    return isinstance(given, list | tuple | range | np.ndarray)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and bool(np.isfinite(value))


@cache
def _adapter(model: type[BaseModel], name: str) -> TypeAdapter[tuple[Any, ...]]:
    annotation: Any = GenericAlias(tuple, (model.model_fields[name].rebuild_annotation(), ...))
    return TypeAdapter(annotation, config=ConfigDict(arbitrary_types_allowed=True))
