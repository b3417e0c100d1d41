"""What the cells of a text table mean: numbers, labels and gaps."""

import math
import re
import unicodedata
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulate.common.arrays import Floats

Cells = NDArray[Any]
MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null"})
TRUTH = {"true": 1.0, "false": 0.0}
GROUPS = {".": ",'’\u00a0\u202f", ",": ".'’\u00a0\u202f"}  # thousands separators, by decimal mark
NUMBER = {
    mark: re.compile(
        rf"[-+−]?(?:(?:\d+|[1-9]\d?\d?(?:[{groups}]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+−]?\d+)?"
    )
    for mark, groups in GROUPS.items()
}
PLAIN = {mark: str.maketrans(mark + "−", ".-", groups) for mark, groups in GROUPS.items()}


def number(cell: str, mark: str) -> float:
    """The cell's value with this decimal mark, or NaN."""
    if NUMBER[mark].fullmatch(cell):
        return float(cell.translate(PLAIN[mark]))
    return TRUTH.get(cell.lower(), math.nan)


def is_missing(cell: str) -> bool:
    """Whether the cell is empty, or holds a usual sign for a gap."""
    return cell.lower() in MISSING


def is_word(cell: str) -> bool:
    """Whether the cell is neither a number nor a gap."""
    return not is_missing(cell) and all(math.isnan(number(cell, mark)) for mark in NUMBER)


def numbers(cells: Cells, mark: str) -> Floats:
    """`number` of each cell, much faster when all are plain."""
    text = "\t".join(cells.flat)
    if "_" not in text and GROUPS[mark][0] not in text:  # `float` would read 1_2 as 12
        with suppress(ValueError):
            return np.array(text.replace(mark, ".").split("\t"), float).reshape(cells.shape)
    return np.array([number(cell, mark) for cell in cells.flat]).reshape(cells.shape)


def decimal_mark(cells: Cells, separator: str) -> str | None:
    """The mark of the first cell that can be read only one way, or None if 1,234 could be read two ways."""
    for cell in (cell for cell in cells.flat if "." in cell or "," in cell):
        marks = [mark for mark in NUMBER if NUMBER[mark].fullmatch(cell)]
        if len(marks) == 1:
            return marks[0]
    doubtful = ",." if separator == ";" else ","  # semicolons come from places that write 1.234 for 1234
    return (
        None if any(mark in cell and not is_word(cell) for cell in cells.flat for mark in doubtful) else "."
    )


def label_key(cell: str) -> str | float:
    """What the spellings of one label share: 1, +1 and 1.0 are one class, and so are Yes and yes."""
    value = number(cell.replace(",", "."), ".")
    return (
        unicodedata.normalize("NFC", cell.casefold()) if math.isnan(value) or cell.lower() in TRUTH else value
    )


def label_values(cells: Cells) -> list[str | float | None]:
    """The labels with one spelling for each class, and None for gaps."""
    spellings = [cell for cell in dict.fromkeys(cells) if not is_missing(cell)]
    if all(map(is_word, spellings)):  # beside "signal", "null" is a class
        spellings += [cell for cell in dict.fromkeys(cells) if cell.lower() == "null"]
    keys = {cell: label_key(cell) for cell in spellings}
    if len(spellings) == 2 and len(set(keys.values())) == 1 and is_word(spellings[0]):  # such as A and a
        keys = {cell: cell for cell in spellings}
    first = {key: cell if isinstance(key, str) else key for cell, key in reversed(keys.items())}
    return [first[keys[cell]] if cell in keys else None for cell in cells]
