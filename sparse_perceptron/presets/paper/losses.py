"""What does the cut cost a learner that makes errors anyway?"""

from collections.abc import Iterator

import pandas as pd

from compare.analysis import largest
from compare.figures.curves import against_load, span_of
from compare.figures.loads import LABELS
from compare.figures.panel import LOAD_LABEL, Panel
from compare.figures.series import one_by_one
from compare.naming import learner_name, size_name
from sparse_perceptron.digest import with_error
from sparse_perceptron.output import as_markdown
from sparse_perceptron.presets import Analyses, Illustration, Section

LOSSES = ("square", "logistic", "hinge")
COLUMNS = {"dense": "dense", "magnitude": "cut", "magnitude-retrain": "cut and refitted"}
LOADS = (0.5, 1, 2, 4)


def errors(analyses: Analyses) -> pd.DataFrame:
    """The training errors of each ``loss`` at its largest size, with their predictions."""
    return pd.concat(largest(analyses[loss].measured("error")).assign(loss=loss) for loss in LOSSES)


def findings(analyses: Analyses) -> list[str]:
    """The errors at a few loads, and how far the predictions are from all of them."""
    rows = errors(analyses)
    gaps = (rows["estimate"] - rows["theory"]).abs()
    shown = rows[rows["alpha"].isin(LOADS)]
    shown = shown.assign(
        cell=[
            f"{with_error(100 * row['estimate'], 100 * row['stderr'])} [{100 * row['theory']:.2f}]"
            for row in shown.to_dict("records")
        ]
    )
    table = shown.pivot(index=["loss", "alpha"], columns="protocol", values="cell").loc[[*LOSSES]]
    return [
        "With a ridge, some patterns are wrong at any load, so the cost of pruning is a share of errors. "
        f"These are in %, for φ = {rows['phi'].min():g} and {size_name(rows['n'].max())}, with the "
        f"asymptotic prediction in square brackets. Over {gaps.count()} points, the largest gap is "
        f"{gaps.max():.2%}.",
        as_markdown(table.rename(columns=COLUMNS).reset_index().rename(columns={"alpha": "α"})),
    ]


def against_the_load(analyses: Analyses) -> Iterator[Panel]:
    """A panel for each loss."""
    for analysis in (analyses[loss] for loss in LOSSES):
        rows = largest(analysis.means("error"))
        panel = Panel(learner_name(analysis.run.model), LOAD_LABEL, LABELS["error"])
        for series, _, curve in one_by_one(analysis, rows):
            against_load(panel, series, analysis, curve, span_of(rows))
        yield panel


SECTION = Section(
    "Losses",
    findings,
    {"losses": Illustration(against_the_load, "The share of the training patterns that are wrong.")},
)
