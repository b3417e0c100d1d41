"""Legends: an entry for each colour, for each marker, and for each kind of mark that needs explaining."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

from compare.figures.marks import LINES, MEANINGS, POINTS, look
from compare.figures.panel import GREY, titled

LETTER_WIDTH = 0.53  # on average, as a share of the font size


class Entry(Line2D):
    """An empty line that stands for something in a legend."""

    def __init__(self, label: str, **style: Any) -> None:
        super().__init__([], [], label=label, **style)


class Meaning(Entry):
    """The entry of a kind of mark."""


def entries(table: pd.DataFrame) -> list[Entry]:
    """The legend of some panels, whose rows have a ``shape``, a ``symbol`` and a ``shade``."""
    markers = [*_levels(table)]
    return [*_series(table, bool(markers)), *markers, *_meanings(table)]


def can_be_shared(table: pd.DataFrame) -> bool:
    """Whether one legend serves all panels: each series reads the same in all, and so does each colour."""
    named = pd.DataFrame(
        [
            (name, _series_label(rows), rows["colour"].iloc[0])
            for (_, name), rows in _unlabelled(table).groupby(["panel", "series"])
        ],
        columns=["name", "label", "colour"],
    ).drop_duplicates()
    coloured = named[named["colour"] >= 0]
    return named["name"].is_unique and coloured["colour"].is_unique and table["level"].nunique() <= 11


def shared_title(table: pd.DataFrame) -> str:
    """The parts of the title that all rows have."""
    first, *others = (title.split(", ") for title in table["title"].unique())
    return titled(*(part for part in first if all(part in parts for parts in others)))


def _unlabelled(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of the series that are named neither on their curve nor by the title of their panel."""
    parts = []
    for _, panel in table.groupby("panel"):
        named = {"", *panel.loc[panel["mark"] == "label", "series"]}
        coloured = panel.loc[panel["colour"] >= 0, "series"].unique()
        if len(coloured) == 1 and f", {coloured[0]}, " in f", {shared_title(panel)}, ":
            named.add(coloured[0])
        parts.append(panel[~panel["series"].isin(named)])
    return pd.concat(parts)


def _series(table: pd.DataFrame, has_markers: bool) -> Iterator[Entry]:
    """Where markers have a meaning of their own, a series is shown as a swatch."""
    series = [rows for _, rows in _unlabelled(table).groupby("series", sort=False)]
    for rows in sorted(series, key=lambda rows: rows["colour"].iloc[0] < 0):
        colour, shapes = int(rows["colour"].iloc[0]), set(rows["shape"])
        shape = next(
            shape for shape in (*POINTS, *LINES) if shape in shapes - {"withheld"} or {shape} == shapes
        )
        style = look(colour, shape)
        if has_markers and colour >= 0 and (rows["level"] != "").any():
            style = look(colour, "exact") | {"linewidth": 4, "solid_capstyle": "butt"}
        yield Entry(_series_label(rows), **style)


def _series_label(rows: pd.DataFrame) -> str:
    """Its name and where it was measured, for each level if they differ in that."""
    measured = rows[rows["detail"] != ""].groupby("level", sort=False)["detail"]
    details = {str(level): " and ".join(each.unique()) for level, each in measured}
    name: str = rows["series"].iloc[0]
    if len(set(details.values())) > 1:
        return f"{name} ({'; '.join(f'{level}: {detail}' for level, detail in details.items())})"
    return titled(name, *set(details.values()))


def _levels(table: pd.DataFrame) -> Iterator[Entry]:
    """On axes that several calls have drawn on, what their titles do not share moves into these names."""
    table = table[table["colour"] >= 0]
    is_one_panel, names = table["panel"].nunique() == 1, []
    for symbol, rows in table.groupby("symbol"):
        rows = rows[rows["level"] == rows["level"].max()]
        parts = [rows["level"].iloc[0]]
        if is_one_panel:
            parts += [
                each for each in shared_title(rows).split(", ") if each not in shared_title(table).split(", ")
            ]
        if not (name := titled(*parts)) and table["call"].nunique() == 1:
            continue
        names.append(name := name or "run")
        colour = int(table["colour"].iloc[0]) if table["colour"].nunique() == 1 else GREY
        style = look(colour, "points", int(str(symbol)), rows["shade"].iloc[0])
        yield Entry(name if names.count(name) == 1 else f"{name} ({names.count(name)})", **style)


def _meanings(table: pd.DataFrame) -> Iterator[Entry]:
    """Open symbols need no entry if their series says its size, nor does a line of reference with a name."""
    table = table[(table["shape"] != "open") | (table["detail"] == "")]
    shapes = set(table.loc[(table["colour"] >= 0) | (table["series"] == ""), "shape"])
    for shape, meaning in MEANINGS.items():
        if shape in shapes and (shape != "open" or "points" in shapes):
            yield Meaning(meaning, **look(GREY, shape) | {"color": mpl.rcParams["text.color"]})


def fitted(make: Callable[..., Legend], handles: Sequence[Artist], width: float, most: int = 8) -> Legend:
    """The legend with the fewest rows that fits in a width, in inches. It has at ``most`` so many columns."""
    choices = [(handles, columns) for columns in range(min(most, len(handles)), 0, -1)]
    short = sum(isinstance(each, Meaning) for each in handles)
    if most > 1 and 0 < 2 * short < len(handles):  # before one column, try the short entries in a second
        choices.insert(-1, ([*handles, *[Entry("", linestyle="")] * (len(handles) - 2 * short)], 2))
    for shown, columns in choices:
        labels = [wrapped(str(each.get_label()), width - 0.45, "legend.fontsize") for each in shown]
        legend = make(shown, labels, ncols=columns)
        for text, handle in zip(legend.get_texts(), shown, strict=True):
            text.set_usetex(text.get_usetex() and not isinstance(handle, Entry))
        if columns == 1 or inches(legend)[0] <= width:
            break
        legend.remove()
    return legend


def wrapped(text: str, width: float, size_key: Any) -> str:
    """The text in lines of a width in inches, at the font size of an rcParam. No formula is broken."""
    size = FontProperties(size=mpl.rcParams[size_key]).get_size_in_points()
    letters = max(int(72 * width / (LETTER_WIDTH * size)), 12)
    tied = re.sub(r"(?<!\\)\$.*?(?<!\\)\$| [=→±≥] ", lambda formula: formula[0].replace(" ", "\0"), text)
    lines = (
        textwrap.fill(line, letters, break_long_words=False, break_on_hyphens=False)
        for line in tied.splitlines()
    )
    return "\n".join(lines).replace("\0", " ")


def inches(artist: Artist) -> tuple[float, float]:
    """The width and height of an artist."""
    box, dpi = artist.get_window_extent(), artist.figure.dpi
    return box.width / dpi, box.height / dpi
