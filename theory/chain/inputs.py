"""The inputs' covariance C = D R D, with the deviations D and the correlations R.

The chain runs on v = R^(1/2) D w, which meets independent inputs of variance 1. With correlations, the
population is many copies of a block of neighbouring inputs.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.linalg import circulant

from theory.chain.draws import Mask
from theory.chain.task import NEGLIGIBLE_VARIANCE, Task
from theory.gaussian import Array, Floats

LARGEST_BLOCK = 2048
CORRELATION_LENGTHS = 12  # in a block, which is closed into a ring


@dataclass(frozen=True)
class Whitening:
    """Each member's deviation, or 1.0 for all; and R^(1/2) of one block, or None without correlations."""

    scales: Floats = 1.0
    mixing: Array | None = None

    def whiten(self, weights: Array) -> Array:
        """v, for the weights w."""
        return self._mix(weights * self.scales)

    def gradient(self, whitened: Array) -> Array:
        """A gradient by w, for that by v."""
        return np.asarray(self._mix(whitened) * self.scales)

    def _mix(self, vectors: Array) -> Array:
        if self.mixing is None:
            return vectors
        return (vectors.reshape(-1, len(self.mixing)) @ self.mixing).reshape(vectors.shape)


class Frame:
    """Orthonormal coordinates for the v that a support can reach, in which a ridge acts on each alone.

    In each block C_SS = U diag(e) Uᵀ, and the axes are the columns of R^(1/2) D[:, S] U diag(e)^(−1/2).

    Attributes
    ----------
    scales
        √e of each coordinate. Directions without variance have no coordinate.
    """

    def __init__(self, inputs: Whitening, support: Mask) -> None:
        assert inputs.mixing is not None
        self._inputs, self._size = inputs, len(support)
        block, correlations = len(inputs.mixing), inputs.mixing @ inputs.mixing
        deviations = np.broadcast_to(inputs.scales, self._size)
        axes_of: dict[bytes, tuple[Array, Array]] = {}  # before a cut the blocks may all be alike
        self._blocks, scales, used = [], [], 0
        for start in range(0, self._size, block):
            places = np.flatnonzero(support[start : start + block])
            own = deviations[start + places]
            if (key := places.tobytes() + own.tobytes()) not in axes_of:
                axes_of[key] = _axes(correlations[places][:, places] * np.outer(own, own))
            axes, roots = axes_of[key]
            self._blocks.append((start + places, slice(used, used + len(roots)), axes))
            scales.append(roots)
            used += len(roots)
        self.scales = np.concatenate(scales)

    def coordinates(self, whitened: Array) -> Array:
        """The coordinates of each row's projection."""
        gradients = self._inputs.gradient(whitened)
        return np.concatenate([gradients[..., members] @ axes for members, _, axes in self._blocks], axis=-1)

    def weights(self, coordinates: Array) -> Array:
        """The weights w with these coordinates, for each row."""
        weights = np.zeros((*coordinates.shape[:-1], self._size))
        for members, own, axes in self._blocks:
            weights[..., members] = coordinates[..., own] @ axes.T
        return weights


def _axes(covariance: Array) -> tuple[Array, Array]:
    variances, vectors = np.linalg.eigh(covariance)
    varies = variances > NEGLIGIBLE_VARIANCE * variances.max(initial=0)
    roots = np.sqrt(variances[varies])
    return vectors[:, varies] / roots, roots


def block_size(task: Task, group: int) -> int:
    """How many neighbouring inputs must be treated together. It is 1 if neighbours do not matter."""
    if task.covariance is not None and (task.correlated or group > 1):
        return len(task.covariance)
    if task.input_correlation:
        reach, unit = -CORRELATION_LENGTHS / math.log(abs(task.input_correlation)), math.lcm(group, 64)
        return unit * math.ceil(reach / unit)
    return group


@lru_cache(maxsize=4)
def mixing(task: Task, block: int) -> Array | None:
    """R^(1/2) for one block. On a ring, the error from a block's finite length is exponentially small."""
    if not task.correlated:
        return None
    if task.covariance is None:
        decay = task.input_correlation ** np.arange(block + 1)
        correlations = circulant((decay + decay[::-1])[:-1] / (1 + decay[-1]))
    else:
        deviations = np.sqrt(np.diag(task.covariance))
        correlations = task.covariance / np.outer(deviations, deviations)
    variances, vectors = np.linalg.eigh(correlations)
    return np.asarray(vectors * np.sqrt(np.maximum(variances, 0)) @ vectors.T)
