"""How one constraint responds to its cavity field, averaged over the frozen noise ω.

The cavity field is M = m + √(1 − θ) ω and the thermal variance is θ, both in units where the two variances
add up to 1. With h = −M/√θ the constraint exerts the force F = √θ R(h) and leaves the field T = M + F > 0.
The averages depend on m and θ alone, and are smooth in m, so they are tabulated once for each θ.
"""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from theory.gaussian import ROOT_TWO_PI, Array, density, hazard, log_tail, overshoot, ramp, tail
from theory.quadrature import normal_rule

_KNOTS = np.concatenate(
    [np.linspace(-26, -6.5, 27), np.linspace(-6, -3.2, 15), np.linspace(-3, 3, 81)]
)  # asinh m
_MEANS = np.sinh(_KNOTS)


class HardResponse:
    """The averages at θ = 0, the edge of existence, where F = (−M)₊."""

    thermal = 0.0

    def excess(self, mean: Array) -> Array:
        """E F − (−m)₊, which is also E T − m₊."""
        return np.asarray(ramp(-abs(mean)))

    def force_variance(self, mean: Array) -> Array:
        """Var F."""
        beyond = tail(abs(mean))
        excess = density(mean) - abs(mean) * beyond
        return np.asarray(np.where(mean < 0, 1 - beyond, beyond) - excess * (excess + abs(mean)))

    def stiffness_squared(self, mean: Array) -> Array:
        """E R′(h)²."""
        return np.asarray(tail(mean))


class ThermalResponse(HardResponse):
    """The averages at 0 < θ ≤ 1."""

    def __init__(self, thermal: float) -> None:
        self.thermal = thermal
        self._width, noise = math.sqrt(thermal), math.sqrt(max(1 - thermal, 1e-30))
        omega, self._weights = normal_rule(-_MEANS / noise, max(self._width / noise, 1e-6))
        self._h = -(_MEANS[:, None] + noise * omega) / self._width
        self._hazard: Array = hazard(self._h)
        self._overshoot: Array = overshoot(self._h, self._hazard)

    def excess(self, mean: Array) -> Array:
        """As in `HardResponse`, with the thermal part."""
        return super().excess(mean) + self._thermal_excess(mean)

    def force_variance(self, mean: Array) -> Array:
        """As in `HardResponse`, at this θ."""
        deviation = self._hazard - self._average(self._hazard)[:, None]
        return _interpolant(self.thermal * self._average(deviation**2))(mean)

    def stiffness(self, mean: Array) -> Array:
        """E R′(h)."""
        return _interpolant(self._average(self._hazard * self._overshoot))(mean)

    def stiffness_squared(self, mean: Array) -> Array:
        """E R′(h)²."""
        return _interpolant(self._average((self._hazard * self._overshoot) ** 2))(mean)

    def entropy(self, mean: Array) -> Array:
        """E[ln H(h) + R(h)²/2], in a form whose terms do not cancel at large h."""
        h, hazards = self._h, self._hazard
        pressed = self._overshoot * (hazards + h) / 2 - np.log(ROOT_TWO_PI * np.maximum(hazards, 0.5))
        return _interpolant(self._average(np.where(h > 0, pressed, log_tail(h) + hazards**2 / 2)))(mean)

    @cached_property
    def _thermal_excess(self) -> Callable[[Array], Array]:
        smaller = np.where(_MEANS[:, None] < 0, self._overshoot, self._hazard)
        return _interpolant(self._width * self._average(smaller) - super().excess(_MEANS))

    def _average(self, values: Array) -> Array:
        return np.asarray(np.einsum("ij,ij->i", self._weights, values))


def response(thermal: float) -> HardResponse:
    """The averages at θ, which may be 0."""
    return ThermalResponse(thermal) if thermal > 0 else HardResponse()


def _interpolant(values: Array) -> Callable[[Array], Array]:
    from scipy.interpolate import make_interp_spline

    spline = make_interp_spline(_KNOTS, values, k=5, check_finite=False)
    return lambda mean: spline(np.clip(np.arcsinh(mean), _KNOTS[0], _KNOTS[-1]))
