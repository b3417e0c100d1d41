"""The weights that training starts from."""

from dataclasses import replace

import numpy as np

from simulate.common.arrays import Floats
from simulate.steps.step import Step
from simulate.trial import State, Trial


class Initialise(Step, frozen=True):
    """Draw standard normal weights on the support: new ones each time, with the allowed signs."""

    kind = "initialise"
    reads_weights, only_reweights = False, True

    def apply(self, state: State, trial: Trial) -> State:
        task = trial.task
        initial = trial.rng("initialise").standard_normal((task.patterns.shape[1],))
        if task.signs is not None:
            initial = np.abs(initial) * task.signs
        return _started(state, trial, initial)


class Rewind(Step, frozen=True):
    """Set the kept weights back to those of the latest ``initialise``: a lottery ticket.

    The term and the procedure are Frankle and Carbin's (2019).
    """

    kind = "rewind"
    reads_weights, only_reweights = False, True

    def apply(self, state: State, trial: Trial) -> State:
        assert state.initial is not None
        return _started(state, trial, state.initial)


def _started(state: State, trial: Trial, initial: Floats) -> State:
    """The threshold starts where it balances the inputs' mean."""
    weights = np.zeros(initial.size)
    weights[state.support] = initial[state.support]
    after = state.reweighted(trial.task, weights)
    return replace(after, threshold=-trial.task.input_mean * weights.sum(), initial=initial, direction=None)
