"""What the user's rules and transforms may ask for."""

from collections.abc import Callable

import numpy as np

from simulate.common.arrays import Floats, Indices
from simulate.common.weights import at_unit_scale
from simulate.plugins import Offers
from simulate.trial import State, Trial

IN_ORDER = ("weights", "patterns", "rng")
BY_NAME = ("dense", "scales", "size")


def offers(
    weights: Floats, inputs: Indices, state: State, trial: Trial, rng: Callable[[], np.random.Generator]
) -> Offers:
    """The arguments for a function of the weights on these inputs. Before any fit, ``dense`` is the start."""
    task, dense = trial.task, state.initial if state.dense is None else state.dense
    assert dense is not None
    return {
        "weights": lambda: weights,
        "patterns": lambda: task.patterns.take(inputs, axis=1),
        "rng": rng,
        "dense": lambda: at_unit_scale(dense)[inputs],
        "scales": lambda: task.scales[inputs],
        "size": lambda: task.size,
    }
