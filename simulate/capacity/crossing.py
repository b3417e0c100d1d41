"""The first load at which a curve falls to a level, whatever the shape of the curve.

Near that load, the curve in normal deviates is a line in the logarithm of the load. It is fitted to the
loads within a window, whose width balances the noise against the bias that a bend in the curve could cause.
This is local linear regression, and its error follows from each trial's influence on the root.
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from simulate.capacity.notes import as_note
from simulate.common import Floats

Z95 = float(ndtri(0.975))
FEWEST_TRIALS = 10  # a load with fewer is not looked at
CLEAR = 2.5  # the standard errors that show a fall, a rise or a slope
WIDEST_RATIO, STEEPEST_DROP = 2.05, 0.9  # between the neighbouring loads, and between their success rates
NEAR = 0.15  # in the logarithm of the load
UNANIMOUS_ERROR = 1.5  # of the deviate of a load at which all trials agree, which is only a bound
WINDOWS = np.geomspace(0.001, 0.5, 28)  # half-widths, in the logarithm of the load
SLOPE_REACH = 3  # times the window
BIAS_WEIGHT = 2.5  # how much a window's bias counts against it, beside its noise
SLOPE_WEIGHT = 4  # and how much the relative error of its slope does


@dataclass(frozen=True)
class Crossing:
    """Where a curve first falls to its level. What cannot be known is NaN, and ``note`` says why.

    Attributes
    ----------
    load, stderr, low, high
        The load α, its error and its 95% interval. The error includes an allowance for the interpolation.
    bracket
        The measured loads on either side: 0 or infinity where there is none.
    width, width_stderr
        The σ of a normal curve with the same slope.
    influence
        What each trial adds to the error of the load. Two curves on the same trials covary through it.
    recovery
        The first later load at which the curve is clearly above the level again.
    """

    load: float = math.nan
    stderr: float = math.nan
    low: float = math.nan
    high: float = math.nan
    bracket: tuple[float, float] = (math.nan, math.nan)
    width: float = math.nan
    width_stderr: float = math.nan
    influence: "pd.Series[float]" = field(default_factory=lambda: pd.Series(dtype=float))
    recovery: float = math.nan
    note: str = ""
    doubtful: bool = False

    def noting(self, caveat: str) -> "Crossing":
        """The same, with one more note."""
        return replace(self, note=as_note(self.note, caveat))


def bend(slope: Floats | float) -> Floats:
    """The bias allowed for a curve of this slope in deviates, per squared distance in the log of the load."""
    return np.asarray(0.8 + 0.02 * np.abs(slope))


def crossing(outcomes: pd.DataFrame, size: int, tolerance: float = 0.0) -> Crossing:
    """Find the first load at which the mean outcome falls to 50%, or to 1 − ``tolerance``.

    Parameters
    ----------
    outcomes
        A row for each trial and a column for each number of patterns, in increasing order, with NaN where a
        trial was not measured. A value is 1 for success and 0 for failure or, with a tolerance, the share of
        the patterns that are right. The values of one trial may be correlated.
    size
        The number of inputs N.
    tolerance
        The error fraction that is allowed.

    Examples
    --------
    >>> stored = np.random.default_rng(0).normal(200, 15, (500, 1))  # the most patterns in each trial
    >>> counts = np.arange(160, 250, 10)
    >>> found = crossing(pd.DataFrame(1.0 * (counts < stored), columns=counts), size=100)
    >>> found.low < 2 < found.high
    True
    """
    outcomes = outcomes.loc[:, outcomes.count() >= FEWEST_TRIALS]
    if outcomes.empty:
        return Crossing(note=f"fewer than {FEWEST_TRIALS} trials")
    curve = _Deviates(outcomes, size, tolerance)
    after, end, recovery = curve.first_fall()
    loads, excess = curve.loads[:end], curve.excess[:end]
    # Whatever the shape, the fall lies between loads that are clearly above and clearly below the level.
    above, below = loads[:after][excess[:after] > Z95], loads[after:][excess[after:] < -Z95]
    edges = [0.0, *map(float, loads), math.inf]
    found = Crossing(
        low=float(above[-1]) if above.size else math.nan,
        high=float(below[0]) if below.size else math.nan,
        bracket=(edges[after], edges[after + 1]),
        recovery=recovery,
    )
    if after == 0:
        found = found.noting(f"not bracketed by the grid: it lies below {loads[0]:g}")
    elif after == end:
        found = found.noting(f"not bracketed by the grid: it lies above {loads[-1]:g}")
    elif curve.is_coarse(after):
        found = found.noting(
            f"the grid is too coarse: add loads from {edges[after]:g} to {edges[after + 1]:g}"
        )
    else:
        found = _located(found, curve, after, end)
    if math.isnan(recovery):
        return found
    return found.noting(f"{'the error' if tolerance else 'success'} recovers at α = {recovery:g}")


class _Deviates:
    """The mean outcome at each load, as a normal ``deviate`` from the level, and the deviates' covariance."""

    def __init__(self, outcomes: pd.DataFrame, size: int, tolerance: float) -> None:
        values, self.index = outcomes.to_numpy(float), outcomes.index
        self.size, self.counts = size, outcomes.columns.to_numpy(float)
        self.loads, self.level = self.counts / size, 1 - tolerance if tolerance else 0.5
        self.trials, self.mean = np.isfinite(values).sum(axis=0), np.nanmean(values, axis=0)
        shares = np.nan_to_num(values - self.mean) / np.sqrt(self.trials * (self.trials - 1))
        events = self.trials * self.counts if tolerance else self.trials
        self.error = np.maximum(
            np.linalg.norm(shares, axis=0), np.sqrt(self.level * (1 - self.level) / events)
        )
        self.excess = (self.mean - self.level) / self.error
        self.is_unanimous = (self.mean == 0) | (self.mean == 1)
        deviate = ndtri(self.mean.clip(0.5 / (events + 1), 1 - 0.5 / (events + 1)))
        self.deviate = deviate - ndtri(self.level)
        per_mean = math.sqrt(2 * math.pi) * np.exp(deviate**2 / 2)
        self.influence = shares * per_mean
        # Two loads that happen to agree in every trial could still differ by one event.
        self.covariance = self.influence.T @ self.influence + np.diag((per_mean / events / 2) ** 2)

    def first_fall(self) -> tuple[int, int, float]:
        """The number of loads before the first fall and before the next rise, and the load of recovery."""
        is_near = np.abs(np.log(self.counts / self.counts[:, None])) < NEAR
        is_outweighed = (is_near & (self.trials >= 2 * self.trials[:, None])).any(axis=1)
        excess = np.where(is_outweighed, np.nan, self.excess)  # a better-sampled neighbour speaks for those
        gain = (self.mean - self.mean[:, None]) / np.hypot(self.error, self.error[:, None])
        rises_later = np.triu((gain > CLEAR) & (excess > CLEAR)).any(axis=1)
        has_fallen = (excess < -CLEAR) | ((excess <= 0) & rises_later)
        fallen = int(has_fallen.argmax() if has_fallen.any() else np.nanargmin(excess))
        if excess[fallen] > 0:  # then only a thin load can be below the level, and all of them have a say
            fallen = len(self.loads)
        # The peak of this sum is where the best monotone fit to the loads so far passes the level.
        after = int(np.cumsum([0, *(self.trials * (self.mean - self.level))[:fallen]]).argmax())
        again = fallen + np.flatnonzero(excess[fallen:] > CLEAR)
        if not again.size:
            return after, len(self.loads), math.nan
        return after, fallen + int(self.mean[fallen : again[0]].argmin()) + 1, float(self.loads[again[0]])

    def is_coarse(self, after: int) -> bool:
        """Whether the loads on either side are too far apart to say where the fall is between them."""
        left, right = self.counts[after - 1 : after + 1]
        drop = self.mean[after - 1] - self.mean[after]
        return bool(right > left + 1 and (right > WIDEST_RATIO * left + 1 or drop > STEEPEST_DROP))

    def spread(self, weights: Floats) -> Floats:
        """The standard error of each row of weights applied to the deviates."""
        return np.asarray(np.sqrt(((weights @ self.covariance) * weights).sum(axis=-1).clip(1e-24)))


def _located(found: Crossing, curve: _Deviates, after: int, end: int) -> Crossing:
    """Fit a line in every window about the crossing, and take the root of the best."""
    x, z = np.log(curve.counts), curve.deviate
    used = ~curve.is_unanimous & (np.arange(len(x)) < end)
    used[after - 1 : after + 1] = True
    root = float(np.interp(0, -z[after - 1 : after + 1], x[after - 1 : after + 1]))
    least, most = np.fmax(found.low, curve.loads[0]), np.fmin(found.high, curve.loads[end - 1])
    bounds = math.log(least * curve.size), math.log(most * curve.size)
    for _ in range(3):
        heights, slopes = _lines(x - root, used * curve.trials)
        fall, fall_error = -slopes @ z, curve.spread(slopes)
        surest = int((fall / fall_error).argmax())
        if fall[surest] < Z95 * fall_error[surest]:
            return found.noting("the fall is not resolved: add trials")
        whole = math.floor(math.exp(root))  # no load can be closer than the next whole counts
        unavoidable = (root - math.log(whole)) * (math.log(whole + 1) - root) if whole else 0.0
        bias = bend(fall[surest]) * (np.abs(heights) @ (x - root) ** 2 - unavoidable).clip(0)
        noise = curve.spread(heights) / fall[surest] * np.hypot(1, SLOPE_WEIGHT * fall_error / fall[surest])
        risk = np.where(fall >= Z95 * fall_error, np.hypot(noise, BIAS_WEIGHT * bias), np.inf)
        best = int(risk.argmin())
        shift = float(heights[best] @ z / fall[best])
        root = float(np.clip(root + shift, *bounds))
    weights = (heights[best] + shift * slopes[best]) / fall[best]
    load = math.exp(root) / curve.size
    # The slope divides the noise, so its own error widens the result.
    noise = curve.spread(weights) * math.hypot(1, Z95 * fall_error[best] / fall[best])
    stderr = load * math.hypot(noise, bias[best], *UNANIMOUS_ERROR * weights[curve.is_unanimous])
    low, high = load - Z95 * stderr, load + Z95 * stderr
    if (low < least and math.isnan(found.low)) or (high > most and math.isnan(found.high)):
        return replace(found, load=load, doubtful=True).noting("the interval runs off the grid")
    wide = int(np.abs(SLOPE_REACH * WINDOWS * fall[surest] - 1).argmin())  # it spans a width each way
    width = load / fall[wide] if fall[wide] > CLEAR * fall_error[wide] and curve.level == 0.5 else math.nan
    return replace(
        found,
        load=load,
        stderr=stderr,
        low=low,
        high=high,
        width=width,
        width_stderr=width * fall_error[wide] / fall[wide],
        influence=pd.Series(load * curve.influence @ weights, curve.index),
    )


def _lines(distance: Floats, trials: Floats) -> tuple[Floats, Floats]:
    """For each window, the weight of each load in a line's height at distance 0, and in its slope.

    The slope needs less accuracy and more distance than the height, so it comes from a wider window.
    """
    near, far = (trials / (1 + (distance / WINDOWS[:, None] / reach) ** 6) for reach in (1, SLOPE_REACH))
    near, far = (weights / weights.sum(axis=1, keepdims=True) for weights in (near, far))
    offset = distance - (far @ distance)[:, None]
    slopes = far * offset / (far * offset**2).sum(axis=1, keepdims=True)
    return near - (near @ distance)[:, None] * slopes, slopes
