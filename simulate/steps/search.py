"""Searching for a mask."""

from typing import Annotated

import numpy as np
from pydantic import Field

from simulate.common.component import Axis
from simulate.common.keys import Real
from simulate.common.outcome import Outcome
from simulate.learners import Learner
from simulate.steps.step import Masking
from simulate.trial import State, Trial


class Search(Masking, frozen=True):
    """Keep a support on which the solver certifies the required margin, if `find_mask` can find one.

    ``effort`` is the work allowed, in proportion. A failure is ``not-found``: it is ``inseparable`` only if
    even the inputs that the step starts from are certified not to separate the patterns.
    """

    kind, main = "search", "effort"
    reads_weights = False
    effort: Annotated[Real, Field(ge=0, le=1e4), Axis("efforts")] = 1.0
    required_margin: Annotated[Real, Field(ge=0)] = 0.0

    def apply(self, state: State, trial: Trial) -> State:
        from simulate.search import find_mask

        task, inputs = trial.task, state.support
        if self.kept(task) >= len(inputs):
            return state
        best = Learner.best(trial, inputs)
        if best.margin is None:
            return state.ended(best.outcome)
        problem, kept = task.problem(inputs), self.kept(task) - task.protected
        found = find_mask(
            problem.patterns,
            kept,
            trial.rng(f"search {trial.count} {kept} {state.name}"),
            self.effort,
            margin=self.required_margin,
            protected=np.arange(len(inputs) - task.protected, len(inputs)),
            **problem.constraints,
        )
        return (
            state.ended(Outcome.NOT_FOUND) if found is None else state.masked(task, inputs[found], self.kind)
        )
