"""The figures of runs with excitatory weights: silent synapses, and capacity at several coding levels."""

from collections.abc import Iterator

import pandas as pd

from compare.figures.capacity import with_theory
from compare.figures.curves import spread_evenly
from compare.figures.panel import CAPACITY_LABEL, PHI_LABEL, Panel, Series
from compare.figures.series import colour_of, in_panels
from compare.figures.weights import distribution, histograms
from compare.naming import size_name
from compare.summary_table import ranked
from sparse_perceptron.presets import Analyses, Illustration
from sparse_perceptron.presets.neuron.synapses import by_coding_level, robustness, unpruned

SHOWN_LOADS, LARGEST_WEIGHT = 3, 6


def synapses(analyses: Analyses) -> Iterator[Panel]:
    """For each learner the distribution of the dense weights, and then their silent share."""
    silence = Panel("", "margin κ", "share of silent synapses")
    for analysis in unpruned(analyses):
        learner, table, bins = analysis.run.model.learner, robustness(analysis), histograms(analysis.run)
        if table.empty:
            continue
        bins = bins[bins["weight"] < LARGEST_WEIGHT]
        dense = Series("", colour_of(analysis.run.model, "dense"), learner, size_name(table["n"].max()))
        panel = Panel(learner, "weight, in units of the r.m.s.", "density")
        shown = table.iloc[spread_evenly(len(table), SHOWN_LOADS)]
        for _, row in shown.groupby("alpha"):
            series = dense._replace(level=f"α = {row['alpha'].iloc[0]:g}")
            distribution(panel, analysis, series, bins.merge(row[["protocol", "n", "patterns"]]))
            panel.points(series, [0], row, mark="zeros")
        yield panel
        known = table.dropna(subset=["theory", "margin_theory"])
        silence.points(dense, table["margin"], table)
        silence.curve(dense, known["margin_theory"], known["theory"], known["kind"])
    yield silence


def coding_levels(analyses: Analyses) -> Iterator[Panel]:
    """Capacity against φ, with a marker for each coding level."""
    panel = Panel("w ≥ 0", PHI_LABEL, CAPACITY_LABEL)
    for level, analysis in by_coding_level(analyses):
        for _, members in in_panels(analysis.run.model, ranked(analysis)):
            for member in members:
                with_theory(
                    panel, analysis, member._replace(series=member.series._replace(level=f"f = {level:g}"))
                )
    if panel.parts:
        panel.curve(Series("half are silent already"), 0.5, [0, pd.concat(panel.parts)["y"].max()], "guide")
    yield panel


FIGURES = {
    "coding-levels": Illustration(
        coding_levels,
        "The capacity of excitatory weights after one round of pruning. At coding level f, that share of the "
        "inputs and of the outputs is active. The dense weights are at φ = 1.",
    ),
    "synapses": Illustration(
        synapses,
        "Dense excitatory weights as the load falls and their margin κ grows. The large open symbol at 0 "
        "is the share of synapses that are silent, and the rest is the density of the others, up to "
        f"{LARGEST_WEIGHT} r.m.s. The last panel follows that share: `l1` maximises the least field at a "
        "fixed sum of the weights, and `max-margin` at a fixed sum of their squares.",
    ),
}
