"""How each kind of point and line looks."""

import re
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb

from compare.figures.style import GREY, MARKERS, PALETTE, STYLE

DOTS = (0, (1, 1.2))
LINES: dict[str, dict[str, Any]] = {
    "exact": {"linestyle": "-"},
    "asymptotic": {"linestyle": (0, (5, 1.5))},
    "estimate": {"linestyle": DOTS},
    "unstable": {"linestyle": (0, (4, 1.2, 1, 1.2))},
    "fit": {"linestyle": "-", "linewidth": 0.6},
    "guide": {"linestyle": "-", "linewidth": 0.6, "zorder": 1},
    "joined": {"linestyle": "-", "linewidth": 0.4, "alpha": 0.7},
}
POINTS: dict[str, dict[str, Any]] = {
    "points": {},
    "open": {"markerfacecolor": "none"},
    "zeros": {"markerfacecolor": "none", "markersize": 6.5},
    "doubtful": {"marker": "x", "alpha": 0.55},
    "withheld": {"marker": "$?$", "markersize": 5.5, "markeredgewidth": 0},
}
"""A series is shown in the legend by the first of these that it has."""
MEANINGS = {
    "open": "open: at one size",
    "zeros": "share of zero weights",
    "doubtful": "in doubt",
    "withheld": "withheld",
    "exact": "theory, exact",
    "asymptotic": "theory, asymptotic",
    "estimate": "theory, estimate",
    "unstable": "estimate (replica-unstable)",
    "fit": "fit",
    "joined": "no theory: points joined",
}
LIGHTEST, DARKEST = 0.45, 0.6  # the shares of white and of black in the first and last shade of a colour
NUMBER = re.compile(r"\d+\.?\d*(?:e[-+]?\d+)?")


def look(colour: int, shape: str, symbol: int = 0, shade: float = 0.0) -> dict[str, Any]:
    """The arguments of a line or of points. A positive shade mixes in black, and a negative one white."""
    cycle = mpl.rcParams["axes.prop_cycle"]
    palette = PALETTE if cycle == STYLE["axes.prop_cycle"] else cycle.by_key().get("color", PALETTE)
    tint: Any = GREY if colour < 0 else palette[colour % len(palette)]
    if shade:
        rgb = np.array(to_rgb(tint))
        tint = tuple(rgb * (1 - shade) if shade > 0 else rgb - shade * (1 - rgb))
    if shape in LINES:
        return {"color": tint, "marker": "", **LINES[shape]}
    marker = MARKERS[symbol % len(MARKERS)]
    return {"color": tint, "linestyle": "", "marker": marker, "zorder": 3, **POINTS[shape]}


def with_symbols(table: pd.DataFrame, first: int = 0) -> pd.DataFrame:
    """Give each level a ``symbol``, counting from ``first``, and in panels of one colour also a ``shade``.

    Levels such as "N = 50" and "N = 100", which differ only in numbers, go from light to dark in their order.
    """
    is_coloured = table["colour"] >= 0
    levels = [level for level in table["level"].unique() if level]
    families: dict[str, list[str]] = {}
    for level in levels:
        families.setdefault(NUMBER.sub("", level) if " = " in level else "", []).append(level)
    shades: dict[str, float] = {}
    for form, family in families.items():
        if form:
            family.sort(key=lambda level: [*map(float, NUMBER.findall(level))])
        steps = np.linspace(-LIGHTEST, DARKEST, len(family)) * min((len(family) - 1) / 3, 1)
        shades |= dict(zip(family, steps, strict=True))
    levels = [*shades]
    hues = table["colour"].where(is_coloured).groupby(table["panel"]).transform("nunique")
    shade = table["level"].map(shades).astype(float).fillna(0)
    if levels and (is_coloured & (table["level"] == "") & (hues > 1)).any():
        levels.insert(0, "")  # a protocol without the axis must not look like one of its values
    symbol = table["level"].map({level: place for place, level in enumerate(levels)}).fillna(0).astype(int)
    return table.assign(symbol=first + symbol, shade=shade.where(hues <= 1, 0))
