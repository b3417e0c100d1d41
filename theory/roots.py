"""Roots of functions of one variable that fail loudly."""

import math
from collections.abc import Callable
from functools import cache

from theory.errors import ConvergenceError


def root_between(function: Callable[[float], float], low: float, high: float, xtol: float = 1e-12) -> float:
    """The root of a function that changes sign between `low` and `high`."""
    from scipy.optimize import brentq

    try:
        return float(brentq(function, low, high, xtol=xtol))
    except (ValueError, RuntimeError) as error:
        raise ConvergenceError(f"no root found between {low:g} and {high:g}: {error}") from error


def rising_root(
    function: Callable[[float], float],
    start: float,
    step: float = 1.0,
    *,
    limits: tuple[float, float] = (-math.inf, math.inf),
    xtol: float = 1e-12,
) -> float:
    """The point where a function turns from negative to positive, bracketed by growing steps from `start`."""
    function = cache(function)
    near = min(max(start, limits[0]), limits[1])
    direction = 1 if function(near) < 0 else -1
    for _ in range(60):
        far = min(max(near + direction * step, limits[0]), limits[1])
        if direction * function(far) >= 0:
            return root_between(function, min(near, far), max(near, far), xtol)
        if far == near:
            break
        near, step = far, 2 * step
    raise ConvergenceError(f"no root found between {start:g} and {near:g}")


def logistic(x: float) -> float:
    """Map the real line onto (0, 1), so that a root can approach either end."""
    return 1 / (1 + math.exp(-x))


def logit(fraction: float) -> float:
    """The inverse of `logistic`."""
    return math.log(fraction / (1 - fraction))


def newton(residuals: Callable[..., list[float]], start: list[float]) -> list[float] | None:
    """A root of several equations near `start`, or None if Powell's method finds none."""
    from scipy.optimize import root

    options = {"xtol": 1e-9, "factor": 0.5, "eps": 1e-10, "maxfev": 60}
    result = root(lambda x: residuals(*x), start, options=options)
    return list(map(float, result.x)) if max(abs(result.fun)) < 1e-9 else None
