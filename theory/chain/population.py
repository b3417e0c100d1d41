"""The state of the chain: a population of weights and one of patterns, each with its history.

Members stand for unequal shares of the whole, so that rare and important ones are well sampled. Every
column is stored multiplied by `root`, the square root of the share: an average of a product is a dot product.
Once a vector's new direction has joined its history, with a fresh partner normal, the matrix acts as

    Xv/√N = G·E[Wv] + L·E[Hv]/√α,        Xᵀr/√N = √α H·E[Lr] + α W·E[Gr].
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.blas import daxpy

from theory.chain.draws import Draws, Mask, fresh
from theory.chain.inputs import Whitening
from theory.chain.steps import Train
from theory.chain.task import Task
from theory.gaussian import Array


@dataclass(frozen=True)
class Side:
    """One population.

    Attributes
    ----------
    root
        The square root of each member's share.
    signs
        A pattern's label, or the sign that a weight is held to. Weights are stored times this sign.
    basis
        The orthonormalised history: W of the weights, L of the patterns' reactions.
    partners
        One normal for each column in the other side's basis: H for the weights, G for the patterns.
    draws, first
        The source of fresh numbers, and the stretched normal that comes before them.
    """

    root: Array
    signs: Array
    basis: tuple[Array, ...]
    partners: tuple[Array, ...]
    draws: Draws
    first: Array | None

    def normal(self, key: Array | None = None) -> tuple[Array, "Side"]:
        """A fresh unweighted normal, and the population without it."""
        if self.first is not None:
            return self.first, replace(self, first=None)
        values, draws = self.draws.normal(key)
        return values, replace(self, draws=draws)

    def uncorrelated(self, key: Array | None = None, support: Mask | None = None) -> tuple[Array, "Side"]:
        """A fresh normal times `root`, with no overlap with the history on the support or off it."""
        normal, side = self.normal(key)
        history = np.array([*self.basis, *self.partners, self.root])
        strata = [self.root > 0] if support is None else [support, ~support]
        return fresh(normal, self.root, history, strata)[0], side

    def novelty(self, column: Array) -> Array:
        """The part of a column that lies outside the history."""
        if self.basis:
            basis = np.array(self.basis)
            for _ in range(2):  # the second pass restores what cancellation lost
                column = column - (basis @ column) @ basis
        return column

    def extended(self, column: Array) -> "Side":
        """The population with the new direction of a column."""
        novelty = self.novelty(column)
        return replace(self, basis=(*self.basis, novelty / np.linalg.norm(novelty)))

    def partnered(self, partner: Array) -> "Side":
        """The population with one more partner."""
        return replace(self, partners=(*self.partners, partner))


@dataclass(frozen=True)
class Weights:
    """A vector w with its threshold."""

    values: Array
    threshold: float = 0.0


@dataclass(frozen=True)
class Solved:
    """What a solved fit leaves for the next one and for growth, in units in which v has unit mean square.

    Attributes
    ----------
    step
        The fit whose equations were solved.
    kappa, level
        κ and t, as in `responses`.
    reaction
        Each pattern's r.
    unmasked, gradient, free
        For each weight, on the support or off it: the value that the fit would give it, on the scale of the
        fit's weights; Xᵀr; and whether it is at no bound or kink of the penalty.
    """

    step: Train
    kappa: float
    level: float
    reaction: Array
    unmasked: Array
    gradient: Array
    free: Mask


@dataclass(frozen=True)
class Trained:
    """One trained vector.

    Attributes
    ----------
    weights, fields
        w and θ, and each pattern's field. A learner that must separate leaves w at unit mean square. At the
        edge of separability, the fields of a loss without a penalty jump, and are None.
    margin
        The least field over |w|. It is at most 0 for an inseparable fit, and NaN if it has no limit.
    room
        Positive if the fit exists: κ, or for a Gibbs sample the largest margin less the required
        one. It is infinite for a learner that may make errors.
    solved
        None for training that solves no equations.
    """

    weights: Weights
    fields: Array | None
    margin: float = math.nan
    room: float = math.inf
    solved: Solved | None = None


@dataclass(frozen=True)
class Populations:
    """Both populations after some steps.

    Attributes
    ----------
    support, current
        The weights that a fit may use, and their values now.
    taught
        The teacher's support.
    fits
        Every fit so far, in order.
    initial, uncut
        The weights of the last `Initialise`, on every input; and those before the cuts that came last.
    """

    task: Task
    load: float
    inputs: Whitening
    weights: Side
    patterns: Side
    support: Mask
    current: Weights
    taught: Mask
    fits: tuple[Trained, ...] = ()
    initial: Weights | None = None
    uncut: Weights | None = None

    @property
    def share(self) -> float:
        """The support, as a fraction of N."""
        return float(self.weights.root**2 @ self.support)

    def forward(self, vector: Array) -> Array:
        """Xv/√N, as far as the history fixes it."""
        product = _through(vector, self.weights.basis, self.patterns.partners, self.patterns.root)
        memory = _through(vector, self.weights.partners, self.patterns.basis, self.patterns.root)
        return product + memory / math.sqrt(self.load)

    def backward(self, vector: Array) -> Array:
        """Xᵀr/√N, as far as the history fixes it."""
        product = _through(vector, self.patterns.basis, self.weights.partners, self.weights.root)
        memory = _through(vector, self.patterns.partners, self.weights.basis, self.weights.root)
        return math.sqrt(self.load) * product + self.load * memory

    def fields(self, weights: Weights) -> Array:
        """The patterns' fields under these weights, as far as the history fixes them."""
        shift = weights.threshold * self.patterns.root * self.patterns.signs
        return self.forward(self.inputs.whiten(weights.values)) + shift

    def holds(self, weights: Weights) -> bool:
        """Whether these are the current weights."""
        change = np.linalg.norm(self.current.values - weights.values)
        return bool(change <= 1e-7 * np.linalg.norm(weights.values))

    def with_values(self, values: Array) -> "Populations":
        """The state with these weights on the support, clipped to their signs, and the same threshold."""
        allowed = np.maximum(values, 0) if self.task.positive else values
        return replace(self, current=Weights(allowed * self.support, self.current.threshold), uncut=None)

    def with_fit(self, fit: Trained) -> "Populations":
        """The state with one more fit, whose weights are the current ones."""
        current = replace(fit.weights, values=fit.weights.values * self.support)
        return replace(self, current=current, uncut=None, fits=(*self.fits, fit))


def _through(vector: Array, sources: tuple[Array, ...], targets: tuple[Array, ...], like: Array) -> Array:
    total = np.zeros_like(like)
    for source, target in zip(sources, targets, strict=True):
        total = daxpy(target, total, a=source @ vector)
    return total
