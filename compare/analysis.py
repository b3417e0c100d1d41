"""The tables of one run, each computed once."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from compare.capacity_table import capacities
from compare.paired import paired_test
from compare.pointwise import estimates, measurements
from compare.predictions import Predictor
from compare.rate_table import rates
from compare.variants import Variant, by_variant
from simulate import Run, open_run
from simulate.store import Identity

ENSEMBLE_NAMES = {"gaussian": "Gaussian", "binary": "±1"}
TASK_NAMES = {"signs": "w ≥ 0", "threshold": "threshold"}


class Analysis:
    def __init__(self, run: str | Path | Run, phi: float = 0.5) -> None:
        if not 0 < phi <= 1:
            raise ValueError(f"phi must be in (0, 1], not {phi:g}")
        self.run, self.phi = open_run(run), phi
        self.predictor = Predictor(self.run.model, self.run.folder)

    @property
    def ensemble(self) -> str:
        return ensemble_name(self.run.model)

    @property
    def description(self) -> str:
        return model_description(self.run.model)

    @property
    def name(self) -> str:
        return f"{learner_name(self.run.model)}, {self.ensemble}"

    @cached_property
    def estimates(self) -> pd.DataFrame:
        return estimates(self.run)

    @cached_property
    def measurements(self) -> pd.DataFrame:
        """The estimates without their theory, which a figure computes only along its own curves."""
        return measurements(self.run)

    @cached_property
    def capacities(self) -> pd.DataFrame:
        return capacities(self.run)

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

    def measured(self, observable: str) -> pd.DataFrame:
        table = self.estimates
        return table[(table["observable"] == observable) & (table["trials"] > 0)]

    def means(self, observable: str) -> pd.DataFrame:
        """As `measured`, without the theory."""
        table = self.measurements
        return table[(table["observable"] == observable) & (table["trials"] > 0)]

    def best_capacities(self) -> Iterator[tuple[Variant, pd.DataFrame]]:
        """For each variant and φ, the limit if there is one, or else the 50% load at the largest size."""
        for variant, rows in self.variants(self.capacities.dropna(subset="capacity")):
            yield variant, rows.drop_duplicates("phi", keep="last")


def default_labels(analyses: Sequence[Analysis]) -> list[str]:
    """Names that tell runs apart: by what differs in their models, or else by folder, or else by number."""
    folders = [analysis.run.folder.resolve() for analysis in analyses]
    learners, tasks = (
        [learner_name(each.run.model) for each in analyses],
        [each.ensemble for each in analyses],
    )
    models = [analysis.name for analysis in analyses]
    choices = (
        learners if len(set(tasks)) == 1 else tasks if len(set(learners)) == 1 else models,
        [folder.name for folder in folders],
        [f"{folder.parent.name}/{folder.name}" for folder in folders],
        [f"run {number + 1}" for number in range(len(folders))],
    )
    return next(labels for labels in choices if len(set(labels)) == len(labels))


def ensemble_name(model: Identity) -> str:
    """The inputs, and whatever else sets the task apart."""
    task = model.task
    is_sparse = "input_rate" in (*task, *model.swept)
    inputs = ["0/1" if is_sparse else ENSEMBLE_NAMES.get(model.patterns, model.patterns)]
    if model.covariance:
        inputs.append(f"covariance {model.covariance}")
    implied = {"threshold": is_sparse or "output_rate" in task, "signs": "inhibitory" in task}
    keys = (key for key in task if not implied.get(key))
    return ", ".join(
        [*inputs, *(TASK_NAMES.get(key) or f"{key.replace('_', ' ')} {task[key]}" for key in keys)]
    )


def learner_name(model: Identity) -> str:
    """The study's learner, with those of its parameters that are no axis."""
    keys = [f"{key} {value}" for key, value in model.learner_keys.items() if not isinstance(value, dict)]
    return f"{model.learner} ({', '.join(keys)})" if keys else model.learner


def model_description(model: Identity) -> str:
    """The learner and the task, for a caption."""
    return f"{learner_name(model)} learner, {ensemble_name(model)}"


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


def size_name(size: float) -> str:
    return "N → ∞" if np.isinf(size) else f"N = {size:.0f}"
