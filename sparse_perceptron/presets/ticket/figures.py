"""Errors and their paired differences, against the training after the cut."""

from collections.abc import Iterator

import pandas as pd

from compare.analysis import Analysis
from compare.bounds import bayes_error
from compare.figures.curves import BAYES, on_own_theory
from compare.figures.panel import Panel, Series
from compare.figures.series import colour_of
from sparse_perceptron.presets import Analyses, Illustration
from sparse_perceptron.presets.ticket.comparisons import MEASURES, errors_of, measure_of, paired, task_name


def errors(analyses: Analyses) -> Iterator[Panel]:
    """A panel for each run, with every protocol."""
    for analysis in analyses.values():
        rows = errors_of(analysis)
        panel = _panel(analysis, rows, "estimate", MEASURES[measure_of(analysis)])
        variant, _ = next(analysis.variants(rows))
        floor = bayes_error(analysis.predictor, variant, rows["alpha"].max())
        panel.curve(BAYES, [rows["epochs"].min(), rows["epochs"].max()], floor, "asymptotic")
        yield panel


def differences(analyses: Analyses) -> Iterator[Panel]:
    """For each run the cost of an earlier mask, and below it that of a fresh start."""
    for is_fresh in (False, True):
        for analysis in analyses.values():
            rows = paired(analysis)
            rows = rows[(rows["protocol"] == "late-fresh") == is_fresh]
            panel = _panel(analysis, rows, "difference", f"excess {MEASURES[measure_of(analysis)]}")
            panel.curve(Series(), [rows["epochs"].min(), rows["epochs"].max()], 0, "guide")
            yield panel


FIGURES = {
    "errors": Illustration(
        errors,
        "The error of each protocol against its training after the cut. `unpruned` trains all the weights "
        "from the same start for that long. The theory is joined up from its values at the points.",
    ),
    "differences": Illustration(
        differences,
        "Differences on the same trials from the late mask with rewound weights, which is the better one "
        "above zero. Top: masks chosen earlier. Bottom: the same mask with fresh weights. The theory has a "
        "numerical error of its own, which is in `tables/differences.csv`.",
    ),
}


def _panel(analysis: Analysis, table: pd.DataFrame, y: str, y_label: str) -> Panel:
    title = f"{task_name(analysis)}, α = {table['alpha'].max():g}, φ = {table['phi'].min():g}"
    panel = Panel(title, "epochs after the cut", y_label, "log")
    for name, rows in table.groupby("protocol", sort=False):
        series = Series(str(name), colour_of(analysis.run.model, str(name)))
        on_own_theory(panel, series, rows, "epochs", y)
    return panel
