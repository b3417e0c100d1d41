"""The keys of a study that span a grid."""

import math
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, Field

from simulate.common.counts import rounded_count
from simulate.common.keys import DISTINCT, LISTED, Fraction, Margin, Real, Whole
from simulate.store.grid import Grid
from simulate.store.identity import Description
from simulate.tasks import RandomTasks

MOST_POINTS = 200_000
MOST_AIMS = 5_000  # curves times sizes, in a grid with a precision
FIRST_SIZES = (100, 200, 400)  # of a grid with a precision and no sizes
Trials = Annotated[Whole, Field(ge=1, le=10_000_000)]


class GridKeys(BaseModel, frozen=True, extra="allow"):
    """`simulate.Study` describes the keys. The extra ones list the values of what steps leave open."""

    trials: Trials | None = None
    sizes: Annotated[tuple[Annotated[Whole, Field(ge=1)], ...], LISTED, DISTINCT] = ()
    alphas: Annotated[tuple[Annotated[Real, Field(gt=0, le=1000)], ...], LISTED, DISTINCT] = ()
    phis: Annotated[tuple[Fraction, ...], LISTED, DISTINCT] = ()
    margins: Annotated[tuple[Margin, ...], LISTED, DISTINCT] = (0.0,)
    protocols: Annotated[tuple[str, ...], LISTED, DISTINCT] = (
        "dense",
        "magnitude",
        "magnitude-retrain",
        "random",
        "random-retrain",
    )
    precision: Annotated[Real, Field(ge=1e-4, le=1)] | None = None
    most_trials: Trials | None = None
    tolerance: Annotated[Real, Field(ge=0, lt=0.5)] = 0.0
    baseline: str | None = None

    @property
    def axis_keys(self) -> dict[str, Any]:
        """The keys such as ``rounds``, as they were typed."""
        return {
            key: each for key, each in (self.model_extra or {}).items() if key not in RandomTasks.model_fields
        }

    @property
    def first_sizes(self) -> tuple[int, ...]:
        """The sizes, or those that a run starts from when it chooses them."""
        return self.sizes or FIRST_SIZES

    def grid(self, protocols: Mapping[str, Description], lists: Mapping[str, tuple[float, ...]]) -> Grid:
        """The grid with these further axes. A ValueError says if some point of it cannot be measured."""
        if not self.protocols:
            raise ValueError("protocols is empty")
        if not self.sizes and not self.precision:
            raise ValueError("sizes is empty or missing: give it, or give a precision")
        self._check_effort(protocols)
        is_judged = any("required_margin" in protocols[name].parameters for name in self.protocols)
        margins = {"margins"} if is_judged else set()
        given = self.model_dump(include={*Grid.model_fields, *margins}, exclude_none=True)
        grid = Grid.model_validate(
            {**given, **lists, "sizes": self.first_sizes, "adds_sizes": not self.sizes}
        )
        points, most = 0, MOST_AIMS if self.precision else MOST_POINTS
        for name in self.protocols:
            axes = (grid.at_one_load() if self.precision else grid).axes(protocols[name])
            if empty := [key for key, values in axes.items() if not values]:
                raise ValueError(f"the protocol {name} needs {empty[0]}")
            points += len(grid.sizes) * math.prod(map(len, axes.values()))
        if points > most:
            raise ValueError(f"the grid has {points:,} points; the limit is {most:,}")
        least = min(grid.sizes)
        if self.alphas and not rounded_count(min(self.alphas), least):
            raise ValueError(f"alphas: {min(self.alphas):g} gives no pattern at size {least}")
        if self.phis and not rounded_count(min(self.phis), least):
            raise ValueError(f"phis: {min(self.phis):g} keeps no weight at size {least}")
        return grid

    def _check_effort(self, protocols: Mapping[str, Description]) -> None:
        if not self.precision:
            if self.most_trials:
                raise ValueError(
                    "most_trials limits a run with a precision: give precision, or trials instead"
                )
            if self.tolerance or self.baseline:
                key = "tolerance" if self.tolerance else "baseline"
                raise ValueError(
                    f"{key} says what a precision applies to: give precision, or leave {key} out"
                )
            if not self.trials:
                raise ValueError("the key trials is missing: give it with alphas, or give a precision")
            return
        if self.alphas or self.trials:
            raise ValueError(
                "precision takes the place of alphas and trials: leave those out, or limit it by most_trials"
            )
        if self.baseline is not None and self.baseline not in self.protocols:
            raise ValueError(f"baseline: {self.baseline!r} is not among the protocols")
        if self.tolerance and not any("error" in protocols[name].observables for name in self.protocols):
            raise ValueError("tolerance: none of the protocols leaves weights that make errors")
        for name in self.protocols:
            if "success" not in protocols[name].observables:
                raise ValueError(
                    f"{name} has no capacity for a precision to apply to: give it a grid with trials"
                )
