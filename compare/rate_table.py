"""Measured Franz-Parisi rates, and their limits as N → ∞."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import theory
from compare.extrapolation import FEWEST_SIZES, extrapolate
from compare.intervals import Z95, mean_interval
from compare.observations import labelled_points
from compare.predictions import Where, predict
from simulate.cells import Outcome
from simulate.store.folder import CELL, Run, open_run

COLUMNS = [
    *("learner", "alpha", "p", "n", "trials", "empty", "estimate", "low", "high", "stderr", "theory", "kind"),
    *("residual", "plain", "plain_stderr", "chi2", "dof", "p_value", "shift", "note"),
]
FEWEST_FOR_SLOPE = 20  # trials, over all sizes


def rates(run: str | Path | Run) -> pd.DataFrame:
    """The mean rate of the ``rare-event`` protocol at each size, then its extrapolation in 1/N.

    Returns
    -------
    pandas.DataFrame
        The row with ``n`` infinite extrapolates rate − β·control, which varies far less than the rate, and
        adds β times the control's known limit. ``plain`` is the extrapolation without the control, which
        uses no theory at all. ``empty`` counts the trials with no solution at that overlap.
    """
    run = open_run(run)
    points = labelled_points(run).query("protocol == 'rare-event'")
    rows = run.rows[run.rows["protocol"] == "rare-event"].astype({"protocol": str}).merge(points, on=CELL)
    table = [row for _, trials in rows.groupby(["alpha", "p"]) for row in _series(run, trials)]
    frame = pd.DataFrame(table).reindex(columns=COLUMNS)
    frame["residual"] = (frame["estimate"] - frame["theory"]) / frame["stderr"].replace(0, np.nan)
    return frame.astype({"n": float, "trials": "Int64", "empty": "Int64", "dof": "Int64"})


def _series(run: Run, trials: pd.DataFrame) -> list[dict[Any, Any]]:
    alpha, overlap, learner = trials["alpha"].iloc[0], trials["p"].iloc[0], run.model.learner
    predicted, kind = predict(run.model, "rare-event", "rate", Where(learner, 0, alpha, 1.0, overlap, False))
    label = {"learner": learner, "alpha": alpha, "p": overlap, "theory": predicted, "kind": kind}
    sizes = trials.groupby("n")["value"].agg(trials="count", estimate="mean", stderr="sem")
    sizes["low"], sizes["high"] = mean_interval(sizes["estimate"], sizes["stderr"], sizes["trials"])
    sizes["empty"] = (trials["outcome"] == Outcome.EMPTY.label).groupby(trials["n"]).sum()
    table = [label | row for row in sizes.reset_index().to_dict("records")]
    sizes = sizes[sizes["stderr"] > 0]
    if len(sizes) < FEWEST_SIZES:
        note = f"not extrapolated: that needs {FEWEST_SIZES} sizes with an error bar, not {len(sizes)}"
        return [*table, label | {"n": np.inf, "note": note}]
    limit = plain = extrapolate(sizes.index, sizes["estimate"], sizes["stderr"])
    if kind is not None and sizes["trials"].sum() >= FEWEST_FOR_SLOPE:
        known = float(theory.independent_rate(alpha, overlap, learner).rate)
        limit = _controlled(trials[trials["n"].isin(sizes.index)].dropna(subset="value"), known)
    half = Z95 * limit["stderr"]
    interval = {"low": limit["estimate"] - half, "high": limit["estimate"] + half}
    note = "" if np.allclose(trials["patterns"], alpha * trials["n"]) else "αN is rounded at some sizes"
    return [
        *table,
        label
        | limit
        | interval
        | {"plain": plain["estimate"], "plain_stderr": plain["stderr"], "note": note},
    ]


def _controlled(trials: pd.DataFrame, control_limit: float) -> dict[str, float]:
    """One β serves all sizes, so that the adjusted means are still smooth in 1/N."""
    centred = trials[["value", "control"]] - trials.groupby("n")[["value", "control"]].transform("mean")
    weighted = centred["control"] * trials["n"] ** 2
    spread = (weighted * centred["control"]).sum()
    slope = (weighted * centred["value"]).sum() / spread if spread > 0 else 0.0
    adjusted = (trials["value"] - slope * (trials["control"] - control_limit)).groupby(trials["n"])
    return extrapolate(adjusted.mean().index, adjusted.mean(), adjusted.sem())
