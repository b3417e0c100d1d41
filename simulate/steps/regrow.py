"""Pruning with second chances."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from simulate.common.component import Axis
from simulate.common.keys import Whole
from simulate.learners import MaxMargin
from simulate.steps.grow import Grow
from simulate.steps.prune import Prune
from simulate.steps.step import Masking, Step
from simulate.steps.train import Train

FIT = Train(learner=MaxMargin())


class Regrow(Masking, frozen=True):
    """Cycles of growing by gradient, training and pruning by magnitude: ``{ regrow = 14 }``.

    Cycle j of K prunes to φ^(1 − (1 − j/K)³), so the cuts are deep while the margin is wide and fine at the
    end. After the first two sevenths of the cycles, each begins by growing back to the size of three cycles
    before. The fits in between are max-margin, since growth reads its gradient from their multipliers.
    """

    kind, main = "regrow", "cycles"
    cycles: Annotated[Whole, Field(ge=1, le=300), Axis()] = 14

    def unrolled(self, phi: float) -> Iterator[Step]:
        last, cycles = self.keep or phi, self.cycles
        levels = [last ** (1 - (1 - done / cycles) ** 3) for done in range(cycles + 1)]
        for cycle in range(1, cycles + 1):
            if cycle > 1:
                yield FIT
            if cycle > max(3, round(2 * cycles / 7)):
                yield from (Grow(keep=levels[cycle - 3]), FIT)
            yield Prune(keep=levels[cycle])
