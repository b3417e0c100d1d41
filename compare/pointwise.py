"""Estimates at each grid point, beside their predictions."""

from pathlib import Path

import numpy as np
import pandas as pd

from compare.agreement import assess
from compare.intervals import mean_interval, wilson_interval
from compare.observations import FELL_SHORT, labelled_points, observed
from compare.predictions import Where, predict
from simulate.protocols import PROTOCOLS
from simulate.store.completeness import TROUBLE
from simulate.store.folder import CELL, Run, open_run

COUNTS = [outcome.name.lower() for outcome in TROUBLE]
COLUMNS = [
    *("protocol", "n", "alpha", "phi", "rounds", "p", "observable", "trials", "estimate", "low", "high"),
    *("stderr", "theory", "kind", "residual", "agreement", "over", "patterns", "kept", "planned", *COUNTS),
]


def estimates(run: str | Path | Run) -> pd.DataFrame:
    """Each observable at each grid point, with its 95% interval and the prediction that applies.

    Returns
    -------
    pandas.DataFrame
        ``alpha`` and ``phi`` are as the study gave them; ``theory`` is evaluated at ``patterns / n`` and
        ``kept / n``, and is missing where none applies. ``trials`` counts what the estimate is ``over``:
        success is over all trials with a verdict, and the other observables over those that had weights.
        For ``residual`` and ``agreement`` see `assess`.
    """
    run = open_run(run)
    table = measurements(run)
    places = table[[*CELL, "observable"]].assign(failed=fell_short(table)).itertuples(index=False, name=None)
    predicted = [
        predict(run.model, protocol, name, Where(run.model.learner, n, count / n, kept / n, setting, failed))
        for protocol, n, count, kept, setting, name, failed in places
    ]
    table[["theory", "kind"]] = pd.DataFrame(predicted, columns=["theory", "kind"], index=table.index)
    return assess(table)[COLUMNS]


def fell_short(table: pd.DataFrame) -> "pd.Series[bool]":
    """The estimates at whose grid point a learner failed or raised."""
    return table[[outcome.name.lower() for outcome in FELL_SHORT]].any(axis=1)


def measurements(run: Run) -> pd.DataFrame:
    """The estimates without predictions."""
    rows = run.rows
    groups = rows.groupby(CELL, observed=True)
    cell, cells = groups.ngroup(), groups.size().index.to_frame(index=False).astype({"protocol": str})
    for name, outcome in zip(COUNTS, TROUBLE, strict=True):
        cells[name] = (rows["outcome"] == outcome.label).groupby(cell).sum()
    parts = []
    for observable in dict.fromkeys(name for protocol in PROTOCOLS.values() for name in protocol.observables):
        values = observed(rows, observable).groupby(cell)
        part = cells.assign(
            observable=observable, trials=values.count(), estimate=values.mean(), stderr=values.sem()
        )
        measured = [name for name, protocol in PROTOCOLS.items() if observable in protocol.observables]
        shown = part["protocol"].isin(measured) & ((part["trials"] > 0) | (observable == "success"))
        parts.append(_with_interval(part[shown], observable))
    table = labelled_points(run).merge(pd.concat(parts), on=CELL)
    table["over"] = np.where(
        (table["observable"] == "success") | table["alpha"].isna(), "all trials", "separable trials"
    )
    rank = table["protocol"].map({name: place for place, name in enumerate(PROTOCOLS)})
    return table.assign(rank=rank).sort_values(["rank", "n", "phi", "setting", "alpha"], ignore_index=True)


def _with_interval(part: pd.DataFrame, observable: str) -> pd.DataFrame:
    mean, trials = part["estimate"], part["trials"]
    if observable == "success":
        low, high = wilson_interval(mean * trials, trials)
        part = part.assign(stderr=np.sqrt(mean * (1 - mean) / trials))
    else:
        low, high = mean_interval(mean, part["stderr"], trials)
    if observable == "error":  # never narrower than if every pattern erred independently
        pooled = wilson_interval(mean * trials * part["patterns"], trials * part["patterns"])
        low, high = np.minimum(low, pooled[0]).clip(0), np.maximum(high, pooled[1]).clip(max=1)
    return part.assign(low=np.minimum(low, mean), high=np.maximum(high, mean))
