"""Pruning."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, StrictBool, model_validator

from simulate.common.arrays import Floats, Indices
from simulate.common.compiling import cached
from simulate.common.keys import Real, Whole
from simulate.common.weights import at_unit_scale, magnitudes, snapped
from simulate.plugins import Plugin, Role, finite_vector, plugin_or
from simulate.steps.offers import BY_NAME, IN_ORDER, offers
from simulate.steps.step import Masking
from simulate.trial import State, Trial

RULES = ("magnitude", "random", "wanda", "surgeon")


class Prune(Masking, frozen=True):
    """Keep the weights that a rule ranks highest, and set the others to zero.

    Parameters
    ----------
    rule
        ``"magnitude"`` ranks by |wᵢ|, and ``"wanda"`` by |wᵢ| times the norm of its column (Sun, Liu, Bair
        and Kolter, 2023). ``"random"`` ignores the weights. ``"surgeon"`` removes one weight at a time by
        wᵢ²/[H⁻¹]ᵢᵢ and moves the others to make up for it (Optimal Brain Compression: Frantar, Singh and
        Alistarh, 2022). The user's function gives each weight an importance.
    group
        Rank within each run of this many neighbours, so that every run keeps its share.
    damping
        For ``surgeon``: what is added to the diagonal of H = XᵀX, relative to its mean.
    rescale
        The user's function gets the weights at unit mean square, and not at the learner's scale.
    """

    kind, main = "prune", "rule"
    role = Role("a pruning rule", IN_ORDER, (*BY_NAME, "k"))

    rule: Annotated[Plugin | str, plugin_or(*RULES)] = "magnitude"
    group: Annotated[Whole, Field(ge=2)] | None = None
    damping: Annotated[Real, Field(ge=1e-12, le=1e6)] = 0.01
    rescale: StrictBool = True

    @model_validator(mode="after")
    def _damping_is_used(self) -> Self:
        if "damping" in self.model_fields_set and self.rule != "surgeon":
            raise ValueError("damping applies to the rule surgeon only")
        return self

    @property
    def reads_weights(self) -> bool:  # type: ignore[override]
        return self.rule != "random"

    def check(self, constraints: frozenset[str]) -> None:
        if self.rule == "surgeon" and "signs" in constraints:
            raise ValueError(
                "the rule surgeon cannot respect signs, since it moves the weights that it keeps"
            )

    def check_size(self, size: int) -> None:
        super().check_size(size)
        if self.group and size % self.group:
            raise ValueError(f"group: the size {size} is not a multiple of {self.group}")

    def apply(self, state: State, trial: Trial) -> State:
        kept, rule = self.kept(trial.task), self.rule
        if kept >= len(state.support):
            return state
        key: tuple[object, ...] = state, rule, self.group
        if isinstance(rule, Plugin):
            key, rule = (*key, self.rescale, kept if rule.takes("k") else None), "rule"
        elif rule == "surgeon":
            return self._operated(state, trial, kept)
        if (ranks := trial.memo.get(key)) is None:  # one ranking serves every φ
            ranks = trial.memo[key] = self._ranks(state, trial)
        return state.masked(trial.task, _highest(state.support, ranks, kept), rule)

    def _ranks(self, state: State, trial: Trial) -> Indices:
        """The place of each input of the support in the order of keeping. The protected ones come first."""
        free = len(state.support) - trial.task.protected
        order = self._order(state, trial, state.support[:free])
        if self.group:
            order = order[_ranks_within(order // self.group).argsort(kind="stable")]
        return np.concatenate([state.support[free:], order]).argsort()

    def _order(self, state: State, trial: Trial, inputs: Indices) -> Indices:
        """The inputs, from the first to be kept to the last."""
        if self.rule == "random":  # what has grown back gets a new chance
            return trial.shuffled(inputs, f"mask {state.growths}" if state.growths else "mask")
        importance = self._importance(state, trial, inputs)
        order = (-importance).argsort(kind="stable")
        # The index is a fair way to break ties once, and only if it says nothing about the input.
        if (state.masks or not trial.task.exchangeable) and not np.diff(importance[order]).all():
            shuffled = trial.shuffled(inputs, f"ties {len(state.masks)}")
            return shuffled[(-importance[inputs.searchsorted(shuffled)]).argsort(kind="stable")]
        return inputs[order]

    def _importance(self, state: State, trial: Trial, inputs: Indices) -> Floats:
        assert state.weights is not None
        if self.rule == "magnitude":
            return magnitudes(state.weights[inputs])
        if isinstance(self.rule, str):
            return magnitudes(state.weights[inputs] * trial.task.scales[inputs])

        weights = snapped((at_unit_scale(state.weights) if self.rescale else state.weights)[inputs])
        purpose = f"rule {trial.count} {state.name}" if state.masks else f"rule {trial.count}"
        given = offers(weights, inputs, state, trial, lambda: trial.rng(purpose))
        answer = self.rule({**given, "k": lambda: self.kept(trial.task) - trial.task.protected})
        return finite_vector(answer, len(inputs), "the pruning rule")

    def _operated(self, state: State, trial: Trial, kept: int) -> State:
        """The surgeon's weights, which keep the fields of the centred inputs as they were."""
        from simulate.losses import surgeon_path

        assert state.weights is not None
        task, inputs = trial.task, state.support
        groups = inputs // self.group if self.group else None
        quota = kept * self.group // task.size if self.group else None
        key = state, self.rule, self.damping, self.group, quota
        if key not in trial.memo:
            trial.memo[key] = surgeon_path(
                task.centred(inputs), state.weights[inputs], self.damping, groups, quota
            )
        path = trial.memo[key]

        weights = np.zeros(state.weights.size)
        weights[inputs] = path.weights(kept)
        after = state.reweighted(task, weights, np.sort(inputs[path.order[:kept]]), "surgeon")
        after.uncut = state.uncut or state
        return after


@cached()
def _highest(inputs: Indices, ranks: Indices, kept: int) -> Indices:
    return inputs[ranks < kept]


def _ranks_within(groups: Indices) -> Indices:
    """For each entry, how many earlier ones are of its group."""
    order = groups.argsort(kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(order.size) - groups[order].searchsorted(groups[order])
    return ranks
