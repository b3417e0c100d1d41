"""Variants: a protocol with a value for each of its parameters. Each is one curve of a figure."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from simulate.store import Identity
from simulate.study import title_of

MARGIN = "required_margin"


class Variant(NamedTuple):
    """A protocol's name, and the value of each of its parameters."""

    protocol: str
    parameters: tuple[tuple[str, float], ...] = ()

    @classmethod
    def of(cls, model: Identity, row: "Mapping[Any, Any] | pd.Series[Any]") -> "Variant":
        """The variant of a row of any table."""
        names = model.protocols[row["protocol"]].parameters
        return cls(row["protocol"], tuple((name, float(row[name])) for name in names))

    @property
    def required_margin(self) -> float:
        return dict(self.parameters).get(MARGIN, 0.0)

    @property
    def title(self) -> str:
        """Its name for a reader."""
        shown = [_worded(name, value) for name, value in self.parameters if value]
        return ", ".join([title_of(self.protocol), *shown])

    @property
    def name(self) -> str:
        """Its name in a table, without the required margin."""
        own = [f"{name}={value:g}" for name, value in self.parameters if name != MARGIN]
        return " ".join([self.protocol, *own])

    @property
    def columns(self) -> dict[str, Any]:
        return {"protocol": self.protocol, **dict(self.parameters)}

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of a table that belong to it."""
        ours = table["protocol"] == self.protocol
        for name, value in self.parameters:
            ours &= (table[name] == value).fillna(False)
        return table[ours]


def by_variant(model: Identity, table: pd.DataFrame) -> Iterator[tuple[Variant, pd.DataFrame]]:
    """The rows of each variant, in the order of the protocols and then of the parameters' values."""
    for protocol, description in model.protocols.items():
        rows, names = table[table["protocol"] == protocol], [*description.parameters]
        if rows.empty:
            continue
        for _, part in rows.groupby(["protocol", *names], observed=True):
            yield Variant.of(model, part.iloc[0]), part


def with_axes(columns: list[str], model: Identity, protocols: Iterable[str], after: str) -> list[str]:
    """The columns, and ``after`` one of them each axis of the protocols that they lack."""
    axes = dict.fromkeys(axis for name in protocols for axis in model.protocols[name].parameters)
    place = columns.index(after) + 1
    return [*columns[:place], *(axis for axis in axes if axis not in columns), *columns[place:]]


def with_columns(table: pd.DataFrame, model: Identity, columns: list[str]) -> pd.DataFrame:
    """The table with these columns, where ``parameters`` becomes one column for each that the run has."""
    is_whole: dict[str, bool] = {}
    for protocol in model.protocols.values():
        for name, each in protocol.parameters.items():
            is_whole[name] = is_whole.get(name, True) and (each.whole or isinstance(each.default, int))
    names, place = sorted(is_whole, key=lambda name: name == MARGIN), columns.index("parameters")
    table = table.reindex(columns=[*columns[:place], *names, *columns[place + 1 :]])
    return table.astype({name: "Int64" for name in names if is_whole[name]})


def _worded(parameter: str, value: float) -> str:
    if parameter == "rounds":
        return "1 round" if value == 1 else f"{value:g} rounds"
    return f"{'κ' if parameter == MARGIN else parameter} = {value:g}"
