"""A start is only a hint."""

import numpy as np
import pytest

from simulate.common.weights import magnitude_order
from simulate.solver import max_margin


def assert_same(warm, cold):
    assert warm.separable is cold.separable is not None
    if cold.separable:
        assert np.linalg.norm(warm.weights - cold.weights) <= 1e-10 * np.linalg.norm(cold.weights)


@pytest.mark.parametrize("ensemble", [np.asarray, np.sign])
@pytest.mark.parametrize("inputs", [10, 50, 64, 200])
def test_along_prefixes_in_both_directions(inputs, ensemble):
    patterns = ensemble(np.random.default_rng(inputs).standard_normal((3 * inputs, inputs)))
    counts, start = [round(load * inputs) for load in np.arange(0.5, 3.0, 0.15)], None
    for count in counts + counts[::-1]:
        warm = max_margin(patterns[:count], start)
        assert_same(warm, max_margin(patterns[:count]))
        start = warm.certificate


@pytest.mark.parametrize("ensemble", [np.asarray, np.sign])
@pytest.mark.parametrize("inputs", [50, 300])
def test_along_rounds_of_pruning(inputs, ensemble):
    patterns = ensemble(np.random.default_rng(inputs).standard_normal((inputs, inputs)))
    warm, rounds = max_margin(patterns), 0
    while warm.separable:
        patterns = patterns[:, magnitude_order(warm.weights)[: round(0.85 * patterns.shape[1])]]
        warm, rounds = max_margin(patterns, warm.certificate), rounds + 1
        assert_same(warm, max_margin(patterns))
    assert rounds > 5


@pytest.mark.parametrize("count", [40, 140, 240])
@pytest.mark.parametrize(
    "start",
    [[], [1], np.zeros(500), np.ones(500), -np.ones(99), [np.nan, np.inf, 1.0], np.logspace(-320, 308, 100)],
    ids=["empty", "short", "zero", "long", "negative", "not finite", "extreme"],
)
def test_a_useless_start_is_harmless_and_unchanged(start, count):
    patterns, before = np.random.default_rng(0).standard_normal((count, 80)), np.array(start)
    assert_same(max_margin(patterns, start), max_margin(patterns))
    np.testing.assert_array_equal(start, before)


def test_with_a_tiny_margin():
    rng = np.random.default_rng(0)
    patterns = np.c_[rng.standard_normal((300, 79)), np.full(300, 1e-8)]
    patterns = patterns @ np.linalg.qr(rng.standard_normal((80, 80)))[0]
    assert_same(max_margin(patterns, max_margin(patterns[:250]).certificate), max_margin(patterns))
