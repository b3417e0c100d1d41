"""Counting masks: enumeration against a linear programme and Cover, and the sampler against enumeration."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.stats import chisquare

from simulate import max_margin
from simulate.search import count_masks
from simulate.search.chains import stores, walk
from theory.ceiling import mask_entropy

CONSTRAINTS = [(False, 0.0), (True, 0.0), (False, 0.3), (True, 0.2)]


@pytest.mark.parametrize("positive", [False, True])
def test_enumeration_agrees_with_a_linear_programme(positive):
    patterns = np.random.default_rng(3).standard_normal((6, 8)) + 0.3
    bounds = 0 if positive else None, None
    expected = sum(
        linprog(np.zeros(3), -patterns[:, mask], -np.ones(6), bounds=bounds).status == 0
        for mask in combinations(range(8), 3)
    )
    count = count_masks(patterns, 3, positive=positive)
    assert 0 < expected < math.comb(8, 3)
    assert (count.log_count, count.standard_error, count.exact) == (math.log(expected), 0, True)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(("positive", "margin"), CONSTRAINTS)
def test_the_samplers_verdicts_are_the_certified_solvers(positive, margin, binary):
    rng = np.random.default_rng(0)
    patterns = rng.standard_normal((round(20 / (1 + positive) / (1 + 2 * margin)), 40))
    patterns = np.sign(patterns) if binary else patterns
    masks = rng.random((400, 40)).argsort(axis=1)[:, :10].copy()
    expected = [max_margin(patterns[:, mask], positive=positive).margin > margin + 1e-12 for mask in masks]
    assert 0 < np.mean(expected) < 1
    assert list(stores(masks, patterns.T.copy(), max(margin, 1e-6), positive)) == expected


@pytest.mark.parametrize(("positive", "margin"), CONSTRAINTS)
def test_swaps_spread_evenly_over_the_masks_that_store(positive, margin):
    rng = np.random.default_rng(1)
    columns, margin = rng.standard_normal((9, 6)) + 0.2, max(margin, 1e-6)
    everything = np.array(list(combinations(range(9), 3)))
    good = everything[stores(everything, columns, margin, positive)]
    assert 5 < len(good) < 70

    def p_value(swaps):
        masks = np.repeat(good[:1], 2000, axis=0)
        walk(masks, columns, margin, positive, swaps, rng)
        visits = Counter(tuple(sorted(mask)) for mask in masks)
        assert set(visits) <= set(map(tuple, good))
        return chisquare([visits[tuple(mask)] for mask in good]).pvalue

    assert p_value(100) > 1e-3
    assert p_value(1) < 1e-6


@pytest.mark.parametrize(("positive", "margin"), CONSTRAINTS)
def test_the_sampler_agrees_with_enumeration_where_masks_are_rare(positive, margin):
    rng, misses = np.random.default_rng(2), []
    while len(misses) < 3:
        patterns = rng.standard_normal((round(18 / (1 + positive / 2) / (1 + 2 * margin)), 18))
        options = {"positive": positive, "margin": margin}
        exact = count_masks(patterns, 4, **options).log_count
        if 1 < exact < math.log(math.comb(18, 4) / 20):
            sampled = count_masks(patterns, 4, rng, exact=False, particles=200, runs=24, **options)
            assert sampled.standard_error < 0.1
            assert abs(sampled.log_count - (exact + math.log(2))) > 4 * sampled.standard_error
            misses.append((sampled.log_count - exact) / sampled.standard_error)
    assert np.abs(misses).max() < 4


def test_the_mean_count_is_covers_but_the_typical_count_is_lower():
    rng, size = np.random.default_rng(4), 40
    logs = [
        count_masks(rng.standard_normal((26, size)), 8, rng, particles=60, runs=2).log_count
        for _ in range(100)
    ]
    predicted = mask_entropy(26 / size, 0.2, size=size)
    shares = np.exp(np.array(logs) - size * predicted.bound)
    assert abs(shares.mean() - 1) < 4 * shares.std() / 10
    error = np.std(logs) / 10
    assert abs(np.mean(logs) - size * predicted.entropy) < 4 * error
    assert abs(np.mean(logs) - size * predicted.bound) > 4 * error


def test_no_mask_and_every_mask():
    rng = np.random.default_rng(0)
    patterns = rng.standard_normal((3, 30))
    assert count_masks(patterns, 10, rng).log_count == pytest.approx(math.log(math.comb(30, 10)))
    for hopeless in (np.vstack([patterns, -patterns[0]]), np.zeros((3, 30))):
        assert count_masks(hopeless, 2).log_count == -math.inf
        sampled = count_masks(hopeless, 5, rng, particles=20)
        assert sampled.log_count == -math.inf
        assert math.isnan(sampled.standard_error)


def test_the_units_of_the_patterns_do_not_matter():
    rng = np.random.default_rng(5)
    patterns = rng.standard_normal((12, 16))
    rescaled = patterns * np.logspace(-4, 4, 16) * np.logspace(-4, 4, 12)[:, None]
    sampled = count_masks(rescaled, 4, rng, exact=False, particles=200, runs=24)
    assert abs(sampled.log_count - count_masks(patterns, 4).log_count) < 4 * sampled.standard_error < 0.4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kept": 0}, "kept"),
        ({"kept": 31}, "kept"),
        ({"kept": 10}, "needs an rng"),
        ({"kept": 2, "particles": 5}, "particles"),
        ({"kept": 2, "runs": 1}, "runs"),
        ({"kept": 2, "margin": -1}, "margin"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        count_masks(np.ones((3, 30)), **options)
