"""Where the table is in a text file: its separator, its title and its header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from simulate.userdata.cells import is_missing, is_word, label_key
from simulate.userdata.dataset import Column, check_size

SEPARATORS = "\t;|, "  # in order of preference: a comma may be a decimal mark, and a space mere padding
SAMPLE_ROWS = 200
LABEL_NAMES = frozenset({"label", "labels", "class", "target", "y"})


class Row(NamedTuple):
    line: int
    cells: list[str]


def split(text: str) -> tuple[list[Row], str]:
    """The rows that are not empty, without the empty columns around the table, and the separator."""
    text = re.sub(r"\A(?:# .*\n)+", lambda comment: re.sub(r"(?m)^# (?=[^\W\d])", "", comment[0]), text)
    if not text.strip():
        raise ValueError("the file is empty")
    for separator in SEPARATORS:
        width = _usual_width(text, separator)
        if width > 1:
            check_size(min(text.count("\n"), text.count(separator) // (width - 1)), width)
            return _unindented(list(_rows(text, separator, strict=True))), separator
    raise ValueError(
        "expected features and a label in each row, separated by commas, semicolons, tabs or spaces"
    )


def _unindented(rows: list[Row]) -> list[Row]:
    indent = min(next(i for i, cell in enumerate(cells) if cell) for _, cells in rows if len(cells) > 1)
    return [Row(line, cells[indent:] or cells) for line, cells in rows] if indent else rows


def _usual_width(text: str, separator: str) -> int:
    widths = sorted(len(row.cells) for row in islice(_rows(text, separator, strict=False), SAMPLE_ROWS))
    return widths[len(widths) // 2] if widths else 0


def _rows(text: str, separator: str, strict: bool) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise ValueError(f"line {line}: {error}; is a quotation mark left open?") from error


def find_table(
    rows: list[Row], label: Column | None, header: bool | None
) -> tuple[list[Row], Row | None, list[Row]]:
    """Divide the rows into titles, the header if there is one, and the patterns."""
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]
    short = list(takewhile(lambda row: len(row.cells) < width and is_word(row.cells[0]), rows))
    remarks = len(list(takewhile(lambda row: len(row.cells) == 1, short)))
    # A short row of several cells may be a damaged pattern, so it is a title only above a header.
    for start in dict.fromkeys([len(short), max(len(short) - 1, remarks)]):
        first, below = rows[start], rows[start + 1 :]
        if _is_header(first.cells, below, label) if header is None else header:
            if len(first.cells) == width - 1 and _has_row_names(below):  # R gives them no heading
                first = Row(first.line, ["", *first.cells])
            return rows[:start], first, below
    return rows[:remarks], None, rows[remarks:]


def _has_row_names(rows: list[Row]) -> bool:
    names = [row.cells[0] for row in rows]
    counted = names == [str(index + 1) for index in range(len(rows))]
    return counted or (len(set(names)) == len(names) and all(map(is_word, names)))


def _is_header(cells: list[str], below: list[Row], label: Column | None) -> bool:
    """A header's label cell is no class of the rows below, and something else marks its cells as names."""
    wanted = str(label).strip().casefold()
    if isinstance(label, str) and is_word(wanted):
        return wanted in map(str.casefold, cells) or sum(map(is_word, cells)) > 1
    column = int(wanted) - 1 if wanted.isdecimal() and 1 <= int(wanted) <= len(cells) else len(cells) - 1
    heading, others = cells[column], cells[:column] + cells[column + 1 :]
    labels = {row.cells[column if label else -1] for row in below if len(row.cells) > column}
    classes = set(map(label_key, labels))
    if label_key(heading) in classes:
        return all(map(is_word, cells))
    counted = [cell for cell in cells if cell and not is_word(cell)]  # pandas numbers unnamed columns from 0
    counts = len(counted) > 2 and counted == [str(index) for index in range(len(counted))]
    named = counts or heading.casefold() in LABEL_NAMES
    return any(map(is_word, others)) or (named and len(classes) > 1 and not is_missing(heading))
