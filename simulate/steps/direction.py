"""Random directions at a given overlap with the dense weights."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from simulate.common.component import Axis
from simulate.common.keys import Real, Whole
from simulate.common.outcome import Outcome
from simulate.sampling import DEFAULT_PARTICLES, rare_event_rate
from simulate.steps.step import Step
from simulate.trial import State, Trial

Particles = Annotated[Whole, Field(ge=8, le=100_000)]


class OnTheSphere(Step, frozen=True):
    """A step that draws directions from the whole sphere, which constraints would cut."""

    def check(self, constraints: frozenset[str]) -> None:
        if ignored := sorted(constraints & {"signs", "threshold"}):
            raise ValueError(f"the step {self.kind} cannot respect {' or '.join(ignored)}")


class RandomDirection(OnTheSphere, frozen=True):
    """Replace the weights by a uniformly random direction that has their overlap with the dense ones."""

    kind = "random-direction"
    only_reweights = True

    def apply(self, state: State, trial: Trial) -> State:
        assert state.weights is not None
        if state.dense is None or state.weights is state.dense:
            return state
        length, dense_length = np.linalg.norm(state.weights), np.linalg.norm(state.dense)
        overlap = state.weights.dot(state.dense) / (length * dense_length) if length else 0.0
        along = state.dense / dense_length
        across = trial.rng(f"direction {trial.count} {len(state.support)}").standard_normal(along.size)
        across -= (across @ along) * along
        weights = overlap * along + math.sqrt(max(1 - overlap**2, 0) / (across @ across)) * across
        return state.reweighted(trial.task, weights, np.arange(along.size), self.kind)


class RareEvent(OnTheSphere, frozen=True):
    """Measure (1/N) ln of the chance that a direction at overlap ``p`` with the weights is a solution."""

    kind, main, measures = "rare-event", "p", ("rate",)
    settings = ("particles",)
    is_chaotic = True
    p: Annotated[Real, Field(gt=-1, lt=1), Axis("overlaps")]
    particles: Particles = DEFAULT_PARTICLES

    def apply(self, state: State, trial: Trial) -> State:
        assert state.weights is not None
        # The particles' paths are chaotic, so the reference must not carry the rounding of a warm start.
        reference = (state.weights / np.linalg.norm(state.weights)).round(6)
        rng = trial.rng(f"rare event {trial.count} {self.p}")
        event = rare_event_rate(trial.task.patterns, reference, self.p, rng, self.particles)
        if math.isinf(event.rate):
            return state.ended(Outcome.EMPTY)
        return state.ended(value=event.rate, control=event.control)

    def check_size(self, size: int) -> None:
        if size < 5:
            raise ValueError("the protocol rare-event needs sizes of 5 or more")
