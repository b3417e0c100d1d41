"""Exact critical counts, against brute force and against Cover's distribution."""

import numpy as np
import pytest

from simulate.common.weights import magnitude_order
from simulate.solver import Solution, UndecidedError, critical, max_margin
from simulate.solver.critical import fewest_weights, first_inseparable

ENSEMBLES = {
    "gaussian": np.asarray,
    "binary": np.sign,
    "ternary": lambda x: np.sign(x) * (np.abs(x) > 0.7),
    "biased": lambda x: x + 0.3,
    "scaled": lambda x: 1e6 * x * np.logspace(0, -4, x.shape[1]),
}


def instances(ensemble, loads):
    rng = np.random.default_rng(0)
    for inputs in [*rng.integers(1, 16, 40), 70]:
        yield ENSEMBLES[ensemble](rng.standard_normal((max(round(rng.uniform(*loads) * inputs), 1), inputs)))


@pytest.mark.parametrize("ensemble", ENSEMBLES)
def test_first_inseparable_against_brute_force(ensemble):
    for x in instances(ensemble, (1, 5)):
        expected = next((p for p in range(1, len(x) + 1) if not max_margin(x[:p]).separable), None)
        assert first_inseparable(x) == expected


@pytest.mark.parametrize("ensemble", ENSEMBLES)
def test_fewest_weights_against_brute_force(ensemble):
    for x in instances(ensemble, (0.3, 2.5)):
        dense, shuffled = max_margin(x), np.random.default_rng(1).permutation(x.shape[1])
        by_magnitude = magnitude_order(dense.weights) if dense.separable else shuffled
        for given, order in ((None, by_magnitude), (shuffled, shuffled)):
            separating = (k for k in range(1, len(order) + 1) if max_margin(x[:, order[:k]]).separable)
            assert fewest_weights(x, given) == next(separating, None)


def cover_residuals(samples, inputs):
    """Standard errors by which the mean misses 2N + 1, and the variance 2N."""
    values = samples - (2 * inputs + 1), (samples - samples.mean()) ** 2 - 2 * inputs
    return np.array([abs(v.mean()) / v.std() * np.sqrt(v.size) for v in values])


@pytest.mark.parametrize(("inputs", "trials"), [(3, 4000), (20, 3000), (64, 1500)])
def test_first_inseparable_has_covers_mean_and_variance(inputs, trials):
    rng = np.random.default_rng(inputs)
    samples = np.array(
        [first_inseparable(rng.standard_normal((3 * inputs + 40, inputs))) for _ in range(trials)]
    )
    assert np.all(cover_residuals(samples, inputs) < 3.5)
    assert (
        cover_residuals(samples, inputs + 1)[0] > 3.5
    )  # negative controls: a bias input, and a wider spread
    assert cover_residuals(samples + rng.normal(0, np.sqrt(inputs), trials), inputs)[1] > 3.5


def test_first_inseparable_takes_few_solves(monkeypatch):
    calls, rng = [], np.random.default_rng(0)
    monkeypatch.setattr(critical, "max_margin", lambda *given: calls.append(1) or max_margin(*given))
    assert all(first_inseparable(rng.standard_normal((300, 100))) for _ in range(40))
    assert len(calls) / 40 < 6


@pytest.mark.parametrize("threshold", [first_inseparable, fewest_weights])
def test_no_guess_is_made_when_undecided(monkeypatch, threshold):
    monkeypatch.setattr(critical, "max_margin", lambda *_: Solution(None, None, np.nan, None, "undecided"))
    with pytest.raises(UndecidedError, match="on 3 inputs"):
        threshold(np.eye(3))


@pytest.mark.parametrize("threshold", [first_inseparable, fewest_weights])
def test_nan_is_refused_even_beyond_the_threshold(threshold):
    with pytest.raises(ValueError, match="finite"):
        threshold([[1.0], [-1.0], [1.0], [np.nan]])


@pytest.mark.parametrize("order", [[0, 1], [0, 1, 1], [1, 2, 3], [0.0, 1.0, 2.0], [[0, 1, 2]]])
def test_the_order_must_be_a_permutation(order):
    with pytest.raises(ValueError, match="each of the 3 inputs once"):
        fewest_weights(np.eye(3), order)
