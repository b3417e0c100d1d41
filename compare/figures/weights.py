"""The figure of the weights: their distribution, and how much of the vector survives pruning."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from compare.analysis import Analysis, largest, nearest
from compare.figures.curves import FEWEST, at_load, is_costly
from compare.figures.loads import LABELS
from compare.figures.panel import PHI_LABEL, Panel, Series, titled
from compare.figures.selection import is_given, means_to_draw
from compare.figures.series import in_one_panel, one_by_one, phi_name, without_controls
from compare.intervals import mean_interval
from compare.naming import size_name
from compare.samples import is_selected
from compare.variants import Variant
from simulate import Run
from simulate.store import CELL

SHOWN_LOAD = 0.5


def weights(analysis: Analysis) -> Iterator[Panel]:
    """A histogram for each protocol that stored some, and the overlap with the dense weights against φ."""
    for series, variant, bins in one_by_one(analysis, _well_sampled(analysis.run)):
        if not variant.required_margin:
            bins = largest(nearest(nearest(bins, "phi", analysis.phi), "alpha", SHOWN_LOAD))
            size, load, phi = bins.iloc[0][["n", "alpha", "phi"]]
            title = titled(series.name, phi_name(analysis, variant, phi))
            panel = Panel(title, "weight, in units of the r.m.s.", "density")
            distribution(panel, analysis, series._replace(detail=f"{size_name(size)}, α = {load:.3g}"), bins)
            yield panel
    yield _overlaps(analysis)


def histograms(run: Run) -> pd.DataFrame:
    """The run's histograms, ``doubtful`` in the cells where they are a selected sample."""
    cells = run.rows.groupby(CELL, observed=True, as_index=False)["errors"].agg(["count", "size"])
    return run.histograms.merge(cells[CELL].assign(doubtful=is_selected(cells["count"], cells["size"])))


def distribution(panel: Panel, analysis: Analysis, series: Series, bins: pd.DataFrame) -> None:
    """The `histograms` of one cell, with errors from their scatter between trials, on their theory."""
    first, variant = bins.iloc[0], Variant.of(analysis.run.model, bins.iloc[0])
    size, count, kept, width = first[["n", "patterns", "kept", "width"]]
    counts = bins.pivot(index="trial", columns="weight", values="count")
    edges = np.arange(counts.columns.min() - width / 2, counts.columns.max() + width, width)
    centres = edges[:-1] + width / 2
    density = counts.reindex(columns=centres).fillna(0) / (size * width)
    table = pd.DataFrame({"estimate": density.mean(), "trials": len(density), "doubtful": first["doubtful"]})
    table["low"], table["high"] = mean_interval(density.mean(), density.sem(), len(density))
    panel.points(series, centres, table)
    predicted = analysis.predictor.density(variant, count / size, kept / size, edges.tolist())
    if predicted is not None:
        panel.curve(series, centres, predicted, "asymptotic")


def _well_sampled(run: Run) -> pd.DataFrame:
    """Each stage of a run with a precision leaves a few histograms, at whichever load it then measured.

    Those, and the selected samples at a transition, are shown only if there are no others.
    """
    bins = histograms(run)
    bins = bins[given] if (given := is_given(run, bins)).any() else bins
    bins = bins if bins["doubtful"].all() else bins[~bins["doubtful"]]
    trials = bins.groupby(CELL, observed=True)["trial"].transform("nunique")
    kept: pd.DataFrame = bins[2 * trials > trials.max()]
    return kept


def _overlaps(analysis: Analysis) -> Panel:
    """Each protocol at the load where it has the most values of φ. A lone point is left out beside curves."""
    panel = Panel("", PHI_LABEL, LABELS["overlap"])
    measured = without_controls(analysis, means_to_draw(analysis, "overlap"))
    found = [(variant, _most_fractions(rows)) for variant, rows in measured if not variant.required_margin]
    found = [(variant, rows) for variant, rows in found if len(rows) > 1] or found
    for series, variant, rows in in_one_panel(analysis.run.model, found):
        size, load = int(rows["n"].iloc[0]), rows["patterns"].iloc[0] / rows["n"].iloc[0]
        panel.points(series._replace(detail=f"{size_name(size)}, α = {load:.3g}"), rows["kept"] / size, rows)
        predict = partial(at_load, analysis, variant, "overlap", size, load)
        if analysis.prunes(variant) and (sample := predict(rows["kept"].iloc[-1] / size)).kind:
            count = FEWEST if is_costly(sample) else 22
            panel.prediction(series, np.linspace(0.15, 1, count) ** 2, predict)
    return panel


def _most_fractions(rows: pd.DataFrame) -> pd.DataFrame:
    """The size and load with the most values of φ; among those, the largest at the load nearest to ½."""
    counts = rows.groupby(["n", "patterns"])["kept"].transform("nunique")
    return largest(nearest(rows[counts == counts.max()], "alpha", SHOWN_LOAD))
