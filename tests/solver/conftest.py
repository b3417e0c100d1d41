"""Independent checks of a solution, in extended precision where the platform has it."""

import numpy as np
import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="package", autouse=True)
def _one_thread():
    with threadpool_limits(1):
        yield


def _assert_proven(patterns, solution):
    assert solution.separable is not None
    x, a = np.asarray(patterns, np.longdouble), solution.certificate.astype(np.longdouble)
    assert a.shape == (len(x),)
    assert a.min() >= 0
    assert a.sum() > 0
    if not solution.separable:
        assert (solution.weights, solution.margin) == (None, 0.0)
        assert np.all(np.abs(a @ x) <= 2e-13 * (a @ np.abs(x)))
        return
    w = solution.weights.astype(np.longdouble)
    fields, rounding, length = x @ w, 1e-14 * (np.abs(x) @ np.abs(w)), np.sqrt(w @ w)
    assert fields.min() > 0
    assert np.all(fields >= 1 - 1e-8 - rounding)
    assert (fields - rounding).min() <= solution.margin * length <= (fields + rounding).min()
    excess = np.maximum(np.abs(a @ x) - 1e-14 * (a @ np.abs(x)), 0)
    assert np.sqrt(excess @ excess) / a.sum() <= (1 + 1e-8) * (fields + rounding).min() / length


@pytest.fixture(scope="session")
def assert_proven():
    """``assert_proven(patterns, solution)`` fails unless the certificate proves the verdict."""
    return _assert_proven
