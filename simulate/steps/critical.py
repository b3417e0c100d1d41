"""Steps that measure a critical count of one instance: of its patterns, or of its weights."""

import numpy as np

from simulate.common.weights import magnitude_order
from simulate.solver.critical import fewest_weights, first_inseparable
from simulate.steps.step import Step
from simulate.trial import State, Trial

LOADS = (3, 8, 64)  # searched in turn


class FirstInseparable(Step, frozen=True):
    """Measure the least number of patterns that no weights separate. It needs no learner and no load."""

    kind, measures, needs_load = "first-inseparable", ("threshold",), False

    def apply(self, state: State, trial: Trial) -> State:
        for load in LOADS:
            problem = trial.tasks(load * max(len(state.support), 4)).problem(state.support)
            count = first_inseparable(problem.patterns, **problem.constraints)
            if count is not None:
                return state.ended(value=count)
        raise ValueError(f"the patterns are still separable at a load of {LOADS[-1]}")

    def check(self, constraints: frozenset[str]) -> None:
        if "teacher" in constraints:
            raise ValueError(
                f"{self.kind} has no meaning with a teacher and no label_noise: it always separates"
            )


class FewestWeights(Step, frozen=True):
    """Measure how few of the largest weights still separate the patterns, once they are retrained."""

    kind, measures = "fewest-weights", ("threshold",)

    def apply(self, state: State, trial: Trial) -> State:
        assert state.weights is not None
        size, inputs = trial.task.size, np.arange(state.weights.size)
        problem = trial.task.problem(inputs)
        order = np.concatenate([inputs[size:], magnitude_order(state.weights[:size])])  # the protected first
        fewest = fewest_weights(problem.patterns, order, **problem.constraints)
        assert fewest is not None
        return state.ended(value=max(fewest - trial.task.protected, 0))
