"""When does pruning help generalisation, and what is the best φ?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sparse_perceptron.presets import Analyses
from sparse_perceptron.presets.teacher import lasso
from sparse_perceptron.presets.teacher.generalisation import best_fractions, by_density, errors_of
from sparse_perceptron.presets.wording import UNDECIDED, agreement, listed, plus_minus

TERMS = (
    "Pruning helps if the error on fresh patterns "
    "falls below that of the dense weights on the same trials, by a test at 1% that allows for the number of "
    "comparisons. The best φ is the best of those tried. Errors are one standard error. "
    "`tables/best-phi.csv` has each load."
)
AT_EDGE = (
    "At some loads the best φ is the smallest with a sound result. Below it, either none was tried, or too "
    "many trials have no weights to measure: retraining needs the kept weights to store every pattern."
)


def verdict(analyses: Analyses) -> list[str]:
    """The answer for each teacher, from the sparsest up, and then the comparison with the lasso."""
    tables = {density: best_fractions(each) for density, each in by_density(analyses).items()}
    paragraphs = [
        listed(
            "When does pruning help generalisation, and what is the best φ?",
            (f"Teacher density {density:g}: {_answer(table)}" for density, table in tables.items()),
        ),
        TERMS,
    ]
    if any((table["is_least"] & table["helps"]).any() for table in tables.values()):
        paragraphs.append(AT_EDGE)
    estimates = [errors_of(each) for each in by_density(analyses).values()]
    if lasso.STUDY in analyses:
        estimates.append(lasso.best_settings(analyses[lasso.STUDY]))
        paragraphs += lasso.paragraphs(analyses[lasso.STUDY], estimates[-1])
    return [*paragraphs, agreement([], pd.concat(estimates))]


def _answer(table: pd.DataFrame) -> str:
    untested = set(table.loc[~table["is_tested"], "alpha"]) - set(table.loc[table["helps"], "alpha"])
    table = table[~table["alpha"].isin(untested)]
    if table.empty:
        return f"{UNDECIDED}."
    return _gain(table) + (f" At {len(untested)} more loads there are too few trials." if untested else "")


def _gain(table: pd.DataFrame) -> str:
    loads, helped = table["alpha"].unique(), table[table["helps"]]
    if helped.empty:
        least = table.sort_values("change").iloc[0]
        return (
            f"pruning is not seen to help at any of {len(loads)} loads ({_span('α', loads)}). The most "
            f"favourable change in the error is {plus_minus(least['change'], least['change_stderr'], 4)}."
        )
    best = helped.sort_values("estimate").drop_duplicates("alpha")
    top = best.assign(ratio=best["change"] / best["dense"]).sort_values("ratio").iloc[0]
    return (
        f"pruning helps at {len(best)} of {len(loads)} loads ({_span('α', best['alpha'])}), and is best at "
        f"{_span('φ', best['phi'])}. It removes up to {-top['ratio']:.0%} of the error, at "
        f"α = {top['alpha']:g} and φ = {top['phi']:g} ({top['title']}). That mask holds "
        f"{top['recovered']:.0%} of the teacher's inputs, where a random one holds {100 * top['phi']:g}%."
    )


def _span(name: str, values: "Sequence[float] | pd.Series[float] | np.ndarray") -> str:
    low, high = min(values), max(values)
    return f"{name} = {low:g} to {high:g}" if high > low else f"{name} = {low:g}"
