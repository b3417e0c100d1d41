"""The figures of the report. Most are those that `plot` draws of the main run."""

from collections.abc import Callable, Iterable, Iterator

from compare.analysis import default_labels
from compare.figures import catalogue, potential
from compare.figures.overlay import overlaid
from compare.figures.panel import Panel
from sparse_perceptron.presets import Analyses, Illustration


def of_main(name: str) -> Callable[[Analyses], Iterable[Panel]]:
    """A figure of the catalogue, for the main run."""
    return lambda analyses: catalogue.FIGURES[name](analyses["main"])


def overlay(name: str, analyses: Analyses) -> Iterator[Panel]:
    """A figure of the catalogue, for all the runs that have something to show in it."""
    found = [(each, [*catalogue.FIGURES[name](each)]) for each in analyses.values()]
    found = [(each, panels) for each, panels in found if panels]
    labels = default_labels([each for each, _ in found])
    return overlaid({label: panels for label, (_, panels) in zip(labels, found, strict=True)})


def potentials(analyses: Analyses) -> Iterator[Panel]:
    """The potential around each reference."""
    for analysis in analyses.values():
        yield from potential.potential(analysis)


FIGURES = {
    "headline": Illustration(
        of_main("headline"),
        "The load at which half of the trials store every pattern. Filled symbols are limits as N → ∞.",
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
        lambda analyses: overlay("learners", analyses), "Learners and pattern ensembles compared."
    ),
    "paired": Illustration(
        lambda analyses: overlay("paired", analyses), "If only the overlap matters, this difference is zero."
    ),
    "potential": Illustration(
        potentials, "The Franz-Parisi potential and its rate, against sequential Monte Carlo."
    ),
    "phase-diagram": Illustration(
        lambda analyses: potential.phase_diagram(*analyses.values()),
        "Where solutions exist at overlap p with the reference, and where replica symmetry is stable. "
        "Horizontal lines are the overlaps that magnitude pruning gives.",
    ),
}
