"""Delimited text as a grid of cells, parsed by pandas."""

from __future__ import annotations

import io

import numpy as np
import pandas as pd

from simulate.userdata.cells import Cells
from simulate.userdata.dataset import check_size

SEPARATORS = "\t;|, "  # in order of preference: a comma may be a decimal mark, and a space mere padding


def split_comments(text: str) -> tuple[pd.Series[str], pd.Series[str]]:
    """The table's lines and the comments, by line number. pandas would also cut "% fat" or "C#" short."""
    lines = pd.Series(dict(enumerate(text.split("\n"), 1)), dtype=object)
    lines = lines[lines.str.contains(r"\S")]
    marked = lines.str.match(r"\s*[#%](?!N/A|[A-Z/0]+[!?])")  # #N/A and #REF! are a spreadsheet's cells
    if not lines[~marked].tail(1).str.match(r'\s*"?[-+−.\d]').any():  # in a column of names, #12 is one more
        marked = lines.str.match(r"\s*[#%]+(?:\s|$)")
    unclosed = lines.str.count('"') % 2 == 1
    marked &= ~(unclosed & unclosed.shift(fill_value=False))  # the second line of a quoted cell
    if marked.all():
        raise ValueError("the file holds only comments" if len(lines) else "the file is empty")
    return lines[~marked], lines[marked].str.replace(r"^\s*(#+|%+ ) *", "", regex=True)


def read_cells(lines: pd.Series[str]) -> tuple[Cells, list[int], str]:
    """The cells without empty rows or a left margin, the line on which each row starts, and the separator."""
    bare = lines.str.replace(r'(?<![^\s,;|])("[^"]*")+', "x", regex=True)
    sample = bare[bare.str.contains(r"\w")].head(200)
    for mark in SEPARATORS:
        if 2 * sum(mark in line.strip(mark + " ") for line in sample) >= max(len(sample), 1):
            break
    else:
        raise ValueError("expected several columns, separated by commas, semicolons, tabs or spaces")
    width = max(len(line.split(mark.strip(" ") or None)) for line in bare)
    check_size(len(lines), width)
    text = "\n".join(lines.str.replace(r'\s#\s[^"]*$', "", regex=True) if mark == " " else lines)
    try:
        cells = pd.read_csv(
            io.StringIO(text),
            sep=mark.replace(" ", r"\s+"),
            names=range(width + 1),
            dtype=object,
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
        ).to_numpy()
    except pd.errors.ParserError as error:
        raise ValueError(f"""line {bare.str.contains('"').idxmax()}: is a quote left open?""") from error
    breaks = np.array(["".join(row).count("\n") for row in cells.tolist()])  # inside quotes
    starts = lines.index[np.arange(len(cells)) + breaks.cumsum() - breaks]
    cells = np.frompyfunc(str.strip, 1, 1)(cells)
    filled = cells != ""
    margin = filled[filled[:, 1:].any(axis=1)].any(axis=0).argmax()
    rows = filled[:, margin:].any(axis=1)
    return cells[rows, margin:], list(starts[rows]), mark
