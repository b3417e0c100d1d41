"""A panel as a table: all that is needed to draw it again."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from compare.predictions import Predicted

NEEDED = [
    *("panel", "series", "mark", "x", "y", "low", "high", "trials", "kind", "colour"),
    *("title", "x_label", "y_label", "x_scale"),
]
COLUMNS = [*NEEDED, "level", "detail", "run", "nudge", "note"]
GREY = -1  # as a colour, like any negative one; the others index the palette
PHI_LABEL, LOAD_LABEL = "fraction of weights kept, φ", "load α = P/N"
CAPACITY_LABEL = "capacity α"


class Series(NamedTuple):
    """What some points or a curve belong to.

    Attributes
    ----------
    name, colour
        What the colour stands for, as a rule a protocol, and its place in the palette.
    level
        What the marker stands for, such as a run, a size or the value of an axis.
    detail
        Where the points were measured, such as "N = 200". It goes into the title or the legend.
    """

    name: str = ""
    colour: int = GREY
    level: str = ""
    detail: str = ""


@dataclass
class Panel:
    """One pair of axes and what is on them.

    Attributes
    ----------
    x_scale
        ``linear``, ``log``, or ``symlog`` for a logarithmic axis with a place for 0.
    model
        The end of the title. An overlay leaves it out, since the labels of the runs then say it.
    joins
        Whether points that have no curve are joined by a thin line.
    """

    title: str
    x_label: str
    y_label: str
    x_scale: str = "linear"
    model: str = ""
    joins: bool = True
    parts: list[pd.DataFrame] = field(default_factory=list)

    def points(
        self,
        series: Series,
        x: ArrayLike,
        rows: pd.DataFrame,
        y: str = "estimate",
        mark: ArrayLike = "points",
        nudge: float = 0.0,
    ) -> None:
        """Add measurements with their intervals, from the columns ``y``, ``low``, ``high`` and ``trials``.

        A row without a value is marked ``withheld``, and one in doubt ``doubtful``, whatever the others are.
        The points are drawn ``nudge`` to the right of their place.
        """
        marks = np.select([rows[y].isna(), rows.get("doubtful", False)], ["withheld", "doubtful"], mark)
        values = {"y": rows[y], "low": rows["low"], "high": rows["high"], "trials": rows["trials"]}
        numbers = {name: column.astype(float) for name, column in values.items()}
        self._add(series, mark=marks, x=x, nudge=nudge, note=rows.get("note", ""), **numbers)

    def curve(
        self, series: Series, x: ArrayLike, y: ArrayLike, kind: ArrayLike, high: ArrayLike = np.nan
    ) -> None:
        """Add a line, unless it has no value. The area between it and ``high`` is shaded.

        Its kind, which may change along it, is that of a prediction, or ``fit`` or ``guide``.
        """
        if np.isfinite(np.asarray(y, float)).any():
            self._add(series._replace(detail=""), mark="curve", x=x, y=y, kind=kind, high=high)

    def prediction(self, series: Series, x: ArrayLike, predict: Callable[[float], Predicted]) -> None:
        """Add a theory curve, with a gap wherever none applies."""
        table = pd.DataFrame([predict(float(value))[:2] for value in np.asarray(x)], columns=["y", "kind"])
        within = (table["y"].ffill().notna() & table["y"].bfill().notna()).to_numpy()
        self.curve(series, np.asarray(x)[within], table["y"][within], table["kind"].ffill()[within])

    def joined_theory(self, series: Series, rows: pd.DataFrame, x: str) -> None:
        """Add a theory curve through the predictions of a table's rows, against its column ``x``."""
        known = rows.dropna(subset="theory")
        self.curve(series, known[x].astype(float), known["theory"], known["kind"])

    def label(self, series: Series, text: str, x: float, side: str) -> None:
        """Write along a series' curve, ``above`` or ``below`` it, in place of its entry in the legend."""
        self._add(series, mark="label", x=x, kind=side, note=text)

    def _add(self, series: Series, **columns: ArrayLike) -> None:
        arrays = np.broadcast_arrays(*map(np.atleast_1d, columns.values()))
        part = pd.DataFrame(dict(zip(columns, arrays, strict=True)))
        if len(part):
            self.parts.append(part.assign(**series._asdict()).rename(columns={"name": "series"}))


def titled(*parts: str) -> str:
    """The parts that are not empty, as a title."""
    return ", ".join(part for part in parts if part)


def as_table(panels: Iterable[Panel]) -> pd.DataFrame:
    """The rows of the panels that have something to show. Withheld values alone are nothing."""
    tables: list[pd.DataFrame] = []
    for panel in panels:
        if not panel.parts:
            continue
        rows = pd.concat(panel.parts, ignore_index=True).reindex(columns=COLUMNS)
        if set(rows["mark"]) - {"curve", "label"} == {"withheld"}:
            continue
        if panel.joins:
            rows = pd.concat([rows, *_joining_lines(rows)])
        if shared := _shared_detail(rows):
            rows["detail"] = ""
        labels = {key: getattr(panel, key) for key in ("x_label", "y_label", "x_scale")}
        tables.append(
            rows.assign(panel=len(tables), title=titled(panel.title, panel.model, shared), **labels)
        )
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)


def _joining_lines(rows: pd.DataFrame) -> Iterable[pd.DataFrame]:
    for _, part in rows.groupby(["series", "colour", "level"], sort=False):
        points = part[part["mark"].isin(["points", "open", "doubtful"])].sort_values("x")
        if len(points) > 1 and not (part["mark"] == "curve").any():
            line = points[["series", "colour", "level", "run", "x", "y"]]
            yield line.assign(mark="curve", kind="joined", detail="")


def _shared_detail(rows: pd.DataFrame) -> str:
    """Where the points were measured, if a title can say it: they share it, or are all of one series."""
    points = rows[rows["detail"] != ""]
    if points.empty or (points["series"].nunique() > 1 and points["detail"].nunique() > 1):
        return ""
    details = points.groupby("level", sort=False)["detail"].agg(lambda each: " and ".join(each.unique()))
    usual = str(details.value_counts().idxmax())
    others = "; ".join(f"{level}: {detail}" for level, detail in details.items() if detail != usual)
    return f"{usual} ({others})" if others else usual
