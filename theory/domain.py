"""Checks of the inputs. Each returns its input as a float array or raises a ValueError that names it."""

from collections.abc import Callable, Collection, Mapping
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
from numpy.typing import ArrayLike

from theory.gaussian import Array, Floats

MASKS = ("magnitude", "random")
LEARNERS = ("max-margin", "gibbs")
MAX_ROUNDS = 128
NEAR = 1e-3


def numbers(name: str, values: ArrayLike, allowed: Callable[[Array], Floats], wanted: str) -> Array:
    """Finite numbers for which `allowed` holds."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} must be a number or an array of numbers, got {values!r}") from None
    wrong = ~(np.isfinite(array) & allowed(array))
    if wrong.any():
        raise ValueError(f"{name} must be {wanted}, got {spelt(array[wrong][0])}")
    return array


def spelt(value: float) -> str:
    """All of its digits, so that a value near the end of a domain does not read as the end."""
    return repr(float(value)).removesuffix(".0")


def at_fault(inputs: Mapping[str, float]) -> str:
    """What to say of a point with no converged value: its inputs that are near an end, or else all."""
    given = {name: f"{name} = {spelt(value)}" for name, value in inputs.items() if value}
    if extreme := [text for name, text in given.items() if _is_near_an_end(name, abs(inputs[name]))]:
        return f"{' or '.join(extreme)} is too near the end of its domain"
    return f"no converged value at {', '.join(given.values())}"


def _is_near_an_end(name: str, size: float) -> bool:
    top = {"alpha": 2, "phi": 1, "p": 1, "tolerance": 1, "output_rate": 1}.get(name, 0)
    return name != "n" and (size <= NEAR or size >= 1 / NEAR or 0 < top - size <= NEAR)


def load(values: ArrayLike) -> Array:
    """α."""
    loads = numbers("the load alpha", values, lambda a: a > 0, "positive and finite")
    return numbers("the load alpha", loads, lambda a: (a >= 1e-12) & (a <= 1e12), "between 1e-12 and 1e12")


def separable_load(values: ArrayLike) -> Array:
    """α, below the dense capacity."""
    return numbers("the load alpha", load(values), lambda a: a < 2, "below 2, where a dense solution exists")


def kept_fraction(values: ArrayLike) -> Array:
    """φ."""
    return numbers("the kept fraction phi", values, lambda f: (f > 0) & (f <= 1), "in (0, 1]")


def overlap(values: ArrayLike) -> Array:
    """The cosine p."""
    return numbers("the overlap p", values, lambda p: abs(p) < 1, "in (-1, 1)")


def tolerance(values: ArrayLike) -> Array:
    """A share of errors."""
    return numbers("the tolerance", values, lambda t: (t >= 0) & (t < 1), "in [0, 1)")


def required_margin(values: ArrayLike) -> Array:
    """κ."""
    return numbers("the required margin", values, lambda k: (k >= 0) & (k <= 100), "between 0 and 100")


def output_rate(values: ArrayLike) -> Array:
    """The chance of a label +1."""
    return numbers("output_rate", values, lambda f: (f > 0) & (f < 1), "in (0, 1)")


def label_noise(values: ArrayLike) -> Array:
    """The chance of a flipped label."""
    return numbers("label_noise", values, lambda s: (s >= 0) & (s <= 0.5), "in [0, 0.5]")


def teacher_density(values: ArrayLike) -> Array:
    """The share of a teacher's weights that are not zero."""
    return numbers("teacher_density", values, lambda s: (s > 0) & (s <= 1), "in (0, 1]")


def at_least_zero(name: str, values: ArrayLike) -> Array:
    """Any numbers that are not negative."""
    return numbers(name, values, lambda s: s >= 0, "finite and at least 0")


def covariance(values: ArrayLike) -> Array:
    """A read-only copy of a symmetric matrix with no negative eigenvalue."""
    matrix = numbers("the covariance", values, np.isfinite, "finite")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.any():
        raise ValueError(
            f"the covariance must be a square matrix that is not zero, got the shape {matrix.shape}"
        )
    if abs(matrix - matrix.T).max() > 1e-6 * abs(matrix).max():
        raise ValueError("the covariance is not symmetric")
    matrix = (matrix + matrix.T) / 2
    variances = np.linalg.eigvalsh(matrix)
    if variances[0] < -1e-6 * variances[-1]:
        raise ValueError(f"the covariance is not positive: it has the eigenvalue {variances[0]:.3g}")
    matrix.flags.writeable = False
    return matrix


def precision(values: ArrayLike) -> Array:
    """A numerical error to reach."""
    return numbers("the precision", values, lambda e: (e >= 1e-5) & (e <= 0.1), "between 1e-5 and 0.1")


def size(values: ArrayLike) -> Array:
    """N."""
    return counts("the size n", values, 10**9)


def rounds(values: ArrayLike) -> Array:
    """The number of rounds K."""
    return counts("rounds", values, MAX_ROUNDS)


def counts(name: str, values: ArrayLike, most: int) -> Array:
    """Whole numbers from 1 to `most`."""
    wanted = f"a whole number from 1 to {most:,}"
    return numbers(name, values, lambda n: (n >= 1) & (n <= most) & (n == np.round(n)), wanted)


def choice(name: str, value: object, choices: Collection[str]) -> None:
    """Raise unless the value is one of the choices."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"no theory for the {name} {value!r}; choose from {', '.join(choices)}")


def rounded_count(fraction: float, size: float) -> int:
    """``fraction * size`` rounded half up in decimal arithmetic, so that 0.285 × 100 is 29."""
    return int((Decimal(f"{fraction:.12g}") * int(size)).to_integral_value(ROUND_HALF_UP))


def kept_count(kept_fraction: float, size: float) -> int:
    """The number of weights kept, which must not be zero."""
    if (kept := rounded_count(kept_fraction, size)) == 0:
        raise ValueError(f"the kept fraction phi = {kept_fraction:g} keeps no weight at n = {size:.0f}")
    return kept
