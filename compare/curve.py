"""Curves that have a capacity: success against the load, for one variant and φ at several sizes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd

from compare.predictions import Predicted, Predictor
from compare.variants import Variant, by_variant
from simulate import Run
from simulate.capacity import Crossing, capacity_at_size, has_limit, outcomes
from simulate.store import Grid, Identity, point_table, precisions_of


@dataclass(frozen=True)
class Curve:
    """One curve of a run.

    Attributes
    ----------
    parameters
        The variant's, as the text that the run's rows have.
    kept
        The number of weights at each size.
    tolerance
        If positive, the curve is the mean error fraction and not success.
    """

    variant: Variant
    phi: float
    parameters: str
    kept: dict[int, int]
    tolerance: float
    _found: dict[int, Crossing] = field(default_factory=dict, repr=False, compare=False)

    @property
    def columns(self) -> dict[str, object]:
        """What names it in a table."""
        return self.variant.columns | {"phi": self.phi, "tolerance": self.tolerance}

    def rows(self, run: Run, size: int) -> pd.DataFrame:
        """Its stored results at one size."""
        return run.rows_of(self.variant.protocol, size, self.kept[size], self.parameters)

    def crossings(self, run: Run) -> dict[int, Crossing]:
        """The 50% load at each size, or the load at the tolerance. They are computed once."""
        for size in self.kept:
            if size not in self._found:
                table = outcomes(self.rows(run, size), self.tolerance)
                self._found[size] = capacity_at_size(table, size, self.tolerance)
        return self._found

    def predicted(self, predictor: Predictor, size: int | None) -> Predicted:
        """The theory at a size, where φN is rounded, or in the limit."""
        phi = self.kept[size] / size if size else self.phi
        return predictor.capacity(self.variant, phi, size, self.tolerance)

    def precision(self, run: Run) -> float | None:
        """The total error that the run was asked to reach."""
        return run.precisions.get((self.variant.protocol, self.phi, self.parameters, self.tolerance))

    def has_limit(self, run: Run) -> bool:
        """Not if its weights are bound to make errors, and none is allowed; nor on the user's table."""
        if run.model.data:
            return False
        protocol = run.model.protocols[self.variant.protocol]
        if protocol.always_errs and self.phi < 1:
            return bool(self.tolerance)
        return all(has_limit(protocol, self.rows(run, size), self.tolerance) for size in self.kept)


def curves(
    model: Identity,
    points: pd.DataFrame,
    tolerance: float,
    aims: Iterable[tuple[str, float, str, float]] = (),
) -> Iterator[Curve]:
    """Each curve among some grid points.

    The tolerance applies to those whose weights can make errors. If it is 0, a curve that is among the
    ``aims`` of `Run.precisions` has the tolerances that it has there.
    """
    if not 0 <= tolerance < 0.5:
        raise ValueError(f"the tolerance must be at least 0 and below 0.5, not {tolerance:g}")
    for variant, ours in by_variant(model, points):
        observables = model.protocols[variant.protocol].observables
        if "success" not in observables:
            continue
        for _, curve in ours.groupby("phi"):
            phi, parameters = curve.iloc[0][["phi", "parameters"]]
            kept = dict(sorted(zip(curve["n"], curve["kept"], strict=True)))
            allowed = sorted(aim[3] for aim in aims if aim[:3] == (variant.protocol, phi, parameters))
            if tolerance and "error" in observables:
                allowed = [tolerance]
            for each in allowed or [0.0]:
                yield Curve(variant, phi, parameters, kept, each)


def planned_curves(model: Identity, grids: Sequence[Grid], tolerance: float) -> Iterator[Curve]:
    """The curves that a run of these grids will have."""
    points = point_table([grid.at_one_load() for grid in grids], model.protocols)
    return curves(model, points, tolerance, precisions_of(grids, model.protocols))
