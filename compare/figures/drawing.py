"""Drawing the table of a figure."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count, groupby
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter
from scipy.interpolate import PchipInterpolator

from compare.csv_text import unguarded
from compare.figures.layout import Sheet, place_legend
from compare.figures.legend import can_be_shared, entries, inches, shared_title, wrapped
from compare.figures.marks import LINES, POINTS, look, with_symbols
from compare.figures.panel import COLUMNS, NEEDED
from compare.figures.style import keep_fonts_true, save_figure, style

TEXT = ["series", "title", "level", "detail"]
AXIS_ROOM = 0.55  # inches, for the ticks and label of the vertical axis
FEW = 20  # a curve with fewer values is drawn smoothly through them


class DrawnRows(Line2D):
    """An empty line that keeps on the axes the rows that were drawn there, for a later call's legend."""

    def __init__(self, rows: pd.DataFrame) -> None:
        super().__init__([], [])
        self.rows = rows


def draw(
    table: pd.DataFrame, ax: Axes | Sequence[Axes] | None = None, *, columns: int | None = None
) -> Figure:
    """Draw the table of a figure, from `figure_data` or its CSV file.

    Parameters
    ----------
    ax
        Axes for the first panel, or for each panel in turn. What is on them stays: the new series take
        other markers, and join the legend. By default, a new figure with lettered panels.
    columns
        The width of a new figure in journal columns, 1 or 2. By default 1 for a single panel, or else 2.
    """
    if table.empty:
        raise ValueError("there is nothing to draw")
    table = table.reindex(columns=COLUMNS).astype({"nudge": float}).fillna({"nudge": 0})
    table[TEXT] = table[TEXT].astype(object).fillna("")
    table = table.assign(shape=table["mark"].where(table["mark"] != "curve", table["kind"]), call=0)
    table = table[table["shape"].isin([*POINTS, *LINES, "label"])]
    if ax is None:
        with style():
            return _draw_anew(table, columns)
    if columns is not None:
        raise ValueError("columns is the width of a new figure: give it or ax, and not both")
    axes, size = np.ravel(np.array(ax, dtype=object)), mpl.rcParams["font.size"]
    with style(), mpl.rc_context({"font.size": size}):  # to match the rest of the user's figure
        for (_, panel), target in zip(table.groupby("panel"), axes, strict=False):
            width = inches(target)[0] + AXIS_ROOM
            drawn = _draw_panel(_after_earlier_calls(panel, target), target, width)
            place_legend(target, entries(drawn), width)
    keep_fonts_true(axes[0])
    figure: Figure = axes[0].get_figure(root=True)
    return figure


def save_images(table: pd.DataFrame, stem: Path, columns: int | None = None) -> list[Path]:
    """Draw the table of a figure as PNG and PDF."""
    paths = [stem.parent / f"{stem.name}.{suffix}" for suffix in ("png", "pdf")]
    figure = draw(table, columns=columns)
    stem.parent.mkdir(parents=True, exist_ok=True)
    save_figure(figure, *paths)
    return paths


def redraw(
    folder: str | Path,
    out: str | Path | None = None,
    *,
    names: Sequence[str] | None = None,
    columns: int | None = None,
) -> list[Path]:
    """Draw, as PNG and PDF, the figures whose CSV data is in the folder. They go beside it by default.

    Parameters
    ----------
    folder, out
        Where the data are, and where the images go.
    names, columns
        As for `save_figures`.
    """
    paths = []
    for source in sorted(Path(folder).glob("*.csv")):
        table = pd.read_csv(source, encoding="utf-8-sig", dtype=dict.fromkeys(TEXT, str))
        if set(NEEDED) <= set(table) and (not names or source.stem in names):
            paths += save_images(unguarded(table), Path(out or folder) / source.stem, columns)
    return paths


def _draw_anew(table: pd.DataFrame, columns: int | None) -> Figure:
    shared = table["panel"].nunique() > 1 and can_be_shared(table)
    if shared:
        table = with_symbols(table)
    panels = [panel if shared else with_symbols(panel) for _, panel in table.groupby("panel")]
    sheet = Sheet(len(panels), columns, shared)
    for panel, ax in zip(panels, sheet.axes, strict=True):
        _draw_panel(panel, ax, sheet.panel_width)
        ax.tick_params("x", labelsize=ax.get_xticklabels()[0].get_fontsize())  # for ticks that come later
        ax.tick_params("y", labelsize=ax.get_yticklabels()[0].get_fontsize())
    if shared:
        sheet.share_legend(entries(table))
        return sheet.figure
    heights = [
        place_legend(ax, entries(panel), sheet.panel_width, outside=not (panel["mark"] == "label").any())
        for panel, ax in zip(panels, sheet.axes, strict=True)
    ]
    across = -(-len(panels) // sheet.rows)
    sheet.make_room(sum(max(heights[start : start + across]) for start in range(0, len(panels), across)))
    return sheet.figure


def _drawn_rows(ax: Axes) -> list[pd.DataFrame]:
    """What each earlier call drew on the axes."""
    return [line.rows for line in ax.lines if isinstance(line, DrawnRows)]


def _after_earlier_calls(panel: pd.DataFrame, ax: Axes) -> pd.DataFrame:
    """The panel with its symbols. It takes new ones, unless it only adds series to the last call's panel."""
    if not (earlier := _drawn_rows(ax)):
        return with_symbols(panel)
    last = earlier[-1]
    ours, theirs = (rows[rows["colour"] >= 0] for rows in (panel, last))
    is_alike = all(set(ours[key]) == set(theirs[key]) for key in ("title", "level"))
    if is_alike and set(ours["series"]).isdisjoint(theirs["series"]):
        return with_symbols(panel, last["symbol"].min()).assign(call=last["call"].max())
    return with_symbols(panel, last["symbol"].max() + 1).assign(call=len(earlier))


def _draw_panel(panel: pd.DataFrame, ax: Axes, width: float) -> pd.DataFrame:
    """Draw a panel, and return all the rows that are then on the axes."""
    first, withheld = panel.iloc[0], count()
    if first["x_scale"] == "symlog":
        ax.set_xscale("symlog", linthresh=panel.loc[panel["x"] > 0, "x"].min(), linscale=0.6)
    else:
        ax.set_xscale(first["x_scale"])
    if first["x_scale"] == "log" and panel["x"].max() < 30 * panel["x"].min():  # too few powers of ten
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.set_minor_formatter(NullFormatter())
    keys = ["series", "colour", "level"]
    for _, rows in panel.groupby([*keys, "mark", panel["kind"] == "fit"], sort=False):
        colour, mark, symbol, shade = rows.iloc[0][["colour", "mark", "symbol", "shade"]]
        looks, x = partial(look, int(colour), symbol=symbol, shade=shade), rows["x"] + rows["nudge"]
        if mark == "curve":
            alike = panel[(panel[keys] == rows.iloc[0][keys]).all(axis=1)]
            needs_marker = rows["level"].iloc[0] != "" and set(alike["mark"]) == {"curve"}
            _draw_curve(rows, ax, looks, needs_marker)
        elif mark == "label":
            _draw_label(rows.iloc[0], panel, ax, looks("exact")["color"])
        elif mark == "withheld":  # along the foot of the axes, each series on its own line
            height = np.full(len(x), 0.03 + 0.04 * (next(withheld) % 6))
            ax.plot(x, height, transform=ax.get_xaxis_transform(), **looks(mark))
        else:
            bars = np.array([rows["y"] - rows["low"], rows["high"] - rows["y"]], dtype=float).clip(0)
            ax.errorbar(x, rows["y"], bars, elinewidth=0.7, **looks(mark))
    earlier = _drawn_rows(ax)
    ax.add_line(DrawnRows(panel))
    drawn, ours = pd.concat([*earlier, panel]).assign(panel=0), shared_title(pd.concat(earlier or [panel]))
    if ax.get_title(mpl.rcParams["axes.titlelocation"]).split() in ([], ours.split()):  # not the user's own
        ax.set_title(wrapped(shared_title(drawn), width - AXIS_ROOM - 0.1, "axes.titlesize"), usetex=False)
    for axis, label in ((ax.xaxis, first["x_label"]), (ax.yaxis, first["y_label"])):
        if not axis.get_label_text():
            axis.set_label_text(label, usetex=False)
    return drawn


def _draw_curve(rows: pd.DataFrame, ax: Axes, looks: Callable[[str], dict[str, Any]], marked: bool) -> None:
    """A curve is ``marked`` with small symbols if it has a level, and no points to show which."""
    start = 0
    for kind, stretch in groupby(rows["kind"]):
        end = start + len(list(stretch))
        part = rows.iloc[max(start - 1, 0) : end]
        x, y = part["x"].to_numpy(float), part["y"].to_numpy(float)
        if kind != "joined" and 2 < len(x) < FEW and np.isfinite(y).all() and (np.diff(x) > 0).all():
            scale = ax.xaxis.get_transform()
            along = scale.transform(x)
            fine = np.union1d(along, np.linspace(along[0], along[-1], 100))
            x, y = scale.inverted().transform(fine), PchipInterpolator(along, y)(fine)  # it never overshoots
        line = looks(kind)
        if len(x) == 1:
            line |= {"marker": "_", "markersize": 9}
        elif marked:
            line |= {"marker": looks("points")["marker"], "markersize": 2.5, "markevery": 0.2}
        ax.plot(x, y, **line)
        if np.isfinite(high := part["high"].max()):
            ax.fill_between(x, y, high, color=looks(kind)["color"], alpha=0.13, linewidth=0)
        start = end


def _draw_label(label: "pd.Series[Any]", panel: pd.DataFrame, ax: Axes, colour: Any) -> None:
    """Write along the series' curve, or beside its points if it has none."""
    rows = panel[(panel["series"] == label["series"]) & panel["y"].notna()]
    rows = rows[rows["mark"] == "curve"] if (rows["mark"] == "curve").any() else rows
    if rows.empty:
        return
    x, y = (rows[key].to_numpy(float) for key in ("x", "y"))
    step = 0.05 * np.ptp(panel["x"])
    before, here, after = np.interp(label["x"] + np.array([-step, 0, step]), x, y)
    is_above = label["kind"] == "above"
    ax.text(
        label["x"],
        here,
        f"{label['note']}\n" if is_above else f"\n{label['note']}",  # the empty line keeps it off the curve
        color=colour,
        size="small",
        ha="center",
        va="center",
        linespacing=2.1,
        rotation=np.degrees(np.arctan2(after - before, 2 * step)),
        rotation_mode="anchor",
        transform_rotates_text=True,
        usetex=False,
    )
