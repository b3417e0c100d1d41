"""Estimates at each grid point, beside their predictions."""

from pathlib import Path

import numpy as np
import pandas as pd

from compare.agreement import assess
from compare.intervals import wilson_interval
from compare.predictions import Predicted, Predictor, withheld
from compare.samples import TIE_NOTE, flagged, joined, means, mishaps, observed
from compare.variants import Variant, with_columns
from simulate import Outcome, Run, open_run
from simulate.capacity import Z95
from simulate.store import CELL, TROUBLE, Identity

COUNTS = [outcome.name.lower() for outcome in TROUBLE]
COLUMNS = [
    *("protocol", "n", "alpha", "phi", "parameters", "observable", "trials", "estimate", "low", "high"),
    *("stderr", "theory", "kind", "residual", "agreement", "over", "patterns", "kept", "planned", *COUNTS),
    *("stored", "theory_error", "theory_spread", "doubtful", "note"),
]
FELL_SHORT = [Outcome.LEARNER_FAILURE, Outcome.RAISED]
"""A learner is called on separable trials only, so either outcome biases success, and no theory applies."""
FELL_SHORT_NOTE = withheld("a learner failed or raised, which the theory does not allow for")


def estimates(run: str | Path | Run) -> pd.DataFrame:
    """Each observable at each grid point, with its 95% interval and the prediction that applies.

    Parameters
    ----------
    run
        A run, or its folder.

    Returns
    -------
    pandas.DataFrame
        ``alpha`` and ``phi`` are as the study gave them; ``theory`` is evaluated at ``patterns / n`` and
        ``kept / n``, and is missing where none applies. ``trials`` counts what the estimate is ``over``,
        out of those ``stored``: success needs a verdict, and the other observables need weights. ``note``
        gives the reason where a row is ``doubtful`` or has no theory. For ``residual`` and ``agreement``
        see the manual's page on usage.

    Examples
    --------
    >>> import simulate
    >>> study = simulate.Study(trials=20, sizes=20, alphas=2, protocols="dense")
    >>> table = estimates(simulate.run(study, "results/example", jobs=1, progress=False))
    >>> table.query("observable == 'success'")[["theory", "kind"]].round(3).to_numpy().tolist()
    [[0.5, 'exact']]
    """
    run = open_run(run)
    table = with_predictions(measurements(run), Predictor(run.model, run.folder))
    if run.model.learner != "max-margin":
        is_count, has_load = table["observable"] == "threshold", table["alpha"].notna()
        notes = {
            "a property of the patterns: the learner plays no part": is_count & ~has_load,
            "the learner only ranks the weights: the certified solver retrains them": is_count & has_load,
        }
        table["note"] = joined(table["note"], flagged(notes))
    return with_columns(assess(table), run.model, COLUMNS)


def with_predictions(table: pd.DataFrame, predictor: Predictor) -> pd.DataFrame:
    """Add the theory for each row's ``observable``. Success has none where a learner `fell_short`."""
    predicted, spreads = [], []
    for row, failed in zip(table.to_dict("records"), fell_short(table), strict=True):
        variant, size, name = Variant.of(predictor.model, row), row["n"], row["observable"]
        found = FELL_SHORT_NOTE
        if not (failed and name == "success"):
            found = predictor.at_load(variant, name, size, row["patterns"] / size, row["kept"] / size)
        predicted.append(found)
        spreads.append(predictor.spread(variant, size) if found.kind == "exact" else np.nan)
    theory = pd.DataFrame(predicted, table.index, Predicted._fields).astype(
        {"theory": float, "theory_error": float}
    )
    theory["note"] = joined(table["note"], theory["note"])
    return table.assign(**{name: theory[name] for name in Predicted._fields}, theory_spread=np.array(spreads))


def fell_short(table: pd.DataFrame) -> "pd.Series[bool]":
    """The estimates at whose grid point a learner failed or raised. Points without counts have none."""
    return table.filter([outcome.name.lower() for outcome in FELL_SHORT]).any(axis=1)


def measurements(run: Run) -> pd.DataFrame:
    """The estimates without predictions."""
    rows, protocols = run.rows, run.model.protocols
    groups = rows.groupby(CELL, observed=True)
    cell, ended = groups.ngroup(), mishaps(rows)
    cells = groups.size().index.to_frame(index=False).astype({"protocol": str, "parameters": str})
    for name, outcome in zip(COUNTS, TROUBLE, strict=True):
        cells[name] = (rows["outcome"] == outcome.label).groupby(cell).sum()
    parts = []
    for observable in dict.fromkeys(name for protocol in protocols.values() for name in protocol.observables):
        part = cells.join(means(observed(rows, observable), cell, ended)).assign(observable=observable)
        measured = [name for name, protocol in protocols.items() if observable in protocol.observables]
        shown = part["protocol"].isin(measured) & ((part["trials"] > 0) | (observable == "success"))
        parts.append(_with_interval(part[shown], observable))
    table = run.points.merge(pd.concat(parts), on=CELL)
    needs_weights = (table["observable"] != "success") & (table["trials"] < table["stored"])
    table["over"] = np.select(
        [table["lost"] > 0, needs_weights], ["trials with a result", "separable trials"], "all trials"
    )
    return in_order(table, run.model)


def in_order(table: pd.DataFrame, model: Identity) -> pd.DataFrame:
    """Grid points by protocol, size, φ, parameters and load."""
    rank = table["protocol"].map({name: place for place, name in enumerate(model.protocols)})
    names = dict.fromkeys(name for protocol in model.protocols.values() for name in protocol.parameters)
    return table.assign(rank=rank).sort_values(["rank", "n", "phi", *names, "alpha"], ignore_index=True)


def _with_interval(part: pd.DataFrame, observable: str) -> pd.DataFrame:
    """Replace Student's interval where more is known of the observable."""
    mean, trials, stderr, tied = (part[name] for name in ("estimate", "trials", "stderr", "tied"))
    low, high = part["low"].to_numpy(), part["high"].to_numpy()
    if observable == "success":  # the trials without a verdict could have gone either way
        low = wilson_interval(mean * trials, part["stored"])[0]
        high = wilson_interval(mean * trials + part["lost"], part["stored"])[1]
        stderr = np.sqrt(mean * (1 - mean) / trials).where(~mean.isin([0, 1]), (high - low) / (2 * Z95))
        notes = {"learner failures count as failures": part["learner_failure"] > 0}
    elif observable == "error":  # never narrower than if every pattern erred independently
        pooled = wilson_interval(mean * trials * part["patterns"], trials * part["patterns"])
        low = np.where(tied, pooled[0], np.minimum(low, pooled[0])).clip(0)
        high = np.where(tied, pooled[1], np.maximum(high, pooled[1])).clip(max=1)
        stderr = stderr.mask(tied, (high - low) / (2 * Z95))
        notes = {"every trial gave the same value, so the error is binomial": tied & (mean > 0)}
    else:
        certain = tied & (observable == "overlap") & (part["kept"] == part["n"])  # nothing was pruned
        if observable == "silent":  # only the pruned weights are zero
            certain = tied & np.isclose(mean, 1 - part["kept"] / part["n"])
        stderr = stderr.mask(certain, 0)
        low, high = np.where(certain, mean, low), np.where(certain, mean, high)
        notes = {TIE_NOTE: tied & ~certain}
    note = joined(part["note"], flagged(notes))
    return part.assign(stderr=stderr, low=np.minimum(low, mean), high=np.maximum(high, mean), note=note)
