"""Where the patterns are in a text file: below its title and its header."""

import re
from collections.abc import Hashable
from itertools import product

import numpy as np
import pandas as pd

from simulate.userdata.cells import Cells, is_missing, is_word, label_key, numbers
from simulate.userdata.columns import LABEL_NAME, Options
from simulate.userdata.delimited import read_cells, split_comments
from simulate.userdata.row_labels import are_row_names, labels_rows
from simulate.userdata.text_table import TextTable


def find_table(text: str, options: Options) -> TextTable:
    """The table in ``text``, below any title and header."""
    lines, comments = split_comments(text)
    cells, starts, separator = read_cells(lines)
    top, width = _below_titles(cells, options)
    notes = [f"Line {line} is skipped as a title." for line in starts[:top]]
    cells, places = cells[top:], [f"line {line}" for line in starts[top:]]
    if options.transpose:
        cells = cells[:, : _widths(cells).max()].T
        places, width = [f"transposed row {row + 1}" for row in range(len(cells))], cells.shape[1]

    names: list[str] = []
    depth, has_header = 0, _is_header(cells[:, :width], options)
    if not has_header and not options.transpose:
        above = comments[comments.index < starts[top]]
        if found := _header_in_comment(above, cells[:, :width], separator, options):
            line, names = found
            comments = comments.drop(line)
            notes.append(f"Line {line} names the columns.")
    if has_header or (options.header and not names):
        width = width if options.transpose else int(_widths(cells[:1])[0])
        depth = next((row for row in range(1, len(cells)) if not _adds_names(cells[row:])), 1)
        names = _names(cells[:depth, :width])
        notes += [f"{place.capitalize()} names the columns." for place in places[:depth]]
    if len(comments):
        notes.append(f"Comments are skipped: {len(comments)}, the first on line {comments.index[0]}.")

    if depth == len(cells):
        raise ValueError("there are no patterns below the header")
    for place, size, last in zip(
        places[depth:], _widths(cells[depth:]), cells[depth:, width - 1], strict=True
    ):
        if size > width:
            model = f"the header on {places[0]} has" if depth else "most lines have"
            raise ValueError(f"{place} has {size} fields where {model} {width}")
        if "\n" in last:
            raise ValueError(f"{place}: the last field runs over several lines; is a quote left open?")
    return TextTable(cells[depth:, :width], names, places[depth:], notes, separator)


def _header_in_comment(
    comments: "pd.Series[str]", rows: Cells, separator: str, options: Options
) -> tuple[Hashable, list[str]] | None:
    """The line and the names of a header as ``numpy.savetxt`` writes it, with a separator of its own."""
    for (line, comment), between in product(comments[::-1].items(), (f"[,;\t{separator}]", r"[,;\s]+")):
        parts = [part.strip(' "') for part in re.split(between, comment.rstrip(",; \t"))]
        if len(parts) == rows.shape[1] and _is_header(np.vstack([parts, rows]), options):
            return line, parts
    return None


def _widths(cells: Cells) -> Cells:
    """The length of each row, without the empty cells at its end."""
    return np.asarray(cells.shape[1] - (cells[:, ::-1] != "").argmax(axis=1))


def _below_titles(cells: Cells, options: Options) -> tuple[int, int]:
    """The table's first row and its width. A header that R wrote one cell short is moved into place."""
    header, transpose, widths = options.header, options.transpose, _widths(cells)
    width = int(pd.Series(widths).mode().max())
    short = next(row for row, size in enumerate(widths) if size >= width or not is_word(cells[row, 0]))
    if not transpose and _is_header(cells[short:, :width], options):
        return short, width
    last = max(short - 1, 0)
    if widths[last] == width - 1 > 1 and are_row_names(cells[last + 1 :, 0]):
        cells[last] = np.roll(cells[last], 1)
        return last, width
    if transpose:
        return short, width
    # A short row of several cells may be a damaged pattern, so it is a title only above a header.
    titles = next((row for row in range(short) if widths[row] > 1), short)
    headed = short > titles and (header or _is_header(cells[last:, :width], options))
    return last if headed else titles, width


def _adds_names(rows: Cells) -> bool:
    """Whether the first row is one more of a header, such as units: only words, and none a class."""
    given = rows[0] != ""
    return all(map(is_word, rows[0, given])) and not (rows[1:, given] == rows[0, given]).any()


def _names(levels: Cells) -> list[str]:
    """The top row of a header, with the rows below it wherever it gives no name, or one name twice."""
    levels = levels[[row == 0 or (level != "").mean() >= 0.5 for row, level in enumerate(levels)]]
    levels[1:, ~pd.Index(levels[0]).duplicated(keep=False) & (levels[0] != "")] = ""
    return [" ".join(" ".join(column).split()) for column in levels.T]


def _is_header(rows: Cells, options: Options) -> bool:
    """Whether the first row reads as names: its label is no class, and something else marks it as well."""
    if options.header is False or (options.header is None and _is_like_the_rest(rows)):
        return False
    cells, wanted = list(rows[0]), str(options.label).strip().casefold()
    if not options.labelled:
        first = rows[1:, 0]
        is_index = len(first) and are_row_names(first) and labels_rows(first, cells[0], cells[1:], False)
        named = sum(map(is_word, cells)) > sum(map(_is_number, cells))
        return named or bool(is_index) or _is_numbering(cells, rows, options.header, foreign=False)
    if isinstance(options.label, str) and is_word(wanted):
        return wanted in map(str.casefold, cells) or sum(map(is_word, cells)) > 1
    column = int(wanted) - 1 if wanted.isdecimal() and 1 <= int(wanted) <= len(cells) else len(cells) - 1
    heading, features = cells[column], np.delete(rows[:20], column, axis=1)
    classes = set(map(label_key, set(rows[1:, column])))
    foreign, others = label_key(heading) not in classes, list(features[0])
    if len(classes) > 1:
        if any(_is_numbering(part, features, options.header, foreign) for part in (cells, others)):
            return True
        if foreign and (LABEL_NAME.fullmatch(heading) or heading.casefold() == "y"):
            return True
    return any(map(is_word, others)) if foreign else all(map(is_word, cells))


def _is_number(cell: str) -> bool:
    return not is_word(cell) and not is_missing(cell)


def _is_like_the_rest(rows: Cells) -> bool:
    """Whether the first row has numbers, and words only above words, of which one recurs as a class does."""
    words = [column for column in rows.T if is_word(column[0])]
    return (
        any(map(_is_number, rows[0]))
        and not any(_is_number(cell) for column in words for cell in column[1:20])
        and any(label_key(column[0]) in map(label_key, set(column[1:])) for column in words)
    )


def _is_numbering(cells: list[str], features: Cells, header: bool | None, foreign: bool) -> bool:
    """Whether the cells are the 0, 1, 2, … that pandas writes above unnamed columns.

    Above features that are themselves small counts it could be a pattern, unless it is long or its label is
    ``foreign`` to the classes.
    """
    count = [cell for cell in cells if cell and not is_word(cell)]
    if len(count) < 2 or count != list(map(str, range(len(count)))):
        return False
    below = numbers(features[1:20], ".")
    usual = below.size and np.mean(below == below.round()) > 0.25 and (below >= len(count) - 1).any()
    if header or not (usual and cells[0]) or len(count) > (2 if foreign else 10):
        return True
    if len(count) > 2:
        raise ValueError(f"is {','.join(cells)} a pattern or names? Give --header or --no-header")
    return False
