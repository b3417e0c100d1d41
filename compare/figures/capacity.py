"""The headline figure: capacity against φ."""

from collections.abc import Collection, Iterator

import numpy as np

from compare import bounds
from compare.analysis import Analysis
from compare.figures.curves import against_phi, capacity_points
from compare.figures.panel import CAPACITY_LABEL, PHI_LABEL, Panel, Series
from compare.figures.series import Member, in_panels
from compare.figures.style import literal
from compare.naming import model_description
from compare.summary_table import ranked

CEILING, DENSE = Series("best mask (estimate)"), Series("all weights")
CEILING_FRACTIONS = (0.005, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


def headline(analysis: Analysis, protocols: Collection[str] | None = None) -> Iterator[Panel]:
    """Each protocol's capacity against φ, under the ceiling. By default every protocol is shown."""
    model = analysis.run.model
    found = [each for each in ranked(analysis) if protocols is None or each[0].protocol in protocols]
    if not any(analysis.prunes(variant) for variant, _ in found):
        return
    for title, members in in_panels(model, found):
        panel = Panel(title, PHI_LABEL, CAPACITY_LABEL, model=literal(model_description(model)))
        for member in members:
            with_theory(panel, analysis, member)
        if (variant := bounds.common(analysis.predictor, [member.variant for member in members])) is not None:
            dense = bounds.dense_capacity(analysis.predictor, variant)
            best = bounds.ceiling(analysis.predictor, variant, CEILING_FRACTIONS)
            panel.curve(CEILING, CEILING_FRACTIONS, best, "estimate", high=dense)
            if np.isnan(best).all():
                panel.curve(DENSE, [0, 1], dense, "guide")
        yield panel


def with_theory(panel: Panel, analysis: Analysis, member: Member) -> None:
    """A variant's capacities against φ, on their curve.

    Unchanged weights have no limit, so their curve is at the size of their points, if they share one. At a
    tolerance, the curve joins the predictions of the points.
    """
    series, variant, rows = member
    capacity_points(panel, series, rows, "phi")
    sizes = rows.dropna(subset="capacity")["n"] if rows["capacity"].notna().any() else rows["n"]
    if not analysis.prunes(variant) or rows["theory"].isna().all():
        return
    if rows["tolerance"].any():
        panel.joined_theory(series, rows, "phi")
    elif analysis.retrains(variant):
        against_phi(panel, series, analysis.predictor, variant, measured=rows["phi"])
    elif sizes.nunique() == 1 and np.isfinite(size := sizes.iloc[0]):
        against_phi(panel, series, analysis.predictor, variant, int(size), rows["phi"])
    else:
        panel.curve(series, rows["phi"], rows["theory"], rows["kind"].ffill().bfill())
