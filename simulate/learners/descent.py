"""Gradient descent."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from simulate.common.keys import Real, Whole
from simulate.common.outcome import Outcome
from simulate.learners.learner import Fit, Learner
from simulate.trial import State, Trial


class Descent(Learner, frozen=True):
    """Full-batch descent on the logistic loss, from the current weights.

    An epoch is w ← w + rate Xᵀr/√N on the support, with r = 1/(1 + eᵘ) and the fields u = (Xw + θy)/√N. The
    inputs are centred, θ moves by rate yᵀr/√N, and a weight that crosses to a forbidden sign is set to 0.
    """

    kind = "descent"
    makes_errors = continues = True
    respects = frozenset({"signs", "threshold"})

    epochs: Annotated[Whole, Field(ge=0, le=1_000_000)] = 10
    rate: Annotated[Real, Field(gt=0, le=1000)] = 0.5

    def fit(self, state: State, trial: Trial) -> Fit:
        from scipy.special import expit

        assert state.weights is not None
        task, support, root = trial.task, state.support, math.sqrt(trial.task.size)
        patterns, labels = task.centred(support), task.labels if task.threshold else None
        weights = state.unit * state.weights[support]
        theta = state.unit * state.threshold + task.input_mean * weights.sum()

        for _ in range(self.epochs):
            fields = patterns @ weights if labels is None else patterns @ weights + theta * labels
            pulls = expit(-fields / root) * (self.rate / root)
            weights += pulls @ patterns
            if labels is not None:
                theta += pulls @ labels
            if task.signs is not None:
                weights[weights * task.signs[support] < 0] = 0.0

        every = np.zeros(state.weights.size)
        every[support] = weights
        return Fit(Outcome.MEASURED, every, float(theta - task.input_mean * weights.sum()))
