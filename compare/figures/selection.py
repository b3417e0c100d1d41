"""Which means the figures show.

A run with a precision picks loads of its own, and many serve only to find a transition. Figures prefer the
loads that the study gave.
"""

import pandas as pd

from compare.analysis import Analysis
from compare.samples import is_selected
from simulate import Run
from simulate.store import CELL, point_table

FEW_TRIALS, FEWER = 30, 4  # a scout has fewer trials than the first, or another load so many times more
TRACING = 4  # loads within a transition that are enough to show it


def means_to_draw(analysis: Analysis, observable: str | None = None) -> pd.DataFrame:
    """The means of one observable or of all, without scouts, and only if they are over most trials."""
    rows = analysis.means(observable) if observable else analysis.measurements.query("trials > 0")
    if analysis.run.precisions:
        rows = _without_scouts(analysis.run, rows)
    return rows[(rows["observable"] == "success") | ~is_selected(rows["trials"], rows["stored"])]


def representative(rows: pd.DataFrame) -> pd.DataFrame:
    """The means that are over most of their trials."""
    return rows[~is_selected(rows["trials"], rows["stored"])]


def is_given(run: Run, rows: pd.DataFrame) -> "pd.Series[bool]":
    """Whether each row is at a point that a study gave. A grid that a precision adds has only one point."""
    given = [
        grid
        for grid in run.grids
        if grid.trials
        and (not run.precisions or max(map(len, (grid.sizes, grid.alphas, grid.phis, grid.protocols))) > 1)
    ]
    if not given:
        return pd.Series(False, rows.index)
    cells = pd.MultiIndex.from_frame(point_table(given, run.model.protocols)[CELL])
    return pd.Series(pd.MultiIndex.from_frame(rows[CELL]).isin(cells), rows.index)


def _without_scouts(run: Run, rows: pd.DataFrame) -> pd.DataFrame:
    """The given points, and where those do not make a curve, the well-sampled ones among the others."""
    given, stored = is_given(run, rows), rows["stored"]
    curve = [rows[name] for name in ("protocol", "parameters", "phi", "observable")]
    at_size = [*curve, rows["n"]]
    is_well_sampled = (FEWER * stored > stored.groupby(at_size).transform("max")) & (
        (stored >= FEW_TRIALS) | (stored.groupby(curve).transform("max") < FEW_TRIALS)
    )
    within = rows["estimate"].between(0.02, 0.98)
    is_traced = (given & within).groupby(at_size).transform("sum") >= TRACING
    is_needed = (within & ~is_traced).where(rows["observable"] == "success", not given.any())
    return rows[given | (is_well_sampled & is_needed)]
