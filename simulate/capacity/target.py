"""One capacity that is wanted to a precision: which sizes get how many trials."""

import math
from dataclasses import dataclass, field

import numpy as np

from simulate.capacity import Limit, extrapolate
from simulate.capacity.series import Series
from simulate.common import Floats

FIRST_TRIALS, FEWEST_TRIALS = 32, 64  # at a pair of loads: in its first stage, and in the end
GROWTH = 4  # at most, from one stage to the next
LAXEST_SIZE = 3  # times the precision. Sizes that add little to the limit still test the form of its fit
AIM = 0.97  # times the precision, so that the last stage seldom falls just short
STEP = 1.03


def cost(size: int) -> float:
    """The work of one trial, in the solver's proportions. Clocks would make the stages unrepeatable."""
    return float(1 + (size / 60) ** 2.5)


@dataclass
class Target:
    """The precision applies to the limit as N → ∞, or to each size if there is none.

    ``foreseen`` holds the trials that each size should need in the end, once that can be told.
    """

    precision: float
    phi: float
    series: list[Series]  # by increasing size
    has_limit: bool = True
    foreseen: dict[int, int] = field(default_factory=dict)

    @property
    def error(self) -> float:
        """The standard error that the precision applies to, or NaN while some size has none."""
        limit = self._limit()
        return limit.stderr if limit.sizes else float(np.max([each.stderr for each in self.series]))

    @property
    def shortfall(self) -> str:
        """Why a finished target lacks its precision, if it does."""
        if self.error <= self.precision:
            return ""
        reasons = (f"at N = {each.size}, {each.given_up}" for each in self.series if each.given_up)
        return next(reasons, f"no load may have more than {self.series[0].most_trials:,} trials")

    def next_stage(self) -> dict[int, dict[int, int]]:
        """For each size, the trials to have at each load. It is empty once there is no more to do."""
        live = [each for each in self.series if not each.given_up]
        hint = next((each for each in live if each.is_located), None)
        going = [each for each in live if each.trials < each.most_trials]
        settled = all(each.stderr > 0 for each in going)
        self.foreseen = self._allocation([each for each in live if each.stderr > 0]) if settled else {}
        stage = {}
        for each in going:
            if not each.is_located:
                if hint or each is live[0]:
                    stage[each.size] = each.scout(hint)
                continue
            final = self.foreseen.get(each.size, FEWEST_TRIALS if each.stderr > 0 else 2 * each.trials)
            final = min(max(final, FIRST_TRIALS), each.most_trials)
            if final > each.trials:
                # A long step stops short of the end, which is then foreseen from more trials.
                next_trials = final if final <= 2 * each.trials else min(GROWTH * each.trials, final * 3 // 4)
                stage[each.size] = each.measure(next_trials or final, final)
        return stage or {each.size: each.measure_anew() for each in going if each.misses}

    def _limit(self) -> Limit:
        if not self.has_limit:
            return Limit()
        sizes, loads = zip(*((each.size, each.found.load) for each in self.series), strict=True)
        values, errors = [load.value for load in loads], [load.stderr for load in loads]
        return extrapolate(sizes, values, errors, kept_fraction=self.phi)

    def _allocation(self, measured: list[Series]) -> dict[int, int]:
        """The trials that reach the precision with least work, added where they gain most."""
        limit = self._limit()
        sizes, trials, errors, fixed, most = (
            np.array([getattr(each, name) for each in measured], float)
            for name in ("size", "trials", "stderr", "fixed_trials", "most_trials")
        )
        variances = errors**2 * trials
        allowed = self.precision * (LAXEST_SIZE if limit.sizes else 1)
        trials = np.where(errors > allowed, variances / (AIM * allowed) ** 2, trials)
        trials = np.minimum(trials.clip(FEWEST_TRIALS).clip(fixed + 1), most)
        worth = np.isin(sizes, limit.sizes) / variances
        work = np.array([cost(each.size) for each in measured])
        while limit.stderr > self.precision:
            variance, gains = _intercept_variance(1 / sizes, worth, trials)
            if variance <= (AIM * self.precision) ** 2 or not (gains := gains * (trials < most)).any():
                break
            best = (gains / work).argmax()
            trials[best] = min(trials[best] * STEP, most[best])
        return {each.size: math.ceil(count) for each, count in zip(measured, trials, strict=True)}


def _intercept_variance(x: Floats, worth: Floats, trials: Floats) -> tuple[float, Floats]:
    """That of a weighted line's intercept, and how much one more trial at each point would lower it."""
    terms = np.vander(x / x.max(), 2, increasing=True)
    covariance = np.linalg.inv(terms.T * (worth * trials) @ terms)
    return float(covariance[0, 0]), worth * (terms @ covariance[0]) ** 2
