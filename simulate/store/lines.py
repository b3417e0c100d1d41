"""The trial files of a run: JSON Lines, one file per writer, append-only."""

import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, NotRequired

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from simulate.cells import Outcome

ROW_FIELDS = ("patterns", "kept", "setting", "outcome", "errors", "margin", "overlap", "value", "control")
Count = Annotated[int, Field(ge=0, lt=2**31)]
Code = Annotated[int, Field(ge=0, le=max(Outcome).value)]
Row = tuple[Count, Count, float, Code, Count | None, float | None, float | None, float | None, float | None]


@with_config(ConfigDict(strict=True, allow_inf_nan=False, extra="forbid"))
class Line(TypedDict):
    """Some or all of one trial's results, by protocol, and what was raised in any of them."""

    n: Annotated[Count, Field(ge=1)]
    trial: Count
    results: dict[str, list[Row]]
    raised: NotRequired[dict[str, str]]


LINE = TypeAdapter(Line)


class WriteError(OSError, RuntimeError):
    """The run stopped on a write. As a RuntimeError, it is not taken for bad input."""


def trial_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("trials-*.jsonl"))


def read_lines(path: Path) -> Iterator[tuple[int, Line]]:
    """The numbered lines of a file, without an unterminated last one: its writer was killed or is at work."""
    with path.open("rb") as file:
        for number, text in enumerate(file, start=1):
            if not text.endswith(b"\n"):
                return
            try:
                yield number, LINE.validate_json(text)
            except ValidationError as error:
                raise ValueError(
                    f"{path}, line {number} is damaged. Delete that line, and run the study to recompute it"
                ) from error


@contextmanager
def appending(folder: Path) -> Iterator[Callable[[bytes], None]]:
    """A function that writes whole lines through to a file of its own, made when the first arrives."""
    path = folder / f"trials-{uuid.uuid4().hex[:16]}.jsonl"
    with ExitStack() as stack:
        file = None

        def append(lines: bytes) -> None:
            nonlocal file
            try:
                if file is None:
                    file = stack.enter_context(path.open("xb", buffering=0))
                    stack.callback(os.fsync, file.fileno())
                while lines:
                    lines = lines[file.write(lines) :]
            except OSError as error:
                advice = "The trials stored so far are safe; the same command resumes"
                raise WriteError(f"cannot write {path}: {error.strerror}. {advice}") from error

        yield append
