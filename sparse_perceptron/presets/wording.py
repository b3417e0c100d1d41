"""Numbers and rows of tables as a verdict writes them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from compare.agreement import AGREES, SHIFT, TOO_FEW
from compare.analysis import Analysis

Row = Mapping[Any, Any]
STANDARD_ERRORS = 3
UNDECIDED = "there are too few trials to tell"


def listed(heading: str, lines: Iterable[str]) -> str:
    """A list in Markdown."""
    return "\n".join([heading, *(f"- {line}" for line in lines)])


def plus_minus(value: float, error: float, places: int = 3) -> str:
    """Such as 1.536 ± 0.004. An error too small for that many places gets one more."""
    if 0 < error < 0.95 * 10.0**-places:
        places += 1
    return f"{value:.{places}f}" + (f" ± {error:.{places}f}" if error > 0 else "")


def capacity_of(row: Row) -> str:
    """A row of `compare.capacities`, with its statistical and systematic errors combined."""
    return plus_minus(row["capacity"], float(np.hypot(row["stderr"], np.nan_to_num(row["systematic"]))))


def is_tested(table: pd.DataFrame) -> "pd.Series[bool]":
    """The rows of a paired comparison whose test had enough trials to find a difference."""
    return ~table["note"].astype(str).str.contains(TOO_FEW)


def agreement(analyses: Iterable[Analysis], estimates: pd.DataFrame) -> str:
    """A paragraph on how the runs' extrapolated capacities, and some estimates, bear on the theory."""
    limits = [each.capacities.query("n == inf and not doubtful")["residual"] for each in analyses]
    residuals = pd.Series([residual for part in limits for residual in part], dtype=float).dropna().abs()
    sentences = []
    if len(residuals):
        sentences.append(
            f"{(residuals <= STANDARD_ERRORS).sum()} of {len(residuals)} extrapolated capacities are within "
            f"{STANDARD_ERRORS} standard errors of theory (the furthest is at {residuals.max():.1f})."
        )
    predicted = estimates.dropna(subset="theory")
    judged = predicted[predicted["agreement"].notna() & (predicted["agreement"] != TOO_FEW)]
    flagged, is_exact = judged["agreement"] != AGREES, judged["kind"] == "exact"
    if len(exact := flagged[is_exact]):
        sentences.append(f"Of {len(exact):,} estimates with an exact prediction, {exact.sum()} disagree.")
    if len(others := flagged[~is_exact]):
        shifts = (judged["agreement"] == SHIFT).sum()
        sentences.append(
            f"Of {len(others):,} estimates whose prediction is a limit or an approximation, {others.sum():,} "
            + (
                f"differ from it, {shifts:,} by a gap that shrinks with N."
                if others.any()
                else "differ from it."
            )
        )
    if left := len(predicted) - len(judged):
        sentences.append(f"{left:,} estimates are not judged: they are in doubt, or have too few trials.")
    return " ".join(["Theory against simulation:", *(sentences or ["there is nothing to compare."])])
