"""Non-negative weights and a free threshold, with the degenerate cases that sparse tasks make common."""

import math

import numpy as np
import pytest

from simulate.solver import fast, max_margin, solve
from simulate.solver.lifting import Reached

each_constraint = pytest.mark.parametrize(("positive", "free"), [(True, False), (False, True), (True, True)])

INPUTS = {
    "gaussian": lambda rng, x: x,
    "±1": lambda rng, x: np.sign(x),
    "0/1": lambda rng, x: (x > 0.8) / 0.4,
    "very sparse": lambda rng, x: 1.0 * (x > 1.9),
    "duplicate rows": lambda rng, x: 1.0 * (x > 0)[rng.integers(len(x), size=len(x))],
    "never and always active": lambda rng, x: np.c_[x > 0.5, np.zeros(len(x)), np.full(len(x), 0.1)],
    "common offset": lambda rng, x: x + 100,
    "scaled columns": lambda rng, x: x * 10.0 ** rng.uniform(-4, 4, x.shape[1]),
}


def task(rng, inputs, positive, free, rate=0.5):
    labels = np.where(rng.random(len(inputs)) < rate, 1.0, -1.0)
    return labels[:, None] * inputs, {"positive": positive, "threshold": labels if free else None}


@each_constraint
@pytest.mark.parametrize("family", INPUTS)
def test_every_verdict_is_proven(assert_proven, family, positive, free):
    rng = np.random.default_rng(0)
    for size in (1, 2, 3, 7, 24, 72):
        for load in np.linspace(0.3, 3.0, 12):
            inputs = INPUTS[family](rng, rng.standard_normal((math.ceil(load * size), size)))
            patterns, asked = task(rng, inputs, positive, free, rng.choice([0.1, 0.5]))
            assert_proven(patterns, max_margin(patterns, **asked), **asked)


@each_constraint
@pytest.mark.parametrize("family", ["gaussian", "0/1"])
def test_large_problems_need_no_fallback_and_ignore_the_start(assert_proven, family, positive, free):
    rng, start = np.random.default_rng(1), None
    everything, asked = task(rng, INPUTS[family](rng, rng.standard_normal((500, 200))), positive, free)
    labels = asked["threshold"]
    for count in (100, 105, 190, 200, 380, 400, 500, 100):
        patterns, asked["threshold"] = everything[:count], labels[:count] if free else None
        cold, warm = max_margin(patterns, **asked), max_margin(patterns, start, **asked)
        assert_proven(patterns, warm, **asked)
        assert {cold.method, warm.method} <= {"sweeps", "active-set"}
        assert warm.margin == pytest.approx(cold.margin, rel=1e-9)
        if cold.separable:
            np.testing.assert_array_equal(warm.weights == 0, cold.weights == 0)
        start = warm.certificate


@pytest.mark.parametrize("positive", [False, True])
def test_the_mean_input_does_not_drown_short_patterns(assert_proven, positive):
    rng = np.random.default_rng(0)
    for count in range(5, 45):
        inputs = rng.standard_normal((count, 12)) * 10.0 ** rng.uniform(-6, 6, (count, 1))
        patterns, asked = task(rng, inputs, positive, True)
        assert_proven(patterns, max_margin(patterns, **asked), **asked)


@pytest.mark.parametrize("size", [40, 400])
def test_about_half_of_the_positive_weights_are_exactly_zero(size):
    patterns = np.random.default_rng(0).standard_normal((size // 2, size))
    solution = max_margin(patterns, positive=True)
    np.testing.assert_array_equal(solution.weights == 0, solution.certificate @ patterns < 0)
    assert abs(np.mean(solution.weights == 0) - 0.5) < 3 * 0.5 / math.sqrt(size)


@pytest.mark.parametrize("size", [0, 3])
@pytest.mark.parametrize("label", [-1, 1])
def test_the_threshold_alone_stores_equal_labels(label, size):
    solution = max_margin(np.ones((4, size)), threshold=[label] * 4)
    assert (solution.separable, solution.margin, solution.threshold) == (True, math.inf, label)
    np.testing.assert_array_equal(solution.weights, np.zeros(size))


@each_constraint
@pytest.mark.parametrize("size", [0, 3])
def test_without_inputs_two_classes_are_inseparable(assert_proven, size, positive, free):
    patterns, asked = np.zeros((3, size)), {"positive": positive, "threshold": [1, 1, -1] if free else None}
    solution = max_margin(patterns, **asked)
    assert solution.separable is False
    assert_proven(patterns, solution, **asked)


def test_the_threshold_stores_a_zero_pattern_and_an_idle_input_is_silent():
    solution = max_margin([[0.0, 0.0, 0.3], [2.0, 0.0, -0.3]], threshold=[-1, 1])
    assert (solution.margin, solution.threshold) == pytest.approx((1.0, -1.0))
    assert solution.weights.tolist() == [pytest.approx(1.0), 0.0, 0.0]
    assert max_margin([[0.0], [-2.0]], positive=True, threshold=[1, -1]).separable is False


@each_constraint
@pytest.mark.parametrize("count", [8, 60])
def test_the_fallbacks_keep_the_constraints(monkeypatch, assert_proven, count, positive, free):
    def lost(problem, start=None):
        return None, Reached(*(np.full_like(part, np.nan) for part in fast.solve_fast(problem)[1]))

    monkeypatch.setattr(solve, "solve_fast", lost)
    rng = np.random.default_rng(0)
    patterns, asked = task(rng, rng.standard_normal((count, 16)), positive, free)
    solution = max_margin(patterns, **asked)
    assert solution.method == ("orthogonal" if count == 8 else "equilibrated")
    assert_proven(patterns, solution, **asked)


@pytest.mark.parametrize("threshold", [True, [1], [1, 0], [1, np.nan], [[1, -1]], ["a", "b"], [True, False]])
def test_a_threshold_must_be_the_labels(threshold):
    with pytest.raises(ValueError, match="threshold must hold"):
        max_margin(np.eye(2), threshold=threshold)


@pytest.mark.parametrize("labels", [[1, 1], [1, -1]])
def test_patterns_must_be_finite_with_a_threshold_too(labels):
    with pytest.raises(ValueError, match="finite"):
        max_margin([[1.0], [np.inf]], threshold=labels)
