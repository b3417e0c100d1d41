"""The look that the figures share: journal column widths and colour-blind safe colours."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from matplotlib.rcsetup import cycler

from simulate.common import replacing

COLUMN_WIDTH, PAGE_WIDTH = 3.4, 7.0  # inches
NOTEBOOK_DPI = 150
# The Okabe-Ito palette: blue, vermilion, green, orange, purple, sky blue, black.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000")
# The protocols' colours, in the order of their ranks. The last ones are mostly from Tol's muted palette.
PALETTE = (
    *("#404040", "#0072B2", "#D55E00", "#56B4E9", "#009E73", "#E69F00", "#999933", "#CC79A7"),
    *("#882255", "#332288", "#44AA99", "#8C510A", "#AA4499", "#117733", "#B2182B"),
)
GREY = "#777777"
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "p", "*", "h")
MATHEMATICS = "math:"
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": "medium",
    "axes.prop_cycle": cycler(color=COLOURS),
    "legend.fontsize": "small",
    "legend.frameon": False,
    "legend.columnspacing": 0.9,
    "legend.handlelength": 1.8,
    "legend.handletextpad": 0.4,
    "legend.labelspacing": 0.3,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.6,
    "lines.markeredgewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "savefig.dpi": 220,
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
}


@contextmanager
def style() -> Iterator[None]:
    """Use the figures' settings, such as 8-point TrueType text, for whatever is drawn and saved inside.

    An entry of ``matplotlib.rcParams`` that has been changed from its default keeps its value.
    """
    with mpl.rc_context({key: value for key, value in STYLE.items() if not is_changed(key)}):
        yield


def is_changed(key: Any) -> bool:
    """Whether an entry of ``matplotlib.rcParams`` differs from its default."""
    return bool(mpl.rcParams[key] != mpl.rcParamsDefault[key])


class StyledFigure(Figure):
    """A figure that needs no display, and is saved in its style: matplotlib chooses font types on saving."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with style():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        """What a notebook shows, whether or not pyplot is in use."""
        image = BytesIO()
        self.savefig(image, format="png", dpi=NOTEBOOK_DPI)
        return image.getvalue()


def keep_fonts_true(ax: Axes) -> None:
    """Let the user's own figure be saved without Type 3 fonts, which journals refuse."""
    figure = ax.get_figure(root=True)
    # matplotlib reads the font type from its global settings on saving, and a figure has none of its own.
    vars(figure).setdefault("savefig", partial(_save_with_truetype, figure))


def _save_with_truetype(figure: Any, *arguments: Any, **options: Any) -> None:
    with mpl.rc_context({key: STYLE[key] for key in ("pdf.fonttype", "ps.fonttype") if not is_changed(key)}):
        type(figure).savefig(figure, *arguments, **options)


def new_figure(rows: int = 1, columns: int = 1, height: float = 2.7) -> tuple[Figure, list[Axes]]:
    """A figure of column-wide panels, each ``height`` inches tall."""
    with style():
        figure = StyledFigure(figsize=(COLUMN_WIDTH * columns, height * rows), layout="constrained")
        return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def save_figure(figure: Figure, *paths: Path) -> None:
    """Write the figure in the format of each path's suffix. The same figure gives the same bytes."""
    for path in paths:
        undated = {"CreationDate": None} if path.suffix.lower() == ".pdf" else None
        with replacing(path) as draft:
            figure.savefig(draft, metadata=undated)
        figure.set_layout_engine("none")  # the next format keeps this layout


def literal(text: str) -> str:
    """Text that matplotlib shows as it is, and does not read as mathematics."""
    return text.replace("$", r"\$")


def user_label(text: str) -> str:
    """A label as matplotlib must be given it. It is plain text, unless it starts with ``math:``."""
    if not text.startswith(MATHEMATICS):
        return literal(text)
    formula = text.removeprefix(MATHEMATICS).strip()
    try:
        MathTextParser("path").parse(formula)
    except ValueError as error:
        raise ValueError(f"matplotlib cannot read the mathematics in the label {text!r}") from error
    return formula
