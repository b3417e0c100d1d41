"""Options that several commands share."""

import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from simulate.common import inclusive_range


class Format(StrEnum):
    """The keys of `output.FORMATS`."""

    table = "table"
    csv = "csv"
    json = "json"
    latex = "latex"
    markdown = "markdown"
    table_full = "table-full"
    latex_full = "latex-full"


FORMAT_HELP = (
    "How to print results. table, latex and markdown show the main columns, and the others show all."
)
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help=FORMAT_HELP)]
JobsOption = Annotated[int | None, typer.Option(help="Worker processes.", show_default="all cores")]
RunArgument = Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a run.")]


def numbers(text: str, option: str = "the option") -> list[float]:
    """The values of a numeric option: one value, a comma list, or ``start:stop:step`` with stop included."""
    values: list[float] = []
    for item in text.split(","):
        try:
            parts = [float(part) for part in item.split(":")]
        except ValueError:
            parts = []
        if len(parts) not in (1, 3) or not all(map(math.isfinite, parts)):
            raise ValueError(f"{option} takes a finite number, a comma list or start:stop:step, not {text!r}")
        values += parts if len(parts) == 1 else inclusive_range(*parts)
    return values
