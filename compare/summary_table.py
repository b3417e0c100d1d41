"""The capacities at a glance: a row for each protocol, and columns for each φ."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from compare.analysis import Analysis
from compare.bounds import ceiling
from compare.intervals import total_error
from compare.naming import tolerance_name
from compare.variants import MARGIN, Variant
from simulate import Run

FIELDS = ("capacity", "error", "theory", "kind", "ceiling", "share", "doubtful", "note")


def summary(
    run: str | Path | Run, phis: Sequence[float] | None = None, tolerance: float = 0.0
) -> pd.DataFrame:
    """The capacity of each protocol against φ, beside its prediction and as a share of the best mask's.

    Parameters
    ----------
    run
        A run, or its folder.
    phis
        The kept fractions to show. By default all that the run has.
    tolerance
        As for `capacities`.

    Returns
    -------
    pandas.DataFrame
        A row for each ``protocol``, named for a reader, and each value of its axes, from the best down. It
        holds the limit, with ``n`` infinite, or else the 50% load at the largest size; a protocol with both
        takes two rows. Each φ has columns such as ``capacity 0.5``: the ``capacity``, its statistical and
        systematic ``error`` combined, the ``theory`` and its ``kind``, the ``ceiling`` (the best mask's
        capacity, an estimate) and the ``share`` of it, and whether it is ``doubtful``, with its ``note``.
    """
    return summary_of(Analysis(run, tolerance=tolerance), phis)


def summary_of(analysis: Analysis, phis: Sequence[float] | None = None) -> pd.DataFrame:
    """`summary`, from an analysis."""
    series = ranked(analysis)
    measured = sorted({float(phi) for _, rows in series for phi in rows["phi"]})
    if missing := [phi for phi in phis or () if phi not in measured]:
        known = ", ".join(f"{phi:g}" for phi in measured)
        raise ValueError(f"the run has no capacity at φ = {missing[0]:g}, only at {known or 'no φ'}")
    shown = sorted(set(phis or measured))
    swept = {axis for variant, _ in series for axis, value in variant.parameters if value} - {MARGIN}
    table: dict[tuple[Variant, float], dict[str, Any]] = {}
    for variant, rows in series:
        zeros = [f"{axis} = 0" for axis, value in variant.parameters if not value and axis in swept]
        rows = rows[rows["phi"].isin(shown)]
        name = ", ".join(filter(None, [variant.title, *zeros, tolerance_name(rows["tolerance"])]))
        best = np.where(
            rows["tolerance"] > 0, np.nan, ceiling(analysis.predictor, variant, rows["phi"].to_numpy())
        )
        rows = rows.assign(error=total_error(rows), ceiling=best, share=rows["capacity"] / best)
        for cell in rows.to_dict("records"):
            row = table.setdefault((variant, cell["n"]), variant.columns | {"n": cell["n"]})
            row["protocol"] = name
            row |= {f"{field} {cell['phi']:g}": cell[field] for field in FIELDS}
    axes = dict.fromkeys(axis for variant, _ in table for axis, _ in variant.parameters)
    columns = ["protocol", *axes, "n", *(f"{field} {phi:g}" for phi in shown for field in FIELDS)]
    return pd.DataFrame([*table.values()], columns=columns)


def ranked(analysis: Analysis) -> list[tuple[Variant, pd.DataFrame]]:
    """The reported capacities without the controls, from the protocol that stores most at φ = ½ down."""
    series = [
        (variant, rows)
        for variant, rows in analysis.reported_capacities()
        if not analysis.is_control(variant)
    ]
    heights: dict[str, float] = {}
    for variant, rows in series:
        rows = rows.dropna(subset="capacity")
        height = np.interp(0.5, [0, *rows["phi"]], [0, *rows["capacity"]])
        heights.setdefault(variant.protocol, height if analysis.prunes(variant) else np.inf)
    return sorted(series, key=lambda each: -heights[each[0].protocol])
