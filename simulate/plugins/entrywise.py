"""Functions that treat each weight alone: testing that claim, and tabulating them.

The theory needs such a function's values, and reading a run executes no code. So a run stores the table.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from simulate.common.arrays import Floats
from simulate.plugins.arguments import Offers
from simulate.plugins.loading import one_line

REACH = 6.0  # the table spans weights of ±sinh(6), about 200 times their root mean square
TOLERANCE = 2e-5  # of linear interpolation, relative to the function's size
HALVINGS = 32  # which locate a jump
MOST_KNOTS = 20_000
SCALES = 4.0 ** np.arange(-10, 11)  # of the inputs, refined where the function needs it
SCALE_TOLERANCE, MOST_SCALES = 2e-3, 200

Function = Callable[[Floats], Floats]
Knots = tuple[float, tuple[float, ...], tuple[float, ...]]
"""The scale of an input, some weights, and the function's values there."""


@dataclass(frozen=True)
class Tabulated:
    """A function of one weight, linear between its knots. If it reads scales, a curve for each."""

    curves: tuple[Knots, ...]

    @property
    def reads_scales(self) -> bool:
        return len(self.curves) > 1

    def __call__(self, weights: Floats, scales: Floats | float = 1.0) -> Floats:
        if not self.reads_scales:
            return np.asarray(np.interp(weights, *self.curves[0][1:]))
        known = np.log([scale for scale, _, _ in self.curves])
        place = np.interp(np.log(np.clip(scales, 1e-300, None)), known, np.arange(known.size))
        place = np.broadcast_to(place, weights.shape)
        below, values = np.minimum(place.astype(int), known.size - 2), np.empty(weights.shape)
        for index in np.unique(below):
            ours = below == index
            low, high = (np.interp(weights[ours], *curve[1:]) for curve in self.curves[index : index + 2])
            values[ours] = _between(low, high, place[ours] - index)
        return values


def tabulated(function: Callable[[Offers], Floats], name: str, reads_scales: bool = False) -> Tabulated:
    """The function's table. A ValueError says if it depends on more than the weight and its input's scale."""
    rng = np.random.default_rng(0)

    def values(weights: Floats, scales: Floats | float) -> Floats:
        offers: Offers = {
            "weights": weights.copy,
            "scales": lambda: np.ones(weights.size) * scales,
            "patterns": lambda: rng.standard_normal((4, weights.size)),
            "dense": lambda: rng.standard_normal(weights.size),
            "k": lambda: int(rng.integers(weights.size)) + 1,
            "size": lambda: weights.size,
            "rng": lambda: rng,
        }
        with np.errstate(all="ignore"):
            return np.asarray(function(offers), dtype=float).reshape(weights.size)

    try:
        is_entrywise = _is_entrywise(values, rng)
        scales = _scales(values) if is_entrywise and reads_scales else [1.0]
        knots = [_knots(partial(values, scales=scale)) for scale in scales] if is_entrywise else []
    except Exception as error:
        raise ValueError(f"{name} is declared entrywise, and fails with {one_line(error)}") from error
    if not is_entrywise:
        raise ValueError(
            f"{name} is declared entrywise, but its answer for a weight depends on the other weights, "
            "its position, the patterns, k or chance. Remove entrywise to simulate it without a prediction"
        )
    curves = [
        (scale, tuple(found[0].tolist()), tuple(found[1].tolist()))
        for scale, found in zip(scales, knots, strict=True)
        if found is not None
    ]
    if len(curves) < len(scales) or len(scales) > MOST_SCALES:
        raise ValueError(f"{name} is declared entrywise, but is too rough or not finite to tabulate")
    return Tabulated(tuple(curves))


def _between(low: Floats, high: Floats, share: Floats | float) -> Floats:
    """A geometric interpolation, which is exact for a power of the scale, or a linear one across zero."""
    geometric = np.sign(low) * np.abs(low) ** (1 - share) * np.abs(high) ** share
    return np.where(np.sign(low) * np.sign(high) > 0, geometric, low + share * (high - low))


def _is_entrywise(values: Callable[[Floats, Floats], Floats], rng: np.random.Generator) -> bool:
    """The same weights get the same answers in another order, among others, and in fewer."""
    weights, scales = rng.standard_normal(400) * rng.choice([0.1, 1.0, 3.0], 400), rng.lognormal(size=400)
    whole, order = values(weights, scales), rng.permutation(400)
    for crowd in (np.empty(0), 5 + 10 * rng.random(700), -0.01 * rng.random(300)):
        for part in (order, order[:9]):
            again = values(np.r_[weights[part], crowd], np.r_[scales[part], np.abs(crowd)])
            if not np.allclose(again[: part.size], whole[part], 1e-9, 0, equal_nan=True):
                return False
    return True


def _scales(values: Callable[[Floats, float], Floats]) -> list[float]:
    """Enough scales for `_between` to give the function at all the others."""
    weights, scales, done = np.linspace(-3, 3, 60), SCALES.tolist(), 0
    while done + 1 < len(scales) <= MOST_SCALES:
        low, high = scales[done : done + 2]
        middle = (low * high) ** 0.5
        found = values(weights, middle)
        miss = np.abs(found - _between(values(weights, low), values(weights, high), 0.5)).mean()
        if miss > SCALE_TOLERANCE * np.abs(found).mean() and high > 1.002 * low:
            scales.insert(done + 1, middle)
        else:
            done += 1
    return [*scales]


def _knots(values: Function) -> tuple[Floats, Floats] | None:
    """Halve the intervals on which a line is not enough, then drop the knots inside straight stretches."""
    x = np.sinh(np.linspace(-REACH, REACH, 601)).round(9)
    y = values(x)
    core = np.abs(y[(np.abs(x) < 2) & np.isfinite(y)])
    if not core.size:
        return None
    for _ in range(HALVINGS):
        inner = x[:-1] + 0.4142 * np.diff(x)  # off centre, so that no regular staircase hides
        with np.errstate(all="ignore"):
            found = values(inner)
            miss = np.abs(found - y[:-1] - 0.4142 * np.diff(y))
            allowed = TOLERANCE * (np.abs(found) + core.mean()) * (1 + inner**4 / 16)  # few weights are large
        places = np.flatnonzero(miss > allowed)
        x, y = np.insert(x, places + 1, inner[places]), np.insert(y, places + 1, found[places])
        if not places.size or x.size > MOST_KNOTS:
            break
    x, y = x[np.abs(y) < 1e150], y[np.abs(y) < 1e150]
    slopes = np.diff(y) / np.diff(x)
    bends = np.r_[True, ~np.isclose(slopes[1:], slopes[:-1], 1e-9, 0), True]
    return (x[bends], y[bends]) if x.size <= MOST_KNOTS else None
