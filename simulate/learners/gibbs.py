"""The Gibbs learner."""

import warnings
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from simulate.common.keys import Margin, Whole
from simulate.learners.learner import Learner
from simulate.sampling import DEFAULT_SWEEPS, MixingWarning, gibbs_sample
from simulate.solver import max_margin
from simulate.tasks import Problem

Sweeps = Annotated[Whole, Field(ge=4, le=1_000_000)]


class Gibbs(Learner, frozen=True):
    """A solution drawn uniformly from all those with the required margin, by a chain of ``sweeps`` sweeps."""

    kind = "gibbs"
    respects = frozenset({"signs"})
    settings = ("sweeps",)
    is_chaotic = True
    is_certain = True
    sweeps: Sweeps = DEFAULT_SWEEPS
    required_margin: Margin = 0.0

    @property
    def aim(self) -> float:
        return self.required_margin

    def learn(self, problem: Problem, rng: np.random.Generator, hints: dict[Any, Any]) -> Any:
        start = max_margin(problem.patterns, **problem.constraints).weights  # cold: the grid leaves no trace
        assert start is not None
        with warnings.catch_warnings(action="ignore", category=MixingWarning):  # the outcome says so
            return gibbs_sample(
                problem.patterns, start, rng, self.sweeps, margin=self.aim, **problem.constraints
            )
