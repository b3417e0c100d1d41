"""Curves that have a capacity: success against the load, for one variant and φ at several sizes."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from compare.observations import observed
from compare.selection import crossing_of_mean
from compare.variants import Variant, by_variant
from simulate import Run
from simulate.capacity import Crossing, half_load, is_changed, verdicts
from simulate.common import stream
from simulate.store import Identity


@dataclass(frozen=True)
class Curve:
    """``kept`` counts the weights at each size, and ``parameters`` is the text that the run's rows have.

    With a ``tolerance``, the curve is the mean error fraction and not success.
    """

    variant: Variant
    phi: float
    parameters: str
    kept: dict[int, int]
    tolerance: float

    @property
    def columns(self) -> dict[str, object]:
        return self.variant.columns | {"phi": self.phi, "tolerance": self.tolerance}

    def rows(self, run: Run, size: int) -> pd.DataFrame:
        return run.rows_of(self.variant.protocol, size, self.kept[size], self.parameters)

    def outcomes(self, run: Run, size: int) -> pd.DataFrame:
        """Trials × pattern counts."""
        rows = self.rows(run, size)
        if not self.tolerance:
            return verdicts(rows)
        return rows.assign(right=1 - observed(rows, "error")).pivot(
            index="trial", columns="patterns", values="right"
        )

    def crossing(self, run: Run, size: int, joint: pd.DataFrame | None = None) -> Crossing:
        """The 50% load, or that of the tolerance. Curves in one ``joint`` table are resampled together."""
        table = self.outcomes(run, size)
        table, known = (table, None) if joint is None else (table.reindex(joint.index), joint.to_numpy(float))
        if not self.tolerance:
            return half_load(table, size, bool(self.precision(run)), known)
        counts, rng = table.columns.to_numpy(float), stream(0, size, 0, "bootstrap")
        stored = self.rows(run, size).groupby("patterns").size().to_numpy().astype(float)
        return crossing_of_mean(
            counts / size, table.to_numpy(), stored, rng, 1 - self.tolerance, counts, known
        )

    def precision(self, run: Run) -> float | None:
        """The standard error that the run was asked to reach."""
        return run.precisions.get((self.variant.protocol, self.phi, self.parameters, self.tolerance))

    def has_limit(self, run: Run) -> bool:
        """Not if the weights are changed and never retrained, and no error is allowed."""
        if self.tolerance or "error" not in run.model.protocols[self.variant.protocol].observables:
            return True
        return self.phi == 1 and not any(is_changed(self.rows(run, size)) for size in self.kept)


def curves(model: Identity, points: pd.DataFrame, tolerance: float) -> Iterator[Curve]:
    """Each curve among some grid points. The tolerance applies to those whose weights are not retrained."""
    if not 0 <= tolerance < 0.5:
        raise ValueError(f"the tolerance must be at least 0 and below 0.5, not {tolerance:g}")
    for variant, ours in by_variant(model, points):
        observables = model.protocols[variant.protocol].observables
        for _, curve in ours.groupby("phi") if "success" in observables else ():
            phi, parameters = curve.iloc[0][["phi", "parameters"]]
            kept = dict(sorted(zip(curve["n"], curve["kept"], strict=True)))
            yield Curve(variant, phi, parameters, kept, tolerance * ("error" in observables))


def is_skewed(run: Run) -> bool:
    """Whether the third moment of the inputs survives in the fields, uncancelled by signs or labels."""
    task = run.model.task
    uneven_labels = "output_rate" in task or "teacher_density" in task
    return "signs" in task and task.get("input_rate", 0.5) != 0.5 and uneven_labels
