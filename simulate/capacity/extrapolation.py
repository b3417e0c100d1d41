"""Limits as N → ∞, from values at several sizes. Sizes have independent patterns, and so independent errors.

The values are fitted by limit + slope/N. If they drift with N, other powers of N would give other limits, so
the interval then covers every power that fits as well. That widening is the systematic error.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from simulate.capacity.crossing import Z95, Crossing
from simulate.capacity.notes import applying, as_note
from simulate.common import Floats, rounded_count
from simulate.store import Identity

FEWEST_SIZES = 3
FEWEST_WEIGHTS = 10  # below this, corrections that fall exponentially can look like a power of N
SMALL_SIZE = 40  # a fit whose largest size is below this is doubtful
POOR_FIT = 0.01
LONGEST_STEP = 0.1  # from the largest size to the limit, as a share of the value
LARGEST_CORRECTION = 0.25  # at the smallest size, likewise
POWERS = (1.0, 0.5, 0.6, 0.7, 0.8, 0.9, 1.2, 1.5, 2.0)  # of 1/N. The first is used unless the data reject it
REJECTED = 6.6  # the excess in χ² that rejects a power, at the 1% level
DRIFT = (2.0, 2.8)  # in standard errors: other powers begin to count at the first, and do fully at the second
ELASTICITY = 2  # the prior error of d ln(value)/d ln φ, by which the rounding of φN moves a value
SKEWED = "the error allows for a drift in 1/√N from skewed inputs"


@dataclass(frozen=True)
class LineFit:
    """A straight line, the errors of its two coefficients, and how well it fits."""

    intercept: float
    intercept_stderr: float
    slope: float
    slope_stderr: float
    chi2: float
    dof: int

    @property
    def p_value(self) -> float:
        """The chance of so large a χ²."""
        return float(chdtrc(self.dof, self.chi2)) if self.dof else np.nan


@dataclass(frozen=True)
class Limit:
    """A limit as N → ∞. If it is refused, every number is NaN and ``note`` says why.

    ``stderr`` is statistical, ``systematic`` is for the form of the fit, and the 95% interval from ``low`` to
    ``high`` counts both. ``shift`` is the change when the smallest size is dropped. ``doubtful`` is set where
    the note gives a reason to distrust even that interval. ``sizes`` are those that were fitted, and
    ``slope`` is N times the correction at the smallest of them, which falls as N to the −``power``.
    """

    estimate: float = np.nan
    stderr: float = np.nan
    systematic: float = np.nan
    low: float = np.nan
    high: float = np.nan
    power: float = np.nan
    slope: float = np.nan
    chi2: float = np.nan
    dof: float = np.nan
    p_value: float = np.nan
    shift: float = np.nan
    doubtful: bool = False
    note: str = ""
    sizes: tuple[float, ...] = ()

    @property
    def error(self) -> float:
        """The total error."""
        return math.hypot(self.stderr, self.systematic)


class PowerFit(NamedTuple):
    """A fit of limit + coefficient/N^power. ``weights`` holds the share of each value in the limit."""

    power: float
    limit: float
    stderr: float
    correction: float  # at the smallest size
    correction_stderr: float
    chi2: float
    weights: Floats


def fit_line(x: ArrayLike, y: ArrayLike, stderr: ArrayLike) -> LineFit:
    """Weighted least squares, with errors from the points' own errors and not from their scatter."""
    x, y, stderr = (np.asarray(values, dtype=float) for values in (x, y, stderr))
    (slope, intercept), covariance = np.polyfit(x, y, 1, w=1 / stderr, cov="unscaled")
    chi2 = float((((y - intercept - slope * x) / stderr) ** 2).sum())
    slope_stderr, intercept_stderr = np.sqrt(np.diag(covariance))
    return LineFit(intercept, intercept_stderr, slope, slope_stderr, chi2, len(x) - 2)


def fit_power(
    sizes: Floats, values: Floats, stderr: Floats, rounding: Floats, power: float = 1.0
) -> PowerFit:
    """Generalised least squares, in which ``rounding`` is one more error that all the values share."""
    precision = np.linalg.inv(np.diag(stderr**2) + np.outer(rounding, rounding))
    terms = np.vander((sizes.min() / sizes) ** power, 2, increasing=True)
    covariance = np.linalg.inv(terms.T @ precision @ terms)
    solver = covariance @ terms.T @ precision
    (limit, correction), errors = (solver @ values).tolist(), np.sqrt(np.diag(covariance)).tolist()
    misfit = values - terms @ solver @ values
    return PowerFit(
        power, limit, errors[0], correction, errors[1], float(misfit @ precision @ misfit), solver[0]
    )


def rounding_error(sizes: Floats, kept_fraction: float, scale: float) -> Floats:
    """How far values of this scale may be moved at each size, since φN is rounded to a whole number."""
    kept = np.array([rounded_count(kept_fraction, size) for size in sizes])
    return np.asarray(ELASTICITY * scale * (kept / (kept_fraction * sizes) - 1))


def is_skewed(model: Identity) -> bool:
    """Whether the third moment of the inputs survives in the fields, uncancelled by signs or labels."""
    keys = {*model.task, *model.swept}
    is_sparse = "input_rate" in keys and model.task.get("input_rate") != 0.5
    return (
        is_sparse and bool(keys & {"signs", "inhibitory"}) and bool(keys & {"output_rate", "teacher_density"})
    )


def extrapolate(
    sizes: ArrayLike,
    values: ArrayLike,
    stderr: ArrayLike,
    *,
    kept_fraction: float = 1.0,
    scale: float = 0.0,
    skewed: bool = False,
) -> Limit:
    """The limit of some values as N → ∞, if they can carry one.

    Parameters
    ----------
    sizes, values, stderr
        One entry per size, in any order. A size without a value and a positive error is left out.
    kept_fraction
        The share φ of the N weights that is kept. Where φN is not whole, the effect of rounding it is fitted.
    scale
        Corrections count as large against the value at the largest size, or against this if it is more.
        Give it for a quantity whose limit may be zero.
    skewed
        A slow approach is expected, so other powers count even if no drift is resolved.

    Examples
    --------
    >>> limit = extrapolate([100, 200, 400], [1.98, 1.99, 1.995], [0.01, 0.01, 0.01])
    >>> round(limit.estimate, 3), round(limit.stderr, 3), limit.systematic
    (2.0, 0.012, 0.0)
    """
    given = np.array([sizes, values, stderr], dtype=float)
    given = given[:, given[0].argsort()]
    n, y, error = given[:, np.isfinite(given).all(axis=0) & (given[2] > 0)]
    if len(n) < FEWEST_SIZES:
        return _refused(f"that needs {FEWEST_SIZES} sizes with an error bar, not {len(n)}")
    is_small = n * kept_fraction < FEWEST_WEIGHTS - 0.5
    if is_small[-1] or n[-FEWEST_SIZES] < FEWEST_WEIGHTS:
        return _refused("the sizes are too small, so use larger sizes")
    scale = max(scale, abs(y[-1]))
    rounding = rounding_error(n, kept_fraction, scale)

    def fit_from(first: int, power: float) -> PowerFit:
        return fit_power(n[first:], y[first:], error[first:], rounding[first:], power)

    for first in range(len(n) - FEWEST_SIZES + 1):  # small sizes are left out for as long as they do harm
        fits = [fit_from(first, power) for power in POWERS]
        best, dof = min(fits, key=lambda fit: fit.chi2), len(n) - first - 2
        fit = fits[0] if fits[0].chi2 < best.chi2 + REJECTED else best
        drift = abs(fit.correction) - Z95 * fit.correction_stderr
        too_small = bool(is_small[first] or drift > LARGEST_CORRECTION * scale)
        if (p_value := float(chdtrc(dof, fit.chi2))) >= POOR_FIT and not too_small:
            break
    if drift * (n[first] / n[-1]) ** fit.power > LONGEST_STEP * scale:
        return _refused("the sizes are too small, so use larger sizes")
    doubts = {
        "no power of N fits the sizes": p_value < POOR_FIT,
        "the sizes are small": too_small or n[-1] < SMALL_SIZE,
    }
    left_out = ", ".join(f"{size:g}" for size in given[0] if size not in n[first:])
    notes = {
        f"without N = {left_out}": bool(left_out),
        f"the correction falls as N^−{fit.power:g}": fit.power != 1,
        **doubts,
        SKEWED: skewed,
    }
    systematic = _form_error(fit, fits, skewed)
    half = Z95 * math.hypot(fit.stderr, systematic)
    return Limit(
        estimate=fit.limit,
        stderr=fit.stderr,
        systematic=systematic,
        low=fit.limit - half,
        high=fit.limit + half,
        power=fit.power,
        slope=fit.correction * n[first],
        chi2=fit.chi2,
        dof=dof,
        p_value=p_value,
        shift=fit_from(first + 1, fit.power).limit - fit.limit,
        doubtful=any(doubts.values()),
        note=applying(notes),
        sizes=tuple(n[first:]),
    )


def limit_of(found: Mapping[int, Crossing], kept_fraction: float, skewed: bool, scale: float = 0.0) -> Limit:
    """`extrapolate` the loads found at some sizes. The limit is doubtful if a fitted load is."""
    loads, errors = [each.load for each in found.values()], [each.stderr for each in found.values()]
    limit = extrapolate([*found], loads, errors, kept_fraction=kept_fraction, scale=scale, skewed=skewed)
    if doubts := ", ".join(str(size) for size in found if found[size].doubtful and size in limit.sizes):
        note = as_note(limit.note, f"it rests on doubtful loads at N = {doubts}")
        return replace(limit, doubtful=True, note=note)
    return limit


def _form_error(fit: PowerFit, fits: list[PowerFit], skewed: bool) -> float:
    """The error to add, so that the interval holds the profile-likelihood interval over all powers."""
    best = min(fits, key=lambda each: each.chi2)
    reach = max(
        abs(each.limit - fit.limit) + each.stderr * math.sqrt(room)
        for each in fits
        if (room := Z95**2 - (each.chi2 - best.chi2)) >= 0
    )
    share = 1.0 if skewed else float(np.interp(abs(best.correction) / best.correction_stderr, DRIFT, (0, 1)))
    return share * math.sqrt(max((reach / Z95) ** 2 - fit.stderr**2, 0))


def _refused(reason: str) -> Limit:
    return Limit(note=f"not extrapolated: {reason}")
