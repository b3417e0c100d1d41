"""What pruning does to the user's own patterns."""

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from compare.figures.style import COLOURS, GREY, MARKERS, STYLE, keep_fonts_true, literal, new_figure
from simulate import PruningPath

AXIS_LABELS = {"errors": "patterns wrong", "margin": "margin", "cv_accuracy": "held-out accuracy"}
MOST_BARS = 20
LONGEST_NAME = 24


def plot_pruning_path(path: PruningPath, observable: str = "margin", ax: Axes | None = None) -> Axes:
    """Draw the errors, the margin or the held-out accuracy against the fraction of weights kept.

    Parameters
    ----------
    path
        The result of `simulate.prune`.
    observable
        ``"errors"``, ``"margin"``, or with ``cv`` also ``"cv_accuracy"``, whose bars are one standard error.
    ax
        Where to draw; by default a new figure. Either way the figure is saved with TrueType fonts.
    """
    if observable not in _observables(path):
        raise ValueError(
            f"observable must be {' or '.join(map(repr, _observables(path)))}, not {observable!r}"
        )
    ax = _axes(ax)
    if observable != "cv_accuracy":
        ax.axhline(0, color=GREY, linewidth=0.5)
    for (protocol, label), colour, marker in zip(path.TITLES.items(), COLOURS, MARKERS, strict=False):
        rows = path.table[path.table["protocol"] == protocol].sort_values("phi")
        if rows.empty:
            continue
        ax.plot(rows["phi"], rows[observable], color=colour, marker=marker, label=label)
        if observable == "cv_accuracy":
            ax.errorbar(rows["phi"], rows[observable], rows["cv_accuracy_stderr"], fmt="none", color=colour)
    if path.fewest_weights is not None:
        label = f"fewest that separate: {path.fewest_weights} of {len(path.ranking)}"
        ax.axvline(path.fewest_weights / len(path.ranking), color=GREY, linestyle="--", label=label)
    if observable == "errors":
        ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    ax.set(xlabel="fraction of weights kept, φ", ylabel=AXIS_LABELS[observable], xlim=(0, 1.03))
    ax.legend()
    return ax


def plot_ranking(path: PruningPath, ax: Axes | None = None) -> Axes:
    """Draw the first twenty dense weights of the ranking.

    Parameters
    ----------
    path
        The result of `simulate.prune`.
    ax
        Where to draw; by default a new figure. Either way the figure is saved with TrueType fonts.
    """
    ax = _axes(ax)
    largest = path.ranking.head(MOST_BARS)
    ax.barh(range(len(largest)), largest, color=GREY)
    ax.set_yticks(range(len(largest)), [_short(name) for name in largest.index], fontsize="small")
    weight = "standardised weight" if "standardised_weight" in path.weights else "dense weight"
    ax.set(xlabel=f"{weight} (positive favours {_short(path.classes[1])})", ylim=(len(largest), -1))
    return ax


def pruning_figure(path: PruningPath) -> Figure:
    """The errors, the margin, any held-out accuracy and the largest weights, side by side."""
    with mpl.rc_context(STYLE):
        figure, (*panels, ranking) = new_figure(columns=len(_observables(path)) + 1)
        for observable, ax in zip(_observables(path), panels, strict=True):
            plot_pruning_path(path, observable, ax).legend().remove()
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
        plot_ranking(path, ranking)
    return figure


def _axes(ax: Axes | None) -> Axes:
    """New axes, or the user's own, whose figure will from now on be saved without Type 3 fonts."""
    if ax is None:
        return new_figure()[1][0]
    keep_fonts_true(ax)
    return ax


def _observables(path: PruningPath) -> list[str]:
    return [name for name in AXIS_LABELS if name in path.table]


def _short(name: str) -> str:
    return literal(name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…")
