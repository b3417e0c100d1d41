"""One curve at one size: finding its first fall, and then measuring each trial at one load close to it."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from simulate.capacity.crossing import CLEAR, Crossing, bend
from simulate.capacity.outcomes import LOST, capacity_at_size

LADDER = (0.3, 0.6, 1.2, 2.4)  # the first loads to try, if no smaller size gives a hint
HIGHEST_LOAD = 32
MOST_ENTRIES = 10**7  # of the patterns, at a load that is tried only to see whether success recovers
SCOUTS = 12  # the first trials, which are measured at every load that is tried in the search
FIRST_BLOCK, GROWTH = 80, 3  # the later ones come in blocks that end at 80, 240, 720, …
MOST_BLIND = 2000  # trials without an error bar
MOST_LOOKS = 500  # a load of the search with fewer trials may get four times as many
FAR = 1.3  # a ratio of loads
CLEARANCE = 2.5  # the least distance from the crossing to a block's loads, in the errors at the block's end
FIRST_CLEARANCE = 5  # that of the first block, which must also give the slope
BIAS = 0.1  # in the same unit: the bias that a greater distance may cause
WIDEST_HALF = 0.12  # the greatest distance, in the logarithm of the load


class Sample(NamedTuple):
    """Some trials, to be measured with this many patterns."""

    patterns: int
    trials: range


@dataclass
class LoadSeries:
    """The loads and trials that are planned for one curve at one size, and the crossing that they give.

    After the search, trials come in blocks. A block has two loads, one for its even trials and one for its
    odd ones. They depend on the earlier blocks and not on the precision, so a finer run reuses every trial.

    Attributes
    ----------
    planned
        All that was asked for. No other result is looked at, even if it is stored.
    highest
        No load above this is tried.
    trials
        How many trials are planned.
    given_up
        Why the curve cannot be measured.
    """

    size: int
    most_trials: int
    tolerance: float = 0.0
    planned: list[Sample] = field(default_factory=list)
    highest: float = HIGHEST_LOAD
    trials: int = 0
    found: Crossing = field(default_factory=Crossing)
    given_up: str = ""
    _scouted: dict[int, int] = field(default_factory=dict)  # the trials at each count of the search
    _shares: dict[int, float] = field(default_factory=dict)  # and the mean outcome there
    _is_first: bool = False
    _pair: tuple[int, int] = (0, 0)
    _block_end: int = SCOUTS

    @property
    def is_open(self) -> bool:
        """Whether it may have more trials."""
        return not self.given_up and self.trials < self.most_trials

    @property
    def is_ready(self) -> bool:
        """Whether it has an error bar that a plan can rest on."""
        return self.trials >= FIRST_BLOCK and self.found.stderr > 0

    def start(self, hint: "LoadSeries | None") -> list[Sample]:
        """Plan the first loads: about the crossing of a smaller size, or else a ladder."""
        self._is_first, self.trials = hint is None, min(SCOUTS, self.most_trials)
        loads: tuple[float, ...] = LADDER
        if hint:
            step = math.exp(min(0.9 * hint._scatter * math.sqrt(hint.size / self.size), 0.3))
            loads = hint.found.load / 2, hint.found.load / step, hint.found.load * step
        return self._scout(loads)

    def advance(self, trials: int) -> list[Sample]:
        """Plan more of the search if it is not over, or else up to this many trials within one block."""
        if samples := self._second_looks() or self._scout(self._next_loads()):
            return samples
        patience = FIRST_BLOCK if self.tolerance else MOST_BLIND  # a mean needs few trials to show its slope
        if self.found.bracket[0] == 0:
            self.given_up = "even one pattern is too many"
        elif self.found.bracket[1] == math.inf:
            self.given_up = f"it lies above α = {self.highest:.3g}"
        elif self.is_ready and not self.found.influence.any():
            self.given_up = "all of its trials fail at the same load, so more of them would not help"
        elif math.isnan(self.found.bracket[0]) or (self.trials > patience and not self.is_ready):
            self.given_up = self.found.note
        if not self.is_open:
            return []
        if self.trials == self._block_end:
            self._block_end = max(FIRST_BLOCK, GROWTH * self.trials)
            self._pair = self._next_pair()
        first, self.trials = self.trials, min(trials, self._block_end, self.most_trials)
        starts = range(first, min(first + 2, self.trials))
        samples = [Sample(self._pair[start % 2], range(start, self.trials, 2)) for start in starts]
        self.planned += samples
        return samples

    def look(self, stored: pd.DataFrame) -> None:
        """Take in the `outcomes`, once all that was planned is stored."""
        counts = sorted({sample.patterns for sample in self.planned})
        values = np.full((max(sample.trials.stop for sample in self.planned), len(counts)), np.nan)
        known = stored.reindex(index=range(len(values)), columns=counts).to_numpy(float)
        for patterns, trials in self.planned:
            place = slice(trials.start, trials.stop, trials.step), counts.index(patterns)
            values[place] = known[place]
        self.found = capacity_at_size(pd.DataFrame(values, columns=counts), self.size, self.tolerance)
        self._shares = dict(zip(counts, np.nanmean(values.clip(0), axis=0).tolist(), strict=True))
        if not self.tolerance and (values == LOST).any(axis=1).mean() > 0.5:
            self.given_up = "most of its trials raised an error or were undecided"

    @property
    def _scatter(self) -> float:
        """The relative error of the load that one trial would give."""
        scatter = self.found.stderr / self.found.load * math.sqrt(self.trials)
        if self.trials > SCOUTS:
            return scatter
        return max(scatter, 1.25 / math.sqrt(self.found.load * self.size))  # few trials can look like a step

    def _share(self, load: float) -> float:
        return self._shares[round(load * self.size)]

    def _scout(self, loads: tuple[float, ...]) -> list[Sample]:
        counts = {max(1, round(min(load, self.highest) * self.size)) for load in loads} - self._scouted.keys()
        return [self._sample(count, SCOUTS) for count in sorted(counts)]

    def _sample(self, count: int, trials: int) -> Sample:
        self._scouted[count] = min(trials, self.most_trials)
        self.planned.append(Sample(count, range(self._scouted[count])))
        return self.planned[-1]

    def _second_looks(self) -> list[Sample]:
        """More trials at loads that are far from the crossing and still near 50%, as on a flat curve."""
        if self.tolerance:
            return []
        low, high = self.found.bracket
        samples = []
        for count, trials in [*self._scouted.items()]:
            load, excess = count / self.size, self._shares[count] - 0.5
            is_unclear = abs(excess) < CLEAR * 0.5 / math.sqrt(trials)
            may_recover = excess > 0 and math.isnan(self.found.recovery)
            matters = FAR * load < low or (FAR * high < load and (may_recover or not load > self.found.high))
            if is_unclear and matters and trials < min(MOST_LOOKS, self.most_trials):
                samples.append(self._sample(count, 4 * trials))
        return samples

    def _next_loads(self) -> tuple[float, ...]:
        """Where the search goes on: further out, or inside a bracket that is too wide."""
        counts, (low, high) = sorted(self._scouted), self.found.bracket
        loads = []
        if low == 0 or (not self.tolerance and self._shares[counts[0]] < 0.8):
            loads.append(min(counts[0] / self.size, high) / 2)
        if high == math.inf:
            loads.append(low * min(max(low * self.size / counts[max(len(counts) - 2, 0)], 1.05) ** 1.5, 2))
        elif low > 0 and (high > FAR * low or self._share(low) - self._share(high) > 0.6):
            loads += [low * (high / low) ** share for share in (1 / 3, 2 / 3)]
        may_recover = any(self._shares[count] for count in counts[-2:]) and math.isnan(self.found.recovery)
        is_cheap = self._is_first and 2 * counts[-1] * self.size <= MOST_ENTRIES
        if may_recover and is_cheap and not self.tolerance:
            loads.append(2 * counts[-1] / self.size)
        return tuple(loads)

    def _next_pair(self) -> tuple[int, int]:
        """Far enough apart to enclose the crossing and give its slope, and close enough to have no bias."""
        low, high = self.found.bracket
        centre = self.found.load if self.found.load > 0 else math.sqrt(low * high)
        half = WIDEST_HALF
        if self.found.stderr > 0:
            error = self._scatter / math.sqrt(self._block_end)
            clearance = CLEARANCE if self.trials > SCOUTS else FIRST_CLEARANCE
            harmless = math.sqrt(BIAS * error / bend(1 / self._scatter))
            half = min(max(clearance * error, harmless), WIDEST_HALF)
        most = round(self.highest * self.size)
        below = max(1, min(round(centre * self.size * math.exp(-half)), most - 1))
        return below, max(below + 1, min(round(centre * self.size * math.exp(half)), most))
