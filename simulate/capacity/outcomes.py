"""The capacity of one curve at one size from its stored rows, of which some may have no value."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from simulate.capacity.crossing import Crossing, crossing
from simulate.store.identity import Description

LOST = -1.0  # stands for a result that is stored without a value
MOSTLY = 0.9  # a mean over a smaller share of the trials is a selected sample
NEARLY_ALL = 0.99  # a load at which fewer trials have weights lies within the dense transition


def outcomes(rows: pd.DataFrame, tolerance: float = 0.0) -> pd.DataFrame:
    """The table that `crossing` takes, with `LOST` for a result that has no verdict, or no weights."""
    values = 1 - rows["errors"] / rows["patterns"] if tolerance else rows["success"].astype(float)
    return rows.assign(value=values.fillna(LOST)).pivot(index="trial", columns="patterns", values="value")


def capacity_at_size(table: pd.DataFrame, size: int, tolerance: float = 0.0) -> Crossing:
    """The `crossing` of some `outcomes`. Results are not lost at random, so they are never just dropped."""
    lost = table == LOST
    if not lost.to_numpy().any():
        return crossing(table, size, tolerance)
    return _of_survivors(table, lost, size, tolerance) if tolerance else _either_way(table, lost, size)


def has_limit(protocol: Description, rows: pd.DataFrame, tolerance: float) -> bool:
    """Whether a curve's capacity has a limit of known form: not if errors are certain, and none is allowed.

    Steps that would spoil the weights do no harm where the ``rows`` show that they changed nothing.
    """
    if tolerance or not protocol.always_errs:
        return True
    is_changed = (rows["kept"] < rows["n"]) | (rows["overlap"] < 1 - 1e-6)
    return "overlap" in protocol.observables and not is_changed.any()


def _either_way(table: pd.DataFrame, lost: pd.DataFrame, size: int) -> Crossing:
    """The interval runs from all lost results failing to all succeeding."""
    middle, worst, best = (crossing(table.mask(lost, guess), size) for guess in (0.5, 0, 1))
    if math.isnan(worst.load) and math.isnan(best.load) and worst.note == best.note:
        return worst
    count = f"{lost.any(axis=1).sum()} of {len(lost)} trials lack a verdict at some load"
    if best.load - worst.load <= middle.stderr:
        low, high = np.minimum(worst.low, middle.low), np.maximum(best.high, middle.high)
        return replace(middle, low=low, high=high).noting(f"{count}, which the interval allows for")
    note = f"withheld: {count}, and the interval allows them either outcome"
    return Crossing(low=worst.low, high=best.high, bracket=middle.bracket, note=note)


def _of_survivors(table: pd.DataFrame, lost: pd.DataFrame, size: int, tolerance: float) -> Crossing:
    """The load at a tolerance, provided that most trials still have weights there."""
    loads, share = table.columns.to_numpy(float) / size, (1 - lost.sum() / table.count()).to_numpy()
    first_scarce = min(np.flatnonzero(share < MOSTLY), default=len(loads))
    found = crossing(table.mask(lost).iloc[:, : first_scarce + 1], size, tolerance)
    there = np.interp(found.load, loads, share) if math.isfinite(found.load) else math.nan
    if MOSTLY <= there < NEARLY_ALL:
        note = f"a selected sample: {1 - there:.0%} of the trials have no weights at this load"
        return replace(found, doubtful=True).noting(note)
    if there >= MOSTLY or first_scarce == len(loads) or found.bracket[1] < loads[first_scarce]:
        return found
    return Crossing(
        bracket=(loads[first_scarce - 1] if first_scarce else 0.0, loads[first_scarce]),
        note=f"withheld: a selected sample, since only {share[first_scarce]:.0%} of the trials have weights "
        f"at α = {loads[first_scarce]:.3g}, and the tolerance is not reached well before that",
    )
