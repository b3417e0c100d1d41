"""Does only the overlap matter? The pruned vector against a random direction at the same overlap."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import stdtr

from compare.agreement import FALSE_ALARMS
from compare.intervals import mean_interval
from compare.observations import observed
from simulate.store.folder import Run, open_run

PLACE = ["n", "patterns", "kept"]


def paired_test(run: str | Path | Run) -> pd.DataFrame:
    """Compare the error fractions of ``magnitude`` and ``random-direction``, trial by trial.

    Returns
    -------
    pandas.DataFrame
        Per grid point, the two means over the separable trials, their ``difference`` (pruned minus random)
        with its 95% interval, and Student's ``p_value``. ``differs`` is corrected for the number of rows.
    """
    run = open_run(run)
    rows = run.rows.assign(error=observed(run.rows, "error")).dropna(subset="error")
    pruned, direction = (
        rows[rows["protocol"] == protocol].set_index([*PLACE, "trial"])["error"]
        for protocol in ("magnitude", "random-direction")
    )
    pairs = pd.DataFrame(
        {"pruned": pruned, "direction": direction, "difference": pruned - direction}
    ).dropna()
    table = pairs.groupby(PLACE).agg(
        trials=("difference", "count"),
        pruned=("pruned", "mean"),
        random_direction=("direction", "mean"),
        difference=("difference", "mean"),
        stderr=("difference", "sem"),
    )
    points = run.points.loc[
        run.points["protocol"] == "random-direction", ["n", "alpha", "phi", "patterns", "kept"]
    ]
    table = points.merge(table.reset_index(), on=PLACE).drop(columns=["patterns", "kept"])
    table["low"], table["high"] = mean_interval(table["difference"], table["stderr"], table["trials"])
    table["residual"] = (table["difference"] / table["stderr"]).mask(table["difference"] == 0, 0.0)
    table["p_value"] = 2 * stdtr(table["trials"].to_numpy(float) - 1, -np.abs(table["residual"]))
    table["differs"] = table["p_value"] * len(table) < FALSE_ALARMS
    return table
