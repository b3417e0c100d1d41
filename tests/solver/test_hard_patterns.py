"""Degenerate and ill-conditioned patterns, at sizes that take each path."""

import numpy as np
import pytest

from simulate.solver import max_margin

SIZES = [1, 2, 7, 24, 72]


def rotation(rng, inputs):
    return np.linalg.qr(rng.standard_normal((inputs, inputs)))[0]


def decades(rng, spread, shape):
    return 10.0 ** rng.uniform(-spread, spread, shape)


def duplicated(rng, x):
    return x[rng.integers(len(x), size=2 * len(x))]


def low_rank(rng, x):
    rank = (x.shape[1] + 1) // 2
    return x[::2, :rank] @ rng.standard_normal((rank, x.shape[1]))


FAMILIES = {
    "gaussian": lambda rng, x: x,
    "binary": lambda rng, x: np.sign(x),
    "ternary": lambda rng, x: np.sign(x) * (np.abs(x) > 0.8),
    "sparse": lambda rng, x: x * (rng.random(x.shape) < 0.25),
    "duplicated": duplicated,
    "nearly duplicated": lambda rng, x: (
        duplicated(rng, x) + 1e-9 * rng.standard_normal((2 * len(x), x.shape[1]))
    ),
    "low rank": low_rank,
    "repeated and zero columns": lambda rng, x: np.hstack([x, x, 0 * x]),
    "correlated": lambda rng, x: x * np.logspace(0, -6, x.shape[1]) @ rotation(rng, x.shape[1]),
    "common offset": lambda rng, x: (x + 5) * rng.choice([-1, 1], (len(x), 1)),
    "scaled columns": lambda rng, x: x * decades(rng, 6, x.shape[1]),
    "scaled rows": lambda rng, x: x * decades(rng, 6, (len(x), 1)),
    "scaled both ways": lambda rng, x: x * decades(rng, 6, x.shape[1]) * decades(rng, 6, (len(x), 1)),
}


@pytest.mark.parametrize("inputs", SIZES)
@pytest.mark.parametrize("family", FAMILIES)
def test_every_verdict_is_proven(assert_proven, family, inputs):
    rng = np.random.default_rng(inputs)
    for load in np.linspace(0.4, 3.0, 8 if inputs > 30 else 20):
        patterns = FAMILIES[family](rng, rng.standard_normal((max(round(load * inputs), 1), inputs)))
        assert_proven(patterns, max_margin(patterns))


@pytest.mark.parametrize("inputs", [2, 10, 90])
@pytest.mark.parametrize("margin", [1e-2, 1e-5, 1e-8, 1e-10])
def test_a_planted_margin_is_found(assert_proven, margin, inputs):
    """Patterns that surround the origin in a hyperplane, moved off it by the margin."""
    rng = np.random.default_rng(0)
    patterns = rng.standard_normal((3 * inputs, inputs))
    patterns[-1] = -patterns[:-1].mean(axis=0)
    patterns[:, -1] = margin
    patterns = patterns @ rotation(rng, inputs)
    solution = max_margin(patterns)
    assert_proven(patterns, solution)
    assert solution.margin == pytest.approx(margin, rel=1e-9, abs=1e-14)


@pytest.mark.parametrize("inputs", SIZES)
@pytest.mark.parametrize("factor", [0.0, -1.0, -1e-6])
def test_a_zero_or_opposite_row_is_inseparable(assert_proven, factor, inputs):
    patterns = np.random.default_rng(0).standard_normal((inputs, inputs))
    patterns = np.vstack([patterns, factor * patterns[0]])
    solution = max_margin(patterns)
    assert solution.separable is False
    assert_proven(patterns, solution)


@pytest.mark.parametrize("inputs", [10, 90])
@pytest.mark.parametrize("scale", [1e-90, 1e-6, 1e6, 1e90])
def test_scaling_scales_the_margin(scale, inputs):
    patterns = np.random.default_rng(0).standard_normal((4 * inputs, inputs))
    plain, scaled = max_margin(patterns[:inputs]), max_margin(scale * patterns[:inputs])
    assert scaled.margin / scale == pytest.approx(plain.margin, rel=1e-10)
    np.testing.assert_allclose(scale * scaled.weights, plain.weights, atol=1e-10)
    assert max_margin(scale * patterns).separable is False


def test_many_small_binary_instances(assert_proven):
    rng = np.random.default_rng(0)
    for inputs in rng.integers(2, 12, 3000):
        patterns = rng.choice([-1.0, 1.0], (rng.integers(1, 3 * inputs), inputs))
        assert_proven(patterns, max_margin(patterns))


@pytest.mark.parametrize("flipped", [0, 20])
def test_far_more_patterns_than_inputs(assert_proven, flipped):
    rng = np.random.default_rng(0)
    features = rng.standard_normal((20_000, 60)) * decades(rng, 2, 60)
    patterns = features * np.sign(features @ rng.standard_normal((60, 1)))
    patterns[:flipped] *= -1
    solution = max_margin(patterns)
    assert solution.separable is (flipped == 0)
    assert_proven(patterns, solution)


@pytest.mark.parametrize("load", [0.1, 1.0, 1.8, 2.0, 2.2, 4.0])
def test_large_random_patterns_need_no_fallback(assert_proven, load):
    patterns = np.random.default_rng(0).standard_normal((round(500 * load), 500))
    solution = max_margin(patterns)
    assert_proven(patterns, solution)
    assert solution.method in ("sweeps", "active-set")


@pytest.mark.parametrize("family", ["low rank", "correlated", "common offset", "scaled rows", "duplicated"])
@pytest.mark.parametrize("load", [1.5, 2.5])
def test_large_hard_patterns(assert_proven, load, family):
    rng = np.random.default_rng(0)
    patterns = FAMILIES[family](rng, rng.standard_normal((round(250 * load), 250)))
    assert_proven(patterns, max_margin(patterns))
