"""Figures of how the transition depends on the size."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from compare.analysis import Analysis, nearest
from compare.figures.panel import PHI_LABEL, Panel, Series, titled
from compare.figures.selection import means_to_draw
from compare.figures.series import in_one_panel, one_by_one, phi_name
from compare.naming import size_name
from compare.predictions import Predicted
from compare.variants import Variant

HALF_LABEL = "load α of 50% success"
NUDGE = 0.012  # in φ, between series whose bars would cover each other


def extrapolation(analysis: Analysis) -> Iterator[Panel]:
    """For each protocol the fit at one φ, and last every limit less its prediction."""
    fitted = [each for each in one_by_one(analysis, analysis.capacities) if each.rows["slope"].notna().any()]
    for series, variant, rows in fitted:
        limit = nearest(rows.dropna(subset="slope"), "phi", analysis.phi).iloc[0]
        panel = Panel(titled(series.name, phi_name(analysis, variant, limit["phi"])), "1000 / N", HALF_LABEL)
        _fit(panel, series, rows[rows["phi"] == limit["phi"]], limit)
        yield panel
    residuals = Panel("every limit", PHI_LABEL, "limit − theory", joins=False)
    limits = [(variant, rows.dropna(subset=["slope", "theory"])) for _, variant, rows in fitted]
    for place, (series, _, rows) in enumerate(in_one_panel(analysis.run.model, limits)):
        less = rows.assign(**{key: rows[key] - rows["theory"] for key in ("capacity", "low", "high")})
        residuals.points(series, less["phi"], less, "capacity", nudge=NUDGE * (place - (len(fitted) - 1) / 2))
    if sum(map(len, residuals.parts)) > 1:
        residuals.curve(Series(), [0, 1.05], 0, "guide")
        yield residuals


def collapse(analysis: Analysis) -> Iterator[Panel]:
    """Success against the distance from the fitted limit, scaled by the fitted power of N."""
    means = means_to_draw(analysis, "success")
    for series, variant, limits in one_by_one(analysis, analysis.capacities.dropna(subset="width_exponent")):
        limit, rows = nearest(limits, "phi", analysis.phi).iloc[0], variant.rows(means)
        rows, power = rows[rows["phi"] == limit["phi"]], limit["width_exponent"]
        title = titled(
            series.name,
            phi_name(analysis, variant, limit["phi"]),
            rf"$\alpha_c$ = {limit['capacity']:.3f}",
            f"x = {power:.2f} ± {limit['width_exponent_stderr']:.2f}",
            "in doubt" if limit["doubtful"] else "",
        )
        panel = Panel(title, r"(α − $\alpha_c$) × N$^x$", "success probability", joins=False)
        rows = rows.assign(x=(rows["patterns"] / rows["n"] - limit["capacity"]) * rows["n"] ** power)
        reach = 1.3 * rows.loc[rows["estimate"].between(0.02, 0.98), "x"].abs().max()
        for _, size in rows[rows["x"].abs() <= reach].groupby("n"):
            panel.points(series._replace(level=size_name(size["n"].iloc[0])), size["x"], size)
        yield panel


def decline(analysis: Analysis) -> Iterator[Panel]:
    """The 50% load with unchanged weights, against N."""
    table = analysis.capacities.query("phi < 1 and tolerance == 0").dropna(subset="trials")
    for series, variant, ours in one_by_one(analysis, table):
        if analysis.retrains(variant) or ours.dropna(subset="capacity")["n"].nunique() < 2:
            continue
        panel = Panel(f"{series.name}, no error allowed", "inputs N", HALF_LABEL, "log")
        for _, rows in ours.groupby("phi"):
            phi, least = rows["phi"].iloc[0], rows["n"].min()
            level = series._replace(level=f"φ = {phi:g}")
            panel.points(level, rows["n"], rows, "capacity")
            if rows["theory"].notna().any():
                sizes = np.geomspace(least, 1e6, 24).round(-1).clip(least)
                panel.prediction(level, sizes, partial(_at_size, analysis, variant, phi))
        yield panel


def _fit(panel: Panel, series: Series, rows: pd.DataFrame, limit: "pd.Series[float]") -> None:
    """The line spans the sizes that were fitted: the largest, and two more than its degrees of freedom."""
    x = 1000 / rows["n"]
    panel.points(series, x, rows, "capacity", np.where(x > 0, "open", "points"))
    used = x[(x > 0) & (rows["stderr"] > 0)].nsmallest(int(limit["dof"]) + 2)
    ends = np.array([0, used.max()])
    panel.curve(series, ends, limit["capacity"] + limit["slope"] * ends / 1000, "fit")
    if np.isfinite(limit["theory"]):
        panel.curve(series, [0, x.max()], limit["theory"], limit["kind"])


def _at_size(analysis: Analysis, variant: Variant, phi: float, size: float) -> Predicted:
    return analysis.predictor.capacity(variant, phi, int(size))
