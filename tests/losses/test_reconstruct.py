"""Least squares to given fields, and the surgeon's path, against their definitions."""

import cvxpy as cp
import numpy as np
import pytest
from scipy.optimize import nnls

from simulate.losses import least_loss, reconstruct, surgeon_path


def task(count, size, repeated=False):
    rng = np.random.default_rng([count, size])
    labels, inputs = rng.choice([-1.0, 1.0], count), rng.standard_normal((count, size)) + 0.5
    if repeated:
        inputs[:, 1] = inputs[:, 0]
    return labels[:, None] * inputs, labels, rng.standard_normal(size)


@pytest.mark.parametrize("count", [6, 20, 60])
@pytest.mark.parametrize("repeated", [False, True])
@pytest.mark.parametrize("positive", [False, True])
@pytest.mark.parametrize("has_threshold", [False, True])
def test_the_best_fields_with_the_least_norm(count, repeated, positive, has_threshold):
    patterns, labels, dense = task(count, 30, repeated)
    fields, patterns, column = patterns @ np.abs(dense), patterns[:, :20], labels * has_threshold
    found = reconstruct(patterns, fields, positive=positive, threshold=labels if has_threshold else None)
    reached = patterns @ found.weights + found.threshold * column
    cone = np.column_stack([patterns, column, -column, patterns * (0 if positive else -1)])
    assert np.linalg.norm(reached - fields) == pytest.approx(nnls(cone, fields)[1], abs=1e-8)
    weights, theta = cp.Variable(20, nonneg=positive), cp.Variable()
    cp.Problem(cp.Minimize(cp.sum_squares(weights)), [patterns @ weights + theta * column == reached]).solve()
    assert found.weights == pytest.approx(weights.value, abs=1e-4)
    assert not positive or found.weights.min() >= 0


def test_silent_weights_are_recovered_as_exact_zeros():
    patterns, _, dense = task(40, 20)
    weights = np.maximum(dense, 0)
    found = reconstruct(patterns, patterns @ weights, positive=True).weights
    assert found == pytest.approx(weights, abs=1e-10)
    assert np.array_equal(found == 0, weights == 0)


def test_the_square_loss_with_no_penalty_interpolates():
    patterns = task(10, 20)[0]
    assert least_loss(patterns, "square", 0.0).weights == pytest.approx(np.linalg.pinv(patterns).sum(axis=1))


def test_fields_of_the_wrong_length_are_refused():
    with pytest.raises(ValueError, match="each of the 2 patterns"):
        reconstruct(np.eye(2), [1.0])


@pytest.mark.parametrize(("count", "damping"), [(40, 0.0), (40, 0.01), (8, 0.1)])
def test_each_removal_is_the_cheapest_and_the_rest_are_refitted(count, damping):
    patterns, _, dense = task(count, 12)
    hessian = patterns.T @ patterns
    hessian += damping * hessian.diagonal().mean() * np.eye(12)

    def refitted(columns):
        weights = np.zeros(12)
        weights[columns] = np.linalg.solve(hessian[np.ix_(columns, columns)], hessian[columns] @ dense)
        return weights

    path = surgeon_path(patterns, dense, damping)
    for kept in range(12, 0, -1):
        columns = path.order[:kept]
        assert path.weights(kept) == pytest.approx(refitted(columns), abs=1e-10)
        assert np.count_nonzero(path.weights(kept)) == kept
        moves = [refitted(np.delete(columns, k)) - dense for k in range(kept)]
        assert np.argmin([move @ hessian @ move for move in moves]) == kept - 1


@pytest.mark.parametrize("quota", [2, [1, 4, 0]])
def test_every_group_ends_with_its_quota(quota):
    patterns, _, dense = task(30, 12)
    path = surgeon_path(patterns, dense, groups=np.arange(12) // 4, quota=quota)
    assert np.all(np.count_nonzero(path.weights(path.fewest).reshape(3, 4), axis=1) == quota)
    with pytest.raises(ValueError, match=f"kept must be from {path.fewest} to 12"):
        path.weights(path.fewest - 1)


def test_a_protected_column_stays_and_is_updated():
    patterns, _, dense = task(30, 12)
    dense[5] = 0.0
    path = surgeon_path(patterns, dense, protected=[5])
    assert np.flatnonzero(path.weights(1)).tolist() == [5] == path.order[:1].tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"damping": 0}, "linearly dependent"),
        ({"damping": -1}, "damping must be"),
        ({"quota": 1}, "together"),
        ({"groups": [0], "quota": 1}, "each of the 2 columns"),
        ({"groups": [0, 1], "quota": [1]}, "quota must be"),
        ({"protected": [2]}, "protected must be"),
    ],
)
def test_bad_input_to_the_surgeon_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        surgeon_path(np.ones((3, 2)), [1.0, 2.0], **arguments)
