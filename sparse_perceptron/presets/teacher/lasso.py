"""Pruning against the lasso, with noisy labels and at loads above capacity."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from compare import bounds
from compare.analysis import Analysis, largest
from compare.difference_table import differences_in, pairs_of
from compare.figures.curves import BAYES, SPARSE, on_own_theory
from compare.figures.panel import LOAD_LABEL, Panel, Series
from compare.variants import Variant
from sparse_perceptron.presets import Analyses
from sparse_perceptron.presets.wording import UNDECIDED, is_tested, listed, plus_minus

STUDY = "lasso"
COLOURS = {"ridge": 0, "lasso": 1, "pruned": 2}
COMPARISON = ["difference", "difference_stderr", "differs", "is_tested"]
COLUMNS = [
    *("protocol", "label_noise", "ridge", "lasso", "n", "alpha", "phi", "trials", "estimate", "low", "high"),
    *("stderr", "theory", "kind", "agreement", "bayes", "capacity", *COMPARISON),
]
TERMS = (
    "Each method fits the logistic loss, at the best of the penalties and φ that were tried. The test allows "
    "for that choice. `tables/lasso.csv` has each load."
)


def best_settings(analysis: Analysis) -> pd.DataFrame:
    """For each label noise, load and protocol: the row of `estimates` with the least generalisation error.

    The rows of ``pruned`` have its ``difference`` from the lasso on the same trials, and whether it
    ``differs``, by a test that allows for every pair of settings. ``bayes`` is the least possible error,
    and ``capacity`` the predicted load up to which the labels are separable. Other runs give an empty table.
    """
    run = analysis.run
    if "lasso" not in run.model.protocols:
        return pd.DataFrame()
    rows = largest(analysis.means("generalisation").query("not doubtful"))
    best = rows.loc[rows.groupby(["label_noise", "alpha", "protocol"])["estimate"].idxmin()]
    best = analysis.judged(best)
    variants = [Variant.of(run.model, row) for row in best.to_dict("records")]
    best["first"] = [variant.name for variant in variants]
    best["bayes"] = [
        bounds.bayes_error(analysis.predictor, *each) for each in zip(variants, best["alpha"], strict=True)
    ]
    best["capacity"] = [bounds.dense_capacity(analysis.predictor, variant) for variant in variants]
    lassos = best[best["protocol"] == "lasso"].rename(columns={"first": "second"})
    gaps = differences_in(run, "generalisation", pairs_of(run, "pruned", "lasso"))
    gaps = gaps.assign(is_tested=is_tested(gaps), difference_stderr=gaps["stderr"])
    place = ["first", "n", "alpha", "phi"]
    gaps = gaps.merge(lassos[["second", "n", "alpha"]])
    return best.merge(gaps[[*place, *COMPARISON]], how="left")[COLUMNS]


def against_load(analyses: Analyses) -> Iterator[Panel]:
    """A panel for each label noise, with each method at its best."""
    if (analysis := analyses.get(STUDY)) is None:
        return
    predictor = analysis.predictor
    for noise, table in best_settings(analysis).groupby("label_noise"):
        panel = Panel(f"label noise {noise:g}", LOAD_LABEL, "generalisation error")
        for name, rows in table.groupby("protocol"):
            on_own_theory(panel, Series(str(name), COLOURS[str(name)]), rows, "alpha")
        loads = np.unique(np.geomspace(table["alpha"].min(), table["alpha"].max(), SPARSE))
        variant = Variant("lasso", (("label_noise", table["label_noise"].max()),))
        panel.curve(
            BAYES, loads, [bounds.bayes_error(predictor, variant, load) for load in loads], "asymptotic"
        )
        yield panel


def paragraphs(analysis: Analysis, best: pd.DataFrame) -> list[str]:
    """Which of pruning and the lasso generalises better at each label noise, from `best_settings`."""
    density = analysis.run.model.task["teacher_density"]
    lines = (f"Label noise {noise:g}: {_line(rows)}" for noise, rows in best.groupby("label_noise"))
    return [listed(f"Does pruning beat the lasso, at teacher density {density:g}?", lines), TERMS]


def _line(table: pd.DataFrame) -> str:
    rows = table[table["protocol"] == "pruned"].astype({"differs": bool, "is_tested": bool})
    outcomes = np.select(
        [rows["differs"] & (rows["difference"] < 0), rows["differs"], rows["is_tested"]],
        ["pruning is better", "the lasso is better", "no difference is seen"],
        UNDECIDED,
    )
    answer = "; ".join(
        f"{outcome} at α = {', '.join(f'{load:g}' for load in loads)}"
        for outcome, loads in rows["alpha"].groupby(outcomes, sort=False)
    )
    last = table[table["alpha"] == table["alpha"].max()].sort_values("estimate")
    load, capacity, floor = last.iloc[0][["alpha", "capacity", "bayes"]]
    errors = ", ".join(
        f"{row['protocol']} {plus_minus(row['estimate'], row['stderr'])}" for row in last.to_dict("records")
    )
    above = f", above the predicted capacity of {capacity:.2f}," if load > capacity else ""
    return f"{answer}. At α = {load:g}{above} the errors are: {errors}; Bayes-optimal {floor:.3f}."
