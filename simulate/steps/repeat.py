"""Repeating steps on a schedule."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from simulate.common.component import Axis
from simulate.common.keys import Whole, one_of
from simulate.steps.step import Masking, Step

SCHEDULES = ("geometric", "linear", "constant")


class Repeat(Masking, frozen=True):
    """Rounds of steps that keep ever fewer weights: ``{ repeat = ["prune", "train"], rounds = 8 }``.

    Round j of K keeps φ^(j/K) on the ``geometric`` schedule, 1 − (1 − φ) j/K on the ``linear`` one, and φ on
    the ``constant`` one.
    """

    kind, main = "repeat", "steps"
    steps: tuple[Step, ...]
    rounds: Annotated[Whole, Field(ge=1, le=1000), Axis()] = 8
    schedule: Annotated[Literal["geometric", "linear", "constant"], one_of(*SCHEDULES)] = "geometric"

    def unrolled(self, phi: float) -> Iterator[Step]:
        last = self.keep or phi
        for done in range(1, self.rounds + 1):
            share = 1.0 if self.schedule == "constant" else done / self.rounds
            keep = last + (1 - last) * (1 - share) if self.schedule == "linear" else last**share
            for step in self.steps:
                yield from step.unrolled(keep)
