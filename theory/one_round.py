"""One round of pruning and retraining, conditioned on the dense max-margin solution.

A margin κ′ is reachable when α E z² ≤ φ(1 − p²/m) for some overlap p in (κ′/κ, √m), where
z = max(κ′ − pu − √(1 − p²) g, bλ) and E[λz] = 0 fixes b ≤ 0. The code works with the deficit
1 − κ′/(κ√m) and the gap 1 − p²/m, which stay accurate when little is removed.
"""

import math
from functools import lru_cache

from scipy.special import ndtr

from theory.dense import dense_capacity, largest_margin
from theory.errors import ConvergenceError
from theory.fields import Fields, dense_fields
from theory.gaussian import Array, density
from theory.masks import split_mass
from theory.roots import logistic, logit, rising_root

NEGLIGIBLE_MASS = 1e-9  # removing less moves the margin and the capacity by under 1e-7
MILD_MASS = 2e-5  # below this removed mass, extra rounds change less than a population can resolve


def solve(load: float, kept_fraction: float, mask: str) -> tuple[float, float] | None:
    """The retrained margin and its overlap with the dense vector, or None above the capacity."""
    mass, removed = split_mass(kept_fraction, mask)
    if load >= 2:
        return None
    if removed < NEGLIGIBLE_MASS:
        return largest_margin(load), 1.0
    if _strain(load, kept_fraction, mask, 1.0)[0] >= 0:
        return None
    log_deficit = rising_root(
        lambda x: -_strain(load, kept_fraction, mask, math.exp(x))[0],
        math.log(removed),
        limits=(-60, 0),
        xtol=1e-9,
    )
    deficit = math.exp(log_deficit)
    gap = _strain(load, kept_fraction, mask, deficit, 1e-6)[1]
    return largest_margin(load) * math.sqrt(mass) * (1 - deficit), math.sqrt(mass * (1 - gap))


@lru_cache(maxsize=1024)
def capacity(kept_fraction: float, mask: str = "magnitude", required_margin: float = 0.0) -> float:
    """The load at which the retrained margin is the required one."""
    mass, removed = split_mass(kept_fraction, mask)
    if removed < NEGLIGIBLE_MASS:
        return dense_capacity(required_margin)
    heaviest = dense_capacity(required_margin / math.sqrt(mass))  # where the deficit would be 0

    def strain(x: float) -> float:
        load = heaviest * logistic(x)
        deficit = 1 - required_margin / (largest_margin(load) * math.sqrt(mass)) if required_margin else 1.0
        return _strain(load, kept_fraction, mask, deficit)[0]

    return heaviest * logistic(rising_root(strain, logit(mass) - 1.5, 0.5, xtol=1e-9))


def is_mild(kept_fraction: float) -> bool:
    """Whether so little is removed that one round stands for any number of them."""
    return split_mass(kept_fraction)[1] < MILD_MASS


def smallest_fraction(load: float) -> float:
    """The kept fraction at which the retrained margin is zero."""
    return logistic(
        rising_root(
            lambda x: -_strain(load, logistic(x), "magnitude", 1.0)[0], logit(load / 3), 0.5, xtol=1e-9
        )
    )


def _strain(
    load: float, kept_fraction: float, mask: str, deficit: float, precision: float = 1e-3
) -> tuple[float, float]:
    """The least ln(α E z² / (φ gap)) over the gap, negative if the margin is reachable, and that gap.

    The least value is off by about the square of the precision, so only the gap itself needs a fine one.
    """
    from scipy.optimize import minimize_scalar

    fields = dense_fields(load, "max-margin", 1e-5)
    mass, removed = split_mass(kept_fraction, mask)
    margin, widest = largest_margin(load), deficit * (2 - deficit)
    pull = 1.0

    def strain(x: float) -> float:
        nonlocal pull
        gap = widest * logistic(x)
        overlap, spread = math.sqrt(mass * (1 - gap)), math.sqrt(removed + mass * gap)
        room = margin * math.sqrt(mass) * (deficit - gap / (1 + math.sqrt(1 - gap)))  # pκ − κ′
        cost, pull = _cost(fields, -(room + overlap * (fields.field - margin)) / spread, pull)
        return math.log(max(cost * spread**2 / (kept_fraction * gap), 1e-300))

    best = minimize_scalar(strain, bounds=(-12, 18), method="bounded", options={"xatol": precision})
    return float(best.fun), widest * logistic(best.x)


def _cost(fields: Fields, demand: Array, pull: float) -> tuple[float, float]:
    """α E z² for z = max(demand + g, −pull λ), and the pull at which E[λz] = 0, by Newton's method.

    E[λz] is convex and falls with the pull, so the iterates rise to the root after the first step.
    """
    multiplier = fields.multiplier
    for _ in range(200):
        floor = -pull * multiplier
        shortfall = floor - demand
        below, above, edge = ndtr(shortfall), ndtr(-shortfall), density(shortfall)
        balance = fields.total(multiplier * (floor * below + demand * above + edge))
        step = balance / max(fields.total(multiplier**2 * below), 1e-300)
        if abs(step) < 1e-5 * pull or abs(balance) < 1e-13:
            squares = floor**2 * below + (1 + demand**2) * above + (demand + floor) * edge
            return fields.total(squares) + 2 * pull * balance, pull
        pull = min(max(pull + step, pull / 4), 4 * pull)
    raise ConvergenceError("the retraining multiplier did not converge")
