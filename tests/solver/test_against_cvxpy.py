"""Property tests against an independent solver."""

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from simulate.solver import max_margin

quick = settings(derandomize=True, deadline=None, max_examples=120, database=None)


def assert_matches_cvxpy(patterns, solution):
    """Maximise t with Xw ≥ t and |w| ≤ 1, which is always feasible, so that no status has to be trusted."""
    direction, margin = cp.Variable(patterns.shape[1]), cp.Variable()
    cp.Problem(cp.Maximize(margin), [patterns @ direction >= margin, cp.norm(direction) <= 1]).solve(
        cp.CLARABEL
    )
    assert solution.margin == pytest.approx(margin.value, rel=1e-6, abs=1e-6)
    if solution.margin > 1e-2:
        np.testing.assert_allclose(solution.weights * solution.margin, direction.value, atol=2e-3)


@quick
@given(arrays(np.int8, array_shapes(min_dims=2, max_dims=2, max_side=8), elements=st.integers(-3, 3)))
def test_small_integer_patterns(assert_proven, patterns):
    solution = max_margin(patterns)
    assert_proven(patterns, solution)
    assert_matches_cvxpy(patterns.astype(float), solution)


@quick
@given(st.integers(0, 2**32 - 1), st.integers(1, 80), st.floats(0.2, 3.0), st.booleans())
def test_random_patterns(assert_proven, seed, inputs, load, binary):
    patterns = np.random.default_rng(seed).standard_normal((max(round(load * inputs), 1), inputs))
    patterns = np.sign(patterns) if binary else patterns
    solution = max_margin(patterns)
    assert_proven(patterns, solution)
    assert_matches_cvxpy(patterns, solution)
