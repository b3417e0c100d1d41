"""The figures of the report. Most are those that `plot` draws of the main run."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pandas as pd

from compare.analysis import Analysis
from compare.figures import capacity, catalogue, learners, potential
from compare.figures.overlay import overlaid
from compare.figures.panel import Panel, Series, titled
from compare.figures.series import colour_of
from compare.naming import size_name
from sparse_perceptron.presets import Analyses, Illustration

STORY = {
    "magnitude-retrain": ("largest, retrained", 0.27, "below"),
    "random-retrain": ("random, retrained", 0.55, "above"),
    "magnitude": ("largest, unchanged", 0.62, "below"),
}
"""The protocols of the headline figure, each with its label and where on its curve that goes."""


def headline(analyses: Analyses) -> Iterator[Panel]:
    """The ceiling, what retraining keeps, what unchanged weights keep, and the random baseline."""
    model = analyses["main"].run.model
    for panel in capacity.headline(analyses["main"], STORY):
        drawn = pd.concat(panel.parts)
        for protocol, (text, phi, side) in STORY.items():
            if protocol in model.protocols and len(
                rows := drawn[drawn["colour"] == colour_of(model, protocol)]
            ):
                size = rows["detail"].max()
                text = text if size == size_name(np.inf) else titled(text, size)
                panel.label(Series(*rows.iloc[0][["series", "colour"]]), text, phi, side)
        panel.label(capacity.CEILING, "ceiling: the best mask", 0.27, "above")
        yield panel


def of_main(name: str) -> Callable[[Analyses], Iterable[Panel]]:
    """A figure of the catalogue, for the main run."""
    return lambda analyses: catalogue.FIGURES[name](analyses["main"])


def compared(analyses: Analyses) -> dict[str, Analysis]:
    """The main run and those with a paired test, by their learner and patterns."""
    return catalogue.by_default_label(
        [each for name, each in analyses.items() if name == "main" or len(each.paired)]
    )


def paired(analyses: Analyses) -> Iterator[Panel]:
    """The paired test of each learner and ensemble."""
    return overlaid({label: learners.paired(each) for label, each in compared(analyses).items()})


def potentials(analyses: Analyses) -> Iterator[Panel]:
    """The potential around each reference."""
    for analysis in analyses.values():
        yield from potential.potential(analysis)


FIGURES = {
    "headline": Illustration(
        headline,
        "The load at which half of the trials store every pattern. Filled symbols are limits as N → ∞. No "
        "mask is expected to reach the shaded area.",
    ),
    "success": Illustration(
        of_main("success"),
        "The probability of storing every pattern. A dotted curve takes its width from the fluctuations of "
        "the margin.",
    ),
    "error-margin": Illustration(
        of_main("error-margin"),
        "Means over the separable trials, at the loads where at least 90% of the trials are.",
    ),
    "weights": Illustration(
        of_main("weights"), "The distribution of the non-zero weights, and the overlap with the dense vector."
    ),
    "extrapolation": Illustration(
        of_main("extrapolation"),
        "The 50% load at each size (open), its fit in 1/N, and the limit (filled) on its prediction. In the "
        "panel of every limit, the series are shifted sideways to keep their bars apart.",
    ),
    "collapse": Illustration(
        of_main("collapse"),
        "Success against the distance from the fitted capacity, scaled by the fitted width exponent.",
    ),
    "decline": Illustration(
        of_main("decline"),
        "The 50% load with unchanged weights and no error allowed. Theory has it fall to 0.",
    ),
    "learners": Illustration(
        lambda analyses: learners.learners(compared(analyses)), "Learners and pattern ensembles compared."
    ),
    "paired": Illustration(paired, "If only the overlap matters, this difference is zero."),
    "potential": Illustration(
        potentials, "The Franz-Parisi potential and its rate, against sequential Monte Carlo."
    ),
    "phase-diagram": Illustration(
        potential.phase_diagram,
        "Where solutions exist at overlap p with the reference, and where replica symmetry is stable. "
        "Horizontal lines are the overlaps that magnitude pruning gives.",
    ),
}
