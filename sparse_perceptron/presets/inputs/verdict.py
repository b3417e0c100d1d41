"""Does capacity stay near 2 on structured inputs, and which criterion should be used?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from compare.samples import sound
from sparse_perceptron.presets import Analyses
from sparse_perceptron.presets.inputs.tables import AXES, PHI, capacities_of, errors_of, leads
from sparse_perceptron.presets.paper.verdict import NEAR
from sparse_perceptron.presets.wording import UNDECIDED, Row, agreement, listed, plus_minus

TOO_FEW = f"{UNDECIDED.capitalize()}."


def verdict(analyses: Analyses) -> list[str]:
    """When capacity stays near 2, the best criterion, the errors of a cut, and the photographs."""
    every = pd.concat(map(capacities_of, analyses.values())).drop_duplicates(["criterion", "phi", "inputs"])
    known = sound(every.dropna(subset="capacity"))
    errors = pd.concat(map(errors_of, analyses.values()), ignore_index=True)
    terms = (
        f"A capacity is the 50% load at N = {every['n'].max():g}, after one cut and retraining, and is "
        f"near 2 if its 95% interval lies above {NEAR:g}. {len(known)} of {len(every)} are measured well "
        "enough to count. Criteria are compared on the same trials, by a test at 1% that allows for the "
        "number of comparisons. Errors are one standard error."
    )
    if known[known["phi"] == PHI].empty:
        return [f"Does capacity stay near 2, and which criterion is best? {TOO_FEW}", terms]
    paragraphs = [_near_two(known), _best(analyses, known), _repair(sound(errors)), _patches(known), terms]
    return [*filter(None, paragraphs), agreement([], errors)]


def _near_two(table: pd.DataFrame) -> str:
    near, lines = table[table["low"] > NEAR], []
    for phi, rows in table.groupby("phi"):
        if (rows["high"] < NEAR).all():
            span = f"{rows['capacity'].min():.2f} to {rows['capacity'].max():.2f}"
            lines.append(f"φ = {phi:g}: no, whatever the criterion and inputs. It is {span}.")
        else:
            lines += [f"φ = {phi:g}, {name}: {_where_near(part)}" for name, part in rows.groupby("criterion")]
    answer = "Not at any φ tried." if (table["high"] < NEAR).all() else TOO_FEW
    if len(near):
        phi = near["phi"].min()
        cases = f"{(near['phi'] == phi).sum()} of {(table['phi'] == phi).sum()} cases"
        answer = f"It does at φ = {phi:g}, in {cases}, and is not seen to at any smaller φ tried."
    return listed(f"Does capacity stay near 2? {answer}", lines)


def _where_near(rows: pd.DataFrame) -> str:
    is_near, is_below = rows["low"] > NEAR, rows["high"] < NEAR
    if not (is_near | is_below).any():
        return TOO_FEW.lower()
    others = {"no": rows[is_below], "too few trials to tell": rows[~is_near & ~is_below]}
    texts = [f"{words} for {', '.join(part['inputs'])}" for words, part in others.items() if len(part)]
    return "; ".join([f"yes for {is_near.sum()} of {len(rows)} kinds of inputs", *texts]) + "."


def _best(analyses: Analyses, table: pd.DataFrame) -> str:
    """The criterion that is furthest above the others on average, if it is seen to beat each of them."""
    rows = table[table["phi"] == PHI]
    excess = rows["capacity"] - rows.groupby("inputs")["capacity"].transform("mean")
    best = str(excess.groupby(rows["criterion"]).mean().idxmax())
    gaps, lines, beaten = leads(analyses, best), [], []
    for rival, part in gaps.groupby("rival"):
        seen = part[part["differs"] & ~part["doubtful"]]
        wins, losses = (seen["difference"] > 0).sum(), (seen["difference"] < 0).sum()
        beaten.append(wins > 0 and losses == 0)
        line = (
            f"{best} against {rival}: more for {wins} of {len(part)} kinds of inputs, and less for {losses}."
        )
        if wins:
            top = seen.sort_values("difference").iloc[-1]
            line += (
                f" Its largest lead is {plus_minus(top['difference'], top['stderr'])}, for {top['inputs']}."
            )
        lines.append(line)
    answer = f"Use {best}." if all(beaten) else "These trials are too few to show one that beats every other."
    return listed(f"Which criterion stores most at φ = {PHI:g}? {answer}", lines)


def _repair(table: pd.DataFrame) -> str:
    def lines() -> Iterator[str]:
        for axis in (axis for axis in AXES if axis in table):
            rows = table[table[axis] == table[axis].max()]
            means = rows.pivot(index="criterion", columns="repaired", values="estimate")
            texts = [f"{name} {row[False]:.1%} → {row[True]:.1%}" for name, row in means.iterrows()]
            yield f"For {rows['inputs'].iloc[0]}: {', '.join(texts)}."

    if table.empty:
        return ""
    place = f"α = {table['alpha'].max():g}, φ = {table['phi'].max():g} and N = {table['n'].max():g}"
    return listed(f"Patterns wrong after the cut → after `reconstruct`, at {place}:", lines())


def _patches(table: pd.DataFrame) -> str:
    rows = table[(table["phi"] == PHI) & table["inputs"].str.contains("patches")]
    lines = [
        f"{name}: {', and '.join(map(_capacity, part.to_dict('records')))}."
        for name, part in rows.groupby("criterion")
    ]
    return listed(f"Capacity on patches of photographs, at φ = {PHI:g}:", lines) if lines else ""


def _capacity(row: Row) -> str:
    theory = f" (theory {row['theory']:.3f}, {row['kind']})" if np.isfinite(row["theory"]) else ""
    return f"{plus_minus(row['capacity'], row['stderr'])} for {row['inputs']}{theory}"
