"""What is to be learnt: the inputs, the labels, and the constraints on the weights."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from theory import domain
from theory.gaussian import Array

NEGLIGIBLE_VARIANCE = 1e-12  # relative to the largest
DOMINANT = 0.25  # of the trace. The overlap with such a direction is one random number, which never averages.


@dataclass(frozen=True)
class Task:
    """What is to be learnt. The inputs are normal with zero mean, and by default independent with variance 1.

    Attributes
    ----------
    positive
        Whether each weight has a fixed sign: w ≥ 0, except on the inhibitory inputs.
    inhibitory
        The share of the inputs whose weights are ≤ 0. It implies `positive`.
    threshold
        Whether there is a free threshold. It is never pruned or penalised, and does not count in |w|.
    output_rate
        The chance of a label +1. Any value but ½ implies `threshold`. A teacher reaches it with a
        threshold of its own, before the label noise.
    teacher_density
        The share of non-zero weights in a Gaussian teacher that obeys the signs, or None for random labels.
    label_noise
        The chance that a teacher's label is flipped, on the stored patterns and on fresh ones.
    input_spread
        The inputs' deviations are proportional to exp(spread · z) for a normal z, with mean variance 1.
    input_correlation
        Inputs i and j have this correlation to the power |i − j|.
    covariance
        An n × n matrix, in place of a spread and a correlation. N → ∞ then means many independent copies of
        these n inputs, with one cut over all.
    """

    positive: bool = False
    inhibitory: float = 0.0
    threshold: bool = False
    output_rate: float = 0.5
    teacher_density: float | None = None
    label_noise: float = 0.0
    input_spread: float = 0.0
    input_correlation: float = 0.0
    covariance: Array | None = field(default=None, compare=False, repr=False)
    covariance_digest: str = field(default="", init=False)  # stands for the matrix in comparisons

    def __post_init__(self) -> None:
        domain.numbers("inhibitory", self.inhibitory, lambda s: (s >= 0) & (s <= 1), "in [0, 1]")
        domain.output_rate(self.output_rate)
        domain.label_noise(self.label_noise)
        if self.teacher_density is not None:
            domain.teacher_density(self.teacher_density)
        elif self.label_noise:
            raise ValueError("label_noise needs a teacher: set teacher_density")
        domain.at_least_zero("input_spread", self.input_spread)
        domain.numbers("input_correlation", self.input_correlation, lambda c: abs(c) < 1, "in (-1, 1)")
        object.__setattr__(self, "positive", bool(self.positive or self.inhibitory))
        object.__setattr__(self, "threshold", bool(self.threshold or self.output_rate != 0.5))
        if self.covariance is not None:
            if self.input_spread or self.input_correlation:
                raise ValueError("give covariance, or input_spread and input_correlation, but not both")
            matrix = domain.covariance(self.covariance)
            object.__setattr__(self, "covariance", matrix)
            object.__setattr__(self, "covariance_digest", hashlib.sha256(matrix.tobytes()).hexdigest())

    @property
    def isotropic(self) -> bool:
        """Whether the inputs are independent with variance 1."""
        return not (self.input_spread or self.input_correlation or self.covariance_digest)

    @cached_property
    def correlated(self) -> bool:
        """Whether any two inputs are correlated."""
        if self.covariance is None:
            return bool(self.input_correlation)
        return bool(np.triu(self.covariance, 1).any())

    @property
    def full_rank(self) -> bool:
        """Whether the inputs vary in every direction."""
        return self.covariance is None or bool(self._spectrum[0] > NEGLIGIBLE_VARIANCE * self._spectrum[-1])

    @property
    def dominated(self) -> bool:
        """Whether one direction holds over a quarter of the inputs' variance."""
        if self.covariance is None:
            return False
        return bool(self._spectrum[-1] > DOMINANT * np.trace(self.covariance))

    @cached_property
    def _spectrum(self) -> Array:
        assert self.covariance is not None
        return np.asarray(np.linalg.eigvalsh(self.covariance), float)


PLAIN = Task()
