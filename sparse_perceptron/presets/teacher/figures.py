"""The figures of runs that differ in their teacher's density."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from compare.analysis import Analysis, nearest, size_name
from compare.figures.curves import SPARSE, bayes_floor
from compare.figures.panel import LOAD_LABEL, PHI_LABEL, Panel, Series
from compare.figures.series import one_by_one
from compare.samples import FEWEST_QUOTED, sound
from sparse_perceptron.presets import Analyses, Illustration
from sparse_perceptron.presets.teacher import lasso
from sparse_perceptron.presets.teacher.generalisation import best_fractions, by_density, errors_of

ERROR_LABEL = "generalisation error"
SHOWN_LOADS = (1.0, 3.0)


def error_against_phi(analyses: Analyses) -> Iterator[Panel]:
    """A panel for each teacher, at two loads."""
    loads = errors_of(analyses["main"])
    for load in sorted({nearest(loads, "alpha", each)["alpha"].max() for each in SHOWN_LOADS}):
        for density, analysis in by_density(analyses).items():
            errors = nearest(errors_of(analysis), "alpha", load)
            errors = errors[errors["trials"] >= FEWEST_QUOTED]
            title = f"teacher density {density:g}, α = {errors['alpha'].max():g}"
            panel = Panel(title, PHI_LABEL, ERROR_LABEL, "log")
            for series, variant, rows in one_by_one(analysis, errors):
                _on_theory(panel, series, rows["phi"], rows)
                if not analysis.prunes(variant):
                    panel.curve(
                        Series("level of the dense weights"),
                        [errors["phi"].min(), 1],
                        rows["estimate"].iloc[0],
                        "guide",
                    )
            _floor(panel, analysis, errors, [errors["phi"].min(), 1], errors["alpha"].max())
            yield panel


def error_against_load(analyses: Analyses) -> Iterator[Panel]:
    """For each teacher the error at the best φ, and below it that φ."""
    below = []
    for density, analysis in by_density(analyses).items():
        title, best = f"teacher density {density:g}", best_fractions(analysis)
        panel = Panel(title, LOAD_LABEL, "error at the best φ")
        below.append(Panel(title, LOAD_LABEL, "best φ of those tried", joins=False))
        for series, variant, rows in one_by_one(analysis, sound(errors_of(analysis))):
            if analysis.prunes(variant):
                ours = best[best["protocol"] == variant.name]
                rows, helped = rows.merge(ours[["alpha", "phi"]]).sort_values("alpha"), ours[ours["helps"]]
                fractions = helped.rename(columns={"phi_low": "low", "phi_high": "high"})
                below[-1].points(series, helped["alpha"], fractions, "phi")
            _on_theory(panel, series, rows["alpha"], rows)
        loads = errors_of(analysis)["alpha"]
        _floor(panel, analysis, sound(errors_of(analysis)), [*np.geomspace(loads.min(), loads.max(), SPARSE)])
        yield panel
    yield from below


FIGURES = {
    "generalisation-phi": Illustration(
        error_against_phi,
        "The error on fresh patterns against the fraction kept. The thin line is that of the dense weights. "
        f"Retraining needs kept weights that can store the patterns: a mean over fewer than {FEWEST_QUOTED} "
        "such trials is not drawn.",
    ),
    "generalisation-load": Illustration(
        error_against_load,
        "Above: the error against the load, with each protocol at the best φ of those tried. Below: that φ, "
        "where pruning helps. Its bar spans the φ that are not worse by two standard errors. The "
        "steps are those of the grid of φ. `tables/best-phi.csv` also has the choice that theory makes.",
    ),
    "lasso": Illustration(
        lasso.against_load,
        "The logistic loss with a ridge alone, after pruning and refitting, and with the lasso. Each point "
        "is at the best penalty and φ of those tried, and the theory is joined up from its values there.",
    ),
}


def _floor(panel: Panel, analysis: Analysis, rows: pd.DataFrame, x: list[float], load: float = 0) -> None:
    """The Bayes-optimal error: at one load if that is given, and else at the loads ``x``."""
    members = one_by_one(analysis, rows)
    bayes_floor(panel, analysis, members, np.unique(x), lambda variant, value: (variant, load or value))


def _on_theory(panel: Panel, series: Series, x: "pd.Series[float]", rows: pd.DataFrame) -> None:
    """The theory is joined up from its values at the points."""
    panel.points(series._replace(detail=size_name(rows["n"].max())), x, rows)
    known = rows["theory"].notna()
    panel.curve(series, x[known], rows["theory"][known], rows["kind"][known])
