"""Does it matter when the mask is chosen, and does rewinding beat a fresh start?"""

import pandas as pd

from sparse_perceptron.presets import Analyses
from sparse_perceptron.presets.ticket.comparisons import MEASURES, errors_of, measure_of, paired, task_name
from sparse_perceptron.presets.wording import UNDECIDED, Row, agreement, is_tested, listed, plus_minus

TERMS = (
    "A mask keeps the largest weights before, early in or late in gradient descent, and descent then starts "
    "again from the initial weights (rewound) or from new ones (fresh). Differences are on the same trials, "
    "and are tested at 1%, allowing for their number. Errors are one standard error, "
    "or the theory's numerical one. Masks are compared after the longest training."
)


def verdict(analyses: Analyses) -> list[str]:
    """The two answers, each with a line for every run, and then how the theory did."""
    timing, rewinding, tables = [], [], {}
    for analysis in analyses.values():
        table = tables[task_name(analysis)] = paired(analysis)
        start = f"With {task_name(analysis)}, in {MEASURES[measure_of(analysis)]}"
        timing.append(f"{start}: {_cost_of_earlier_masks(table)}")
        rewinding.append(f"{start}: {_gain_of_rewinding(_fresh(table))}")
    late = _answer({task: _earlier(table) for task, table in tables.items()}, "a late mask", "an earlier one")
    rewound = _answer({task: _fresh(table) for task, table in tables.items()}, "rewinding", "a fresh start")
    return [
        listed(f"Does it matter when the mask is chosen? {late}", timing),
        listed(f"Does rewinding beat a fresh start? {rewound}", rewinding),
        TERMS,
        agreement([], pd.concat(map(errors_of, analyses.values()))),
    ]


def _fresh(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["protocol"] == "late-fresh"]


def _earlier(table: pd.DataFrame) -> pd.DataFrame:
    """The masks that are chosen earlier, after the longest training."""
    return table.query("protocol != 'late-fresh' and epochs == epochs.max()")


def _answer(tables: dict[str, pd.DataFrame], ticket: str, rival: str) -> str:
    """Which side wins on each task, with the tasks that agree named together."""
    tasks: dict[str, list[str]] = {}
    for task, rows in tables.items():
        signs = set(rows.loc[rows["differs"], "difference"] > 0)
        if len(signs) == 1:
            outcome = f"{ticket if signs.pop() else rival} is better"
        elif signs:
            outcome = "each is better in some cases"
        else:
            outcome = "no difference is seen" if is_tested(rows).all() else UNDECIDED
        tasks.setdefault(outcome, []).append(task)
    text = "; ".join(f"{outcome} with {' and with '.join(names)}" for outcome, names in tasks.items())
    return f"{text[0].upper()}{text[1:]}."


def _cost_of_earlier_masks(table: pd.DataFrame) -> str:
    rows = {row["protocol"]: row for row in _earlier(table).to_dict("records")}
    return (
        f"after {table['epochs'].max():g} epochs, a mask chosen before training adds "
        f"{_gap(rows['before'])} to that of a late one, and an early mask "
        f"{_gap(rows['early-rewound'])}."
    )


def _gain_of_rewinding(rows: pd.DataFrame) -> str:
    records = rows.to_dict("records")
    widest = max(records, key=lambda row: abs(row["difference"]))
    last = max(records, key=lambda row: row["epochs"])
    shown = {each["epochs"]: f"{_gap(each)} at epoch {each['epochs']:g}" for each in (widest, last)}
    return (
        f"a difference is seen at {rows['differs'].sum()} of {len(rows)} lengths of training. "
        f"Fresh less rewound is {', and '.join(shown.values())}."
    )


def _gap(row: Row) -> str:
    theory = plus_minus(row["theory"], row["theory_error"], 4)
    return f"{plus_minus(row['difference'], row['stderr'], 4)} (theory {theory})"
