"""Drawing the populations for a task, before any step."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from theory.chain.draws import Draws, Mask
from theory.chain.inputs import Whitening, block_size, mixing
from theory.chain.population import Populations, Side, Weights
from theory.chain.task import Task
from theory.gaussian import Array

WEIGHT_STRETCH, PATTERN_STRETCH = 1.4, 1.2  # the first normal is drawn this much too wide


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


def _with_inputs(side: Side, task: Task, block: int) -> tuple[Side, Whitening]:
    """Give each member its input's deviation. Where shares may differ, large ones are drawn more often."""
    correlations = mixing(task, block)
    if task.covariance is not None:
        deviations = np.sqrt(np.diag(task.covariance))
        if block > 1:
            return side, Whitening(np.resize(deviations, len(side.root)), correlations)
        uniform, draws = side.draws.uniform()
        return replace(side, draws=draws), Whitening(
            np.sort(deviations)[(uniform * len(deviations)).astype(int)]
        )
    if not (spread := task.input_spread):
        return side, Whitening(1.0, correlations)
    normal, draws = side.draws.normal()
    z = normal if block > 1 else spread / 2 + (1 + 0.4 * spread) * normal
    root = side.root * np.exp((normal**2 - z**2) / 4)
    side = replace(side, root=root / np.linalg.norm(root), draws=draws)
    return side, Whitening(np.exp(spread * z - spread**2), correlations)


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
