"""The grammar of the figures: a protocol has a colour, and the values of its axes take markers or panels."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

import pandas as pd

from compare.analysis import Analysis
from compare.figures.panel import Series, titled
from compare.figures.style import PALETTE, literal
from compare.variants import MARGIN, Variant
from simulate.store import Identity

FIRST_SHARED = 6  # the user's protocols never take the colours before this place: those of the commonest ones


class Member(NamedTuple):
    """A variant in a figure, with its rows of some table."""

    series: Series
    variant: Variant
    rows: pd.DataFrame


def colour_of(model: Identity, protocol: str) -> int:
    """A protocol's place in the palette.

    A built-in one has the place of its rank. The user's own has one that follows from its name, or the next
    that is free in the run.
    """
    places = {name: each.rank for name, each in model.protocols.items() if each.rank < len(PALETTE)}
    shared = [*range(FIRST_SHARED, len(PALETTE))]
    for name in sorted(model.protocols.keys() - places.keys()):
        start = crc32(name.encode()) % len(shared)
        choices = [*shared[start:], *shared[:start], *range(FIRST_SHARED)]
        places[name] = next((place for place in choices if place not in places.values()), choices[0])
    return places[protocol]


def setting(axis: str, value: float) -> str:
    """Such as "ridge = 0.1"."""
    return f"{'κ' if axis == MARGIN else literal(axis)} = {value:g}"


def varied(variants: Iterable[Variant]) -> dict[str, list[str]]:
    """For each protocol, the axes that take several values among these variants."""
    values: dict[str, dict[str, set[float]]] = {}
    for variant in variants:
        ours = values.setdefault(variant.protocol, {})
        for axis, value in variant.parameters:
            ours.setdefault(axis, set()).add(value)
    return {name: [axis for axis in ours if len(ours[axis]) > 1] for name, ours in values.items()}


def without_controls(analysis: Analysis, table: pd.DataFrame) -> list[tuple[Variant, pd.DataFrame]]:
    """The rows of each variant that figures show."""
    return [(variant, rows) for variant, rows in analysis.variants(table) if not analysis.is_control(variant)]


def one_by_one(analysis: Analysis, table: pd.DataFrame) -> Iterator[Member]:
    """Each variant under its full name, for a panel of its own."""
    for series, variant, rows in in_one_panel(analysis.run.model, without_controls(analysis, table)):
        yield Member(Series(titled(series.name, series.level), series.colour), variant, rows)


def in_one_panel(
    model: Identity, found: list[tuple[Variant, pd.DataFrame]], elsewhere: Collection[str] = ()
) -> list[Member]:
    """Variants as series. An axis that varies takes the marker, unless it is shown ``elsewhere``."""
    axes, members = varied(variant for variant, _ in found), []
    for variant, rows in found:
        ours = axes[variant.protocol]
        named = [(axis, value) for axis, value in variant.parameters if axis not in elsewhere]
        fixed = tuple((axis, value) for axis, value in named if axis not in ours)
        level = titled(*(setting(axis, value) for axis, value in named if axis in ours))
        name = literal(variant._replace(parameters=fixed).title)
        members.append(Member(Series(name, colour_of(model, variant.protocol), level), variant, rows))
    return members


def in_panels(
    model: Identity, found: list[tuple[Variant, pd.DataFrame]]
) -> Iterator[tuple[str, list[Member]]]:
    """Variants by the title of their panel.

    The required margin, and each axis that several protocols all have, takes the panel if it varies.
    """
    axes = varied(variant for variant, _ in found)

    def takes_panel(axis: str) -> bool:
        is_shared = len(axes) > 1 and all(axis in model.protocols[name].parameters for name in axes)
        return is_shared or axis == MARGIN

    outer = [*filter(takes_panel, dict.fromkeys(axis for ours in axes.values() for axis in ours))]
    panels: dict[tuple[float, ...], list[Member]] = {}
    for member in in_one_panel(model, found, outer):
        values = dict(member.variant.parameters)
        panels.setdefault(tuple(values.get(axis, 0.0) for axis in outer), []).append(member)
    for place, members in sorted(panels.items()):
        yield titled(*map(setting, outer, place)), members


def phi_name(analysis: Analysis, variant: Variant, phi: float) -> str:
    """Such as "φ = 0.5", or nothing if the variant does not prune."""
    return f"φ = {phi:g}" if analysis.prunes(variant) else ""
