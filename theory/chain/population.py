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
from scipy.special import ndtri

from theory.chain.description import Task, Train
from theory.chain.draws import Draws, Mask, fresh
from theory.chain.inputs import Inputs, block_size, mixing
from theory.gaussian import Array

WEIGHT_STRETCH, PATTERN_STRETCH = 1.4, 1.2  # the first normal is drawn this much too wide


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
    inputs: Inputs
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


def untrained(task: Task, group: int, load: float, size: int, replica: int) -> Populations:
    """The populations before any step. A teacher is the first column of the weights' history."""
    block = block_size(task, group)
    if block == 1:
        weights = _stretched(Draws(size, 2 * replica), WEIGHT_STRETCH)
    else:  # neighbours must have equal shares and independent draws
        weights = _stretched(Draws(block * math.ceil(size / block), 2 * replica, shuffled=True), 1.0)
    weights, inputs = _with_inputs(weights, task, block)
    patterns = _stretched(Draws(size, 2 * replica + 1), PATTERN_STRETCH)
    everyone = taught = np.ones(len(weights.root), dtype=bool)
    if task.threshold or task.teacher_density is not None:
        patterns, raised, within = _split(patterns, task.output_rate)
        patterns = replace(patterns, signs=np.where(raised, 1.0, -1.0))
    if task.teacher_density is not None:
        field = -ndtri(within * np.where(raised, task.output_rate, 1 - task.output_rate))
        patterns, flipped, _ = _split(patterns, task.label_noise)
        flips = np.where(flipped, -1.0, 1.0)
        partner = flips * field * patterns.root
        partner /= np.linalg.norm(partner)
        patterns = replace(patterns, signs=flips * patterns.signs, partners=(partner,))
        weights, taught, within = _split(weights, task.teacher_density, equal_shares=block > 1)
        teacher = ndtri((1 + within) / 2 if task.positive else within) * taught
        weights = weights.extended(inputs.whiten(teacher * weights.root))
    if task.inhibitory:
        uniform, draws = weights.draws.uniform()
        weights = replace(weights, signs=np.where(uniform < task.inhibitory, -1.0, 1.0), draws=draws)
    return Populations(
        task, load, inputs, weights, patterns, everyone, Weights(np.zeros(len(everyone))), taught
    )


def _stretched(draws: Draws, stretch: float) -> Side:
    normal, draws = draws.normal()
    root = np.exp(-(normal**2) * (stretch**2 - 1) / 4)
    return Side(root / np.linalg.norm(root), np.ones(draws.size), (), (), draws, stretch * normal)


def _with_inputs(side: Side, task: Task, block: int) -> tuple[Side, Inputs]:
    """Give each member its input's deviation. Where shares may differ, large ones are drawn more often."""
    correlations = mixing(task, block)
    if task.covariance is not None:
        deviations = np.sqrt(np.diag(task.covariance))
        if block > 1:
            return side, Inputs(np.resize(deviations, len(side.root)), correlations)
        uniform, draws = side.draws.uniform()
        return replace(side, draws=draws), Inputs(
            np.sort(deviations)[(uniform * len(deviations)).astype(int)]
        )
    if not (spread := task.input_spread):
        return side, Inputs(1.0, correlations)
    normal, draws = side.draws.normal()
    z = normal if block > 1 else spread / 2 + (1 + 0.4 * spread) * normal
    root = side.root * np.exp((normal**2 - z**2) / 4)
    side = replace(side, root=root / np.linalg.norm(root), draws=draws)
    return side, Inputs(np.exp(spread * z - spread**2), correlations)


def _split(side: Side, share: float, equal_shares: bool = False) -> tuple[Side, Mask, Array]:
    """Choose members, if possible half, to stand for this share. Returns them, and a uniform in each."""
    uniform, draws = side.draws.uniform()
    if share in (0, 1):
        return replace(side, draws=draws), np.full(len(uniform), bool(share)), uniform
    cut = share if equal_shares else 0.5
    chosen, root = uniform < cut, side.root.copy()
    if not equal_shares:
        root[chosen] *= math.sqrt(share) / np.linalg.norm(root[chosen])
        root[~chosen] *= math.sqrt(1 - share) / np.linalg.norm(root[~chosen])
    within = np.where(chosen, uniform / cut, (uniform - cut) / (1 - cut))
    return replace(side, root=root, draws=draws), chosen, within
