"""The figures of runs that differ in their teacher's density."""

from collections.abc import Iterator

import numpy as np

from compare.analysis import Analysis, nearest
from compare.figures.curves import SPARSE, bayes_floor, on_own_theory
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
            yield _at_load(analysis, density, load)


def _at_load(analysis: Analysis, density: float, load: float) -> Panel:
    errors = nearest(errors_of(analysis), "alpha", load)
    errors = errors[errors["trials"] >= FEWEST_QUOTED]
    load, ends = errors["alpha"].max(), [errors["phi"].min(), 1]
    panel = Panel(f"teacher density {density:g}, α = {load:g}", PHI_LABEL, ERROR_LABEL, "log")
    members = [*one_by_one(analysis, errors)]
    for series, variant, rows in members:
        on_own_theory(panel, series, rows, "phi")
        if not analysis.prunes(variant):
            panel.curve(Series("level of the dense weights"), ends, rows["estimate"].iloc[0], "guide")
    bayes_floor(panel, analysis, members, np.unique(ends), lambda variant, _: (variant, load))
    return panel


def error_against_load(analyses: Analyses) -> Iterator[Panel]:
    """For each teacher the error at the best φ, and below it that φ."""
    below = []
    for density, analysis in by_density(analyses).items():
        title, best = f"teacher density {density:g}", best_fractions(analysis)
        panel = Panel(title, LOAD_LABEL, "error at the best φ")
        below.append(Panel(title, LOAD_LABEL, "best φ of those tried", joins=False))
        errors = errors_of(analysis)
        members = [*one_by_one(analysis, sound(errors))]
        for series, variant, rows in members:
            if analysis.prunes(variant):
                ours = best[best["protocol"] == variant.name]
                rows, helped = rows.merge(ours[["alpha", "phi"]]).sort_values("alpha"), ours[ours["helps"]]
                fractions = helped.rename(columns={"phi_low": "low", "phi_high": "high"})
                below[-1].points(series, helped["alpha"], fractions, "phi")
            on_own_theory(panel, series, rows, "alpha")
        loads = np.unique(np.geomspace(errors["alpha"].min(), errors["alpha"].max(), SPARSE))
        bayes_floor(panel, analysis, members, loads)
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
