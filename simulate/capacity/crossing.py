"""The load at which a falling curve passes a level, with errors from resampling whole trials."""

from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import ndtri

from simulate.common import Floats

RESAMPLES, AT_ONCE = 1000, 50
FEWEST_TRIALS = 10
WIDEST_STEP = 2.5  # normal deviates between neighbouring loads; a longer step does not resolve the curve
MOST_OFF_GRID = 0.025  # of the resamples
QUARTILE = float(ndtri(0.75))
FULL_WINDOW_TRIALS = 200


@dataclass(frozen=True)
class Resampled:
    """A value, and its replicas under resampling. Without replicas it has no error bar."""

    value: float = np.nan
    replicas: Floats = field(default_factory=lambda: np.empty(0))

    @property
    def stderr(self) -> float:
        return float(self.replicas.std(ddof=1)) if self.replicas.size else np.nan


@dataclass(frozen=True)
class Crossing:
    """Where the curve passes the level, its width as the σ of a normal curve, and any caveat."""

    load: Resampled = field(default_factory=Resampled)
    width: Resampled = field(default_factory=Resampled)
    low: float = np.nan
    high: float = np.nan
    note: str = ""
    doubtful: bool = False

    def noting(self, caveat: str) -> "Crossing":
        return replace(self, note="; ".join(filter(None, [self.note, caveat])))


def crossing(
    loads: Floats,
    outcomes: Floats,
    rng: np.random.Generator,
    level: float = 0.5,
    draws: Floats | float = 1.0,
    joint: Floats | None = None,
) -> Crossing:
    """Locate a level on the mean of ``outcomes``, without assuming the curve's shape.

    The curve is made monotone, and interpolated linearly in normal deviates. A 50% point is the mean over
    levels placed evenly between the quartiles, since a single level gives an erratic bootstrap error. That
    window narrows as the fourth root of the trials, which keeps the bias from skew well below the error.

    Parameters
    ----------
    loads
        Increasing.
    outcomes
        Trials × loads, from 0 to 1, and NaN where missing. The rows are resampled whole.
    draws
        How many yes-or-no events each outcome at a load is the mean of.
    joint
        All that is known of each trial, ``outcomes`` included. Calls that share it and a seed share their
        resamples, so that the replicas of their difference are paired.
    """
    if len(outcomes) < FEWEST_TRIALS:
        return Crossing(note=f"fewer than {FEWEST_TRIALS} trials")
    deviates = _deviates(outcomes, outcomes if joint is None else joint, draws, rng)
    window = QUARTILE * min(1, FULL_WINDOW_TRIALS / len(outcomes)) ** 0.25 if level == 0.5 else 0.0
    reach = 0.999 * np.minimum(deviates[:, 0], -deviates[:, -1]).clip(0, window)  # stays on the grid
    middle = np.mean(
        [_passing(loads, deviates, ndtri(level) + u * reach) for u in np.linspace(-1, 1, 9)], axis=0
    )
    if np.isinf(middle[0]):
        side = f"below {loads[0]:g}" if middle[0] < 0 else f"above {loads[-1]:g}"
        return Crossing(note=f"not bracketed by the grid: it lies {side}")
    low, high = np.quantile(middle[1:], [0.025, 0.975], method="nearest")
    if np.isinf(middle[1:]).mean() > MOST_OFF_GRID:
        low, high = np.where(np.isinf([low, high]), np.nan, [low, high])
        return Crossing(Resampled(middle[0]), Resampled(), low, high, "the interval runs off the grid", True)
    after = int((deviates[0] >= ndtri(level)).sum())
    means = np.nanmean(outcomes[:, after - 1 : after + 1], axis=0)
    if deviates[0, after - 1] - deviates[0, after] > WIDEST_STEP or means[0] - means[1] == 1:
        low, high = np.clip([min(low, loads[after - 1]), max(high, loads[after])], loads[0], loads[-1])
        note = "the grid is too coarse: the interval is its bracket"
        return Crossing(Resampled(middle[0]), Resampled(), low, high, note, True)
    load = Resampled(middle[0], middle[1:].clip(loads[0], loads[-1]))
    return Crossing(load, _width(loads, deviates), *np.clip([low, high], loads[0], loads[-1]))


def _deviates(outcomes: Floats, joint: Floats, draws: Floats | float, rng: np.random.Generator) -> Floats:
    """Falling curves in normal deviates: that of the data, then one per resample."""
    _, first, counts = np.unique(
        np.nan_to_num(joint, nan=-1.0), axis=0, return_index=True, return_counts=True
    )
    kinds = np.nan_to_num(outcomes[first], nan=-1.0)
    totals = np.hstack([kinds.clip(0), kinds >= 0])
    weights = (
        rng.multinomial(len(outcomes), counts / len(outcomes), AT_ONCE) for _ in range(0, RESAMPLES, AT_ONCE)
    )
    sums, trials = np.hsplit(np.vstack([weight @ totals for weight in chain([counts], weights)]), 2)
    curves = np.where(trials > 0, sums / trials.clip(1), sums[0] / trials[0])
    for row in np.flatnonzero((np.diff(curves) > 0).any(axis=1)):
        curves[row] = isotonic_regression(curves[row], weights=trials[0], increasing=False).x
    least = 0.5 / (trials[0] * draws + 1)
    return np.minimum.accumulate(ndtri(curves.clip(least, 1 - least)), axis=1)


def _passing(loads: Floats, deviates: Floats, target: Floats) -> Floats:
    """For each curve, the load at its target deviate; ∓inf if that is off the grid."""
    after = (deviates >= target[:, None]).sum(axis=1)
    found = np.where(after == 0, -np.inf, np.inf)
    inside = np.flatnonzero((after > 0) & (after < len(loads)))
    right = after[inside]
    above, below = (deviates[inside, side] - target[inside] for side in (right - 1, right))
    found[inside] = loads[right - 1] + (loads[right] - loads[right - 1]) * above / (above - below)
    return found


def _width(loads: Floats, deviates: Floats) -> Resampled:
    quartiles = np.array(
        [_passing(loads, deviates, np.full(len(deviates), z)) for z in (QUARTILE, -QUARTILE)]
    )
    off_grid = np.isinf(quartiles).any(axis=0)
    if off_grid[0] or off_grid.mean() > MOST_OFF_GRID:
        return Resampled()
    widths = np.ptp(quartiles.clip(loads[0], loads[-1]), axis=0) / (2 * QUARTILE)
    return Resampled(widths[0], widths[1:])
