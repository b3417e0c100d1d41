"""Measured Franz-Parisi rates, and their limits as N → ∞."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import theory
from compare.intervals import total_error
from compare.predictions import Predictor
from compare.samples import TIE_NOTE, flagged, is_selected, joined, means, mishaps
from compare.variants import Variant, by_variant, with_axes
from simulate import Outcome, Run, open_run
from simulate.capacity import Limit, applying, as_note, extrapolate
from simulate.store import CELL

COLUMNS = [
    *("learner", "alpha", "p", "n", "trials", "empty", "estimate", "low", "high", "stderr", "theory", "kind"),
    *("residual", "plain", "plain_stderr", "chi2", "dof", "p_value", "shift", "note"),
    *("systematic", "stored", "doubtful", "protocol", "phi"),
]
FEWEST_FOR_SLOPE = 20  # trials, over all sizes
SCALE = 0.1  # a rate may be zero, so its finite-size corrections are judged against at least this


def rates(run: str | Path | Run) -> pd.DataFrame:
    """The mean rate of each protocol that measures one, at each size and in the limit.

    Returns
    -------
    pandas.DataFrame
        The row with ``n`` infinite extrapolates rate − β·control, which varies far less than the rate, and
        adds β times the control's known limit. ``plain`` is the extrapolation without the control, which
        uses no theory at all. ``empty`` counts the trials with no solution at that overlap. A size whose
        mean is over too few of the ``stored`` trials is ``doubtful``, and is left out of the fit.
    """
    run = open_run(run)
    measuring = [name for name, protocol in run.model.protocols.items() if "rate" in protocol.observables]
    rows = run.rows.loc[
        run.rows["protocol"].isin(measuring), [*CELL, "outcome", "errors", "value", "control"]
    ]
    rows = rows.astype({"protocol": str, "parameters": str}).merge(run.points, on=CELL)
    predictor = Predictor(run.model, run.folder)
    table = [
        row
        for variant, ours in by_variant(run.model, rows)
        for _, trials in ours.groupby(["alpha", "phi"])
        for row in _rows(predictor, variant, trials)
    ]
    table.sort(key=lambda row: (measuring.index(row["protocol"]), row["phi"], row["alpha"]))
    frame = pd.DataFrame(table).reindex(columns=with_axes(COLUMNS, run.model, measuring, after="p"))
    error = total_error(frame)
    frame["residual"] = ((frame["estimate"] - frame["theory"]) / error).mask(frame["doubtful"].astype(bool))
    counts = dict.fromkeys(["trials", "stored", "empty", "dof"], "Int64")
    return frame.astype({"n": float, "doubtful": bool, **counts})


def _rows(predictor: Predictor, variant: Variant, trials: pd.DataFrame) -> list[dict[Any, Any]]:
    """The rows of one variant, load and φ: each size, and then the limit."""
    alpha, phi, learner = trials["alpha"].iloc[0], trials["phi"].iloc[0], predictor.model.learner
    predicted, kind, *_ = predictor.at_load(variant, "rate", 0, alpha, phi)
    label = dict(variant.columns, learner=learner, alpha=alpha, phi=phi, theory=predicted, kind=kind)
    sizes = means(trials["value"], trials["n"], mishaps(trials))
    sizes["note"] = joined(sizes["note"], flagged({TIE_NOTE: sizes["tied"]}))
    sizes["empty"] = (trials["outcome"] == Outcome.EMPTY.label).groupby(trials["n"]).sum()
    table = [label | row for row in sizes.reset_index().to_dict("records")]
    selected = is_selected(sizes["trials"], sizes["stored"])
    limit = plain = extrapolate(sizes.index, sizes["estimate"], sizes["stderr"].mask(selected), scale=SCALE)
    fitted = sizes[sizes.index.isin(plain.sizes)]
    training = predictor.model.protocols[variant.protocol].steps[:-1]
    has_control = "p" in label and kind is not None and training == ({"train": True},)
    if has_control and fitted["trials"].sum() >= FEWEST_FOR_SLOPE:
        known = float(theory.independent_rate(alpha, dict(variant.parameters)["p"], learner).rate)
        limit = _controlled(trials[trials["n"].isin(fitted.index)].dropna(subset="value"), known, sizes.index)
    notes = {
        "selected samples are left out": selected.any(),
        "some of the fitted means are doubtful": fitted["doubtful"].any(),
        "αN is rounded at some sizes": len(fitted)
        and not np.allclose(trials["patterns"], alpha * trials["n"]),
    }
    last = {
        "n": np.inf,
        "plain": plain.estimate,
        "plain_stderr": plain.stderr,
        "doubtful": limit.doubtful or fitted["doubtful"].any(),
        "note": as_note(limit.note, applying(notes)),
    }
    return [*table, label | asdict(limit) | last]


def _controlled(trials: pd.DataFrame, control_limit: float, sizes: "pd.Index[int]") -> Limit:
    """One β serves all sizes, so that the adjusted means are still smooth in 1/N."""
    centred = trials[["value", "control"]] - trials.groupby("n")[["value", "control"]].transform("mean")
    weighted = centred["control"] * trials["n"] ** 2
    spread = (weighted * centred["control"]).sum()
    slope = (weighted * centred["value"]).sum() / spread if spread > 0 else 0.0
    adjusted = (trials["value"] - slope * (trials["control"] - control_limit)).groupby(trials["n"])
    return extrapolate(sizes, adjusted.mean().reindex(sizes), adjusted.sem().reindex(sizes), scale=SCALE)
