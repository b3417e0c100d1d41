"""Unequal and correlated inputs, at a size where they are flattened before the sweeps."""

import numpy as np
import pytest

from simulate.solver import flattening, max_margin
from simulate.solver.inputs import as_problem
from simulate.solver.lifting import lift
from simulate.solver.sweeps import sweeps

SIZE = 184
RANKS = np.arange(1, SIZE + 1)


def rotation(rng):
    return np.linalg.qr(rng.standard_normal((SIZE, SIZE)))[0]


def signed(rng, x):
    return x * rng.choice([-1, 1], (len(x), 1))


FAMILIES = {
    "spread": lambda rng, x: x * np.exp(rng.standard_normal(SIZE)),
    "chain": lambda rng, x: x @ np.linalg.cholesky(0.9 ** np.abs(RANKS - RANKS[:, None])).T,
    "spectrum": lambda rng, x: x / RANKS @ rotation(rng),
}
AWKWARD = {
    "silent columns": lambda rng, x: FAMILIES["spectrum"](rng, x) * (RANKS > 40),
    "repeated columns": lambda rng, x: FAMILIES["spread"](rng, x)[:, RANKS // 2],
    "rank two": lambda rng, x: x[:, :2] @ rng.standard_normal((2, SIZE)),
    "one column": lambda rng, x: x * (RANKS == 50),
    "scaled rows": lambda rng, x: FAMILIES["spectrum"](rng, x) * 10 ** rng.uniform(-1.5, 1.5, (len(x), 1)),
    "huge": lambda rng, x: FAMILIES["spectrum"](rng, x) * 1e60,
    "zero and one": lambda rng, x: signed(rng, x > 0),
}


def draw(family, load):
    rng = np.random.default_rng(round(10 * load))
    return (FAMILIES | AWKWARD)[family](rng, rng.standard_normal((round(load * SIZE), SIZE)))


@pytest.mark.parametrize("family", FAMILIES | AWKWARD)
@pytest.mark.parametrize("has_threshold", [False, True])
def test_flattening_changes_no_answer(assert_proven, monkeypatch, family, has_threshold):
    for load in (0.8, 1.7, 2.4):
        patterns = draw(family, load)
        labels = np.random.default_rng(0).choice([-1, 1], len(patterns)) if has_threshold else None
        solution = max_margin(patterns, threshold=labels)
        assert_proven(patterns, solution, threshold=labels)
        with monkeypatch.context() as patch:
            patch.setattr(flattening, "FILTER_FROM", 10**6)
            assert solution.margin == pytest.approx(max_margin(patterns, threshold=labels).margin, rel=1e-8)


@pytest.mark.parametrize("family", FAMILIES)
def test_flattened_sweeps_find_the_support_of_the_original_problem(family):
    patterns = draw(family, 1.2)
    support = max_margin(patterns).certificate > 0
    flat, transform = flattening.flatten(lift(as_problem(patterns, False, None)))
    assert bool(transform.lower.size) == (family == "spectrum")
    assert np.sum((sweeps(flat, None, transform)[0].amounts > 0) != support) <= 9
    assert np.sum((sweeps(flat)[0].amounts > 0) != support) > 12  # without the original norm


def test_independent_inputs_are_left_alone():
    patterns = np.random.default_rng(0).standard_normal((300, SIZE))
    assert flattening.flatten(lift(as_problem(patterns, False, None))) is None


@pytest.mark.parametrize("family", FAMILIES)
def test_a_start_changes_no_answer(family):
    patterns = draw(family, 1.5)
    warm = max_margin(patterns, start=max_margin(patterns[:-5]).certificate)
    assert warm.weights == pytest.approx(max_margin(patterns).weights, rel=1e-7, abs=1e-9)


@pytest.mark.parametrize("condition", [1e5, 1e10])
@pytest.mark.parametrize("rotated", [False, True])
@pytest.mark.parametrize("load", [1.0, 1.8, 2.3])
def test_the_verdict_survives_any_invertible_map(assert_proven, condition, rotated, load):
    rng = np.random.default_rng(0)
    even = rng.standard_normal((round(load * SIZE), SIZE))
    patterns = even * np.geomspace(1, 1 / condition, SIZE) @ (rotation(rng) if rotated else np.eye(SIZE))
    solution = max_margin(patterns)
    assert_proven(patterns, solution)
    assert solution.separable == max_margin(even).separable
