"""Sparse 0/1 tasks with any mixture of their common degeneracies, against cvxpy, in all three norms."""

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulate.linear import largest_least_field
from simulate.solver import max_margin
from simulate.solver.critical import fewest_weights, first_inseparable

SPOILT = {  # each takes the inputs, the labels and two indices, and edits in place
    "equal labels": lambda x, y, i, j: y.fill(y[i]),
    "one odd label": lambda x, y, i, j: np.copyto(y, np.where(np.arange(y.size) == i, y[i], -y[i])),
    "zero pattern": lambda x, y, i, j: x[i].fill(0.0),
    "never-active input": lambda x, y, i, j: x[:, j].fill(0.0),
    "always-active input": lambda x, y, i, j: x[:, j].fill(x.max()),
    "duplicate inputs": lambda x, y, i, j: np.copyto(x[:, j], x[:, j - 1]),
    "duplicate rows": lambda x, y, i, j: np.copyto(x, x[i], where=((y == y[i]) & (x[:, j] > 0))[:, None]),
    "duplicate row, any label": lambda x, y, i, j: np.copyto(x[i], x[i - 1]),
}
each_degeneracy = pytest.mark.parametrize("first", SPOILT)
tasks = st.tuples(st.integers(0, 2**32 - 1), st.lists(st.sampled_from(list(SPOILT)), max_size=2))
quick = settings(derandomize=True, deadline=None, max_examples=15, database=None)


def spoilt_task(first, seed, others):
    """Patterns and their constraints. The largest size reaches the sweeps."""
    rng = np.random.default_rng(seed)
    size, rate = rng.choice([2, 5, 12, 30, 90]), rng.choice([0.05, 0.2, 0.5])
    count = 1 + int(rng.uniform(0.2, 1.3) * size)
    inputs = (rng.random((count, size)) < rate) / np.sqrt(rate * (1 - rate))
    labels = np.where(rng.random(count) < rng.choice([0.1, 0.5]), 1.0, -1.0)
    for name in (*others, first):
        SPOILT[name](inputs, labels, rng.integers(count), rng.integers(size))
    threshold = labels if rng.random() < 0.8 else None
    return labels[:, None] * inputs, {"positive": bool(rng.integers(2)), "threshold": threshold}


def best_least_field(patterns, order, positive, threshold):
    """At unit norm of this order. It is 0 if inseparable, and infinite if the threshold alone will do."""
    weights, least = cp.Variable(patterns.shape[1], nonneg=positive), cp.Variable()
    fields = patterns @ weights + (0 if threshold is None else cp.Variable() * threshold)
    return cp.Problem(cp.Maximize(least), [fields >= least, cp.norm(weights, order) <= 1]).solve(cp.CLARABEL)


@each_degeneracy
@quick
@given(tasks)
def test_every_norm_reaches_the_optimum_of_cvxpy(assert_proven, first, task):
    patterns, asked = spoilt_task(first, *task)
    solution = max_margin(patterns, **asked)
    assert_proven(patterns, solution, **asked)
    assert solution.margin == pytest.approx(best_least_field(patterns, 2, **asked), rel=1e-6, abs=1e-6)
    if not solution.separable:
        return
    idle, labels = ~patterns.any(axis=0), 0.0 if asked["threshold"] is None else asked["threshold"]
    assert not solution.weights[idle].any()
    for norm, order in (("max", np.inf), ("sum", 1)):
        found = largest_least_field(patterns, norm, **asked)
        least = (patterns @ found.weights + found.threshold * labels).min()
        length = np.linalg.norm(found.weights, order)
        assert least > 0
        assert (least / length if length else np.inf) == pytest.approx(
            best_least_field(patterns, order, **asked), rel=1e-6
        )
        assert not found.weights[idle].any()
        assert not asked["positive"] or found.weights.min() >= 0


@each_degeneracy
@quick
@given(tasks)
def test_the_exact_thresholds_are_those_of_cold_solves(first, task):
    patterns, asked = spoilt_task(first, *task)
    (count, size), labels = patterns.shape, asked["threshold"]

    def separable(rows, columns):
        given = None if labels is None else labels[:rows]
        return max_margin(patterns[:rows, :columns], None, asked["positive"], given).separable

    too_many = (rows for rows in range(1, count + 1) if not separable(rows, size))
    assert first_inseparable(patterns, **asked) == next(too_many, None)
    enough = (columns for columns in range(labels is None, size + 1) if separable(count, columns))
    assert fewest_weights(patterns, np.arange(size), **asked) == next(enough, None)
