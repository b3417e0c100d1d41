"""Whether estimates agree with their predictions."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtr, bdtrc, ndtr, stdtr

from simulate.capacity import Z95, fit_line
from simulate.common import Floats

FALSE_ALARMS = 0.01  # the chance that a right theory is flagged anywhere in a table
FEWEST_TO_AGREE = 8  # trials
AGREES, TOO_FEW = "agrees", "too few trials"
SHIFT, PERSISTENT, UNEXPLAINED = "finite-size shift", "persistent gap", "differs at this N"
WHEN_FLAGGED = {"exact": "DISAGREES", "asymptotic": UNEXPLAINED, "estimate": "approximation error"}
SHRINKS, PERSISTS = 2, 3  # the standard errors that show each


def proportion_p_value(successes: ArrayLike, trials: ArrayLike, chance: ArrayLike) -> Floats:
    """The exact two-sided binomial test."""
    successes, trials = np.asarray(successes), np.asarray(trials).astype(int)
    tail = np.minimum(bdtr(successes, trials, chance), bdtrc(successes - 1, trials, chance))
    return np.asarray(np.minimum(2 * tail, 1))


def mean_p_value(residual: ArrayLike, trials: ArrayLike) -> Floats:
    """A two-sided test of a mean that is ``residual`` standard errors from its prediction.

    It is Student's test with fewer degrees of freedom: half of them, and at most 2√trials. The heavier tails
    allow for values that are skewed or often tied, for which the plain test raises too many alarms.

    Examples
    --------
    >>> bool(mean_p_value(30, 12) < 1e-6 < 0.01 < mean_p_value(3, 12))
    True
    """
    count = np.asarray(trials, dtype=float)
    return np.asarray(2 * stdtr(np.minimum((count - 1) / 2, 2 * np.sqrt(count)), -np.abs(residual)))


def is_undecided(residual: ArrayLike, trials: ArrayLike, level: ArrayLike) -> NDArray[np.bool_]:
    """Whether a row that is not flagged at this level has too few trials to be said to agree.

    That is so with a handful of trials, and for a residual that would be flagged if there were many.
    """
    return np.asarray((np.asarray(trials) < FEWEST_TO_AGREE) | (2 * ndtr(-np.abs(residual)) < level))


def assess(table: pd.DataFrame) -> pd.DataFrame:
    """Compare estimates with their predictions.

    Parameters
    ----------
    table
        Rows of `estimates`, whose ``theory`` and ``kind`` may have been replaced.

    Returns
    -------
    pandas.DataFrame
        The table with ``residual`` and ``agreement``. The residual is (estimate − theory) over the standard
        error, which is never less than the theory implies and includes its numerical error. Rows are flagged
        with Bonferroni's correction over those of their kind, which holds although grid points are
        correlated. A gap from a limit is a ``finite-size shift`` only if it shrinks with N. A ``doubtful``
        row is not judged.
    """

    def column(name: str) -> Floats:
        """As numbers, which are all NaN if the table lacks it."""
        return table.reindex(columns=[name])[name].to_numpy(float, na_value=np.nan)

    estimate, theory, trials, stderr = map(column, ("estimate", "theory", "trials", "stderr"))
    spread = column("theory_spread")
    is_proportion, is_error = ((table["observable"] == name).to_numpy() for name in ("success", "error"))
    gap = np.where(column("doubtful") == 1, np.nan, estimate - theory)
    with np.errstate(divide="ignore", invalid="ignore"):
        binomial = np.sqrt(theory * (1 - theory) / trials)
        # Errors can be so rare that no trial shows one, and then their sample variance says nothing.
        least = np.where(is_error, binomial / np.sqrt(column("patterns")), spread / np.sqrt(trials))
        stderr = np.fmax(np.where(stderr > 0, stderr, np.nan), np.where(trials > 1, least, np.nan))
        stderr = np.hypot(stderr, np.nan_to_num(column("theory_error")) / Z95)  # which is a 95% half-width
        residual = gap / np.where(is_proportion, binomial, stderr)
    residual[np.abs(gap) < 1e-9 * np.abs(theory) + 1e-300] = 0

    level = FALSE_ALARMS / table.groupby("kind", dropna=False)["estimate"].transform("size").to_numpy()
    chance = np.where(is_proportion, theory, 0.5)
    p_value = np.select(
        [is_proportion, np.isnan(spread)],
        [
            proportion_p_value(np.nan_to_num(estimate * trials).round(), trials, chance),
            mean_p_value(residual, trials),
        ],
        2 * stdtr(trials - 1, -np.abs(residual)),  # the error is at least the true one, so this is cautious
    )
    cannot_flag = is_proportion & (2 * np.minimum(chance, 1 - chance) ** trials >= level)
    undecided = is_undecided(residual, trials, level) | cannot_flag
    agreement = np.where(
        p_value < level, table["kind"].map(WHEN_FLAGGED), np.where(undecided, TOO_FEW, AGREES)
    )
    agreement[np.isnan(residual)] = np.nan
    if (agreement == UNEXPLAINED).any():
        gaps = pd.DataFrame({"n": table["n"].to_numpy(float), "gap": gap, "stderr": stderr})
        for rows in _across_sizes(table):
            if (unexplained := rows[agreement[rows] == UNEXPLAINED]).size:
                agreement[unexplained] = _trend(gaps.iloc[rows].dropna())
    return table.assign(residual=residual, agreement=agreement)


def _across_sizes(table: pd.DataFrame) -> list[NDArray[np.intp]]:
    """The positions of each set of rows that differ only in their size."""
    if "parameters" in table:
        place = ["protocol", "alpha", "phi", "parameters", "observable"]
    else:  # a finished table, whose first columns name the grid point
        place = [str(name) for name in table.loc[:, :"observable"] if name != "n"]
    groups = table.groupby(place, dropna=False, observed=True).ngroup().to_numpy()
    return np.split(groups.argsort(kind="stable"), np.bincount(groups).cumsum()[:-1])


def _trend(gaps: pd.DataFrame) -> str:
    """How a gap depends on N. It persists if even an approach as slow as 1/√N would not close it."""
    if gaps["n"].nunique() < 2:
        return UNEXPLAINED
    side = np.sign((gaps["gap"] / gaps["stderr"]).sum())
    line = fit_line(gaps["n"] ** -0.5, side * gaps["gap"], gaps["stderr"])
    if line.intercept > PERSISTS * line.intercept_stderr:
        return PERSISTENT
    return SHIFT if line.slope > SHRINKS * line.slope_stderr else UNEXPLAINED
