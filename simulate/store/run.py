"""A stored run."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simulate.store.grid import Grid
from simulate.store.identity import Identity
from simulate.store.lines import trial_files
from simulate.store.records import StudyRecord, common_model, read_records

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Run:
    """A stored run. Its tables are as stored when each is first read.

    Attributes
    ----------
    folder
        Where it is.
    model
        Its seed, task, learner and protocols, in words.
    records
        The studies that were run into it, with their library versions.
    """

    folder: Path
    model: Identity
    records: tuple[StudyRecord, ...]

    def __repr__(self) -> str:
        sizes = sorted({size for grid in self.grids for size in grid.sizes})
        return f"Run({str(self.folder)!r}, sizes={sizes}, model={self.model!r})"

    @property
    def grids(self) -> tuple[Grid, ...]:
        return tuple(dict.fromkeys(grid for record in self.records for grid in record.grids))

    @cached_property
    def rows(self) -> "pd.DataFrame":
        """One row per trial and grid point. ``alpha`` and ``phi`` are as the study gave them."""
        from simulate.store.rows import read_rows

        return read_rows(trial_files(self.folder), self.model.protocols, self.points)

    @cached_property
    def points(self) -> "pd.DataFrame":
        """The grid points asked for, with the counts that they round to and the trials planned."""
        from simulate.store.points import point_table

        return point_table(self.grids, self.model.protocols)

    @cached_property
    def histograms(self) -> "pd.DataFrame":
        """For some trials and grid points, the ``count`` of non-zero weights in bins of some ``width``.

        ``weight`` is a bin's centre, in units of the root mean square of all N weights.
        """
        from simulate.store.histograms import read_histograms

        return read_histograms(trial_files(self.folder), self.points)

    @cached_property
    def precisions(self) -> dict[tuple[str, float, str, float], float]:
        """The finest precision asked of a capacity, by protocol, φ, text of ``parameters`` and tolerance."""
        from simulate.store.points import precisions_of

        return precisions_of(self.grids, self.model.protocols)

    def rows_of(self, protocol: str, size: int, kept: int, parameters: str = "") -> "pd.DataFrame":
        """The rows of one protocol at every load, with this size, kept count and text of ``parameters``."""
        return self.rows.take(self._series.get((protocol, size, kept, parameters), []))

    @cached_property
    def _series(self) -> dict[Any, Any]:
        return self.rows.groupby(["protocol", "n", "kept", "parameters"], observed=True).indices


def open_run(run: "str | Path | Run") -> Run:
    """Open the run in a folder, finished or not. No code that it names is executed.

    Parameters
    ----------
    run
        The folder. A `Run` is returned as it is.

    Raises
    ------
    ValueError
        If the folder holds no run, or one that is damaged or of a newer format.
    """
    if isinstance(run, Run):
        return run
    folder = Path(run)
    records = read_records(folder)
    if not records:
        raise ValueError(f"{folder} holds no run" if folder.is_dir() else f"there is no folder {folder}")
    return Run(folder, common_model(folder, records), records)
