"""The two saddle-point equations, b = α E[ΛF] and r = p² − b² + α E F².

Fields are measured in units of σ, where σ² = v + (1 − r) = 1 − p² − b²(1 − q)/q. The unknowns are the pull
B = b/σ and the thermal share θ = (1 − r)/σ², for which every B ≥ 0 and 0 ≤ θ ≤ 1 is admissible. With
D = F − BΛ/q the equations read E[ΛD] = 0 and α E D² = 1 − θ, and no large terms cancel near α = 2.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from theory.fields import Fields, dense_fields
from theory.gaussian import Array
from theory.potential.response import HardResponse


def reference(load: float, learner: str, overlap: float = 0.0) -> Fields:
    """The fields of the reference solution, on nodes that are fine enough for this overlap."""
    return dense_fields(load, learner, resolution(overlap) if learner == "gibbs" else 1e-7)


def resolution(overlap: float) -> float:
    """Fields below √(1 − p²) decide the response. The coarse steps let nearby overlaps share their nodes."""
    return 0.02 / 4.0 ** max(math.ceil(math.log(0.04 / math.sqrt(1 - overlap**2), 4)), 0)


@dataclass(frozen=True)
class Candidate:
    """A trial solution at the overlap p."""

    fields: Fields
    overlap: float
    response: HardResponse
    pull: float

    @cached_property
    def unit(self) -> float:
        """σ."""
        return math.sqrt((1 - self.overlap**2) / (1 + self.pull**2 * self.fields.slack))

    @cached_property
    def cavity(self) -> Array:
        """The mean of M over ω at each node."""
        return self.overlap / self.unit * self.fields.field + self.pull * self.fields.drift

    @cached_property
    def deviation(self) -> Array:
        """The mean of D over ω at each node."""
        force = np.maximum(-self.cavity, 0) + self.response.excess(self.cavity)
        return force - self.pull / self.fields.q * self.fields.multiplier

    @cached_property
    def pull_mismatch(self) -> float:
        """α E[ΛD]."""
        return float(self.fields.total(self.fields.multiplier * self.deviation))

    @cached_property
    def norm_mismatch(self) -> float:
        """α E D² − (1 − θ)."""
        squares = self.deviation**2 + self.response.force_variance(self.cavity)
        return float(self.fields.total(squares)) - 1 + self.response.thermal

    @cached_property
    def replicon(self) -> float:
        """α E R′(h)², below 1 where replica symmetry is stable."""
        return max(float(self.fields.total(self.response.stiffness_squared(self.cavity))), 0.0)
