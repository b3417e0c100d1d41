"""One curve at one size: finding its transition, and then the two loads that measure it best."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression, minimize
from scipy.special import log_ndtr

from simulate.capacity import LOST, Crossing, half_load
from simulate.common import Floats

LADDER = (0.3, 0.6, 1.2, 2.4)  # the first loads to try, if no smaller size gives a hint
HIGHEST_LOAD = 20
SCOUTS = 12  # trials at each load, until the transition is bracketed
MOST_MISSES = 5
NOISE = 1.15  # T trials at two loads find the centre to within NOISE/√T widths


@dataclass
class Series:
    """Loads are counted in patterns here, and so are the transition's ``centre`` and ``width``.

    Attributes
    ----------
    fixed_trials
        The most that the study's fixed grids give to a load of this curve. The pair must end with more, since
        the tables read the capacity from the best-sampled loads.
    planned
        The trials asked for at each load. No other result is looked at, even if it is stored.
    pair, trials
        The two loads that measure the transition, and their trials: 0 while it is sought.
    pending
        How many of those are in the stage under way.
    misses
        Stages in a row in which the pair alone gave no error bar. What is ``found`` then leans on loads with
        few trials, and its error is too small to stop on.
    given_up
        Why it cannot be measured.
    """

    size: int
    most_trials: int
    fixed_trials: int = 0
    planned: dict[int, int] = field(default_factory=dict)
    pair: tuple[int, int] = (0, 0)
    trials: int = 0
    pending: int = 0
    centre: float = math.nan
    width: float = math.nan
    found: Crossing = field(default_factory=Crossing)
    given_up: str = ""
    misses: int = 0
    _to_scout: Iterable[float] = ()

    @property
    def is_located(self) -> bool:
        return math.isfinite(self.centre)

    @property
    def stderr(self) -> float:
        return self.found.load.stderr

    def scout(self, hint: "Series | None") -> dict[int, int]:
        """Plan a few trials at loads that should bracket the transition, starting from a smaller size's."""
        loads = self._to_scout
        if not self.planned and hint:
            ratio = self.size / hint.size
            step = math.exp(min(1.3 * hint.width / hint.centre / math.sqrt(ratio), 0.5))
            loads = [hint.centre * ratio * step**power for power in (-1, 0, 1)]
        elif not self.planned:
            loads = [load * self.size for load in LADDER]
        return self._plan([max(1, round(load)) for load in loads], min(SCOUTS, self.most_trials))

    def measure(self, trials: int, final: int) -> dict[int, int]:
        """Plan more trials, at a new pair of loads unless the old one will do. ``final`` are foreseen."""
        below, above = (self.centre - self.pair[0]) / self.width, (self.pair[1] - self.centre) / self.width
        encloses = self.stderr > 0 and min(below, above) > 2.5 * NOISE / math.sqrt(trials)
        if not encloses or below * above > 2 * self._half_gap(trials) ** 2:
            safe = NOISE * (2.5 / math.sqrt(trials) + 1.5 / math.sqrt(self.trials or SCOUTS))
            half = self.width * min(max(self._half_gap(final), safe), 0.8)
            low = max(1, math.floor(self.centre - half))
            self.pair = low, max(low + 1, math.ceil(self.centre + half))
        self.trials, self.pending = trials, trials - min(self.planned.get(count, 0) for count in self.pair)
        return self._plan(self.pair, trials)

    def measure_anew(self) -> dict[int, int]:
        """Plan twice the trials, at a new pair of loads."""
        self.pair, trials = (0, 0), min(2 * self.trials, self.most_trials)
        return self.measure(trials, trials)

    def look(self, stored: pd.DataFrame) -> None:
        """Take in the `verdicts`, once all that was planned is stored."""
        counts, self.pending = sorted(self.planned), 0
        table = stored[counts].where(stored.index.to_numpy()[:, None] < [*map(self.planned.get, counts)])
        table = table.dropna(how="all")
        wins, losses = ((table == verdict).sum().to_numpy(float) for verdict in (1, 0))
        if (table == LOST).any(axis=1).mean() > 0.5:
            self.given_up = "most of its trials raised an error or were undecided"
        elif self.trials or self._is_bracketed(counts, wins, losses):
            self.centre, self.width = _fit(np.array(counts, float), wins, losses)
        if self.trials:
            best = [count for count in counts if self.planned[count] >= self.trials]
            self.found = half_load(table[best], self.size)
            self.misses = 0 if self.stderr > 0 else self.misses + 1
            if self.misses:
                self.found = half_load(table, self.size, aimed=True)
            if self.misses == MOST_MISSES:
                self.given_up = self.found.note or "its transition is too sharp for an error bar"

    def _plan(self, counts: Iterable[int], trials: int) -> dict[int, int]:
        asked = dict.fromkeys(counts, trials)
        self.planned |= asked
        return asked

    def _half_gap(self, trials: int) -> float:
        """In widths. Wider is more efficient, but the curve's skew, about 3/√P, then biases the line."""
        return float(min(0.7, 0.65 * (self.centre / trials) ** 0.25))

    def _is_bracketed(self, counts: list[int], wins: Floats, losses: Floats) -> bool:
        """If not, choose where to look next: further out, or inside a bracket that is too wide."""
        tried = (wins + losses).clip(0.1)
        share = isotonic_regression(wins / tried, weights=tried, increasing=False).x
        after = int((share > 0.5).sum())
        first, last = counts[0], counts[-1]
        span = min(max(last / first, 1.05), 2)
        if after == 0:
            self.given_up = "even one pattern fails in half of the trials" * (first == 1)
            self._to_scout = [min(first / span**power, first - 1) for power in (0.5, 1.5)]
        elif after == len(counts):
            highest = HIGHEST_LOAD * self.size
            self.given_up = f"success stays above 50% up to α = {HIGHEST_LOAD}" * (last >= highest)
            self._to_scout = [min(max(last * span**power, last + 1), highest) for power in (0.5, 1.5)]
        else:
            low, gap = counts[after - 1], counts[after] - counts[after - 1]
            if gap == 1 or (gap <= 2 * math.sqrt(low) and share[after - 1] - share[after] < 0.8):
                return True
            self._to_scout = [low + gap / 3, low + 2 * gap / 3]
        return False


def _fit(counts: Floats, wins: Floats, losses: Floats) -> tuple[float, float]:
    """The centre and width of a normal curve through the results. They choose loads, and are not reported.

    A weak pull of the width toward √P keeps it finite when the results look like a step.
    """
    start = counts[np.cumsum(losses - wins).argmin()]
    unit = math.sqrt(start)

    def cost(x: Floats) -> float:
        deviates = (start + x[0] * unit - counts) / (unit * np.exp(x[1]))
        return float(x[1] ** 2 - wins @ log_ndtr(deviates) - losses @ log_ndtr(-deviates))

    bounds = [((counts[0] / 2 - start) / unit, (2 * counts[-1] - start) / unit), (-4, 4)]
    shift, log_width = minimize(cost, [0.0, 0.0], method="L-BFGS-B", bounds=bounds).x
    # Rounded, so that another machine's last digits choose the same loads.
    return round(float(start + shift * unit), 1), round(unit * math.exp(log_width), 2)
