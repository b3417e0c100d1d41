"""Noise on the weights."""

from typing import Annotated

import numpy as np
from pydantic import Field

from simulate.common.keys import Real
from simulate.steps.step import Step
from simulate.trial import State, Trial


class Noise(Step, frozen=True):
    """Add a normal number to each kept weight: ``{ noise = 0.3 }``.

    Its deviation is ``strength`` times the root mean square of the kept weights. A weight that crosses to a
    forbidden sign is set to 0.
    """

    kind, main = "noise", "strength"
    only_reweights = True

    strength: Annotated[Real, Field(ge=0, le=1e6)]

    def apply(self, state: State, trial: Trial) -> State:
        assert state.weights is not None
        weights, kept = state.weights.copy(), state.support
        deviation = self.strength * np.sqrt(np.mean(weights[kept] ** 2))
        weights[kept] += deviation * trial.rng("noise").standard_normal(weights.size)[kept]
        return state.reweighted(trial.task, trial.task.clipped(weights))
