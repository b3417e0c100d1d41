"""Limits as N → ∞, from values at several sizes. Sizes have independent patterns, and so independent errors.

``docs/statistics.md`` explains the systematic error and the reasons to refuse a limit.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, ndtri

from simulate.common import Floats

Z95 = float(ndtri(0.975))
FEWEST_SIZES = 3
FEWEST_WEIGHTS = 10  # below this, corrections that fall exponentially can look like a line in 1/N
SMALL_SIZE = 40  # a fit whose largest size is below this is doubtful
POOR_FIT = 0.01
LONGEST_STEP = 0.1  # from the largest size to the limit, as a share of the value
LARGEST_CORRECTION = 0.25  # at the smallest size, likewise
RESOLVED = 2  # standard errors
SKEWED = "the error allows for a drift in 1/√N from skewed inputs"


@dataclass(frozen=True)
class LineFit:
    intercept: float
    intercept_stderr: float
    slope: float
    slope_stderr: float
    chi2: float
    dof: int

    @property
    def p_value(self) -> float:
        return float(chdtrc(self.dof, self.chi2)) if self.dof else np.nan


@dataclass(frozen=True)
class Limit:
    """A limit as N → ∞. If it is refused, every number is NaN and ``note`` says why.

    ``stderr`` is statistical, ``systematic`` is for the form of the fit, and the 95% interval from ``low`` to
    ``high`` counts both. ``shift`` is the change when the smallest size is dropped. ``doubtful`` is set where
    the note gives a reason to distrust even that interval. ``sizes`` are those that were fitted.
    """

    estimate: float = np.nan
    stderr: float = np.nan
    systematic: float = np.nan
    low: float = np.nan
    high: float = np.nan
    slope: float = np.nan
    chi2: float = np.nan
    dof: float = np.nan
    p_value: float = np.nan
    shift: float = np.nan
    doubtful: bool = False
    note: str = ""
    sizes: tuple[float, ...] = ()


def fit_line(x: ArrayLike, y: ArrayLike, stderr: ArrayLike) -> LineFit:
    """Weighted least squares, with errors from the points' own errors and not from their scatter."""
    x, y, stderr = (np.asarray(values, dtype=float) for values in (x, y, stderr))
    (slope, intercept), covariance = np.polyfit(x, y, 1, w=1 / stderr, cov="unscaled")
    chi2 = float((((y - intercept - slope * x) / stderr) ** 2).sum())
    slope_stderr, intercept_stderr = np.sqrt(np.diag(covariance))
    return LineFit(intercept, intercept_stderr, slope, slope_stderr, chi2, len(x) - 2)


def extrapolate(
    sizes: ArrayLike,
    values: ArrayLike,
    stderr: ArrayLike,
    *,
    kept_fraction: float = 1.0,
    scale: float = 0.0,
    skewed: bool = False,
) -> Limit:
    """The intercept of the fit value = limit + slope/N, if the data can carry it.

    Parameters
    ----------
    sizes, values, stderr
        One entry per size, in any order. A size without a value and a positive error is left out.
    kept_fraction
        The share of the N weights that the measured system has.
    scale
        Corrections count as large against the value at the largest size, or against this if it is more.
        Give it for a quantity whose limit may be zero.
    skewed
        A correction in 1/√N is expected, so the whole move to a line in 1/√N is a systematic error.
    """
    given = np.array([sizes, values, stderr], dtype=float)
    given = given[:, given[0].argsort()]
    n, y, error = given[:, np.isfinite(given).all(axis=0) & (given[2] > 0)]
    if len(n) < FEWEST_SIZES:
        return _refused(f"that needs {FEWEST_SIZES} sizes with an error bar, not {len(n)}")
    if (n >= FEWEST_WEIGHTS).sum() < FEWEST_SIZES or round(n[-1] * kept_fraction) < FEWEST_WEIGHTS:
        return _refused(
            f"the sizes are too small: that needs {FEWEST_SIZES} with N ≥ {FEWEST_WEIGHTS}, "
            f"and one that keeps {FEWEST_WEIGHTS} weights"
        )
    scale = max(scale, abs(y[-1]))
    for first in range(int((n < FEWEST_WEIGHTS).sum()), len(n) - FEWEST_SIZES + 1):
        fit = fit_line(1 / n[first:], y[first:], error[first:])
        drift = abs(fit.slope) - RESOLVED * fit.slope_stderr
        far = drift / n[first] > LARGEST_CORRECTION * scale
        if fit.p_value >= POOR_FIT and not far:
            break
    n, y, error = n[first:], y[first:], error[first:]
    if drift / n[-1] > LONGEST_STEP * scale:
        return _refused(f"the values still change too fast at N = {n[-1]:g}, so use larger sizes")
    doubts = {
        "the sizes do not fit a line in 1/N": fit.p_value < POOR_FIT,
        f"N = {n[0]:g} is too far from the limit to trust a line in 1/N": far,
        f"N = {n[0]:g} keeps fewer than {FEWEST_WEIGHTS} weights": round(n[0] * kept_fraction)
        < FEWEST_WEIGHTS,
        f"every size is below {SMALL_SIZE}": n[-1] < SMALL_SIZE,
        "the sizes span less than a factor of 2": n[-1] < 2 * n[0],
    }
    left_out = ", ".join(f"{size:g}" for size in given[0] if size not in n)
    notes = {f"without N = {left_out}": bool(left_out)} | doubts | {SKEWED: skewed}
    systematic = form_error(n, y, error)
    if skewed:
        systematic = max(systematic, abs(fit_line(n**-0.5, y, error).intercept - fit.intercept))
    half = Z95 * float(np.hypot(fit.intercept_stderr, systematic))
    return Limit(
        *(fit.intercept, fit.intercept_stderr, systematic, fit.intercept - half, fit.intercept + half),
        *(fit.slope, fit.chi2, fit.dof, fit.p_value),
        shift=fit_line(1 / n[1:], y[1:], error[1:]).intercept - fit.intercept,
        doubtful=any(doubts.values()),
        note="; ".join(note for note, applies in notes.items() if applies),
        sizes=tuple(n),
    )


def form_error(sizes: Floats, values: Floats, stderr: Floats) -> float:
    """The systematic error of a line in 1/N: how far two rival forms move its limit, beyond their noise.

    A parabola in 1/N counts in full. A line in 1/√N is the slowest approach that is plausible, so it marks
    the end of the 95% interval, and counts less as the data favour 1/N over it.
    """
    x = sizes.min() / sizes
    line, line_chi2 = _intercept(np.vander(x, 2), values, stderr)

    def gap(terms: Floats) -> tuple[float, float]:
        rival, chi2 = _intercept(terms, values, stderr)
        moved, noise = (rival - line) @ values, np.linalg.norm((rival - line) * stderr)
        return float(np.sqrt(max(moved**2 - (RESOLVED * noise) ** 2, 0))), chi2

    (bent, _), (slow, slow_chi2) = gap(np.vander(x, 3)), gap(np.vander(np.sqrt(x), 2))
    likelihood = float(np.exp(-max(slow_chi2 - line_chi2 - RESOLVED**2, 0) / 2))
    return max(bent, likelihood * slow / Z95)


def _intercept(terms: Floats, values: Floats, stderr: Floats) -> tuple[Floats, float]:
    """The weight of each value in the last coefficient of a least-squares fit, and the fit's χ²."""
    solver = np.linalg.pinv(terms / stderr[:, None]) / stderr
    return solver[-1], float((((values - terms @ solver @ values) / stderr) ** 2).sum())


def _refused(reason: str) -> Limit:
    return Limit(note=f"not extrapolated: {reason}")
