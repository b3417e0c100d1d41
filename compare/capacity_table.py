"""Capacities: the 50% load at each size, and its limit as N → ∞."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from compare.curve import Curve, curves, is_skewed
from compare.observations import FELL_SHORT
from compare.pointwise import FELL_SHORT_NOTE
from compare.predictions import Predictor
from compare.selection import MOSTLY
from compare.variants import with_columns
from simulate import Outcome, Run, open_run
from simulate.capacity import FEWEST_SIZES, Crossing, extrapolate, fit_line

COLUMNS = [
    *("protocol", "phi", "rounds", "required_margin", "…", "tolerance", "n", "trials", "capacity", "low"),
    *("high", "stderr", "theory", "kind", "residual", "width", "slope", "chi2", "dof", "p_value", "shift"),
    *("width_exponent", "width_exponent_stderr", "note", "systematic", "doubtful", "theory_error"),
]
NO_LIMIT = "not extrapolated: with unchanged weights and no error allowed, "
FALLS = "the 50% load falls slowly to 0"
LOWER_BOUND = "a lower bound for the best mask: a failure means only that none was found"
UNKNOWN_FORM = "no theory here says how the 50% load depends on N"


def capacities(run: str | Path | Run, tolerance: float = 0.0) -> pd.DataFrame:
    """The 50% load of each protocol at each size, followed by its extrapolation in a row with ``n`` infinite.

    Parameters
    ----------
    run
        A run, or its folder.
    tolerance
        If positive, the protocols with unchanged weights give the load at which their mean error fraction
        reaches it, which can have a limit.

    Returns
    -------
    pandas.DataFrame
        Errors come from resampling whole trials. The limit is the intercept of a fit in 1/N, with its
        ``chi2``, ``p_value`` and the ``shift`` when the smallest size is dropped. Its ``systematic`` error,
        for the form of the fit, counts beside ``stderr`` in the interval and the ``residual``. The
        transition's ``width`` falls as N to the power −``width_exponent``. Where a value is withheld or
        ``doubtful``, ``note`` says why.
    """
    run = open_run(run)
    predictor = Predictor(run.model, run.folder)
    table = [
        row for curve in curves(run.model, run.points, tolerance) for row in _series(run, predictor, curve)
    ]
    frame = with_columns(pd.DataFrame(table).rename(columns={"estimate": "capacity"}), run.model, COLUMNS)
    error = np.hypot(frame["stderr"], frame["systematic"].fillna(0))
    frame["residual"] = (frame["capacity"] - frame["theory"]) / error
    return frame.astype({"n": float, "trials": "Int64", "dof": "Int64", "doubtful": bool})


def _series(run: Run, predictor: Predictor, curve: Curve) -> list[dict[str, Any]]:
    variant, phi, tolerance = curve.variant, curve.phi, curve.tolerance
    table, crossings, failed = [], {}, {}

    def with_theory(
        row: dict[str, Any], fraction: float, size: int | None, fell_short: bool
    ) -> dict[str, Any]:
        predicted = FELL_SHORT_NOTE if fell_short else predictor.capacity(variant, fraction, size, tolerance)
        return curve.columns | row | predicted._asdict() | {"note": _note(row["note"], predicted.note)}

    for size, kept in curve.kept.items():
        rows = curve.rows(run, size)
        ended = rows["outcome"].value_counts().reindex([each.label for each in Outcome], fill_value=0)
        failed[size] = bool(ended[[outcome.label for outcome in FELL_SHORT]].any())
        unsettled = ended[Outcome.UNMIXED.label] > (1 - MOSTLY) * rows["errors"].count()
        found = crossings[size] = curve.crossing(run, size)
        row = {
            "n": size,
            "trials": rows["trial"].nunique(),
            "estimate": found.load.value,
            "low": found.low,
            "high": found.high,
            "stderr": found.load.stderr,
            "width": found.width.value,
            "doubtful": found.doubtful or (unsettled and np.isfinite(found.load.value)),
            "note": _note(
                found.note,
                unsettled and "the chains were too short",
                ended[Outcome.LEARNER_FAILURE.label]
                and not tolerance
                and "learner failures count as failures",
                ended[Outcome.NOT_FOUND.label] and LOWER_BOUND,
            ),
        }
        table.append(with_theory(row, kept / size, size, failed[size]))
    fell_short = any(failed.values())
    if not curve.has_limit(run):
        reason = FALLS if not fell_short and predictor.capacity(variant, phi).theory == 0 else UNKNOWN_FORM
        limit: dict[str, Any] = {"note": NO_LIMIT + reason, "doubtful": False}
    else:
        limit = _limit(crossings, phi, is_skewed(run))
        if fitted := limit["sizes"]:
            doubts = ", ".join(str(row["n"]) for row in table if row["doubtful"] and row["n"] in fitted)
            rounded = not all(np.isclose(kept, phi * size) for size, kept in curve.kept.items())
            limit["doubtful"] |= bool(doubts)
            limit["note"] = _note(
                limit["note"],
                any(LOWER_BOUND in row["note"] for row in table) and LOWER_BOUND,
                doubts and f"it rests on doubtful loads at N = {doubts}",
                rounded and "φN is rounded at some sizes, which the fit ignores",
            )
    table.append(with_theory(limit | {"n": np.inf}, phi, None, fell_short))
    for row in table[-1:] if limit.get("sizes") else table[:-1]:
        if (precision := curve.precision(run)) and not row["stderr"] <= precision:
            row["note"] = _note(row["note"], f"the precision asked for, {precision:g}, is not reached")
    return table


def _note(*parts: object) -> str:
    return "; ".join(str(part) for part in parts if part)


def _limit(crossings: dict[int, Crossing], phi: float, skewed: bool) -> dict[str, Any]:
    values, errors = np.array([(found.load.value, found.load.stderr) for found in crossings.values()]).T
    limit = extrapolate([*crossings], values, errors, kept_fraction=phi, skewed=skewed)
    row = asdict(limit)
    widths = {size: found.width for size, found in crossings.items() if size in limit.sizes}
    widths = {size: width for size, width in widths.items() if width.stderr > 0}
    if len(widths) >= FEWEST_SIZES:
        values, errors = np.array([(width.value, width.stderr) for width in widths.values()]).T
        power = fit_line(np.log([*widths]), np.log(values), errors / values)
        row |= {"width_exponent": -power.slope, "width_exponent_stderr": power.slope_stderr}
    return row
