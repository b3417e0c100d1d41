"""What one step hands to the next."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from simulate.common.arrays import Floats, Indices
from simulate.common.outcome import Outcome
from simulate.common.weights import root_mean_square
from simulate.tasks import Task


@dataclass(slots=True, eq=False)
class State:
    """A perceptron part of the way through a protocol. Protocols share states, so none is ever changed.

    A step makes the next one with `reweighted`, `masked` or `ended`.

    Attributes
    ----------
    outcome
        How things stand.
    support
        The inputs that are kept, in order.
    weights, threshold
        All N weights, zero off the support, and θ on their scale. Without weights the protocol has ended.
    dense, initial
        The weights of the first fit, and those that the latest ``initialise`` drew.
    masks
        For each change of the support so far, its rule and the number of inputs that it kept.
    direction
        The weights of the latest fit, if that fixed only their direction. See `unit`.
    uncut
        The state before the latest cuts, as long as no other step has changed the weights since.
    learner, margin
        Who trained the weights and the margin reached, as long as nothing has touched them since.
    readings
        What a step that measures has found, by the name under which it is stored.
    """

    outcome: Outcome
    support: Indices
    weights: Floats | None = None
    threshold: float = 0.0
    dense: Floats | None = None
    initial: Floats | None = None
    masks: tuple[tuple[str, int], ...] = ()
    direction: Floats | None = None
    uncut: "State | None" = None
    learner: object = None
    margin: float | None = None
    readings: Mapping[str, float] | None = None

    def ended(self, outcome: Outcome | None = None, **readings: float) -> "State":
        """The end of the protocol, with this outcome or else the one so far."""
        outcome = self.outcome if outcome is None else outcome
        return State(outcome, self.support, dense=self.dense, readings=readings)

    def reweighted(
        self, task: Task, weights: Floats, support: Indices | None = None, rule: str = ""
    ) -> "State":
        """Other values for all N weights, without training, and perhaps on a support that a rule has chosen.

        The threshold goes on balancing the inputs' mean, as it would unchanged on centred inputs.
        """
        threshold, masks = self.threshold, self.masks
        if task.input_mean and self.weights is not None:
            threshold += task.input_mean * float(self.weights.sum() - weights.sum())
        if support is None:
            support = self.support
        else:
            masks = (*masks, (rule, len(support)))
        return State(
            self.outcome, support, weights, threshold, self.dense, self.initial, masks, self.direction
        )

    def masked(self, task: Task, support: Indices, rule: str) -> "State":
        """The same weights on another support, and zero elsewhere."""
        assert self.weights is not None
        weights = np.zeros(self.weights.size)
        weights[support] = self.weights[support]
        after = self.reweighted(task, weights, support, rule)
        after.uncut = self.uncut or self
        return after

    @property
    def unit(self) -> float:
        """The factor on the weights for a learner that continues: a direction gets unit mean square."""
        return 1.0 if self.direction is None else 1 / root_mean_square(self.direction)

    @property
    def growths(self) -> int:
        """How often the support has grown."""
        return sum(after > before for (_, before), (_, after) in pairwise(self.masks))

    @property
    def name(self) -> str:
        """How this support was reached, as it enters the purpose of a random stream."""
        return _name(self.masks) if self.masks else "dense"


@lru_cache(maxsize=4096)
def _name(masks: tuple[tuple[str, int], ...]) -> str:
    rules, counts = zip(*masks, strict=True)
    return str(("+".join(dict.fromkeys(rules)), counts))
