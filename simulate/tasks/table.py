"""The user's table as the inputs of a study."""

import logging
from dataclasses import dataclass

import numpy as np

from simulate.common.arrays import Floats, Indices

LOG = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class InputTable:
    """Distinct rows, centred. A trial takes them without replacement, on a random subset of the columns."""

    name: str
    rows: Floats

    @classmethod
    def of(cls, name: str, table: Floats) -> "InputTable":
        """Repeated rows and constant columns are left out, with a message."""
        from simulate.userdata import constant_columns

        rows = table[np.sort(np.unique(table, axis=0, return_index=True)[1])]
        if repeats := len(table) - len(rows):
            said = "%s: %d repeated rows are left out, since a random label would contradict its copy's."
            LOG.warning(said, name, repeats)
        constant = constant_columns(rows)
        if constant.all():
            raise ValueError(f"{name} has no column that varies")
        if constant.any():
            said = "%s: %d constant columns are left out, which leaves %d."
            LOG.warning(said, name, constant.sum(), (~constant).sum())
        rows = rows[:, ~constant]
        return cls(name, rows - rows.mean(axis=0))

    @property
    def width(self) -> int:
        """The number of columns."""
        return int(self.rows.shape[1])

    def drawn(self, rng: np.random.Generator, size: int) -> tuple[Floats, Indices]:
        """Every row on ``size`` of the columns, and the order in which a trial takes them."""
        order, width = rng.permutation(len(self.rows)), self.rows.shape[1]
        return self.rows if size == width else self.rows[:, np.sort(rng.permutation(width)[:size])], order

    def matrix(self, size: int) -> Floats:
        """The covariance of all the columns, or of one random subset of them."""
        rows = self.drawn(np.random.default_rng(0), size)[0]
        return rows.T @ rows / len(rows)

    def check(self, size: int, needed: int) -> None:
        """Raise a ValueError unless there are that many columns and rows."""
        count, width = self.rows.shape
        if size > width:
            raise ValueError(f"{self.name} has {width} columns that vary, so the size cannot be {size}")
        if needed > count:
            raise ValueError(
                f"{self.name} has {count:,} distinct rows, and the size {size} needs {needed:,}: "
                "lower the sizes or the loads"
            )
