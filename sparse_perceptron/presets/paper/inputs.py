"""Does the capacity after retraining survive inputs that are unequal or correlated?"""

from collections.abc import Iterator

from compare.figures.panel import Panel
from compare.figures.sweeps import parameters
from compare.summary_table import summary_of
from sparse_perceptron.overview import formatted
from sparse_perceptron.presets import Analyses, Illustration, Section

STUDIES = ("spread", "correlation")


def findings(analyses: Analyses) -> list[str]:
    """The capacities of both studies."""
    return [
        "The dense capacity is 2 whatever the covariance, but the capacity after a cut and retraining is not "
        "so universal. `wanda` ranks each weight by its size times the norm of its input.",
        *(formatted(summary_of(analyses[study]), "markdown") for study in STUDIES),
    ]


def capacities(analyses: Analyses) -> Iterator[Panel]:
    """The first panel of each sweep, which is that of the capacity."""
    return (next(parameters(analyses[study])) for study in STUDIES)


SECTION = Section(
    "Inputs",
    findings,
    {"inputs": Illustration(capacities, "The capacity after one cut and retraining, on Gaussian inputs.")},
)
