"""Errors and 95% intervals."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from simulate.capacity import Z95
from simulate.common import Floats

UPPER_TAIL = 0.975


def wilson_interval(successes: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """The Wilson interval of a proportion. It holds the estimate even at 0/n and n/n, and is NaN at 0/0.

    Parameters
    ----------
    successes, trials
        Counts, or arrays of them.

    Returns
    -------
    low, high : numpy.ndarray
        The ends of the 95% interval.
    """
    count = np.where(np.asarray(trials) > 0, trials, np.nan)
    share, pull = np.asarray(successes) / count, Z95**2 / count
    centre, half = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return np.clip((centre - half) / (1 + pull), 0, share), np.clip((centre + half) / (1 + pull), share, 1)


def mean_interval(mean: ArrayLike, stderr: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """Student's interval of a mean. It is NaN for a single trial."""
    half = stdtrit(np.asarray(trials, dtype=float) - 1, UPPER_TAIL) * np.asarray(stderr)
    return np.asarray(mean) - half, np.asarray(mean) + half


def total_error(rows: pd.DataFrame) -> "pd.Series[float]":
    """The statistical and systematic errors of some rows, combined."""
    return (rows["stderr"] ** 2 + rows["systematic"].fillna(0) ** 2) ** 0.5
