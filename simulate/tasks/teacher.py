"""A teacher: a perceptron that makes the labels, and against which generalisation is measured."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulate.common.arrays import Floats
from simulate.tasks.inputs import Draw


@dataclass(frozen=True, eq=False)
class Teacher:
    """It labels x with the sign of h + bias, and errs with chance ``noise``.

    h is its field w·(x − mean), in units of that field's standard deviation.
    """

    weights: Floats
    bias: float
    noise: float
    inputs: Draw

    def labels(self, rows: Floats) -> Floats:
        """The labels before the noise."""
        return np.where((rows - self.inputs.mean) @ self.weights + self.bias * self._deviation > 0, 1.0, -1.0)

    def generalisation(self, trained: int, weights: Floats, threshold: float) -> float:
        """The chance that a student of so many patterns gets the noisy label of a fresh one wrong."""
        if self.inputs.fresh is None:
            differ = self._gaussian_disagreement(self.inputs.whitened(weights), threshold)
        else:
            rows = self.inputs.fresh(trained)
            differ = float(np.mean(np.where(rows @ weights + threshold > 0, 1.0, -1.0) != self.labels(rows)))
        return self.noise + (1 - 2 * self.noise) * differ

    @cached_property
    def _whitened(self) -> Floats:
        return self.inputs.whitened(self.weights)

    @cached_property
    def _deviation(self) -> float:
        return float(np.linalg.norm(self._whitened))

    def _gaussian_disagreement(self, weights: Floats, threshold: float) -> float:
        """Two correlated normal fields differ in sign: arccos(overlap)/π if neither is shifted."""
        from scipy.special import ndtr, owens_t

        norm = float(np.linalg.norm(weights))
        if not norm:
            return float(ndtr(-self.bias if threshold > 0 else self.bias))
        overlap = min(max(float(weights @ self._whitened) / (norm * self._deviation), -1.0), 1.0)
        one, other = self.bias or 1e-15, threshold / norm or 1e-15  # Owen's formula divides by them
        across = math.sqrt(1 - overlap**2) or 1e-15
        tails = sum(owens_t(h, (k - overlap * h) / (h * across)) for h, k in ((one, other), (other, one)))
        return float(2 * tails + (one * other < 0))
