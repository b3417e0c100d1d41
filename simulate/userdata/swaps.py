"""The search for features of low soft-margin loss, where separating the patterns is not the aim."""

import numpy as np

from simulate.common.arrays import Floats, Indices
from simulate.common.weights import TIE_DECIMALS
from simulate.search.slack import Slack

WORK = 1e10  # multiplications at unit effort
TRIES = 30  # the most promising swaps, which are fitted exactly until one helps


def swapped(patterns: Floats, costs: Floats, features: Indices, protected: int, effort: float) -> Indices:
    """Swap one feature for another for as long as that lowers the least |w|²/2 + Σ cost · (1 − x·w)₊².

    The last ``protected`` columns are always used, and are neither among ``features`` nor in the result.
    """
    (count, width), size = patterns.shape, len(features) + protected
    scoring, work = width * size * (count + size), effort * WORK
    if work < scoring:
        return features
    slack = Slack(np.ascontiguousarray(patterns.T), costs, np.full(width, 0.5), np.zeros(width))
    best = slack.fit(np.append(features, np.arange(width - protected, width)), np.zeros(size))
    while (work := work - scoring) >= 0:
        # Rounded, so that the index decides between copies of a feature, and not their units.
        changes = (slack.swap_changes(best)[: len(features)] / best.slack).round(TIE_DECIMALS)
        changes[:, best.support] = np.inf
        tries = min(TRIES, len(features) * (width - size))
        for swap in np.argsort(changes, axis=None, kind="stable")[:tries]:
            support, weights = best.support.copy(), best.weights.copy()
            support[swap // width], weights[swap // width] = swap % width, 0.0
            fit = slack.fit(support, weights)
            work -= fit.work
            if fit.slack < best.slack * (1 - 1e-9):
                best = fit
                break
        else:
            break
    return np.sort(best.support[: len(features)])
