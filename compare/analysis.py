"""The tables of one run, each computed once."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from compare.agreement import assess
from compare.capacity_table import capacities
from compare.naming import model_name
from compare.paired import is_control, paired_test
from compare.pointwise import estimates, measurements, with_predictions
from compare.predictions import Predictor
from compare.rate_table import rates
from compare.variants import Variant, by_variant
from simulate import Run, open_run


class Analysis:
    """A run with its tables.

    Parameters
    ----------
    phi
        Whatever shows a single φ takes the one nearest to this.
    tolerance
        That of the `capacities`.
    """

    def __init__(self, run: str | Path | Run, phi: float = 0.5, tolerance: float = 0.0) -> None:
        if not 0 < phi <= 1:
            raise ValueError(f"phi must be in (0, 1], not {phi:g}")
        self.run, self.phi, self.tolerance = open_run(run), phi, tolerance
        self.predictor = Predictor(self.run.model, self.run.folder)

    @property
    def name(self) -> str:
        return model_name(self.run.model)

    @cached_property
    def estimates(self) -> pd.DataFrame:
        return estimates(self.run)

    @cached_property
    def measurements(self) -> pd.DataFrame:
        """The estimates without their theory, which a figure computes only along its own curves."""
        return measurements(self.run)

    @cached_property
    def capacities(self) -> pd.DataFrame:
        return capacities(self.run, self.tolerance)

    @cached_property
    def rates(self) -> pd.DataFrame:
        return rates(self.run)

    @cached_property
    def paired(self) -> pd.DataFrame:
        return paired_test(self.run)

    def variants(self, table: pd.DataFrame) -> Iterator[tuple[Variant, pd.DataFrame]]:
        return by_variant(self.run.model, table)

    def retrains(self, variant: Variant) -> bool:
        return not self.run.model.protocols[variant.protocol].always_errs

    def prunes(self, variant: Variant) -> bool:
        return self.run.model.protocols[variant.protocol].pruned

    def is_control(self, variant: Variant) -> bool:
        return is_control(self.run.model, variant.protocol)

    def measured(self, observable: str) -> pd.DataFrame:
        """The estimates of one observable that have a value."""
        table = self.estimates
        return table[(table["observable"] == observable) & (table["trials"] > 0)]

    def means(self, observable: str) -> pd.DataFrame:
        """As `measured`, without the theory."""
        table = self.measurements
        return table[(table["observable"] == observable) & (table["trials"] > 0)]

    def judged(self, means: pd.DataFrame) -> pd.DataFrame:
        """Some `means` with their theory and agreement. This is quicker than all the `estimates`."""
        return assess(with_predictions(means, self.predictor))

    def reported_capacities(self) -> Iterator[tuple[Variant, pd.DataFrame]]:
        """For each variant and φ: its limit, or else its 50% load at the largest size, or why it has none."""
        table = self.capacities
        tried = table["capacity"].notna() | (table["trials"].fillna(0) > 0)
        for variant, rows in self.variants(table[tried]):
            rows = rows.sort_values("capacity", key=pd.notna, kind="stable")
            yield variant, rows.drop_duplicates("phi", keep="last").sort_values("phi")

    def best_capacities(self) -> Iterator[tuple[Variant, pd.DataFrame]]:
        """The `reported_capacities` that have a value."""
        for variant, rows in self.reported_capacities():
            if rows["capacity"].notna().any():
                yield variant, rows.dropna(subset="capacity")


def nearest(table: pd.DataFrame, column: str, value: float) -> pd.DataFrame:
    """The rows whose value in the column is the one nearest to ``value``."""
    if table.empty:
        return table
    closest: float = table[column].iloc[int(np.abs(table[column] - value).argmin())]
    return table[table[column] == closest]


def largest(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of the largest size."""
    size: float = table["n"].max()
    return table[table["n"] == size]
