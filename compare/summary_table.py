"""The capacities at a glance: a row for each protocol, and columns for each φ."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from compare.analysis import Analysis
from compare.bounds import ceiling
from compare.capacity_table import capacities
from compare.variants import Variant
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
    analysis = Analysis(run)
    analysis.capacities = capacities(analysis.run, tolerance)
    return summary_of(analysis, phis)


def summary_of(analysis: Analysis, phis: Sequence[float] | None = None) -> pd.DataFrame:
    """`summary`, from an analysis."""
    model, series = analysis.run.model, ranked(analysis)
    measured = sorted({float(phi) for _, rows in series for phi in rows["phi"]})
    if missing := [phi for phi in phis or () if phi not in measured]:
        known = ", ".join(f"{phi:g}" for phi in measured)
        raise ValueError(f"the run has no capacity at φ = {missing[0]:g}, only at {known or 'no φ'}")
    shown = sorted(set(phis or measured))
    swept = {axis for variant, _ in series for axis, value in variant.parameters if value} - {
        "required_margin"
    }
    table: dict[tuple[Variant, float], dict[str, Any]] = {}
    for variant, rows in series:
        zeros = [f"{axis} = 0" for axis, value in variant.parameters if not value and axis in swept]
        rows = rows[rows["phi"].isin(shown)]
        best = np.where(rows["tolerance"] > 0, np.nan, ceiling(model, variant, rows["phi"].to_numpy()))
        rows = rows.assign(error=total_error(rows), ceiling=best, share=rows["capacity"] / best)
        for cell in rows.to_dict("records"):
            row = table.setdefault((variant, cell["n"]), variant.columns | {"n": cell["n"]})
            row["protocol"] = ", ".join([variant.title, *zeros])
            row |= {f"{field} {cell['phi']:g}": cell[field] for field in FIELDS}
    axes = dict.fromkeys(axis for variant, _ in table for axis, _ in variant.parameters)
    columns = ["protocol", *axes, "n", *(f"{field} {phi:g}" for phi in shown for field in FIELDS)]
    return pd.DataFrame([*table.values()], columns=columns)


def reported(analysis: Analysis) -> Iterator[tuple[Variant, pd.DataFrame]]:
    """For each variant and φ: its limit, or else its 50% load at the largest size, or why it has none."""
    table = analysis.capacities
    tried = table["capacity"].notna() | (table["trials"].fillna(0) > 0)
    for variant, rows in analysis.variants(table[tried]):
        rows = rows.sort_values("capacity", key=pd.notna, kind="stable")
        yield variant, rows.drop_duplicates("phi", keep="last").sort_values("phi")


def ranked(analysis: Analysis) -> list[tuple[Variant, pd.DataFrame]]:
    """`reported` without the controls, from the protocol that stores most at φ = ½ down."""
    series = [(variant, rows) for variant, rows in reported(analysis) if not is_control(analysis, variant)]
    heights: dict[str, float] = {}
    for variant, rows in series:
        rows = rows.dropna(subset="capacity")
        height = np.interp(0.5, [0, *rows["phi"]], [0, *rows["capacity"]])
        heights.setdefault(variant.protocol, height if analysis.prunes(variant) else np.inf)
    return sorted(series, key=lambda each: -heights[each[0].protocol])


def is_control(analysis: Analysis, variant: Variant) -> bool:
    """Whether it ends by replacing the weights with a random direction. Only the paired test shows those."""
    return "random-direction" in analysis.run.model.protocols[variant.protocol].steps[-1]


def total_error(rows: pd.DataFrame) -> "pd.Series[float]":
    """The statistical and systematic errors of some capacities, combined."""
    return (rows["stderr"] ** 2 + rows["systematic"].fillna(0) ** 2) ** 0.5
