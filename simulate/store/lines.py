"""The trial files of a run: JSON Lines, one file per writer, append-only."""

import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import FileIO
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, NotRequired

from pydantic import ConfigDict, Field, GetPydanticSchema, TypeAdapter, ValidationError, with_config
from pydantic_core import core_schema
from typing_extensions import TypedDict

from simulate.common.outcome import Outcome
from simulate.store import format1
from simulate.store.grid import Parameters

HEAD = ("patterns", "kept", "outcome")
NAMED = b'"values"'  # in every line but those of format 1
STRICT = ConfigDict(strict=True, allow_inf_nan=False, extra="forbid")
Count = Annotated[int, Field(ge=0, lt=2**31)]
OutcomeCode = Annotated[int, Field(ge=0, le=max(Outcome).value)]
Value = float | None


def _head_then_values(_: Any, handler: Any) -> core_schema.CoreSchema:
    return core_schema.tuple_schema(
        [*map(handler.generate_schema, (Count, Count, OutcomeCode, Value))], variadic_item_index=3
    )


Row = Annotated[tuple[Any, ...], GetPydanticSchema(_head_then_values)]
"""`HEAD`, then the line's parameters, then its values. Nulls at the end are left out."""
Histogram = tuple[str, Count, float, int, list[Count]]
"""A protocol, the index of one of its rows, the width of a bin, the first bin's number, and the counts."""


@with_config(STRICT)
class Line(TypedDict):
    """Some or all of one trial's results, by protocol."""

    n: Annotated[Count, Field(ge=1)]
    trial: Count
    parameters: list[str]
    values: list[str]
    results: dict[str, list[Row]]
    asked: NotRequired[list[str]]  # the optional observables that the study asked for
    histograms: NotRequired[list[Histogram]]
    raised: NotRequired[dict[str, str]]


@with_config(STRICT)
class _FirstFormatLine(TypedDict):
    n: Annotated[Count, Field(ge=1)]
    trial: Count
    results: dict[
        str, list[tuple[Count, Count, float, OutcomeCode, Count | None, Value, Value, Value, Value]]
    ]
    raised: NotRequired[dict[str, str]]


_LINE, _FIRST_FORMAT_LINE = TypeAdapter(Line), TypeAdapter(_FirstFormatLine)


class WriteError(OSError, RuntimeError):
    """The run stopped on a write. As a RuntimeError, it is not taken for bad input."""


def trial_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("trials-*.jsonl"))


def read_lines(path: Path, containing: bytes = b"") -> Iterator[tuple[int, Line, bytes]]:
    """Each line with its number and text, but not an unterminated one, whose writer died or is at work."""
    with path.open("rb") as file:
        for number, text in enumerate(file, start=1):
            if not text.endswith(b"\n"):
                return
            if containing in text:
                if (line := _parsed(text)) is None:
                    advice = "Delete that line, and run the study to recompute it"
                    raise ValueError(f"{path}, line {number} is damaged. {advice}")
                yield number, line, text


def parameters_of(row: Row, line: Line) -> Parameters:
    pairs = zip(line["parameters"], row[len(HEAD) :], strict=False)
    return tuple(pair for pair in pairs if pair[1] is not None)


def _parsed(text: bytes) -> Line | None:
    """None if the text is damaged."""
    try:
        if NAMED in text:
            line = _LINE.validate_json(text)
        else:
            line = format1.line(_FIRST_FORMAT_LINE.validate_json(text))
    except ValidationError:
        return None
    width, results = len(HEAD) + len(line["parameters"]) + len(line["values"]), line["results"]
    if max(map(len, chain.from_iterable(results.values())), default=0) > width:
        return None
    if any(row >= len(results.get(name, ())) for name, row, *_ in line.get("histograms", ())):
        return None
    return line


@contextmanager
def appending(folder: Path) -> Iterator[Callable[[bytes], None]]:
    """A function that writes whole lines through to a file of its own, made when the first arrives."""
    path = folder / f"trials-{uuid.uuid4().hex[:16]}.jsonl"
    with ExitStack() as stack:
        file = None

        def append(lines: bytes) -> None:
            nonlocal file
            with _writing(path):
                if file is None:
                    file = stack.enter_context(path.open("xb", buffering=0))
                    stack.callback(_finish, file, path)
                while lines:
                    lines = lines[file.write(lines) :]

        yield append


def _finish(file: FileIO, path: Path) -> None:
    with _writing(path), file:  # a network file system may report a full disk only now
        os.fsync(file.fileno())


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = "The trials stored so far are safe; the same command resumes"
        raise WriteError(f"cannot write {path}: {error.strerror}. {advice}") from error
