"""Does only the overlap matter? The pruned vector against a random direction at the same overlap."""

from pathlib import Path

import pandas as pd

from compare.difference_table import at_points, pairs_of, tested
from simulate import Run, open_run

COLUMNS = [
    *("n", "alpha", "phi", "trials", "pruned", "random_direction", "difference", "stderr", "low", "high"),
    *("residual", "p_value", "differs", "stored", "doubtful", "note", "required_margin"),
]


def paired_test(
    run: str | Path | Run, first: str = "magnitude", second: str = "random-direction"
) -> pd.DataFrame:
    """The rows of `differences` on the error fraction, with the two means beside each.

    Parameters
    ----------
    run
        A run, or its folder.
    first, second
        The protocol that prunes, and the one that turns the dense weights as far in a random direction.

    Returns
    -------
    pandas.DataFrame
        For each grid point, the means ``pruned`` and ``random_direction`` over the separable trials, and
        their ``difference``. ``differs`` is corrected for the number of rows of this table. It is empty if
        the run lacks either protocol.
    """
    run = open_run(run)
    pairs = pairs_of(run, first, second) if {first, second} <= run.model.protocols.keys() else []
    table = tested(part for pair in pairs for part in at_points(run, *pair, only="error"))
    return table.rename(columns={"first_mean": "pruned", "second_mean": "random_direction"})[COLUMNS]
