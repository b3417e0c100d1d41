"""Bringing pruned weights back."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from simulate.common.keys import Real
from simulate.common.weights import magnitude_order
from simulate.learners import Learner
from simulate.steps.step import Masking, Step
from simulate.trial import State, Trial


class Grow(Masking, frozen=True):
    """Add the absent inputs along which the largest margin grows fastest: ``{ grow = 0.1 }``.

    They are ranked by |Xᵀλ|, where λ are the multipliers of the max-margin fit on the present support, or
    with fixed signs by Xᵀλ along the allowed sign. They enter with zero weight, until the support is larger
    than φN by the share ``extra``, or is ``keep`` of N.
    """

    kind, main = "grow", "extra"
    reads_weights = False
    extra: Annotated[Real, Field(ge=0, le=1000)] = 0.1

    def unrolled(self, phi: float) -> Iterator[Step]:
        yield Grow(keep=self.keep or min(phi * (1 + self.extra), 1.0))

    def apply(self, state: State, trial: Trial) -> State:
        assert state.weights is not None
        task, wanted = trial.task, self.kept(trial.task) - len(state.support)
        if wanted <= 0:
            return state
        solution = trial.solve(state.support)
        if not solution.separable or solution.certificate is None:
            return state.ended(Learner.best(trial, state.support).outcome)
        absent = np.setdiff1d(np.arange(state.weights.size), state.support, assume_unique=True)
        gradient = (solution.certificate @ task.patterns)[absent]
        if task.signs is not None:
            gradient = gradient * task.signs[absent]
            gradient -= gradient.min()  # those of the wrong sign rank last
        support = np.union1d(state.support, absent[magnitude_order(gradient)[:wanted]])
        return state.reweighted(task, state.weights, support, self.kind)
