"""The protocols of a study, run on one table of labelled patterns.

This is the only module of `simulate.userdata` that knows of steps, learners and trials.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Integral, Real

import numpy as np

from simulate.common.arrays import Floats, Indices
from simulate.common.counts import rounded_count
from simulate.common.outcome import Outcome
from simulate.common.streams import stream
from simulate.learners import Fit, Learner
from simulate.losses import least_loss
from simulate.solver import UndecidedError
from simulate.steps import FewestWeights, Grow, Masking, Prune, Repeat, Search, Step, Train
from simulate.study.protocol import unrolled
from simulate.tasks import Task
from simulate.trial import State, Trial
from simulate.userdata.scaling import Scaling

MASKS = ("magnitude", "search")
STIFFEST = 1e14  # C × input², beyond which a shortfall is lost in the rounding of a field


@dataclass(frozen=True)
class Method:
    """How to train and how to choose features. `prune` describes the fields."""

    bias: bool
    mask: str
    rounds: int
    C: float | None
    effort: float
    seed: int

    def __post_init__(self) -> None:
        if self.mask not in MASKS:
            raise ValueError(f"mask must be {' or '.join(map(repr, MASKS))}, not {self.mask!r}")
        whole("rounds", self.rounds, 1, 1000)
        whole("the seed", self.seed, 0, 2**32 - 1)
        if self.C is not None and not (isinstance(self.C, Real) and 0 < self.C < math.inf):
            raise ValueError(f"C must be a positive, finite number, not {self.C!r}")
        if not (isinstance(self.effort, Real) and 0 <= self.effort <= 10_000):
            raise ValueError(f"effort must be a number from 0 to 10000, not {self.effort!r}")


@dataclass(frozen=True, eq=False)
class Pruned:
    """A perceptron on some of the features. Any bias is its last weight.

    ``separable`` is the solver's verdict on the kept features, None if it has none. For weights that were
    not retrained, it says whether they make no error.
    """

    weights: Floats  # of unit length
    features: Indices
    separable: bool | None
    errors: int
    margin: float


@dataclass(frozen=True, eq=False, kw_only=True)
class WeightedTask(Task):
    """A task in which each pattern's loss is multiplied by a positive ``importance``."""

    importance: Floats

    def loss_terms(self, support: Indices, C: float | None) -> tuple[Floats, Floats, Floats]:
        """The patterns as the squared hinge loss sees them, their columns' divisors, and each one's cost.

        Without ``C`` it is 1, and each input is scaled to unit mean square.
        """
        patterns, costs = self.columns(support), (C or 1.0) * self.importance
        scaling = Scaling.of(patterns, standardise=C is None, bias=False, importance=self.importance)
        patterns = scaling.apply(patterns)
        if not (costs.max() >= 1 / STIFFEST and np.abs(patterns).max() <= np.sqrt(STIFFEST / costs.max())):
            raise ValueError(
                f"C, times any sample weights, reaches {costs.max():.3g} with inputs up to "
                f"{np.abs(patterns).max():.3g}, which is beyond the precision of a soft margin: "
                "standardise the features, or bring C and the sample weights nearer to 1"
            )
        return patterns, scaling.scale, costs


class HardOrSoft(Learner, frozen=True):
    """The largest margin. With ``C``, or where there is none, the least squared hinge loss."""

    kind = "hard-or-soft"
    C: float | None = None

    def fit(self, state: State, trial: Trial) -> Fit:
        support = state.support
        if self.C is None and (best := self.best(trial, support)).weights is not None:
            return best
        assert isinstance(trial.task, WeightedTask)
        patterns, scale, costs = trial.task.loss_terms(support, self.C)
        try:  # this loss is half the squared shortfall
            weights = least_loss(patterns, "squared-hinge", ridge=1.0, sample_weight=2 * costs).weights
        except UndecidedError as error:
            raise ValueError("the soft margin did not converge: standardise, or lower C") from error
        return Fit(Outcome.MEASURED, trial.task.spread(support, weights / scale))


class Keep(Step, frozen=True):
    """Keep the given features, and the protected inputs."""

    kind = "keep"
    features: tuple[int, ...]

    def apply(self, state: State, trial: Trial) -> State:
        support = np.concatenate([self.features, state.support[state.support >= trial.task.size]])
        return state.masked(trial.task, support, self.kind)


class Pruner:
    """One trial whose task is a table. A bias is the weight of a last, protected input of 1."""

    def __init__(
        self, inputs: Floats, signs: Floats, method: Method, importance: Floats | None = None
    ) -> None:
        patterns = np.column_stack([inputs, np.ones((len(inputs), int(method.bias)))]) * signs[:, None]
        importance = np.ones(len(inputs)) if importance is None else importance
        self.method = method
        self.table = WeightedTask(patterns, protected=int(method.bias), importance=importance)
        self._trial = Trial(lambda count: self.table, partial(stream, int(method.seed), self.table.size, 0))
        self._steps: dict[Step, Step] = {}  # the trial shares the work of a step that is the same object
        self._fit = Train(learner=HardOrSoft(C=method.C))
        self.dense = self._result(self._run([self._fit], self.table.size), True)

    def by_magnitude(self, kept: int, retrain: bool = True) -> Pruned:
        """Prune in one cut."""
        return self._result(self._run([self._fit, Prune(), self._fit], kept, retrain), retrain)

    def in_rounds(self, kept: int, retrain: bool = True) -> Pruned:
        """Prune in the method's rounds, and train between them."""
        rounds = Repeat(steps=(Prune(), self._fit), rounds=int(self.method.rounds))
        return self._result(self._run([self._fit, rounds], kept, retrain), retrain)

    def by_search(self, kept: int, retrain: bool = True) -> Pruned:
        """Search for features that separate the patterns. With ``C``, or failing that, for a low loss."""
        table, method = self.table, self.method
        if method.C is None:
            state = self._run([self._fit, Search(effort=float(method.effort)), self._fit], kept, retrain)
            if state.weights is not None:
                return self._result(state, retrain)
            if self.fewest is not None and len(self.fewest) <= kept:
                return self.grown(self.fewest, kept, retrain)
            if self.in_rounds(kept).separable:
                return self.in_rounds(kept, retrain)
        from simulate.userdata.swaps import swapped

        patterns, _, costs = table.loss_terms(np.arange(table.size + table.protected), method.C)
        start = self.in_rounds(kept, retrain=False).features
        return self.grown(swapped(patterns, costs, start, table.protected, method.effort), kept, retrain)

    def grown(self, features: Indices, kept: int, retrain: bool = True) -> Pruned:
        """These features, and if they are fewer than ``kept``, those that widen their margin fastest."""
        protocol = [self._fit, Keep(features=features.tolist()), Grow(extra=0), self._fit]
        return self._result(self._run(protocol, kept, retrain), retrain)

    @cached_property
    def fewest(self) -> Indices | None:
        """The fewest features that the method finds to separate the patterns. None if it certifies none."""
        table, method = self.table, self.method
        try:
            if not self._trial.solve(np.arange(table.size + table.protected)).separable:
                return None
            readings = self._run([self._fit, FewestWeights()], table.size).readings
            assert readings is not None
            largest = self.by_magnitude(int(readings["value"]), retrain=False).features
            if method.mask == "magnitude" and method.rounds == 1:
                return largest
            from simulate.search import fewest_features

            effort = method.effort if method.mask == "search" else 0.0  # which drops one feature at a time
            protected = table.size + np.arange(table.protected)
            found = fewest_features(table.patterns, self._trial.rng("fewest"), effort, protected=protected)
        except UndecidedError:
            return None
        return largest if found is None else min(largest, found[found < table.size], key=len)

    def _run(self, protocol: Sequence[Step], kept: int, retrain: bool = True) -> State:
        table = self.table
        steps = unrolled(protocol, kept / table.size)
        if not retrain:  # stop at the cut that reaches the count
            counts = [
                step.kept(table) - table.protected if isinstance(step, Masking) else 0 for step in steps
            ]
            steps = steps[: counts.index(kept) + 1]
        return self._trial.run([self._steps.setdefault(step, step) for step in steps], len(table.patterns))

    def _result(self, state: State, retrained: bool) -> Pruned:
        assert state.weights is not None
        weights = state.weights / (np.linalg.norm(state.weights) or 1.0)
        errors, margin = self.table.score(weights)
        separable = errors == 0 or (self._trial.solve(state.support).separable if retrained else False)
        return Pruned(weights, state.support[state.support < self.table.size], separable, errors, margin)


def kept_count(phi: float, size: int) -> int:
    """The number of features that the fraction ``phi`` keeps."""
    if not 0 < phi <= 1:
        raise ValueError(f"phi is the fraction of weights kept and must lie in (0, 1], not {phi}")
    kept = rounded_count(phi, size)
    if not kept:
        raise ValueError(f"phi = {phi:g} keeps none of the {size} weights; use at least {1 / size:.3g}")
    return kept


def whole(name: str, value: object, least: int, most: int) -> int:
    """An argument that must be a whole number in a range."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise ValueError(f"{name} must be a whole number from {least} to {most}, not {value}")
    return int(value)
