"""The inputs and labels in a table of text."""

import logging
import shlex
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np

from simulate.common.arrays import Floats
from simulate.userdata.cells import Cells, decimal_mark, is_missing, is_word, label_key, label_values, numbers
from simulate.userdata.columns import (
    LABEL_HINT,
    LABEL_NAME,
    Options,
    feature_columns,
    label_column,
    numbered,
    titled,
)
from simulate.userdata.dataset import Dataset, two_classes
from simulate.userdata.row_labels import LONG, labels_rows, rises


@dataclass
class TextTable:
    """Cells of text, with a pattern in each row.

    Attributes
    ----------
    header
        The columns' headings, some of which may be blank. Empty if the file has none.
    places
        Where each row is in the file, for messages.
    notes
        What was taken for a title, a header or a comment.
    """

    cells: Cells
    header: list[str]
    places: list[str]
    notes: list[str]
    separator: str = ","

    @cached_property
    def names(self) -> list[str]:
        """Each column's heading, or else its number."""
        return [name or number for name, number in zip_longest(self.header, numbered(self.cells.shape[1]))]

    def inputs(self, options: Options) -> tuple[Floats, tuple[str, ...]]:
        """The features and their names. What is said about columns that label the rows is logged."""
        columns, notes = self._features(None, options)
        for note in notes:
            logging.getLogger(__name__).warning(note)
        return self._numbers(columns, options), tuple(self.names[column] for column in columns)

    def patterns(self, options: Options) -> Dataset:
        """The features with their labels."""
        self._refuse_value_as_name(options)
        target = label_column(self.names, options)
        columns, notes = self._features(target, options)
        if options.label is None:
            self._refuse_other_labels(columns)
        inputs, heading = self._numbers(columns, options), titled(self.names[target])
        labels, places = label_values(self.cells[:, target]), list(self.places)
        if not self.header and labels.count(labels[0]) == 1:
            places[0] += " (use --header if it names the columns)"
        signs, classes = two_classes(np.array(labels, object), places, heading)
        features = tuple(self.names[column] for column in columns)
        notes = [*self.notes, *notes, f"The labels are in {heading}."]
        return Dataset(inputs, signs, features, classes, tuple(notes))

    def _refuse_value_as_name(self, options: Options) -> None:
        """Without a header, a word in the first row is a value, and names no column."""
        for column, cell in enumerate(self.cells[0], 1):
            if not self.header and is_word(cell) and cell.casefold() == str(options.label).casefold():
                raise ValueError(
                    f"the file has no header, and {cell!r} is in column {column}: use --label {column}"
                )

    def _refuse_other_labels(self, columns: list[int]) -> None:
        """The last column is not taken for the labels while another one is named as labels are."""
        last = self.names[-1]
        for column in columns:
            name = self.names[column]
            hinted = LABEL_HINT.fullmatch(name) and not LABEL_NAME.fullmatch(last)
            if LABEL_NAME.fullmatch(name) or (hinted and len({*map(label_key, self.cells[:, column])}) == 2):
                raise ValueError(
                    f"the labels may be in {titled(name)} or in the last one, {last!r}: "
                    f"choose with --label {self._argument(column)} "
                    f"or --label {self._argument(len(self.names) - 1)}"
                )

    def _argument(self, column: int) -> str:
        """How an option refers to a column: by its name if it has one of its own, or else by its number."""
        name = self.names[column]
        return shlex.quote(name) if self.header.count(name) == 1 else str(column + 1)

    def _features(self, target: int | None, options: Options) -> tuple[list[int], list[str]]:
        """The indices of the features, and notes on the columns that do or may label the rows."""
        cells, given, names = self.cells, self.header, self.names
        columns, notes = feature_columns(names, target, options), []
        while options.row_labels is None and len(columns) > 1:
            first, others = columns[0], [given[column] for column in columns[1:] if given]
            skipped = labels_rows(cells[:, first], given[first] if given else None, others, options.transpose)
            if skipped is None:
                raise ValueError(
                    f"{titled(names[first])} counts the rows or labels them, or else is a feature: drop it "
                    f"with --row-labels {first + 1}, or keep it with --row-labels {first}"
                )
            if not skipped:
                break
            notes.append(f"The row labels in {titled(names[columns.pop(0)])} are skipped as an index.")
        for column in columns:
            if (given and not given[column]) or (len(cells) >= LONG and rises(cells[:, column])):
                notes.append(f"The feature {names[column]!r} may only label the rows; --ignore drops it.")
        return columns, notes

    def _numbers(self, columns: list[int], options: Options) -> Floats:
        """The values in these columns, or an error that names the first cell without one."""
        cells = self.cells[:, columns]
        mark = options.decimal or decimal_mark(cells, self.separator)
        values = numbers(cells, mark or ".")
        if mark and np.isfinite(values).all():
            return values
        row, index = np.argwhere(~np.isfinite(values) if mark else values != numbers(cells, ","))[0]
        cell, column = cells[row, index], columns[index]
        if is_missing(cell):
            cause = "the value is missing"
        elif all(map(is_word, cells[:, index])):
            argument = self._argument(column)
            as_label = f"--label {argument} if it is the class, or " if options.labelled else ""
            cause = f"{cell[:40]!r} is not a number; use {as_label}--ignore {argument} to drop the column"
        elif is_word(cell):
            cause = f"{cell[:40]!r} is not a finite number"
        elif mark:
            cause = f"{cell[:40]!r} is not a finite number with decimal mark {mark!r}"
        else:
            cause = f"{cell!r} may hold decimals or thousands; give the mark with --decimal"
        raise ValueError(f"{self.places[row]}, {titled(self.names[column])}: {cause}")
