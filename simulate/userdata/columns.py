"""Which column of a table holds the labels, and which are features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from simulate.common.arrays import Floats

Column = str | int
"""A column's name, or its number counting from 1."""

LABEL_NAME = re.compile(r"labels?|class(es)?|targets?", re.IGNORECASE)
# These name the labels in some tables and a feature in others, as do class_id and "true label".
LABEL_HINT = re.compile(
    r"y|outcome|response|diagnosis|(.*[\W_])?(label|class|target)([\W_].*)?", re.IGNORECASE
)


@dataclass
class Options:
    """What the user says about a file. `read_patterns` describes the fields."""

    label: Column | None = None
    ignore: Sequence[Column] = ()
    header: bool | None = None
    decimal: str | None = None
    row_labels: int | None = None
    transpose: bool = False
    labelled: bool = True  # False if the file is read for its inputs alone

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"the decimal mark must be '.' or ',', not {self.decimal!r}")
        if self.row_labels is not None and self.row_labels < 0:
            raise ValueError(f"the number of columns of row labels cannot be {self.row_labels}")
        if isinstance(self.ignore, Column):
            self.ignore = [self.ignore]


def numbered(width: int) -> list[str]:
    """Names for columns that have none."""
    return [f"column {number + 1}" for number in range(width)]


def titled(name: str) -> str:
    """A column as messages refer to it."""
    return name if name.startswith("column ") else f"column {name!r}"


def find_column(wanted: Column, names: Sequence[str]) -> int:
    """The index of the column with this name, in any letter case, or else with this number."""
    text = str(wanted).strip()
    if isinstance(wanted, str):
        found = [index for index, name in enumerate(names) if name == text]
        found = found or [index for index, name in enumerate(names) if name.casefold() == text.casefold()]
        if len(found) > 1:
            raise ValueError(f"columns {found[0] + 1} and {found[1] + 1} are both {text!r}: give the number")
        if found:
            return found[0]
    if text.isdecimal() and 1 <= int(text) <= len(names):
        return int(text) - 1
    listed = ", ".join(names if len(names) <= 10 else [*names[:5], "…", *names[-4:]])
    raise ValueError(f"there is no column {text!r}: give a number from 1 to {len(names)}, or one of {listed}")


def label_column(names: Sequence[str], options: Options) -> int:
    """The index of the labels, by default the last."""
    return find_column(len(names) if options.label is None else options.label, names)


def feature_columns(names: Sequence[str], label: int | None, options: Options) -> list[int]:
    """The indices of the columns that are neither the label, nor ignored, nor declared row labels."""
    others = {label, *(find_column(column, names) for column in options.ignore)}
    columns = [index for index in range(options.row_labels or 0, len(names)) if index not in others]
    if not columns:
        raise ValueError("no feature column is left")
    return columns


def refuse_labels_as_inputs(inputs: Floats, features: Sequence[str]) -> None:
    """Stop at a table that should have no labels, if a column looks like them."""
    for name, column in zip(features, inputs.T, strict=True):
        if LABEL_NAME.fullmatch(name) or (LABEL_HINT.fullmatch(name) and len(set(column)) == 2):
            raise ValueError(f"a table without labels is expected: ignore or rename {titled(name)}")
