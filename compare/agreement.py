"""Whether estimates agree with their predictions."""

import numpy as np
import pandas as pd
from scipy.special import bdtr, bdtrc, stdtr

FALSE_ALARMS = 0.01  # the chance that a right theory is flagged anywhere in a table
WHEN_FLAGGED = {"exact": "DISAGREES", "asymptotic": "finite-size shift", "estimate": "approximation error"}


def assess(table: pd.DataFrame) -> pd.DataFrame:
    """Add ``residual`` and ``agreement`` to a table of estimates, from its ``theory`` and ``kind``.

    The residual is (estimate − theory) over the standard error; for a proportion, that of the predicted
    binomial. A row is flagged by an exact binomial or a Student test, with Bonferroni's correction over the
    rows of its kind, which holds although grid points are correlated. Only a prediction that is exact at
    finite N can disagree: a flagged limit is a finite-size shift.
    """
    estimate, theory, trials = (table[name].to_numpy(float) for name in ("estimate", "theory", "trials"))
    proportion = (table["observable"] == "success").to_numpy()
    # Errors can be so rare that no trial shows one, and then their sample variance says nothing.
    draws = np.where(proportion, trials, trials * table["patterns"].to_numpy(float))
    with np.errstate(divide="ignore", invalid="ignore"):
        binomial = np.sqrt(theory * (1 - theory) / draws)
        stderr = np.where(proportion, binomial, table["stderr"].to_numpy(float))
        stderr = np.where(table["observable"] == "error", np.maximum(stderr, binomial), stderr)
        residual = np.where(
            np.abs(estimate - theory) < 1e-9 * np.abs(theory) + 1e-300, 0, (estimate - theory) / stderr
        )
    successes, count = np.nan_to_num(np.round(estimate * trials)) * proportion, trials.astype(int)
    chance = np.where(proportion, theory, 0.5)
    binomial_tail = np.minimum(bdtr(successes, count, chance), bdtrc(successes - 1, count, chance))
    tail = np.where(proportion, binomial_tail, stdtr(trials - 1, -np.abs(residual)))
    tests = table.groupby("kind", dropna=False)["estimate"].transform("size").to_numpy()
    agreement = (
        table["kind"].map(WHEN_FLAGGED).astype(object).where(2 * tail * tests < FALSE_ALARMS, "agrees")
    )
    return table.assign(residual=residual, agreement=agreement.mask(np.isnan(residual)))
