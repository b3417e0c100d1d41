"""A table as a reader wants it: few columns, errors as 1.536(4), and the rest in notes below.

Only the columns named here are ever hidden, so a new column that varies is always shown.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

ESTIMATES = ("estimate", "capacity", "difference")  # what ``stderr``, ``low`` and ``high`` belong to
DETAILS = (  # hidden beside an estimate; `_doubts` puts into words those that matter to it
    *("stderr", "systematic", "low", "high", "doubtful", "over", "planned", "stored", "shift", "chi2", "dof"),
    *("slope", "width", "width_exponent", "plain", "patterns", "kept", "theory_spread", "theory_error"),
)
MISHAPS = ("undecided", "raised", "learner_failure", "unmixed", "empty")  # counts, hidden while all are 0
DIGITS = {"theory": 5, "residual": 2, "p_value": 2, "pruned": 3, "random_direction": 3}
BRACKETS = {"(": "(standard error in the last digits)", ")(": "(systematic error)", "[": "[95% interval]"}
LONGEST = 30  # longer text becomes a footnote


def digest(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The columns to show, and the lines to print below them."""
    if frame.empty:
        return frame, []
    estimate = next((name for name in ESTIMATES if name in frame and "stderr" in frame), None)
    key: list[str] = []
    if estimate:
        frame, key = _of_estimates(frame, estimate)
    elif "theory_error" in frame:
        frame, key = _of_predictions(frame)
    frame = without_empty(_with_errors_in_brackets(frame))
    frame = frame.drop(columns=[name for name in MISHAPS if name in frame and not frame[name].any()])
    frame, constants = _without_constants(frame, keep=(estimate, "theory", "note"))
    frame, notes = with_footnotes(frame)
    return frame, constants + key + notes


def _of_estimates(frame: pd.DataFrame, estimate: str) -> tuple[pd.DataFrame, list[str]]:
    """Write the details into the estimate and the note, and give the key to its brackets."""
    rows = frame.astype(object).where(frame.notna(), math.nan).to_dict("records")
    frame = frame.copy()
    frame[estimate] = values = [_estimate(row, estimate) for row in rows]
    frame["note"] = ["; ".join(_doubts(row)) for row in rows]
    for name in DIGITS.keys() & set(frame):
        frame[name] = [float(f"{row[name]:.{DIGITS[name]}g}") for row in rows]
    hidden = [*DETAILS, "residual"] if "agreement" in frame else [*DETAILS]
    used = [meaning for mark, meaning in BRACKETS.items() if any(value and mark in value for value in values)]
    key = [f"After each {estimate}: {' '.join(used)}."] if used else []
    return frame.drop(columns=hidden, errors="ignore"), key


def _of_predictions(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """In a table of the theory alone, show the numerical errors that are large enough to matter."""
    error = frame["theory_error"].where(frame["theory_error"] > 1e-5)
    frame = frame.drop(columns=["patterns", "kept", "theory_error"], errors="ignore")
    key = ["After each theory: (numerical error in the last digits)."] if error.any() else []
    return frame.assign(theory_stderr=error), key


def _with_errors_in_brackets(frame: pd.DataFrame) -> pd.DataFrame:
    """Move each column ``NAME_stderr`` into the column ``NAME``."""
    frame = frame.copy()
    for name in [name for name in frame.columns if str(name).endswith("_stderr")]:
        if (value := name.removesuffix("_stderr")) in frame:
            frame[value] = [*map(with_error, frame[value].astype(float), frame[name].astype(float))]
        if value in frame or value in DETAILS:
            del frame[name]
    return frame


def _without_constants(frame: pd.DataFrame, keep: Collection[object]) -> tuple[pd.DataFrame, list[str]]:
    """Put the columns that have one value into a sentence, unless no other would be left."""
    fixed = [name for name in frame if name not in keep and frame[name].nunique(dropna=False) == 1]
    if not fixed or len(frame) == 1 or len(fixed) == frame.shape[1]:
        return frame, []
    values = ", ".join(f"{name} = {shown(frame[name].iloc[0])}" for name in fixed)
    return frame.drop(columns=fixed), [f"In every row: {values}."]


def without_empty(frame: pd.DataFrame) -> pd.DataFrame:
    """The table without its empty columns."""
    return frame.loc[:, (frame.notna() & (frame.astype(object) != "")).any()] if len(frame) else frame


def shown(cell: Any) -> str:
    """A cell as text."""
    return "-" if cell is None else f"{cell:z.6g}" if isinstance(cell, float) else str(cell)


def with_error(value: float, *errors: float, most_places: float = math.inf) -> str | None:
    """Such as 1.536(4), or 1.536(4)(12) with a second error.

    It keeps to ``most_places`` decimal places, unless the error would not show in them.
    """
    errors = tuple(error for error in errors if 0 < error < math.inf)
    if not (errors and math.isfinite(value)):
        return None if math.isnan(value) else f"{value:z.4g}"
    places = _places(max(errors))
    if places > most_places and max(errors) >= 10.0**-most_places:
        places = int(most_places)
    power = math.floor(math.log10(max(abs(value), *errors)))
    power = 0 if places >= 0 and power >= -4 else power
    digits = "".join(f"({max(round(error * 10.0**places), 1)})" for error in errors)
    return f"{value / 10.0**power:z.{places + power}f}{digits}" + (f"e{power}" if power else "")


def _places(error: float) -> int:
    """The decimal places that leave an error between 3 and 29."""
    return -math.floor(math.log10(error / 2.95))


def _estimate(row: dict[Any, Any], name: str) -> str | None:
    """The value with its errors, or with its interval where two errors each way would not give that."""
    value, error, systematic = row[name], row["stderr"], row.get("systematic", math.nan)
    ends = row.get("low", math.nan), row.get("high", math.nan)
    total = math.hypot(error, systematic if systematic > 0 else 0)
    reach = [abs(end - value) for end in ends]
    if all(map(math.isnan, ends)) or all(1.4 * total <= each <= 2.6 * total for each in reach):
        return with_error(value, error, systematic) if error > 0 else with_error(value)
    places = max(_places(max((each for each in reach if 0 < each < math.inf), default=1e-3)), 1)
    form = f"z.{places}f" if places < 6 else "z.6g"
    return "{} [{}, {}]".format(*("?" if math.isnan(each) else format(each, form) for each in (value, *ends)))


def _doubts(row: dict[Any, Any]) -> Iterator[str]:
    if row.get("doubtful") is True:
        yield "doubtful"
    if isinstance(row.get("over"), str) and row["over"] != "all trials":
        yield f"over {row['over']}"
    if row.get("stored", math.nan) < row.get("planned", math.nan):
        yield "not all the planned trials are stored"
    if (
        abs(row.get("shift", 0)) > 2 * math.hypot(row["stderr"], row.get("systematic", 0))
        and row.get("p_value", 0) < 0.05
    ):
        yield f"without the smallest size it moves by {row['shift']:.2g}"
    if isinstance(row.get("note"), str) and row["note"]:
        yield row["note"]


def with_footnotes(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The table with numbers in place of its notes and long text, and what they stand for."""
    frame = frame.copy()
    numbers: dict[str, int] = {}
    for name in frame.columns[1:]:
        cells = [cell if isinstance(cell, str) else "" for cell in frame[name]]
        if name == "note" or (name not in ESTIMATES and max(map(len, cells), default=0) > LONGEST):
            parts = [filter(None, cell.split("; ") if name == "note" else [cell]) for cell in cells]
            marks = [",".join(str(numbers.setdefault(p, len(numbers) + 1)) for p in each) for each in parts]
            frame[name] = [mark and f"[{mark}]" for mark in marks]
    return frame, [f"[{number}] {text}" for text, number in numbers.items()]
