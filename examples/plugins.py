"""A learner, a pruning rule and a pattern ensemble. ``plugins.toml`` uses all three."""

import numpy as np

CORRELATION = 0.3
UPDATES = 2000


def minover(patterns, rng):
    """A learner: keep adding the pattern with the least field to the weights, until all are right."""
    weights = patterns[rng.integers(len(patterns))].copy()
    for _ in range(UPDATES):
        fields = patterns @ weights
        if fields.min() > 0:
            return weights
        weights += patterns[fields.argmin()]
    return None


def hebbian_support(weights, patterns):
    """A pruning rule: a weight is as important as its contribution to the mean field."""
    return weights * patterns.mean(axis=0)


def correlated(rng, size):
    """An ensemble: Gaussian inputs that share one common factor in each pattern."""
    while True:
        common, own = rng.standard_normal(), rng.standard_normal(size)
        yield np.sqrt(CORRELATION) * common + np.sqrt(1 - CORRELATION) * own
