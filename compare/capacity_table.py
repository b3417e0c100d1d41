"""Capacities: the 50% load at each size, and its limit as N → ∞."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from compare.crossing import Crossing, crossing
from compare.extrapolation import FEWEST_SIZES, extrapolate, fit_line
from compare.intervals import Z95
from compare.observations import FELL_SHORT, labelled_points, observed
from compare.predictions import NONE, predict_capacity
from simulate.protocols import PROTOCOLS
from simulate.store.folder import Run, open_run
from simulate.streams import stream

COLUMNS = [
    *("protocol", "phi", "rounds", "tolerance", "n", "trials", "capacity", "low", "high", "stderr", "theory"),
    *("kind", "residual", "width", "slope", "chi2", "dof", "p_value", "shift", "width_exponent"),
    *("width_exponent_stderr", "note"),
]
POOR_FIT = 0.01
NO_LIMIT = "not extrapolated: with unchanged weights and no error allowed, the 50% load falls slowly to 0"


def capacities(run: str | Path | Run, tolerance: float = 0.0) -> pd.DataFrame:
    """The 50% load of each protocol at each size, followed by its extrapolation in a row with ``n`` infinite.

    Parameters
    ----------
    run
        A run, or its folder.
    tolerance
        If positive, the protocols with unchanged weights give the load at which their mean error fraction
        reaches it, which does have a limit.

    Returns
    -------
    pandas.DataFrame
        Errors come from resampling whole trials. The limit is the intercept of a fit in 1/N, with its
        ``chi2``, ``p_value`` and the ``shift`` when the smallest size is dropped. The transition's ``width``
        falls as N to the power −``width_exponent``. Where a value is missing or refused, ``note`` says why.
    """
    if not 0 <= tolerance < 0.5:
        raise ValueError(f"the tolerance must be at least 0 and below 0.5, not {tolerance:g}")
    run = open_run(run)
    stored = run.rows.groupby(["protocol", "n", "kept", "setting"], observed=True).indices
    points = labelled_points(run)
    table: list[dict[str, Any]] = []
    for name, protocol in PROTOCOLS.items():
        if "success" in protocol.observables:
            allowed = tolerance if "error" in protocol.observables else 0.0
            for _, curve in points[points["protocol"] == name].groupby(["setting", "phi"]):
                table += _series(run, curve.drop_duplicates("n").sort_values("n"), stored, allowed)
    frame = pd.DataFrame(table).rename(columns={"estimate": "capacity"}).reindex(columns=COLUMNS)
    frame["residual"] = (frame["capacity"] - frame["theory"]) / frame["stderr"]
    return frame.astype({"n": float, "rounds": "Int64", "trials": "Int64", "dof": "Int64"})


def _series(run: Run, sizes: pd.DataFrame, stored: dict[Any, Any], tolerance: float) -> list[dict[str, Any]]:
    """The rows of one protocol at one φ."""
    protocol, phi, setting = sizes.iloc[0][["protocol", "phi", "setting"]]
    label = {"protocol": protocol, "phi": phi, "rounds": setting or None, "tolerance": tolerance}
    table, crossings, failed = [], {}, False

    def theory(kept_fraction: float, size: int | None) -> dict[str, Any]:
        predicted = (
            NONE
            if failed
            else predict_capacity(run.model, protocol, kept_fraction, int(setting) or 1, size, tolerance)
        )
        return dict(zip(("theory", "kind"), predicted, strict=True))

    for size, kept in zip(sizes["n"], sizes["kept"], strict=True):
        rows = run.rows.iloc[stored.get((protocol, size, kept, setting), [])]
        failed |= bool(rows["outcome"].isin([outcome.label for outcome in FELL_SHORT]).any())
        found = crossings[size] = _crossing(rows, size, tolerance)
        row = {"n": size, "trials": rows["trial"].nunique(), "estimate": found.load.value, "note": found.note}
        errors = {
            "low": found.low,
            "high": found.high,
            "stderr": found.load.stderr,
            "width": found.width.value,
        }
        table.append(label | row | errors | theory(kept / size, size))
    if "error" in PROTOCOLS[protocol].observables and phi < 1 and not tolerance:
        limit: dict[str, Any] = {"n": np.inf, "note": NO_LIMIT}
    else:
        limit = _limit(crossings, rounded=not np.allclose(sizes["kept"], phi * sizes["n"]))
    return [*table, label | limit | theory(phi, None)]


def _crossing(rows: pd.DataFrame, size: int, tolerance: float) -> Crossing:
    outcome = 1 - observed(rows, "error") if tolerance else observed(rows, "success")
    matrix = (
        rows.assign(outcome=outcome)
        .dropna(subset="outcome")
        .pivot(index="trial", columns="patterns", values="outcome")
    )
    counts, rng = matrix.columns.to_numpy(float), stream(0, size, 0, "bootstrap")
    if tolerance:
        return crossing(counts / size, matrix.to_numpy(), rng, 1 - tolerance, draws=counts)
    return crossing(counts / size, matrix.to_numpy(), rng)


def _limit(crossings: dict[int, Crossing], rounded: bool) -> dict[str, Any]:
    loads = {size: found.load for size, found in crossings.items() if found.load.stderr > 0}
    if len(loads) < FEWEST_SIZES:
        note = f"not extrapolated: that needs {FEWEST_SIZES} sizes with a resolved crossing, not {len(loads)}"
        return {"n": np.inf, "note": note}
    limit = extrapolate(
        [*loads], [load.value for load in loads.values()], [load.stderr for load in loads.values()]
    )
    limit |= {
        "low": limit["estimate"] - Z95 * limit["stderr"],
        "high": limit["estimate"] + Z95 * limit["stderr"],
    }
    widths = {size: found.width for size, found in crossings.items() if found.width.stderr > 0}
    if len(widths) >= FEWEST_SIZES:
        values, errors = np.array([(width.value, width.stderr) for width in widths.values()]).T
        power = fit_line(np.log([*widths]), np.log(values), errors / values)
        limit |= {"width_exponent": -power.slope, "width_exponent_stderr": power.slope_stderr}
    left_out = ", ".join(str(size) for size in crossings if size not in loads)
    caveats = {
        f"without N = {left_out}": left_out,
        "the sizes do not fit a line in 1/N": limit["p_value"] < POOR_FIT,
        "φN is rounded at some sizes, which the fit ignores": rounded,
    }
    return {**limit, "note": "; ".join(caveat for caveat, applies in caveats.items() if applies)}
