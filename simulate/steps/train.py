"""Training."""

from simulate.common.outcome import Outcome
from simulate.learners import Learner
from simulate.steps.step import Step
from simulate.trial import State, Trial


class Train(Step, frozen=True):
    """Train the kept weights: ``{ train = "l1" }``, or ``"train"`` for the study's learner.

    Any other key is a parameter of the learner, as in ``{ train = "logistic", ridge = 0.1 }``.
    """

    kind, main = "train", "learner"

    learner: Learner

    @property
    def reads_weights(self) -> bool:  # type: ignore[override]
        return self.learner.continues

    def apply(self, state: State, trial: Trial) -> State:
        learner = self.learner
        if state.learner is not None and state.learner == learner and not learner.continues:
            return state
        outcome, weights, threshold, margin = learner.fit(state, trial)
        if weights is None:
            return state.ended(outcome)
        if state.outcome is Outcome.UNMIXED and outcome is Outcome.MEASURED:
            outcome = Outcome.UNMIXED
        return State(
            outcome,
            state.support,
            weights,
            threshold,
            dense=weights if state.dense is None else state.dense,
            initial=state.initial,
            masks=state.masks,
            direction=None if learner.has_scale or learner.continues else weights,
            learner=learner,
            margin=margin,
        )
