"""Predictions for any protocol of convex fits, gradient descent and entrywise operations on the weights.

Describe the protocol as steps, and ask for its state at a load or for its capacity:

>>> from theory.chain import Prune, Train, capacity
>>> round(capacity([Train("l1"), Prune(0.5), Train("l1")]).capacity, 2)
1.59

`task` and `steps` state the question, and `dispatch` answers it by `closed_forms` or else by populations.
`coverage` says what those can predict, `walk` runs the steps on them, and `saddle` has a fit's equations.
"""

from theory.chain.density import WeightDensity, weight_density
from theory.chain.dispatch import capacity, predict, solve, success
from theory.chain.limit import limit_of_rounds
from theory.chain.observables import Errors, Solution
from theory.chain.steps import (
    Descend,
    FewestWeights,
    FirstInseparable,
    Grow,
    Initialise,
    Noise,
    OtherFit,
    OtherStep,
    Prune,
    RandomDirection,
    RareEvent,
    Rewind,
    Step,
    Train,
    Transform,
    rounds,
)
from theory.chain.task import Task
from theory.errors import Inseparable, NoTheory

__all__ = [
    "Descend",
    "Errors",
    "FewestWeights",
    "FirstInseparable",
    "Grow",
    "Initialise",
    "Inseparable",
    "NoTheory",
    "Noise",
    "OtherFit",
    "OtherStep",
    "Prune",
    "RandomDirection",
    "RareEvent",
    "Rewind",
    "Solution",
    "Step",
    "Task",
    "Train",
    "Transform",
    "WeightDensity",
    "capacity",
    "limit_of_rounds",
    "predict",
    "rounds",
    "solve",
    "success",
    "weight_density",
]
