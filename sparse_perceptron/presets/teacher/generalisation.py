"""What pruning does to the error on fresh patterns, and the φ at which it does most good."""

from typing import Any

import numpy as np
import pandas as pd

from compare.analysis import Analysis, largest
from compare.difference_table import differences
from compare.samples import sound
from compare.variants import Variant
from sparse_perceptron.presets import Analyses
from sparse_perceptron.presets.wording import is_tested

COLUMNS = [
    *("protocol", "n", "alpha", "trials", "dense", "phi", "phi_low", "phi_high", "theory_phi", "is_least"),
    *("estimate", "stderr", "theory", "change", "change_stderr", "helps", "is_tested", "recovered", "title"),
]
STANDARD_ERRORS = 2


def by_density(analyses: Analyses) -> dict[float, Analysis]:
    """The runs with dense max-margin weights to compare with, from the sparsest teacher up."""
    runs = [each for each in analyses.values() if "dense" in each.run.model.protocols]
    return dict(sorted({float(each.run.model.task["teacher_density"]): each for each in runs}.items()))


def errors_of(analysis: Analysis) -> pd.DataFrame:
    """The rows of `estimates` on generalisation, at the largest size.

    The other rows are left alone, since the theory of success would need the capacity at every φ.
    """
    return analysis.judged(largest(analysis.means("generalisation")))


def best_fractions(analysis: Analysis) -> pd.DataFrame:
    """For each pruning protocol and load, at the largest size: the φ of least generalisation error.

    Only the φ of the run's grid are tried, and none whose mean is in doubt.

    Returns
    -------
    pandas.DataFrame
        On the same trials, every φ outside ``phi_low`` to ``phi_high`` is worse than ``phi`` by more than two
        standard errors. ``is_least`` says that no smaller φ was there to try. ``change`` is the ``estimate``
        less the ``dense`` error, trial by trial. Pruning ``helps`` if `differences` finds that below 0: its
        test allows for the number of comparisons, and so for having chosen the best. Unless ``is_tested``,
        that test has too few trials to find anything.
    """
    if "dense" not in analysis.run.model.protocols:
        return pd.DataFrame()
    errors = sound(errors_of(analysis))
    changes = differences(analysis.run, second="dense").query("observable == 'generalisation'")
    changes = changes.assign(is_tested=is_tested(changes))
    dense = errors[errors["protocol"] == "dense"].set_index("alpha")["estimate"]
    table = [
        _best(analysis, variant, cells, changes[changes["first"] == variant.name]) | {"dense": dense[load]}
        for variant, rows in analysis.variants(errors[errors["phi"] < 1])
        for load, cells in rows[rows["alpha"].isin(dense.index)].groupby("alpha")
    ]
    return pd.DataFrame(table, columns=COLUMNS).astype({"helps": bool, "is_tested": bool})


def _best(analysis: Analysis, variant: Variant, cells: pd.DataFrame, changes: pd.DataFrame) -> dict[Any, Any]:
    best = cells.sort_values("estimate").iloc[0]
    place = ["n", "alpha", "phi"]
    change = changes[(changes[place] == best[place]).all(axis=1)].iloc[0]
    rows = variant.rows(analysis.run.rows)
    rows = rows[(rows["n"] == best["n"]) & (rows["patterns"] == best["patterns"])]
    trials = rows.pivot(index="trial", columns="kept", values="generalisation")[cells["kept"]]
    gaps = trials.sub(trials[best["kept"]], axis=0)
    tied = cells.loc[~(gaps.mean() > STANDARD_ERRORS * gaps.sem()).to_numpy(), "phi"]
    predicted = cells.dropna(subset="theory").sort_values("theory")["phi"]
    return best.to_dict() | {
        "protocol": variant.name,
        "title": variant.title,
        "is_tested": change["is_tested"],
        "phi_low": tied.min(),
        "phi_high": tied.max(),
        "theory_phi": next(iter(predicted), np.nan),
        "is_least": best["phi"] == cells["phi"].min(),
        "change": change["difference"],
        "change_stderr": change["stderr"],
        "helps": change["differs"] and change["difference"] < 0,
        "recovered": rows.loc[rows["kept"] == best["kept"], "recovered"].mean(),
    }
