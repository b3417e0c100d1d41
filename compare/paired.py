"""Does only the overlap matter? The pruned vector against a random direction at the same overlap."""

from itertools import permutations
from pathlib import Path

import pandas as pd

from compare.difference_table import differences_in, pairs_of
from compare.variants import with_axes
from simulate import Run, open_run
from simulate.steps import RandomDirection
from simulate.store import Identity

COLUMNS = [
    *("n", "alpha", "phi", "trials", "pruned", "random_direction", "difference", "stderr", "low", "high"),
    *("residual", "p_value", "differs", "stored", "doubtful", "note", "required_margin"),
]


def paired_test(run: str | Path | Run) -> pd.DataFrame:
    """The rows of `differences` on the error fraction, between a pruned vector and its control.

    The control is the protocol with the same steps and one more, which turns the dense weights as far in a
    random direction.

    Parameters
    ----------
    run
        A run, or its folder.

    Returns
    -------
    pandas.DataFrame
        For each grid point, the means ``pruned`` and ``random_direction`` over the separable trials, and
        their ``difference``. ``differs`` is corrected for the number of rows of this table. It is empty if
        the run has no such two protocols. If it has several pairs, the table is of the first.
    """
    run = open_run(run)
    names = paired_protocols(run.model)
    table = differences_in(run, "error", pairs_of(run, *names) if names else [])
    table = table.rename(columns={"first_mean": "pruned", "second_mean": "random_direction"})
    return table.reindex(columns=with_axes(COLUMNS, run.model, names or [], after="phi"))


def paired_protocols(model: Identity) -> tuple[str, str] | None:
    """The first protocol that has a control, and that control."""
    for (name, protocol), (control_name, control) in permutations(model.protocols.items(), 2):
        if is_control(model, control_name) and control.steps[:-1] == protocol.steps:
            return name, control_name
    return None


def is_control(model: Identity, protocol: str) -> bool:
    """Whether it ends by replacing the weights with a random direction. Only the paired test shows those."""
    return RandomDirection.kind in model.protocols[protocol].steps[-1]
