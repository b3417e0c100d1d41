"""The plug-ins of the stored runs, whose results must stay as they are."""

import numpy as np


def rule(weights, patterns, rng):
    return abs(weights) + 0.3 * rng.random(weights.size)


def positive_first(weights):
    return weights


def largest(weights):
    return abs(weights).max()


def zero_one(rng, size):
    while True:
        yield (rng.random((16, size)) < 0.5).astype(float)


def banded(size):
    return np.eye(size) + 0.4 * (np.eye(size, k=1) + np.eye(size, k=-1))


def power(weights, exponent):
    return weights**exponent
