"""The measured entropy of the masks that separate, beside its prediction.

Both plots take a table with one row for each load and size, at one kept fraction, and these columns:

- ``alpha``, ``phi`` and ``n``, where an infinite ``n`` marks the limit of that load's other rows;
- ``entropy``: the logarithm of the typical number of masks, over N;
- ``deficit``: by how much that lies below the same for Cover's exact mean;
- ``error``: the standard error of either, or NaN if it is unknown.
"""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes

from compare.figures.style import COLOURS, GREY, MARKERS, new_figure, style
from theory.ceiling import best_mask, mask_entropy


def plot_mask_entropy(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the entropy against the load: each size, their limit, the prediction and Cover's mean.

    Parameters
    ----------
    table
        The measurements, as described above.
    ax
        Where to draw. By default, in a new figure.

    Returns
    -------
    Axes
    """
    phi = _kept_fraction(table)
    capacity = best_mask(phi).capacity
    loads = np.linspace(phi / 2, capacity * (1 - 1e-9), 60)
    predicted = mask_entropy(loads, phi)
    finite, limit = table[np.isfinite(table["n"])], table[np.isinf(table["n"])]
    shades = colormaps["Blues"](np.linspace(0.4, 1, finite["n"].nunique()))
    with style():
        ax = ax or new_figure()[1][0]
        ax.plot(loads, predicted.bound, "--", color=GREY, label="Cover's mean (bound)")
        ax.plot(loads, predicted.entropy, color="black", label="replicas (estimate)")
        for shade, (size, rows) in zip(shades, finite.groupby("n"), strict=True):
            points = rows["alpha"], rows["entropy"], rows["error"]
            ax.errorbar(*points, fmt="o", color=shade, markerfacecolor="none", label=f"N = {size:.0f}")
        points = limit["alpha"], limit["entropy"], limit["error"]
        ax.errorbar(*points, fmt="s", color=COLOURS[1], label="N → ∞", zorder=3)
        ax.set(xlabel="load α", ylabel="entropy of masks, (1/N) ln count", title=f"φ = {phi:g}")
        ax.set_ylim(bottom=0)
        ax.legend(loc="lower left")
    return ax


def plot_entropy_deficit(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the entropy's distance below Cover's mean against 1/N, with each load's limit and prediction.

    Parameters
    ----------
    table, ax
        As for `plot_mask_entropy`.

    Returns
    -------
    Axes
    """
    phi = _kept_fraction(table)
    with style():
        ax = ax or new_figure()[1][0]
        ax.axhline(0, linestyle="--", color=GREY)
        for place, (alpha, rows) in enumerate(table.dropna(subset="error").groupby("alpha")):
            colour, marker = COLOURS[place % len(COLOURS)], MARKERS[place % len(MARKERS)]
            predicted = mask_entropy(rows["alpha"].iloc[0], phi)
            ax.axhline(predicted.bound - predicted.entropy, color=colour, linewidth=0.7)
            finite, limit = rows[np.isfinite(rows["n"])], rows[np.isinf(rows["n"])]
            points = 1 / finite["n"], finite["deficit"], finite["error"]
            ax.errorbar(*points, fmt=marker, color=colour, markerfacecolor="none")
            points = 1 / limit["n"], limit["deficit"], limit["error"]
            ax.errorbar(*points, fmt=marker, color=colour, label=f"α = {alpha:g}")
        ax.set(xlabel="1/N", ylabel="entropy below Cover's mean", title="lines: replicas; filled: N → ∞")
        ax.margins(y=0.05)
        ax.set_ylim(top=1.2 * ax.get_ylim()[1])
        ax.legend(loc="upper center", ncols=4)
    return ax


def _kept_fraction(table: pd.DataFrame) -> float:
    if table["phi"].nunique() != 1:
        raise ValueError(f"the table must hold one kept fraction, not {table['phi'].nunique()}")
    return float(table["phi"].iloc[0])
