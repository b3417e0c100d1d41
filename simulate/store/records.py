"""The records of the studies that were run into a folder."""

import hashlib
import json
import platform
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Self

from pydantic import model_validator

from simulate.common.files import replacing
from simulate.store import format1, format2
from simulate.store.grid import Grid
from simulate.store.identity import Identity, Stored, common
from simulate.store.lines import trial_files

FORMAT = 3
LIBRARIES = ("sparse-perceptron", "numpy", "scipy", "numba", "cvxpy", "highspy", "scikit-learn")


class StudyRecord(Stored, frozen=True):
    """One study, as it was run. A record is never rewritten: a larger study adds another."""

    format: int = FORMAT
    model: Identity
    grids: tuple[Grid, ...]
    versions: dict[str, str]

    @model_validator(mode="after")
    def _grids_are_described(self) -> Self:
        for grid in self.grids:
            if unknown := set(grid.protocols) - self.model.protocols.keys():
                raise ValueError(f"a grid has the unknown protocol {unknown.pop()!r}")
            keys = {key for name in grid.protocols for key in grid.axes(self.model.protocols[name])}
            if unknown := set(grid.model_extra or ()) - keys:
                raise ValueError(f"a grid has the unknown key {unknown.pop()!r}")
        return self


def new_record(model: Identity, grids: tuple[Grid, ...]) -> StudyRecord:
    versions = {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}
    return StudyRecord(model=model, grids=grids, versions=versions)


def read_records(folder: Path) -> tuple[StudyRecord, ...]:
    has_trials = bool(trial_files(folder))  # looked at first, since a new run writes its record first
    records = tuple(map(_read_record, sorted(folder.glob(f"study-{'?' * 16}.json"))))
    if has_trials and not records:
        raise ValueError(f"{folder} holds trials, but not the study-*.json file that says what they are")
    return records


def holds_run(folder: Path) -> bool:
    """Whether a study has been run into this folder."""
    return bool(read_records(folder))


def common_model(folder: Path, records: Iterable[StudyRecord]) -> Identity:
    try:
        return common(record.model for record in records)
    except ValueError as error:
        raise ValueError(f"{folder} holds a different study: {error}. Use another folder") from error


def check_room(folder: Path, records: Iterable[StudyRecord]) -> None:
    """Raise unless the folder is free, or holds a run that these studies extend."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file, not a folder")
    common_model(folder, (*read_records(folder), *records))


def add_records(folder: Path, records: Iterable[StudyRecord]) -> None:
    """Write those that the folder lacks, after `check_room` has passed them."""
    held, written = {_text(record) for record in read_records(folder)}, []
    for text in {_text(record) for record in records} - held:
        written.append(folder / f"study-{hashlib.sha256(text).hexdigest()[:16]}.json")
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(written[-1]) as draft:
            draft.write_bytes(text)
    try:
        check_room(folder, [])  # another study may have claimed the folder at the same moment
    except ValueError:
        for path in written:
            path.unlink(missing_ok=True)
        raise


def _text(record: StudyRecord) -> bytes:
    keys = {"format": FORMAT} | record.model_dump(mode="json", exclude_defaults=True, exclude={"format"})
    return ("{" + ",\n ".join(json.dumps({key: value})[1:-1] for key, value in keys.items()) + "}\n").encode()


def _read_record(path: Path) -> StudyRecord:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] <= FORMAT:
            if stored["format"] <= 1:
                stored = format1.record(stored)
            if stored["format"] <= 2:
                stored = format2.record(stored)
            return StudyRecord.model_validate(stored)
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged: {' '.join(str(error).split())[:200]}") from error
    raise ValueError(f"{path} has format {stored['format']}, which needs a newer sparse-perceptron")
