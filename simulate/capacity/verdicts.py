"""The 50% load of one curve at one size, from its stored rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simulate.capacity.crossing import Crossing, crossing
from simulate.common import Floats, stream

LOST = 0.5  # stands for a result that raised an error or was undecided


def verdicts(rows: pd.DataFrame) -> pd.DataFrame:
    """Trials × pattern counts: 1 for a success, 0 for a failure, `LOST`, or NaN where nothing is stored."""
    table = rows.assign(verdict=rows["success"].astype(float).fillna(LOST))
    return table.pivot(index="trial", columns="patterns", values="verdict")


def half_load(table: pd.DataFrame, size: int, aimed: bool = False, joint: Floats | None = None) -> Crossing:
    """The 50% load of some `verdicts`.

    The loads of an ``aimed`` run differ widely in their trials, and those with few would only add noise.
    So the fewest and best-sampled loads that resolve the crossing are used. For ``joint`` see `crossing`.
    """
    trials, found, part = table.count(), Crossing(), table
    for least in sorted({*trials}, reverse=True) if aimed else [0]:
        part = table.loc[:, trials >= least]
        values, loads = part.to_numpy(float), part.columns.to_numpy(float) / size
        found = crossing_of_success(loads, values, values == LOST, stream(0, size, 0, "bootstrap"), joint)
        if found.load.stderr > 0:
            break
    return found if part.shape == table.shape else replace(found, width=half_load(table, size).width)


def crossing_of_success(
    loads: Floats,
    successes: Floats,
    lost: NDArray[np.bool_],
    rng: np.random.Generator,
    joint: Floats | None = None,
) -> Crossing:
    """The 50% load, where the outcomes marked ``lost`` could have gone either way.

    The interval runs from all of them failing to all of them succeeding. The load itself is withheld if those
    two extremes differ by more than its standard error.
    """
    if not lost.any():
        return crossing(loads, successes, rng, joint=joint)
    middle, worst, best = (
        crossing(loads, np.where(lost, guess, successes), rng, joint=joint) for guess in (LOST, 0, 1)
    )
    if np.isnan([worst.load.value, best.load.value]).all() and worst.note == best.note:
        return worst
    count = f"{lost.any(axis=1).sum()} of {len(lost)} trials lack a verdict at some load"
    if best.load.value - worst.load.value <= (middle.high - middle.low) / 4:
        low, high = np.minimum(worst.low, middle.low), np.maximum(best.high, middle.high)
        return replace(middle, low=low, high=high).noting(f"{count}, which the interval allows for")
    return Crossing(
        low=worst.low, high=best.high, note=f"withheld: {count}, and the interval allows them either outcome"
    )


def is_changed(rows: pd.DataFrame) -> bool:
    """Whether the weights differ from the dense ones. If they do and are not retrained, no limit is known."""
    return bool(((rows["kept"] < rows["n"]) | (rows["overlap"] < 1 - 1e-6)).any())
