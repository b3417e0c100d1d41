"""Straight-line fits over sizes. Sizes have independent patterns, and so independent errors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

FEWEST_SIZES = 3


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


def fit_line(x: ArrayLike, y: ArrayLike, stderr: ArrayLike) -> LineFit:
    """Weighted least squares, with errors from the points' own errors and not from their scatter."""
    x, y, stderr = (np.asarray(values, dtype=float) for values in (x, y, stderr))
    (slope, intercept), covariance = np.polyfit(x, y, 1, w=1 / stderr, cov="unscaled")
    chi2 = float((((y - intercept - slope * x) / stderr) ** 2).sum())
    slope_stderr, intercept_stderr = np.sqrt(np.diag(covariance))
    return LineFit(intercept, intercept_stderr, slope, slope_stderr, chi2, len(x) - 2)


def extrapolate(sizes: ArrayLike, values: ArrayLike, stderr: ArrayLike) -> dict[str, float]:
    """The columns of a row at N → ∞, from the fit value + slope/N at increasing sizes.

    ``shift`` is the change in the limit when the smallest size is dropped.
    """
    x, y, stderr = 1 / np.asarray(sizes, dtype=float), np.asarray(values), np.asarray(stderr)
    fit = fit_line(x, y, stderr)
    return {
        "n": np.inf,
        "estimate": fit.intercept,
        "stderr": fit.intercept_stderr,
        "slope": fit.slope,
        "chi2": fit.chi2,
        "dof": fit.dof,
        "p_value": fit.p_value,
        "shift": fit_line(x[1:], y[1:], stderr[1:]).intercept - fit.intercept,
    }
