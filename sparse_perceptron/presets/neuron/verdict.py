"""Half of the excitatory synapses are silent already: how many more can go?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from compare.analysis import Analysis
from compare.intervals import total_error
from compare.naming import size_name
from compare.summary_table import summary_of
from sparse_perceptron.overview import formatted
from sparse_perceptron.presets import Analyses
from sparse_perceptron.presets.neuron.synapses import by_coding_level, fraction_keeping, robustness, unpruned
from sparse_perceptron.presets.wording import agreement, listed, plus_minus

KEPT_CAPACITY = 0.9
ACTIVE = 0.5  # the share of the synapses that are not silent at capacity
TERMS = (
    "The smallest synapses are removed in one round, and the rest are retrained. φ is the share of all N "
    "synapses that is kept, and at coding level f that share of the inputs and of the outputs is active."
)


def verdict(analyses: Analyses) -> list[str]:
    """The answer and a table for each coding level, and then the silent share before any pruning."""
    levels = by_coding_level(analyses)
    question = (
        "Half of a neuron's excitatory synapses are silent already. How many more can go, for a loss of "
        f"{1 - KEPT_CAPACITY:.0%} of the dense capacity?"
    )
    tables = []
    for level, analysis in levels:
        tables.append(table := summary_of(analysis))
        table["protocol"] += f", f = {level:g}"
    paragraphs = [
        listed(question, (f"f = {level:g}: {_answer(_capacities(analysis))}" for level, analysis in levels)),
        formatted(pd.concat(tables), "markdown"),
        TERMS,
    ]
    if silence := [line for analysis in unpruned(analyses) for line in _silence(analysis)]:
        paragraphs.append(listed("Silent synapses before any pruning, as robustness grows:", silence))
    estimates = pd.concat([analysis.estimates for analysis in unpruned(analyses)])
    return [*paragraphs, agreement(analyses.values(), estimates)]


def _capacities(analysis: Analysis) -> pd.DataFrame:
    """From the dense weights down."""
    parts = [rows for _, rows in analysis.best_capacities()] or [analysis.capacities[:0]]
    table = pd.concat(parts).sort_values("phi", ascending=False)
    return table.assign(error=total_error(table))


def _answer(table: pd.DataFrame) -> str:
    limits = table[(table["n"] == np.inf) & ~table["doubtful"]]
    phi, error = fraction_keeping(KEPT_CAPACITY, limits)
    if np.isnan(phi):
        return "the sound limits of this run do not bracket that loss."
    expected, _ = fraction_keeping(KEPT_CAPACITY, limits, "theory")
    predicted = f" (theory {expected:.2f})" if expected > 0 else ""
    return (
        f"φ can fall to {plus_minus(phi, error, 2)}{predicted}. "
        f"So {ACTIVE - phi:.0%} of all synapses can go beyond the silent half, which is "
        f"{1 - phi / ACTIVE:.0%} of the active ones."
    )


def _silence(analysis: Analysis) -> Iterator[str]:
    if len(table := robustness(analysis)):
        ends = (
            f"At margin {row['margin']:.2f} (α = {row['alpha']:g}) the share is "
            f"{plus_minus(row['estimate'], row['stderr'])}"
            + ("." if np.isnan(row["theory"]) else f"; theory {row['theory']:.3f}.")
            for row in table.iloc[[0, -1]].to_dict("records")
        )
        name = f"{analysis.run.model.learner}, {size_name(table['n'].max())}"
        yield f"{name}. {' '.join(ends)}"
