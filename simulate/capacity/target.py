"""One capacity that is wanted to a precision: which sizes get how many trials."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from simulate.capacity.crossing import Crossing
from simulate.capacity.extrapolation import FEWEST_SIZES, Limit, fit_power, limit_of, rounding_error
from simulate.capacity.series import FIRST_BLOCK, LoadSeries, Sample

LAXEST_SIZE = 3  # times the precision. Sizes that add little to the limit still test the form of its fit
FINEST_SIZE = 0.4  # times the precision. If that does not pin the form down, a larger size is needed
HOPELESS = 6  # and so it is if the systematic error is this many times the error of every size
COARSEST = 0.03  # of a load, whatever the precision. Over a larger error the curve may bend
AIM = 0.97  # times the error wanted, so that the last stage seldom falls just short
LEAST_STEP = 20  # trials


def cost(size: int) -> float:
    """The work of one trial, in the solver's proportions. Clocks would make the stages unrepeatable."""
    return float(1 + (size / 85) ** 2.2)


def size_to_add(limit: Limit, precision: float, found: Mapping[int, Crossing]) -> str:
    """Advice for a limit that lacks its precision because of its sizes. Otherwise there is no text."""
    if limit.sizes:
        is_due_to_sizes = limit.stderr <= precision < limit.error
    else:
        is_due_to_sizes = sum(each.stderr > 0 for each in found.values()) >= FEWEST_SIZES
    return f"it needs a larger size: add N = {2 * max(found)}" if is_due_to_sizes else ""


@dataclass
class Target:
    """The precision is the total error of the limit as N → ∞, or that of each size if there is no limit.

    Attributes
    ----------
    series
        By increasing size.
    spare_sizes
        Those that may be added, in order.
    foreseen
        The trials that each size should need in the end, once that can be told.
    """

    precision: float
    phi: float
    series: list[LoadSeries]
    spare_sizes: list[int] = field(default_factory=list)
    skewed: bool = False
    has_limit: bool = True
    foreseen: dict[int, int] = field(default_factory=dict)

    @property
    def found(self) -> dict[int, Crossing]:
        """The load at each size."""
        return {each.size: each.found for each in self.series}

    @property
    def limit(self) -> Limit:
        """Their limit."""
        return limit_of(self.found, self.phi, self.skewed) if self.has_limit else Limit()

    @property
    def error(self) -> float:
        """The error that the precision applies to, or NaN while it is not known."""
        limit = self.limit
        return limit.error if limit.sizes else float(np.max([each.found.stderr for each in self.series]))

    @property
    def shortfall(self) -> str:
        """Why a finished target lacks its precision, if it does."""
        advice = size_to_add(self.limit, self.precision, self.found) if self.has_limit else ""
        if self.error <= self.precision:
            return advice
        for each in self.series:
            if each.given_up:
                return f"at N = {each.size}, {each.given_up}"
        if advice and all(each.is_open for each in self.series):
            return advice
        return f"no size may have more than {self.series[0].most_trials:,} trials"

    def next_stage(self) -> dict[int, list[Sample]]:
        """What to measure next at each size. It is empty once there is no more to do."""
        while True:
            if stage := self._first_blocks():
                return stage
            self.foreseen = self._allocation()
            stage = {each.size: each.advance(self._step(each)) for each in self.series if self._step(each)}
            if any(stage.values()):
                return {size: samples for size, samples in stage.items() if samples}
            if not stage and not self._add_size():  # otherwise a size was given up or added: plan again
                return {}

    def _add_size(self) -> bool:
        """Add the next size if only the sizes keep the limit from its precision. Returns whether it did."""
        limit, last = self.limit, self.series[-1]
        is_sound = all(each.is_open and not each.found.doubtful for each in self.series)
        is_wanting = self.has_limit and (limit.doubtful or not limit.error <= self.precision)
        if not (is_wanting and is_sound and self.spare_sizes):
            return False
        self.series.append(LoadSeries(self.spare_sizes.pop(0), last.most_trials, last.tolerance))
        return True

    def _first_blocks(self) -> dict[int, list[Sample]]:
        """Bring every size to its first error bar. The smallest goes first, and tells the others where."""
        stage, hint = {}, None
        for each in self.series:
            if not each.trials:
                stage[each.size] = each.start(hint)
            elif not each.is_ready and not each.given_up and (samples := each.advance(each.most_trials)):
                stage[each.size] = samples
            if each.size in stage and not hint:
                break
            hint = each if each.found.stderr > 0 else hint
        return stage

    def _step(self, series: LoadSeries) -> int:
        """The trials to have after the next stage, or 0 for no more. A long step stops short of the end."""
        final = self.foreseen.get(series.size, 0)
        if final <= series.trials or not series.is_open:
            return 0
        return max(final if final < 1.5 * series.trials else final * 3 // 4, series.trials + LEAST_STEP)

    def _allocation(self) -> dict[int, int]:
        """The trials that reach the precision with least work."""
        measured, limit = [each for each in self.series if each.is_ready], self.limit
        if not measured or (self.has_limit and self.spare_sizes and not limit.sizes):
            return {}
        sizes, trials, errors, loads = np.array(
            [(each.size, each.trials, each.found.stderr, each.found.load) for each in measured]
        ).T
        variances, most = errors**2 * trials, measured[0].most_trials
        allowed = np.full(len(sizes), self.precision * (LAXEST_SIZE if limit.sizes else 1))
        is_fitted = np.isin(sizes, limit.sizes)
        if limit.stderr <= self.precision < limit.error:
            # The form of the fit is what is unsure, and the worst-known sizes tell most about it.
            finest = max(FINEST_SIZE * self.precision, limit.systematic / HOPELESS)
            allowed[is_fitted] = max(0.8 * errors[is_fitted].max(), finest)
        allowed = np.minimum(allowed, COARSEST * loads)
        trials = np.where(errors > allowed, variances / (AIM * allowed) ** 2, trials).clip(FIRST_BLOCK, most)
        rounding = rounding_error(sizes, self.phi, loads[-1])[is_fitted]
        while limit.stderr > self.precision:  # add trials where they gain most
            errors = np.sqrt(variances / trials)[is_fitted]
            fit = fit_power(sizes[is_fitted], loads[is_fitted], errors, rounding, limit.power)
            gains = np.zeros(len(sizes))
            gains[is_fitted] = (fit.weights * errors) ** 2
            gains *= (trials < most) / (trials * [cost(each.size) for each in measured])
            if fit.stderr <= AIM * self.precision or not gains.any():
                break
            trials[gains.argmax()] = min(1.05 * trials[gains.argmax()], most)
        return {each.size: math.ceil(count) for each, count in zip(measured, trials, strict=True)}
