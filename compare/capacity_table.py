"""Capacities: the 50% load at each size, and its limit as N → ∞."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from compare.curve import Curve, curves
from compare.intervals import total_error
from compare.pointwise import FELL_SHORT, FELL_SHORT_NOTE
from compare.predictions import Predictor
from compare.variants import with_columns
from simulate import Outcome, Run, open_run
from simulate.capacity import (
    FEWEST_SIZES,
    MOSTLY,
    Crossing,
    Limit,
    applying,
    as_note,
    fit_line,
    is_skewed,
    limit_of,
    size_to_add,
)

COLUMNS = [
    *("protocol", "phi", "parameters", "tolerance", "n", "trials", "capacity", "low"),
    *("high", "stderr", "theory", "kind", "residual", "width", "slope", "chi2", "dof", "p_value", "shift"),
    *("width_exponent", "width_exponent_stderr", "note", "systematic", "doubtful", "theory_error"),
]
NO_LIMIT = "not extrapolated: with weights that make errors and no tolerance, "
FALLS = "the 50% load falls slowly to 0"
LOWER_BOUND = "a lower bound for the best mask: a failure means only that none was found"
UNKNOWN_FORM = "no theory here says how the 50% load depends on N"


def capacities(run: str | Path | Run, tolerance: float = 0.0) -> pd.DataFrame:
    """The first load at which success falls to 50%: at each size, then in a row with ``n`` infinite.

    Parameters
    ----------
    run
        A run, or its folder.
    tolerance
        If positive, the protocols whose weights make errors give the load at which their mean error fraction
        reaches it, which can have a limit. By default it is the study's ``tolerance``.

    Returns
    -------
    pandas.DataFrame
        Errors allow for the correlation within a trial. The limit is the intercept of a fit in 1/N, with
        its ``chi2``, ``p_value`` and the ``shift`` when the smallest size is dropped. Its ``systematic``
        error, for the form of the fit, counts beside ``stderr`` in the interval and the ``residual``.
        The transition's ``width`` falls as N to the power −``width_exponent``. Where a value is withheld or
        ``doubtful``, ``note`` says why.

    Examples
    --------
    >>> import simulate
    >>> study = simulate.Study(sizes=20, protocols="dense", precision=0.05)
    >>> row = capacities(simulate.run(study, "results/example", jobs=1, progress=False)).iloc[0]
    >>> bool(row["low"] < 2 < row["high"])
    True
    """
    run = open_run(run)
    predictor = Predictor(run.model, run.folder)
    table = [
        row
        for curve in curves(run.model, run.points, tolerance, run.precisions)
        for row in _rows(run, predictor, curve)
    ]
    frame = with_columns(pd.DataFrame(table).rename(columns={"estimate": "capacity"}), run.model, COLUMNS)
    frame["residual"] = (frame["capacity"] - frame["theory"]) / total_error(frame)
    return frame.astype({"n": float, "trials": "Int64", "dof": "Int64", "doubtful": bool})


def _rows(run: Run, predictor: Predictor, curve: Curve) -> list[dict[str, Any]]:
    """The rows of one curve: each size, and then the limit."""

    def with_theory(row: dict[str, Any], size: int | None, fell_short: bool) -> dict[str, Any]:
        predicted = FELL_SHORT_NOTE if fell_short else curve.predicted(predictor, size)
        note = as_note(row["note"], predicted.note)
        return curve.columns | row | predicted._asdict() | {"n": size or np.inf, "note": note}

    found, sizes, failed = curve.crossings(run), [], {}
    for size in curve.kept:
        rows = curve.rows(run, size)
        failed[size] = bool(rows["outcome"].isin([outcome.label for outcome in FELL_SHORT]).any())
        sizes.append(with_theory(_at_size(rows, found[size], curve.tolerance), size, failed[size]))
    fell_short, has_limit = any(failed.values()), curve.has_limit(run)
    if has_limit:
        doubted = {row["n"]: replace(found[row["n"]], doubtful=row["doubtful"]) for row in sizes}
        limit = limit_of(doubted, curve.phi, is_skewed(run.model))
        if limit.sizes and any(LOWER_BOUND in row["note"] for row in sizes):
            limit = replace(limit, note=as_note(limit.note, LOWER_BOUND))
    elif run.model.data:
        limit = Limit(note="a table has a size of its own, and no limit in N")
    else:
        falls = not fell_short and predictor.capacity(curve.variant, curve.phi).theory == 0
        limit = Limit(note=NO_LIMIT + (FALLS if falls else UNKNOWN_FORM))
    widths = _width_exponent({size: found[size] for size in found if size in limit.sizes})
    last = with_theory(asdict(limit) | widths, None, fell_short)
    if precision := curve.precision(run):
        missed = f"the precision asked for, {precision:g}, is not reached"
        for row in sizes:
            if not limit.sizes and not row["stderr"] <= precision:
                row["note"] = as_note(row["note"], missed)
        advice = size_to_add(limit, precision, found) if has_limit else ""
        if advice or limit.error > precision:
            last["note"] = as_note(last["note"], missed, advice)
    return [*sizes, last]


def _at_size(rows: pd.DataFrame, found: Crossing, tolerance: float) -> dict[str, Any]:
    """The load found from these rows, with what their outcomes say against it."""
    ended = rows["outcome"].value_counts().reindex([each.label for each in Outcome], fill_value=0)
    unsettled = ended[Outcome.UNMIXED.label] > (1 - MOSTLY) * rows["errors"].count()
    notes = {
        "the chains were too short": unsettled,
        "learner failures count as failures": ended[Outcome.LEARNER_FAILURE.label] and not tolerance,
        LOWER_BOUND: ended[Outcome.NOT_FOUND.label],
    }
    return {
        "trials": rows["trial"].nunique(),
        "estimate": found.load,
        "low": found.low,
        "high": found.high,
        "stderr": found.stderr,
        "width": found.width,
        "doubtful": found.doubtful or (unsettled and np.isfinite(found.load)),
        "note": as_note(found.note, applying(notes)),
    }


def _width_exponent(found: dict[int, Crossing]) -> dict[str, float]:
    """The power of N by which the transition narrows, if enough sizes show its width."""
    known = [(size, each.width, each.width_stderr) for size, each in found.items() if each.width > 0]
    if len(known) < FEWEST_SIZES:
        return {}
    sizes, widths, errors = np.array(known).T
    line = fit_line(np.log(sizes), np.log(widths), errors / widths)
    return {"width_exponent": -line.slope, "width_exponent_stderr": line.slope_stderr}
