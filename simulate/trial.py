"""One trial: a sequence of patterns and the weights trained on it, each computed once."""

from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from simulate.cells import Outcome
from simulate.model import Model
from simulate.patterns import PatternSequence
from simulate.pruning import Floats, Order, magnitude_order, score
from simulate.solver import max_margin
from simulate.streams import stream

Schedule = tuple[int, ...]
"""The number of weights left after each round of pruning and retraining. Empty for the dense problem."""


class Fit(NamedTuple):
    outcome: Outcome
    support: Order
    weights: Floats | None = None  # of length N, and zero off the support
    margin: float | None = None
    certificate: Floats | None = None


class Trial:
    """Trains on demand and shares work between grid points, without changing any answer.

    Solves start from a neighbour's certificate. Where masks are nested, a problem is inseparable if one with
    no more patterns and no fewer weights was. Magnitude masks change with the load, so they nest at one load.
    """

    def __init__(self, model: Model, size: int, index: int) -> None:
        self.model, self.size, self.index = model, size, index
        ensemble = model.identity.patterns
        purpose = "patterns" if ":" in ensemble else f"patterns {ensemble}"
        self.patterns = PatternSequence(model.ensemble, self.rng(purpose), size).first
        self._fits: dict[tuple[int, str, Schedule], Fit] = {}
        self._orders: dict[tuple[int, str, Schedule], Order] = {}
        self._inseparable: dict[Hashable, list[tuple[int, int]]] = defaultdict(list)
        self._latest: dict[Hashable, Floats | None] = {}

    def rng(self, purpose: str) -> np.random.Generator:
        return stream(self.model.identity.seed, self.size, self.index, purpose)

    def fit(self, count: int, mask: str = "", schedule: Schedule = ()) -> Fit:
        """The learner's weights for the first ``count`` patterns, after the scheduled rounds."""
        key = (count, mask if schedule else "", schedule)
        if key not in self._fits:
            self._fits[key] = self._retrain(*key) if schedule else self._dense(count)
        return self._fits[key]

    def order(self, count: int, mask: str, schedule: Schedule = ()) -> Order:
        """The weights of that fit, from the first to be kept to the last."""
        if mask == "random":
            return self._random_order
        key = (count, mask, schedule)
        if key not in self._orders:
            fit = self.fit(*key)
            assert fit.weights is not None
            weights = fit.weights[fit.support]
            ranks = magnitude_order(weights) if mask == "magnitude" else self._rule_order(count, weights)
            self._orders[key] = fit.support[ranks]
        return self._orders[key]

    @cached_property
    def _random_order(self) -> Order:
        return self.rng("mask").permutation(self.size)

    def _rule_order(self, count: int, weights: Floats) -> Order:
        assert self.model.rule is not None
        importance = self.model.rule(weights, self.patterns(count).copy(), self.rng(f"rule {count}"))
        return np.argsort(-_vector(importance, self.size, "the pruning rule"), kind="stable")

    def _dense(self, count: int) -> Fit:
        return self._train(count, np.arange(self.size), "dense", self._latest.get("dense"), "dense")

    def _retrain(self, count: int, mask: str, schedule: Schedule) -> Fit:
        parent = self.fit(count, mask, schedule[:-1])
        if parent.weights is None:
            return parent
        support = np.sort(self.order(count, mask, schedule[:-1])[: schedule[-1]])
        nest = mask if mask == "random" else (count, mask, schedule[:-1])
        fit = self._train(count, support, nest, self._latest.get(nest, parent.certificate), (mask, schedule))
        unmixed = parent.outcome is Outcome.UNMIXED and fit.weights is not None
        return fit._replace(outcome=Outcome.UNMIXED) if unmixed else fit

    def _train(self, count: int, support: Order, nest: Hashable, start: Floats | None, name: Hashable) -> Fit:
        kept = len(support)
        if any(fewer <= count and more >= kept for fewer, more in self._inseparable[nest]):
            return Fit(Outcome.INSEPARABLE, support)
        patterns = self.patterns(count) if kept == self.size else self.patterns(count).take(support, axis=1)
        solution = max_margin(patterns, start)
        if solution.separable is None:
            return Fit(Outcome.UNDECIDED, support)
        if not solution.separable:
            self._inseparable[nest].append((count, kept))
            return Fit(Outcome.INSEPARABLE, support)
        self._latest[nest] = solution.certificate
        outcome, learnt, margin = Outcome.MEASURED, solution.weights, solution.margin
        if self.model.identity.learner != "max-margin":
            outcome, learnt, margin = self._learn(patterns, self.rng(f"learner {count} {name}"))
        if learnt is None:
            return Fit(outcome, support)
        weights = np.zeros(self.size)
        weights[support] = learnt
        return Fit(outcome, support, weights, margin, solution.certificate)

    def _learn(self, patterns: Floats, rng: np.random.Generator) -> tuple[Outcome, Floats | None, float]:
        answer = self.model.learner(patterns.copy(), rng)
        weights = getattr(answer, "weights", answer)
        if weights is not None:
            weights = _vector(weights, patterns.shape[1], "the learner")
            errors, margin = score(patterns, weights)
            if not errors:
                return (
                    Outcome.MEASURED if getattr(answer, "mixed", True) else Outcome.UNMIXED,
                    weights,
                    margin,
                )
        return Outcome.LEARNER_FAILURE, None, 0.0


def _vector(answer: Any, size: int, source: str) -> Floats:
    vector = np.asarray(answer, dtype=float)
    if vector.size != size or not np.isfinite(vector).all():
        raise ValueError(
            f"{source} must return {size} finite numbers, not {np.array2string(vector, threshold=6)}"
        )
    return vector.ravel()
