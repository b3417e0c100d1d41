"""The folder of a run, and the records of the studies that were run into it."""

import hashlib
import json
import os
import platform
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from simulate.grid import Grid
from simulate.model import Identity
from simulate.store.lines import trial_files

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
CELL = ["protocol", "n", "patterns", "kept", "setting"]  # the columns that name a grid point
LIBRARIES = ("sparse-perceptron", "numpy", "scipy", "numba", "cvxpy", "highspy", "scikit-learn")


class Record(BaseModel, frozen=True):
    """One study, as it was run. A record is never rewritten: a larger study adds another."""

    format: int = FORMAT
    model: Identity
    grids: tuple[Grid, ...]
    versions: dict[str, str]


@dataclass(frozen=True)
class Run:
    """A stored run.

    Attributes
    ----------
    folder
        Where it is.
    model
        Its seed, ensemble and learner, by name.
    records
        The studies that were run into it, with their library versions.
    """

    folder: Path
    model: Identity
    records: tuple[Record, ...]

    @property
    def grids(self) -> tuple[Grid, ...]:
        return tuple(dict.fromkeys(grid for record in self.records for grid in record.grids))

    @cached_property
    def rows(self) -> "pd.DataFrame":
        """One row per trial and grid point, as stored when this is first read."""
        from simulate.store.rows import read_rows

        return read_rows(trial_files(self.folder))

    @cached_property
    def points(self) -> "pd.DataFrame":
        """The grid points asked for, with the counts that they round to and the trials planned."""
        import pandas as pd

        points = pd.DataFrame(
            (*point.cell, size, point.alpha, point.phi, grid.trials)
            for grid in self.grids
            for size in grid.sizes
            for point in grid.points(size)
        ).set_axis(["protocol", "patterns", "kept", "setting", "n", "alpha", "phi", "planned"], axis=1)
        points["planned"] = points.groupby(CELL)["planned"].transform("max")
        return points.astype({"alpha": float}).drop_duplicates(ignore_index=True)


def open_run(run: "str | Path | Run") -> Run:
    """Open the run in a folder, finished or not. No code that it names is executed."""
    if isinstance(run, Run):
        return run
    folder = Path(run)
    records = _records(folder)
    if not records:
        raise ValueError(f"{folder} holds no run" if folder.is_dir() else f"there is no folder {folder}")
    return Run(folder, _common_model(folder, records), records)


def holds_run(folder: Path) -> bool:
    return bool(_records(folder))


def new_record(model: Identity, grids: tuple[Grid, ...]) -> Record:
    versions = {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}
    return Record(model=model, grids=grids, versions=versions)


def check_room(folder: Path, records: Iterable[Record]) -> None:
    """Raise unless the folder is free, or holds a run that these studies extend."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file, not a folder")
    _common_model(folder, (*_records(folder), *records))


def add_record(folder: Path, record: Record) -> None:
    check_room(folder, [record])
    text = record.model_dump_json(indent=1) + "\n"
    path = folder / f"study-{hashlib.sha256(text.encode()).hexdigest()[:16]}.json"
    if path.exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".{uuid.uuid4().hex}"
    try:
        with draft.open("xb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave an empty record
        draft.replace(path)
        check_room(folder, [])  # another study may have claimed the folder at the same moment
    except ValueError:
        path.unlink(missing_ok=True)
        raise
    finally:
        draft.unlink(missing_ok=True)


def _records(folder: Path) -> tuple[Record, ...]:
    has_trials = bool(trial_files(folder))  # looked at first, since a new run writes its record first
    records = tuple(map(_read_record, sorted(folder.glob(f"study-{'?' * 16}.json"))))
    if has_trials and not records:
        raise ValueError(f"{folder} holds trials, but not the study-*.json file that says what they are")
    return records


def _read_record(path: Path) -> Record:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] <= FORMAT:
            return Record.model_validate(stored)
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged: {' '.join(str(error).split())[:200]}") from error
    raise ValueError(f"{path} has format {stored['format']}, which needs a newer sparse-perceptron")


def _common_model(folder: Path, records: Iterable[Record]) -> Identity:
    try:
        return reduce(Identity.joined, (record.model for record in records))
    except ValueError as error:
        raise ValueError(f"{folder} holds a different study: {error}. Use another folder") from error
