"""The search at one size of support, in rounds of annealing and swapping.

Work is counted from the sizes of the arrays, in units of about a nanosecond on a current processor.
"""

import math

import numpy as np

from simulate.common.arrays import Floats, Indices
from simulate.search.annealing import Annealer
from simulate.search.goal import Goal
from simulate.search.slack import Slack, SlackFit
from simulate.search.swaps import Walk
from simulate.solver import max_margin

SWAPPING = 0.5  # the work of a round's swaps, relative to its annealing
STEPS = 3000  # the longest annealing: many short ones beat a few long ones
POLISH = 8  # the swaps from each promising support
POLISHED = 0.35  # it is promising if among this share of the annealed ones, by slack,
RIVAL = 1.3  # and within this factor of the best


def unit_work(goal: Goal) -> float:
    """The work of effort 1: in proportion to the matrix up to 500 × 400, and to its square root beyond."""
    share = goal.patterns.size / 200_000
    return 1.5e9 * min(share, math.sqrt(share))


class Searcher:
    """What the searches on one goal share."""

    def __init__(self, goal: Goal, rng: np.random.Generator) -> None:
        self.goal, self.rng, self.columns = goal, rng, goal.conditioned()
        inputs = goal.patterns.shape[1]
        self.fixed = np.concatenate([goal.protected, np.arange(inputs, len(self.columns))])
        self.annealer = Annealer.of(self.columns[:inputs], goal.labels, goal.protected, goal.positive)
        dense = max_margin(self.columns[:inputs].T, None, goal.positive, goal.labels).margin
        # The slack tells apart margins of about this size.
        self.resolution = max(min(dense / 8, 0.05) if dense > 1e-5 else 1e-6, goal.margin / goal.unit() / 2)

    def search(self, start: Indices, work: float) -> Indices | None:
        """As many columns as in `start` that meet the goal, or None."""
        goal, kept, fixed = self.goal, len(start), len(self.fixed)
        count, inputs = goal.patterns.shape
        slack = self._slack(kept)
        steps = min(STEPS, 8 * inputs)
        annealing = 200_000 + steps * (200 + 4 * inputs + (min(2 * kept, count) * inputs + kept * count) / 25)
        judging = 100_000 + count * kept * (10 + kept / 20)
        work = min(work, 1e6 * math.comb(len(goal.candidates), min(kept, len(goal.candidates) - kept, 20)))
        best = self._fit(slack, start, np.zeros(inputs))
        walk, credit = Walk(slack, best, fixed, self.rng), 0.0
        slacks: list[float] = []
        while work > 0:
            fit = self._fit(slack, *self.annealer.run(kept, steps, self.rng))
            if goal.met_on(fit.support[fixed:]):
                return fit.support[fixed:]
            work -= annealing + judging + fit.work / 2
            credit += max(SWAPPING * annealing, 5e6)
            slacks.append(fit.slack)
            fresh = Walk(slack, fit, fixed, self.rng)
            if fit.slack < best.slack:
                best, walk = fit, fresh
            # Most of a walk's gain comes in its first steps. The best start's walk gets what is left.
            promising = fit.slack <= min(np.quantile(slacks, POLISHED), RIVAL * best.slack)
            polish = POLISH if promising else 0
            while work > 0 and (polish > 0 or credit > 0):
                walker = fresh if polish > 0 else walk
                spent = walker.step() + judging
                credit, work, polish = credit - spent, work - spent, polish - 1
                if goal.met_on(walker.chosen):
                    return walker.chosen
        return None

    def _slack(self, kept: int) -> Slack:
        count, inputs = self.goal.patterns.shape
        ridge, barrier = np.full(len(self.columns), 1e-9), np.zeros(len(self.columns))
        ridge[:inputs] = kept * self.resolution**2
        barrier[:inputs] = 100.0 * count * self.goal.positive
        return Slack(self.columns, np.ones(count), ridge, barrier)

    def _fit(self, slack: Slack, chosen: Indices, guess: Floats) -> SlackFit:
        support = np.concatenate([self.fixed, chosen])
        return slack.fit(support, np.append(guess, 0.0)[support])
