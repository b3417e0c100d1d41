"""When does pruning help generalisation, and what is the best φ?"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from compare.analysis import size_name
from sparse_perceptron.presets import Analyses
from sparse_perceptron.presets.teacher.generalisation import best_fractions, errors_of
from sparse_perceptron.presets.wording import Row, agreement, capitalised, listed, with_error

TERMS = (
    "Pruning helps if the error on fresh patterns "
    "falls below that of the dense weights on the same trials, by a test at 1% that allows for the number of "
    "comparisons. The best φ is the best of those tried. Errors are one standard error."
)
AT_EDGE = (
    "† The smallest φ with a sound result. Below it, either none was tried, or too many trials have no "
    "weights to measure: retraining needs the kept weights to store every pattern."
)


def verdict(analyses: Analyses) -> list[str]:
    """The answer for each teacher, from the sparsest up, and then the gain at each load."""
    tables = {each.run.model.task["teacher_density"]: best_fractions(each) for each in analyses.values()}
    tables = dict(sorted(tables.items()))
    paragraphs = [
        listed(
            "When does pruning help generalisation, and what is the best φ?",
            (f"Teacher density {density:g}: {_answer(table)}" for density, table in tables.items()),
        ),
        TERMS,
        *(text for density, table in tables.items() for text in _by_load(float(density), table)),
    ]
    if any((table["is_least"] & table["helps"]).any() for table in tables.values()):
        paragraphs.append(AT_EDGE)
    return [*paragraphs, agreement([], pd.concat(map(errors_of, analyses.values())))]


def _answer(table: pd.DataFrame) -> str:
    untested = set(table.loc[~table["is_tested"], "alpha"]) - set(table.loc[table["helps"], "alpha"])
    table = table[~table["alpha"].isin(untested)]
    if table.empty:
        return "there are too few trials to tell."
    return _gain(table) + (f" At {len(untested)} more loads there are too few trials." if untested else "")


def _gain(table: pd.DataFrame) -> str:
    loads, helped = table["alpha"].unique(), table[table["helps"]]
    if helped.empty:
        least = table.sort_values("change").iloc[0]
        return (
            f"pruning is not seen to help at any of {len(loads)} loads ({_span('α', loads)}). The most "
            f"favourable change in the error is {with_error(least['change'], least['change_stderr'], 4)}."
        )
    best = helped.sort_values("estimate").drop_duplicates("alpha")
    top = best.assign(ratio=best["change"] / best["dense"]).sort_values("ratio").iloc[0]
    return (
        f"pruning helps at {len(best)} of {len(loads)} loads ({_span('α', best['alpha'])}), and is best at "
        f"{_span('φ', best['phi'])}. It removes up to {-top['ratio']:.0%} of the error, at "
        f"α = {top['alpha']:g} and φ = {top['phi']:g} ({top['title']}). That mask holds "
        f"{top['recovered']:.0%} of the teacher's inputs, where a random one holds {100 * top['phi']:g}%."
    )


def _by_load(density: float, table: pd.DataFrame) -> Iterator[str]:
    for title, rows in table.groupby("title", sort=False):
        if rows["helps"].any():
            heading = f"{capitalised(str(title))}, teacher density {density:g}"
            yield listed(f"{heading}, {size_name(rows['n'].max())}:", map(_line, rows.to_dict("records")))


def _line(row: Row) -> str:
    if not row["is_tested"]:
        return f"α = {row['alpha']:g}: there are too few trials to tell."
    if not row["helps"]:
        return f"α = {row['alpha']:g}: no gain is seen on the dense {row['dense']:.3f}."
    remarks = {
        f"theory {row['theory']:.3f}": np.isfinite(row["theory"]),
        f"theory prefers φ = {row['theory_phi']:g}": abs(row["theory_phi"] - row["phi"]) > 0,
        f"{_span('φ', [row['phi_low'], row['phi_high']])} do as well": row["phi_low"] < row["phi_high"],
    }
    text = "; ".join(remark for remark, applies in remarks.items() if applies)
    return (
        f"α = {row['alpha']:g}: from {row['dense']:.3f} to {with_error(row['estimate'], row['stderr'])} "
        f"at φ = {row['phi']:g}{'†' if row['is_least'] else ''}" + (f" ({text})." if text else ".")
    )


def _span(name: str, values: "Sequence[float] | pd.Series[float] | np.ndarray") -> str:
    low, high = min(values), max(values)
    return f"{name} = {low:g} to {high:g}" if high > low else f"{name} = {low:g}"
