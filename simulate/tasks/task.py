"""One set of patterns to be learnt, with the constraints on the weights."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from simulate.common.arrays import Floats, Indices
from simulate.common.weights import score


class Problem(NamedTuple):
    """A task on some of its inputs, as learners take it: each sign constraint has become w ≥ 0.

    Attributes
    ----------
    patterns
        One row per pattern, multiplied by its label, and one column per kept input.
    positive
        Whether every weight must be ≥ 0.
    threshold
        The labels, which multiply a free threshold θ. None if there is no such threshold.
    size
        N, the number of inputs before any pruning.
    weights, theta
        For a learner that continues, the current weights on these inputs, and θ.
    """

    patterns: Floats
    positive: bool = False
    threshold: Floats | None = None
    size: int = 0
    weights: Floats | None = None
    theta: float = 0.0

    @property
    def constraints(self) -> dict[str, Any]:
        """The constraints in force, as keywords for a solver."""
        given = {"positive": self.positive or None, "threshold": self.threshold}
        return {name: value for name, value in given.items() if value is not None}


@dataclass(frozen=True, eq=False)
class Task:
    """P patterns on N inputs. The weights are right if ``patterns @ weights + θ * labels > 0``.

    Attributes
    ----------
    patterns
        P × N, each row multiplied by its label.
    labels
        The P labels, ±1. None if the patterns were drawn with them folded in.
    threshold
        Whether θ is free. Otherwise it is 0.
    signs
        The sign that each weight must have, or None if they are free.
    protected
        How many of the last columns are never pruned, and not counted among the kept ones.
    input_mean
        The mean of an input, whose drive the threshold balances.
    teacher
        The weights that made the labels, if any did.
    generalisation
        With a teacher, the error on fresh patterns as a function of the weights and θ.
    exchangeable
        False if an input's index says something about it, as it does under a covariance.
    """

    patterns: Floats
    labels: Floats | None = None
    threshold: bool = False
    signs: Floats | None = None
    protected: int = 0
    input_mean: float = 0.0
    teacher: Floats | None = None
    generalisation: Callable[[Floats, float], float] | None = None
    exchangeable: bool = True

    @cached_property
    def size(self) -> int:
        """The number of weights that can be pruned."""
        return int(self.patterns.shape[1]) - self.protected

    def columns(self, support: Indices) -> Floats:
        """The patterns on a sorted set of inputs. Not to be written to."""
        whole = len(support) == self.patterns.shape[1]
        return self.patterns if whole else self.patterns.take(support, axis=1)

    def centred(self, support: Indices) -> Floats:
        """The same, with the inputs' mean taken out."""
        if not self.input_mean or self.labels is None:
            return self.columns(support)
        return self.columns(support) - self.input_mean * self.labels[:, None]

    @cached_property
    def scales(self) -> Floats:
        """The root mean square of each centred input over these patterns."""
        return np.asarray(np.sqrt(np.mean(self.centred(np.arange(self.patterns.shape[1])) ** 2, axis=0)))

    def problem(self, support: Indices) -> Problem:
        """The task on these inputs."""
        patterns = self.columns(support)
        if self.signs is not None and self.signs.min() < 0:
            patterns = patterns * self.signs[support]
        return Problem(patterns, self.signs is not None, self.labels if self.threshold else None, self.size)

    def spread(self, support: Indices, answer: Floats) -> Floats:
        """All N weights, from the answer to the problem on that support."""
        weights = np.zeros(self.patterns.shape[1])
        weights[support] = answer if self.signs is None else answer * self.signs[support]
        return weights

    def gathered(self, support: Indices, weights: Floats) -> Floats:
        """The inverse of `spread`."""
        return weights[support] if self.signs is None else weights[support] * self.signs[support]

    def clipped(self, weights: Floats) -> Floats:
        """The weights, with 0 for each that has a forbidden sign."""
        return weights if self.signs is None else np.where(weights * self.signs < 0, 0.0, weights)

    def fields(self, weights: Floats, threshold: float = 0.0) -> Floats:
        """The field of each pattern, which is positive where the weights are right."""
        fields = self.patterns @ weights
        return fields if self.labels is None else fields + threshold * self.labels

    def score(self, weights: Floats, threshold: float = 0.0, required: float = 0.0) -> tuple[int, float]:
        """The number of fields that do not exceed ``required`` times |w|, and the least field over |w|."""
        offsets = threshold * self.labels if threshold and self.labels is not None else None
        return score(self.patterns, weights, offsets, required)
