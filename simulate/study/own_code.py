"""The user's code in a study: loaded for a run, or stood in for when a stored run is read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from simulate.plugins import Plugin
from simulate.plugins.entrywise import Knots, Tabulated, tabulated
from simulate.plugins.loading import name_of, source_hash
from simulate.steps import Reweighting
from simulate.store.identity import Code
from simulate.study.written import Written, numbers_as_text


@dataclass(frozen=True)
class Use:
    """One place where a study uses the user's code. ``entrywise`` is the user's claim."""

    source: Any
    code: Any
    written: Written
    entrywise: bool = False

    def described(self, points: Iterable[Mapping[str, float]]) -> Code:
        """What a run stores of it, given the values of the axes at which it is used."""
        tables, makes_errors = {}, False
        distinct = {numbers_as_text(self.written.keywords(values)): values for values in points}
        for text, values in distinct.items():
            made = self.written.made(values)
            makes_errors |= getattr(made, "makes_errors", False)
            if curves := self._curves(made):
                tables[text] = curves
        hashes = (source_hash(self.source, self.code),)
        return Code(name=name_of(self.source), fingerprints=hashes, tables=tables, makes_errors=makes_errors)

    def _curves(self, made: Any) -> tuple[Knots, ...]:
        name = name_of(self.source)
        if isinstance(made, Plugin):
            return tabulated(made, name, made.takes("scales")).curves if self.entrywise else ()
        if isinstance(made, Reweighting) and made.is_its_function and (function := made.function):
            return tabulated(lambda offers: function(offers["weights"]()), name).curves
        return ()


def holding(plugin: Plugin, code: Any, /, **keywords: Any) -> Plugin:
    """The plug-in with these keywords, ready to be called."""
    return replace(plugin, keywords=keywords).holding(code)


def standing_in(plugin: Plugin, code: Code, /, **keywords: Any) -> Plugin:
    """A stored run's plug-in: its table if it treats each weight alone, and otherwise only its name."""
    curves = code.tables.get(numbers_as_text(keywords))
    table = Tabulated(curves) if curves else None
    return replace(plugin, keywords=keywords, entrywise=table, makes_errors=code.makes_errors)
