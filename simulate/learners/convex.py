"""The learners that maximise the least field, for a given norm of the weights."""

from typing import Any, ClassVar, Literal

import numpy as np

from simulate.learners.learner import Fit, Learner
from simulate.tasks import Problem
from simulate.trial import State, Trial


class MaxMargin(Learner, frozen=True):
    """The perceptron of largest margin: the shortest w with Xw ≥ 1."""

    kind = "max-margin"
    is_certain = True
    respects = frozenset({"signs", "threshold"})

    def fit(self, state: State, trial: Trial) -> Fit:
        return self.best(trial, state.support)


class LP(Learner, frozen=True):
    """Maximise t with Xw ≥ t and every |wᵢ| ≤ 1. Many weights tie at ±1."""

    kind = "lp"
    is_certain = True
    respects = frozenset({"signs", "threshold"})
    norm: ClassVar[Literal["max", "sum"]] = "max"

    def learn(self, problem: Problem, rng: np.random.Generator, hints: dict[Any, Any]) -> Any:
        from simulate.linear import largest_least_field

        inputs = problem.patterns.shape[1]
        vertex = largest_least_field(problem.patterns, self.norm, hints.get(inputs), **problem.constraints)
        hints[inputs] = vertex.start
        return vertex


class L1(LP, frozen=True):
    """Maximise t with Xw ≥ t and Σ|wᵢ| ≤ 1: the direction of least L1 norm with Xw ≥ 1."""

    kind = "l1"
    norm = "sum"
