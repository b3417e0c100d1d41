"""Means over trials, each with its interval and any reason to doubt it.

A trial is *inseparable* if it has no weights to measure, and *lost* if it raised an error, was undecided, or
failed in some other way. Neither happens at random, so the rest are a selected sample.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from compare.intervals import mean_interval
from simulate import Outcome
from simulate.capacity import MOSTLY, as_note

NO_WEIGHTS = [Outcome.INSEPARABLE.label, Outcome.NOT_FOUND.label]  # failures, and nothing went wrong
HARMLESS_LOSS = 0.1  # times √trials: so few move a proportion by at most a fifth of its largest error
TIED = 1e-12  # a relative range that is only rounding
FEWEST_QUOTED = 10
TIE_NOTE = "every trial gave the same value, so the error is unknown"


def observed(rows: pd.DataFrame, observable: str) -> "pd.Series[float]":
    """One value per stored row. Success is missing only without a verdict; the rest need weights."""
    if observable == "success":
        return rows["success"].astype(float)
    if observable == "error":
        return rows["errors"] / rows["patterns"]
    return rows["value" if observable in ("rate", "threshold") else observable]


def mishaps(rows: pd.DataFrame) -> pd.DataFrame:
    """For each stored row, whether it was ``lost``, and whether a Markov chain was ``unmixed``."""
    lost = ~rows["outcome"].isin(NO_WEIGHTS) & rows["errors"].isna()
    return pd.DataFrame({"lost": lost, "unmixed": rows["outcome"] == Outcome.UNMIXED.label})


def means(values: "pd.Series[float]", by: "pd.Series[int]", ended: pd.DataFrame) -> pd.DataFrame:
    """The mean of each group of trials, with Student's interval.

    Parameters
    ----------
    values
        One per stored trial, and NaN where it has none.
    by
        The group of each trial.
    ended
        The `mishaps` of each trial.

    Returns
    -------
    pandas.DataFrame
        ``trials`` of the ``stored`` have a value, and ``lost`` went wrong without one. The error is NaN where
        the values are ``tied``. Where the mean is ``doubtful``, ``note`` says why.
    """
    groups = values.groupby(by)
    table = groups.agg(trials="count", stored="size", estimate="mean", stderr="sem")
    table["lost"] = (ended["lost"] & values.isna()).groupby(by).sum()
    table["tied"] = (table["trials"] > 1) & (groups.max() - groups.min() <= TIED * table["estimate"].abs())
    table["stderr"] = table["stderr"].mask(table["tied"])
    table["low"], table["high"] = mean_interval(table["estimate"], table["stderr"], table["trials"])
    selected = pd.Series(is_selected(table["trials"], table["stored"], table["lost"]), table.index)
    unsettled = ended["unmixed"].groupby(by).sum() > (1 - MOSTLY) * table["trials"]
    share = "a selected sample: " + table["trials"].astype(str) + " of " + table["stored"].astype(str)
    notes = [(share + " trials").where(selected, ""), flagged({"the chains were too short": unsettled})]
    table["doubtful"], table["note"] = selected | unsettled, joined(*notes)
    return pd.DataFrame(table)


def is_selected(used: ArrayLike, stored: ArrayLike, lost: ArrayLike = 0) -> NDArray[np.bool_]:
    """Whether an estimate over ``used`` of the ``stored`` trials cannot stand for them all."""
    used, stored, lost = np.broadcast_arrays(used, stored, lost)
    return np.asarray((used < MOSTLY * stored) | (lost > HARMLESS_LOSS * np.sqrt(stored)))


def sound(table: pd.DataFrame) -> pd.DataFrame:
    """The means that a verdict may quote: not in doubt, and over enough trials."""
    return table[~table["doubtful"].astype(bool) & (table["trials"] >= FEWEST_QUOTED)]


def flagged(reasons: Mapping[str, "pd.Series[bool]"]) -> "pd.Series[str]":
    """For each row, the reasons that apply to it."""
    return joined(*(applies.map({True: text, False: ""}) for text, applies in reasons.items()))


def joined(*notes: "pd.Series[str]") -> "pd.Series[str]":
    """The notes of each row as one."""
    texts = [as_note(*parts) for parts in zip(*notes, strict=True)]
    return pd.Series(texts, notes[0].index, dtype=str)
