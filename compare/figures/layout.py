"""Where the panels, their letters and their legends go."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from math import ceil
from string import ascii_lowercase

import matplotlib as mpl
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.transforms import ScaledTranslation

from compare.figures.legend import Entry, fitted, inches
from compare.figures.style import COLUMN_WIDTH, PAGE_WIDTH, is_changed, new_figure

LETTERS = [*ascii_lowercase, *map("".join, product(ascii_lowercase, repeat=2))]
SHORT_LEGEND = 6  # entries


class Sheet:
    """A new figure of lettered panels, as wide as one or two columns of a journal.

    By default a single panel takes one column, and several take two, unless ``figure.figsize`` is set.
    """

    def __init__(self, count: int, columns: int | None, shared_legend: bool) -> None:
        if columns not in (None, 1, 2):
            raise ValueError(f"columns must be 1 or 2, not {columns!r}")
        self.is_sized = columns is None and is_changed("figure.figsize")
        self.width = PAGE_WIDTH if columns == 2 or (columns is None and count > 1) else COLUMN_WIDTH
        if self.is_sized:
            self.width = mpl.rcParams["figure.figsize"][0]
        text = mpl.rcParams["font.size"] / 8
        room = max(int(self.width / (text * (2.3 if shared_legend and count not in (2, 4) else 3.0))), 1)
        across = min(count, 3 if self.is_sized and count <= 3 and self.width > 2 * count else room, 3)
        self.panel_width, self.rows = self.width / across, ceil(count / across)
        self.row_height = max(min(0.75 * self.panel_width, 3.6), 2.05 * text) + (0.3 if count == 1 else 0)
        self.figure, axes = new_figure(self.rows, across)
        self.figure.set_size_inches(self.width, self.rows * self.row_height)
        self.axes = axes[:count]
        for spare in axes[count:]:
            spare.remove()
        for ax, letter in zip(self.axes, LETTERS if count > 1 else (), strict=False):
            place = {"xycoords": (ax.yaxis.label, "axes fraction"), "textcoords": "offset points"}
            pad = mpl.rcParams["axes.titlepad"]
            ax.annotate(f"({letter})", (0, 1), (0, pad), weight="bold", **place)  # type: ignore[arg-type]

    def share_legend(self, handles: Sequence[Entry]) -> None:
        """Put one legend below all panels."""
        if handles:
            make = partial(self.figure.legend, loc="outside lower center")
            self.make_room(inches(fitted(make, handles, self.width - 0.1))[1] + 0.1)

    def make_room(self, height: float) -> None:
        """Grow by the height of the legends."""
        self.figure.set_figheight(self.figure.get_figheight() + height)
        if self.is_sized and self.rows == 1:
            self.figure.set_size_inches(mpl.rcParams["figure.figsize"])


def place_legend(ax: Axes, ours: Sequence[Entry], width: float, outside: bool = False) -> float:
    """Give the axes one legend of the user's lines and ours, and return the height that it needs below them.

    A short one goes inside, unless ``outside``. In a figure with no layout to make room, a long one takes
    its room from the axes, as a colour bar does.
    """
    handles: list[Artist] = [*ax.get_legend_handles_labels()[0], *ours]
    if not handles:
        return 0.0
    figure, spec = ax.get_figure(root=True), ax.get_subplotspec()
    makes_room = isinstance(figure, Figure) and figure.get_layout_engine() is not None
    is_short = len(handles) <= SHORT_LEGEND and not outside
    if is_short or is_changed("legend.loc") or not (makes_room or spec):
        fitted(ax.legend, handles, width, most=1)
        return 0.0
    sizes = FontProperties(size=mpl.rcParams["xtick.labelsize"]).get_size(), ax.xaxis.label.get_fontsize()
    drop = (1.1 * sum(map(float, sizes)) + ax.xaxis.labelpad + 7) / 72  # past the ticks and the label
    anchor = ax.transAxes + ScaledTranslation(-0.22, -drop, ax.figure.dpi_scale_trans)
    make = partial(
        ax.legend, loc="upper center", bbox_to_anchor=(0.5, 0), bbox_transform=anchor, borderpad=0.1
    )
    height = inches(fitted(make, handles, width - 0.15))[1] + 0.1
    if spec and not makes_room:
        box = spec.get_position(ax.figure)  # type: ignore[arg-type]
        room = min(height * ax.figure.dpi / ax.figure.bbox.height, 0.6 * box.height)
        ax.set_position((box.x0, box.y0 + room, box.width, box.height - room))
        ax.set_in_layout(True)  # for a later tight_layout
    return height


def chosen(table: pd.DataFrame, letters: str | None) -> pd.DataFrame:
    """The panels with these letters, in this order."""
    if letters is None:
        return table
    numbers = dict(zip(LETTERS, sorted(set(table["panel"])), strict=False))
    wanted = letters.replace(",", " ").split() if "," in letters else [*letters.replace(" ", "")]
    if not wanted or not set(wanted) <= numbers.keys():
        raise ValueError(f"panels must be letters among {', '.join(numbers)}, not {letters!r}")
    parts: list[pd.DataFrame] = [table[table["panel"] == numbers[letter]] for letter in wanted]
    return pd.concat([part.assign(panel=place) for place, part in enumerate(parts)])
