"""What pruning does to the user's own patterns."""

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from compare.figures.style import COLOURS, GREY, MARKERS, STYLE, literal, new_figure
from simulate.userdata import PruningPath

LEGEND = {"magnitude-retrain": "retrained", "magnitude": "unchanged"}
AXIS_LABELS = {"errors": "patterns wrong", "margin": "margin"}
MOST_BARS = 20
LONGEST_NAME = 24


def plot_pruning_path(path: PruningPath, observable: str = "margin", ax: Axes | None = None) -> Axes:
    """Draw the errors or the margin against the fraction of weights kept.

    Parameters
    ----------
    path
        The result of `simulate.prune`.
    observable
        ``"errors"`` or ``"margin"``.
    ax
        Where to draw; by default a new figure.
    """
    if observable not in AXIS_LABELS:
        raise ValueError(f"observable must be 'errors' or 'margin', not {observable!r}")
    ax = ax or new_figure()[1][0]
    ax.axhline(0, color=GREY, linewidth=0.5)
    for (protocol, label), colour, marker in zip(LEGEND.items(), COLOURS, MARKERS, strict=False):
        rows = path.table[path.table["protocol"] == protocol].sort_values("phi")
        ax.plot(rows["phi"], rows[observable], color=colour, marker=marker, label=label)
    if path.fewest_weights is not None:
        label = f"fewest that separate: {path.fewest_weights} of {len(path.ranking)}"
        ax.axvline(path.fewest_weights / len(path.ranking), color=GREY, linestyle="--", label=label)
    if observable == "errors":
        ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    ax.set(xlabel="fraction of weights kept, φ", ylabel=AXIS_LABELS[observable], xlim=(0, 1.03))
    ax.legend()
    return ax


def plot_ranking(path: PruningPath, ax: Axes | None = None) -> Axes:
    """Draw the twenty largest dense weights, in the order in which they are kept.

    Parameters
    ----------
    path
        The result of `simulate.prune`.
    ax
        Where to draw; by default a new figure.
    """
    ax = ax or new_figure()[1][0]
    largest = path.ranking.head(MOST_BARS)
    ax.barh(range(len(largest)), largest, color=GREY)
    ax.set_yticks(range(len(largest)), [_short(name) for name in largest.index], fontsize="small")
    ax.set(xlabel=f"dense weight (positive favours {_short(path.classes[1])})", ylim=(len(largest), -1))
    return ax


def pruning_figure(path: PruningPath) -> Figure:
    """The errors, the margin and the largest weights, side by side."""
    with mpl.rc_context(STYLE):
        figure, (errors, margin, ranking) = new_figure(columns=3)
        plot_pruning_path(path, "errors", errors)
        plot_pruning_path(path, "margin", margin)
        plot_ranking(path, ranking)
    return figure


def _short(name: str) -> str:
    return literal(name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…")
