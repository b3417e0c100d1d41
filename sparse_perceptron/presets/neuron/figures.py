"""The figures of runs with excitatory weights: silent synapses, and capacity at several coding levels."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from compare.analysis import size_name
from compare.figures.capacity import reported, with_theory
from compare.figures.panel import CAPACITY_LABEL, GREY, PHI_LABEL, Panel
from compare.figures.weights import distribution, histograms
from sparse_perceptron.presets import Analyses, Illustration
from sparse_perceptron.presets.neuron.synapses import by_coding_level, robustness, unpruned

SHOWN_LOADS, LARGEST_WEIGHT = 3, 6


def synapses(analyses: Analyses) -> Iterator[Panel]:
    silence = Panel("", "margin κ", "share of silent synapses")
    for place, analysis in enumerate(unpruned(analyses)):
        learner, table, bins = analysis.run.model.learner, robustness(analysis), histograms(analysis.run)
        if table.empty:
            continue
        bins = bins[bins["weight"] < LARGEST_WEIGHT]
        size = size_name(table["n"].max())
        panel = Panel(learner, "weight, in units of the r.m.s.", "density", legend="inside", detail=size)
        shown = table.iloc[np.unique(np.linspace(0, len(table) - 1, SHOWN_LOADS).round().astype(int))]
        for colour, (_, row) in enumerate(shown.groupby("margin")):
            name = "α = {alpha:g}, κ = {margin:.2f}".format(**row.iloc[0])
            distribution(panel, analysis, name, colour, bins.merge(row[["protocol", "n", "patterns"]]))
            panel.points(name, colour, [0], row, mark="open")
        yield panel
        colour, known = SHOWN_LOADS + place, table.dropna(subset=["theory", "margin_theory"])
        silence.points(f"{learner}, {size}", colour, table["margin"], table)
        silence.curve(f"{learner}, {size}", colour, known["margin_theory"], known["theory"], known["kind"])
    yield silence


def coding_levels(analyses: Analyses) -> Iterator[Panel]:
    panel = Panel("w ≥ 0, magnitude, retrained", PHI_LABEL, CAPACITY_LABEL)
    for colour, (level, analysis) in enumerate(by_coding_level(analyses)):
        for variant, rows in reported(analysis):
            with_theory(panel, f"f = {level:g}", colour, analysis, variant, rows)
    if panel.parts:
        panel.curve("half are silent already", GREY, 0.5, [0, pd.concat(panel.parts)["y"].max()], "guide")
    yield panel


FIGURES = {
    "coding-levels": Illustration(
        coding_levels,
        "The capacity of excitatory weights after one round of pruning. At coding level f, that share of the "
        "inputs and of the outputs is active. The dense weights are at φ = 1.",
    ),
    "synapses": Illustration(
        synapses,
        "Dense excitatory weights as the load falls and their margin κ grows. The open symbol at 0 is the "
        "share of synapses that are silent, and the rest is the density of the others, up to "
        f"{LARGEST_WEIGHT} r.m.s. The last panel follows that share: `l1` maximises the least field at a "
        "fixed sum of the weights, and `max-margin` at a fixed sum of their squares.",
    ),
}
