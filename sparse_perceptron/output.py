"""Tables as text: aligned, CSV, JSON, LaTeX or Markdown. Text in a cell stays text in each."""

from __future__ import annotations

import json
import math
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from compare.csv_text import as_csv
from sparse_perceptron.digest import digest, shown, with_footnotes, without_empty
from sparse_perceptron.spelling import latex

if TYPE_CHECKING:
    import pandas as pd

SYMBOLS = {"alpha": "α", "phi": "φ", "n": "N", "rounds": "K"}
MOST_ROWS, MOST_CHARACTERS = 50, 88  # of a tabular that fits the page of a 10-point article


def print_table(frame: pd.DataFrame, format: str = "table") -> None:
    """Write a table to standard output, in one of the `FORMATS`."""
    print_text(FORMATS[format](frame))


def print_text(text: str) -> None:
    """Write to standard output, and name it in the error if that fails."""
    try:
        print(text.rstrip("\n"), flush=True)
    except BrokenPipeError:  # the reader has seen enough
        raise
    except OSError as error:
        with suppress(OSError):
            sys.stdout.close()  # or Python would fail again on its way out
        raise OSError(error.errno, error.strerror, "standard output") from error


def as_json(frame: pd.DataFrame) -> str:
    """A list of flat objects. JSON has no NaN or infinity, so those are null."""
    rows = (
        {
            str(name): None if isinstance(cell, float) and math.isinf(cell) else cell
            for name, cell in zip(frame.columns, row, strict=True)
        }
        for row in _rows(frame)
    )
    return "[" + ",\n ".join(json.dumps(row, default=lambda scalar: scalar.item()) for row in rows) + "]"


def as_text(frame: pd.DataFrame, notes: Sequence[str] = ()) -> str:
    """Aligned columns, and the notes below them."""
    table = "\n".join("  ".join(line).rstrip() for line in _padded(frame, _cells(frame)))
    return "\n".join([table, "", *notes]) if notes else table


def as_markdown(frame: pd.DataFrame, notes: Sequence[str] = ()) -> str:
    """A table of GitHub's Markdown, and the notes as a list below it."""

    def escaped(text: str) -> str:
        return re.sub(r"[\\|*`<$]|(?<=\])\(|\b_|_\b", r"\\\g<0>", " ".join(text.splitlines()))

    header, *body = _padded(frame, [[*map(escaped, line)] for line in _cells(frame)])
    rule = ["-" * len(cell) for cell in header]
    table = "\n".join(f"| {' | '.join(line)} |" for line in [header, rule, *body])
    return "\n".join([table, "", *(f"- {escaped(note)}" for note in notes)]) if notes else table


def as_latex(frame: pd.DataFrame, notes: Sequence[str] = (), parts: Sequence[Sequence[int]] = ()) -> str:
    """Tabulars that need no package, and the notes below them.

    A long table continues in further tabulars. So does a wide one, whose rows are then numbered.
    ``parts`` may give the columns of each tabular instead.
    """
    header, *body = _cells(frame)
    header = [SYMBOLS.get(name, name) for name in header]
    body = [[_with_signs(cell) for cell in row] for row in body]
    aligned = ["r" if dtype.kind in "iuf" else "l" for dtype in frame.dtypes]
    if not parts and len(parts := _wrapped([header, *body], MOST_CHARACTERS)) > 1:
        parts = [[len(header), *part] for part in _wrapped([header, *body], MOST_CHARACTERS - 10)]
        header, aligned = [*header, "row"], [*aligned, "r"]
        body = [[*row, str(number)] for number, row in enumerate(body, 1)]
    blocks = []
    for start in range(0, len(body) or 1, MOST_ROWS):
        for part in parts:
            top, *lines = (
                " & ".join(latex(row[column]) for column in part) + r" \\"
                for row in [header, *body[start : start + MOST_ROWS]]
            )
            begin = r"\begin{tabular}{@{}" + "".join(aligned[column] for column in part) + "@{}}"
            blocks.append("\n".join([begin, r"\hline", top, r"\hline", *lines, r"\hline", r"\end{tabular}"]))
    text = "\n\n\\smallskip\\noindent\n".join([*blocks, *map(latex, notes)])
    return "{\\scriptsize\\setlength{\\tabcolsep}{2pt}\\noindent\n" + text + "\\par}"


def _with_signs(cell: str) -> str:
    """A number with a true minus sign and ∞. Other text is left as it is."""
    if not re.fullmatch(r"([-+\d.,e()\[\]? ]|inf)+", cell):
        return cell
    return re.sub(r"(?<!e)-(?=.)", "−", cell).replace("inf", "∞")


def _wrapped(lines: list[list[str]], most: int) -> list[list[int]]:
    """The columns, in parts of at most so many characters."""
    parts: list[list[int]] = [[]]
    used = 0
    for place, column in enumerate(zip(*lines, strict=True)):
        width = max(map(len, column)) + 1
        if parts[-1] and used + width > most:
            parts.append([])
            used = 0
        parts[-1].append(place)
        used += width
    return parts


def _rows(frame: pd.DataFrame) -> list[list[Any]]:
    rows: list[list[Any]] = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return rows


def _cells(frame: pd.DataFrame) -> list[list[str]]:
    return [list(map(shown, row)) for row in [list(frame.columns), *_rows(frame)]]


def _padded(frame: pd.DataFrame, lines: list[list[str]]) -> list[list[str]]:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    pads = [str.rjust if dtype.kind in "iuf" else str.ljust for dtype in frame.dtypes]
    return [[pad(cell, width) for cell, width, pad in zip(line, widths, pads, strict=True)] for line in lines]


FORMATS: dict[str, Callable[[pd.DataFrame], str]] = {
    "table": lambda frame: as_text(*digest(frame)),
    "table-full": lambda frame: as_text(without_empty(frame)),
    "csv": as_csv,
    "json": as_json,
    "latex": lambda frame: as_latex(*digest(frame)),
    "latex-full": lambda frame: as_latex(*with_footnotes(without_empty(frame))),
    "markdown": lambda frame: as_markdown(*digest(frame)),
}
