"""Repairing a cut by least squares."""

from simulate.common.outcome import Outcome
from simulate.learners.learner import Fit, Learner
from simulate.trial import State, Trial


class Reconstruct(Learner, frozen=True):
    """The kept weights whose fields are nearest, in least squares, to the fields before the cut.

    This is the layer-wise problem that SparseGPT (Frantar and Alistarh, 2023) solves approximately. If
    several weights reproduce the fields exactly, it takes the shortest.
    """

    kind = "reconstruct"
    makes_errors = continues = True
    respects = frozenset({"signs", "threshold"})

    def fit(self, state: State, trial: Trial) -> Fit:
        from simulate.losses import reconstruct

        task, before = trial.task, state.uncut
        assert state.weights is not None
        if before is None or before.weights is None:  # the cut removed nothing
            return Fit(state.outcome, state.unit * state.weights, state.unit * state.threshold)
        problem, fields = task.problem(state.support), task.fields(before.weights, before.threshold)
        nearest = reconstruct(problem.patterns, before.unit * fields, **problem.constraints)
        return Fit(Outcome.MEASURED, task.spread(state.support, nearest.weights), nearest.threshold)
