"""Changing the kept weights without training."""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from simulate.common.arrays import Floats
from simulate.common.weights import at_unit_scale, snapped
from simulate.plugins import Plugin, Role, finite_vector, plugin_or
from simulate.steps.offers import BY_NAME, IN_ORDER, offers
from simulate.steps.step import Step
from simulate.trial import State, Trial


class Reweighting(Step, frozen=True):
    """A step that replaces the kept weights by a function of them, at their old norm.

    A weight that gets a forbidden sign is set to 0. A subclass that treats each weight alone need only
    provide `function`, and gets its prediction from that. Any other overrides `replacements`.

    Examples
    --------
    >>> class Saturate(Reweighting):
    ...     gain: float = 1.0
    ...
    ...     def function(self, weights):
    ...         return np.tanh(self.gain * weights)
    >>> Saturate(gain=100).function(np.array([-0.5, 2.0]))
    array([-1.,  1.])
    """

    only_reweights = True

    @property
    def function(self) -> Callable[[Floats], Floats] | None:
        """What it does to each weight, at unit mean square; None if it does not treat each alone."""
        return None

    @property
    def is_its_function(self) -> bool:
        """Whether `function` says all that it does: no subclass has changed how that is applied."""
        ours = type(self)
        is_applied_plainly = ours.apply is Reweighting.apply and ours.unrolled is Step.unrolled
        return is_applied_plainly and ours.replacements in (Reweighting.replacements, Transform.replacements)

    def replacements(self, weights: Floats, state: State, trial: Trial) -> Floats:
        """The new values of the kept weights, given their old ones at unit mean square."""
        assert self.function is not None
        return self.function(weights)

    def apply(self, state: State, trial: Trial) -> State:
        assert state.weights is not None
        kept = snapped(at_unit_scale(state.weights)[state.support])
        weights = np.zeros(state.weights.size)
        weights[state.support] = finite_vector(
            self.replacements(kept, state, trial), kept.size, "the transform"
        )
        weights = trial.task.clipped(weights)
        if weights.any():
            weights /= np.abs(weights).max()
            weights *= np.linalg.norm(state.weights) / np.linalg.norm(weights)
        return state.reweighted(trial.task, weights)


class Transform(Reweighting, frozen=True):
    """The user's function of the kept weights: ``{ transform = "my.py:quantise", bits = 3 }``."""

    kind, main = "transform", "plugin"
    role = Role("a transform", IN_ORDER, BY_NAME)

    plugin: Annotated[Plugin, plugin_or()]

    @property
    def function(self) -> Callable[[Floats], Floats] | None:
        return self.plugin.entrywise

    def replacements(self, weights: Floats, state: State, trial: Trial) -> Floats:
        purpose = f"transform {trial.count} {state.name}"
        answer: Floats = self.plugin(offers(weights, state.support, state, trial, lambda: trial.rng(purpose)))
        return answer
