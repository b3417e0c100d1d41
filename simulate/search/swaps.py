"""Tabu search: a walk among supports of one size, each step of which swaps one input for another."""

import numpy as np

from simulate.common.arrays import Indices
from simulate.search.slack import Slack, SlackFit

TRIES = 3  # the most promising swaps, which are fitted exactly
BARRED = 5  # the most steps for which a dropped input may not return
SHIELDED = 2  # the most steps for which a new input may not leave
EMPHASIS = 0.1  # how fast a pattern that falls short gains importance
RECOVERY = 0.98  # the power that takes importances back toward 1


class Walk:
    """A walk from some fit, whose first `fixed` columns never move.

    Patterns that keep falling short gain importance, which pushes the walk out of local minima.
    """

    def __init__(self, slack: Slack, start: SlackFit, fixed: int, rng: np.random.Generator) -> None:
        self.slack = Slack(slack.columns, slack.importance.copy(), slack.ridge, slack.barrier)
        self.fit, self.fixed, self.rng = start, fixed, rng
        self.waits = np.zeros(len(slack.columns), np.intp)

    @property
    def chosen(self) -> Indices:
        """The columns where the walk stands, without the fixed ones."""
        return self.fit.support[self.fixed :]

    def step(self) -> float:
        """Make the best allowed swap, even if it is for the worse. Returns the work done."""
        fit, slack = self.fit, self.slack
        changes = slack.swap_changes(fit)[self.fixed :]
        closed = 1e30 * (self.waits > 0)  # a tabu gives way only when every swap is under one
        closed[fit.support] = np.inf
        changes = np.nan_to_num(changes, nan=1e30, posinf=1e30, neginf=1e30) + closed
        partners = changes.argmin(axis=1)
        best = changes[np.arange(len(partners)), partners] + 1e30 * (self.waits[self.chosen] > 0)
        trials: list[SlackFit] = []
        for place in np.argsort(best, kind="stable")[:TRIES]:
            if not trials or best[place] < 1e30:
                support, weights = fit.support.copy(), fit.weights.copy()
                support[self.fixed + place], weights[self.fixed + place] = partners[place], 0.0
                trials.append(slack.fit(support, weights))
        new = min(trials, key=lambda trial: trial.slack)
        moved = new.support != fit.support
        self.waits -= 1
        self.waits[fit.support[moved]] = self.rng.integers(1, BARRED + 1)
        self.waits[new.support[moved]] = self.rng.integers(0, SHIELDED + 1)
        slack.importance *= 1 + EMPHASIS * np.clip(new.shortfall, 0, 2)
        slack.importance **= RECOVERY
        self.fit = slack.fit(new.support, new.weights)
        size, short = len(fit.support), np.count_nonzero(fit.shortfall > 0)
        scoring = len(slack.columns) * (size * (short + size) / 20 + 10 * size + 2 * short)
        return float(150_000 + scoring + (self.fit.work + sum(trial.work for trial in trials)) / 2)
