"""A cell is one measurement in one trial: a protocol at a grid point."""

from enum import IntEnum
from typing import NamedTuple

from simulate.pruning import Floats


class Cell(NamedTuple):
    protocol: str
    patterns: int
    kept: int
    setting: float = 0.0  # the rounds of `iterative`, the overlap of `rare-event`


class Outcome(IntEnum):
    """How a measurement ended. Runs store these numbers."""

    MEASURED = 0
    INSEPARABLE = 1  # certified, for the dense problem or a pruned one
    UNDECIDED = 2  # the solver found neither certificate
    LEARNER_FAILURE = 3  # certified separable, but the learner's weights make an error
    RAISED = 4
    UNMIXED = 5  # measured, from a Gibbs chain that its diagnostic found too short
    EMPTY = 6  # the rare-event estimator found no solution at that overlap

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")


class Result(NamedTuple):
    outcome: Outcome
    errors: int | None = None
    margin: float | None = None
    overlap: float | None = None
    value: float | None = None  # a threshold or a rate
    control: float | None = None  # the rate's control variate
    weights: Floats | None = None  # not stored
