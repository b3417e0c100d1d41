"""Runs with excitatory weights: how many synapses are silent, and how many more can be pruned."""

import numpy as np
import pandas as pd

from compare.analysis import Analysis, largest
from compare.samples import sound
from sparse_perceptron.presets import Analyses


def unpruned(analyses: Analyses) -> list[Analysis]:
    """The runs that follow the dense weights as the load changes."""
    return [analysis for analysis in analyses.values() if not _prunes(analysis)]


def by_coding_level(analyses: Analyses) -> list[tuple[float, Analysis]]:
    """The runs that prune, from the densest code to the sparsest."""
    pruning = filter(_prunes, analyses.values())
    return sorted({float(each.run.model.task["input_rate"]): each for each in pruning}.items(), reverse=True)


def robustness(analysis: Analysis) -> pd.DataFrame:
    """The silent share of the dense weights at each load, by growing ``margin``."""
    silent, margins = (
        largest(sound(analysis.measured(name)).query("protocol == 'dense'")) for name in ("silent", "margin")
    )
    margins = margins.rename(columns={"estimate": "margin", "theory": "margin_theory"})
    return silent.merge(margins[["n", "patterns", "margin", "margin_theory"]]).sort_values("margin")


def fraction_keeping(share: float, rows: pd.DataFrame, column: str = "capacity") -> tuple[float, float]:
    """The φ below which the capacity falls under a share of the dense one, and its standard error.

    ``rows`` has the capacities with their ``error``, the dense one at φ = 1. The answer is interpolated
    between two pruned neighbours, and is NaN without them. It takes the errors as independent.
    """
    if rows.empty:
        return np.nan, np.nan
    fractions, values, errors = rows.sort_values("phi")[["phi", column, "error"]].to_numpy(float).T
    level = share * values[-1]
    below = np.flatnonzero(values[:-1] < level)
    if fractions[-1] < 1 or not below.size or (last := below[-1]) + 2 >= len(values):
        return np.nan, np.nan
    rise, step = values[last + 1] - values[last], fractions[last + 1] - fractions[last]
    part = (level - values[last]) / rise
    error = np.linalg.norm([(1 - part) * errors[last], part * errors[last + 1], share * errors[-1]])
    return float(fractions[last] + part * step), float(error * step / rise)


def _prunes(analysis: Analysis) -> bool:
    return any(protocol.pruned for protocol in analysis.run.model.protocols.values())
