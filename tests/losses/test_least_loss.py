"""Every loss and penalty against cvxpy, on easy and on awkward patterns."""

import cvxpy as cp
import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from simulate.losses import LOSSES, LossFits, least_loss, newton
from simulate.solver import UndecidedError

pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")

CURVED = LOSSES[:4]
TERMS = {
    "square": lambda u: cp.square(1 - u) / 2,
    "logistic": lambda u: cp.logistic(-u),
    "hinge": lambda u: cp.pos(1 - u),
    "squared-hinge": lambda u: cp.square(cp.pos(1 - u)) / 2,
    "hebb": lambda u: -u,
}


def task(count, size, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.choice([-1.0, 1.0], count)
    return labels[:, None] * (rng.standard_normal((count, size)) + 0.3), labels


def beside_cvxpy(patterns, loss, ridge, lasso=0.0, positive=False, threshold=None, sample_weight=None):
    """Our minimum and cvxpy's weights, after checking that our objective is no higher."""
    found = least_loss(
        patterns, loss, ridge, lasso, positive=positive, threshold=threshold, sample_weight=sample_weight
    )
    weights, theta = cp.Variable(patterns.shape[1], nonneg=positive), cp.Variable()
    fields = patterns @ weights + theta * (np.zeros(len(patterns)) if threshold is None else threshold)
    factors = np.ones(len(patterns)) if sample_weight is None else sample_weight
    total = factors @ TERMS[loss](fields) + ridge * cp.sum_squares(weights) / 2 + lasso * cp.norm1(weights)
    cp.Problem(cp.Minimize(total)).solve(cp.CLARABEL, tol_gap_abs=1e-11, tol_gap_rel=1e-10)
    theirs, best = weights.value, total.value
    weights.value, theta.value = found
    assert total.value <= best + 1e-8 * (abs(best) + 1)
    return found, theirs


@pytest.mark.parametrize("loss", CURVED)
@pytest.mark.parametrize(("ridge", "lasso"), [(2.0, 0.0), (0.5, 1.5), (0.0, 1.5)])
@pytest.mark.parametrize("shape", [(90, 20), (15, 60)], ids=["tall", "wide"])
@pytest.mark.parametrize("constrained", [False, True], ids=["plain", "neuron"])
def test_the_weights_and_their_zeros_are_cvxpys(loss, ridge, lasso, shape, constrained):
    patterns, labels = task(*shape)
    factors = np.random.default_rng(1).exponential(size=len(labels))
    options = {"positive": True, "threshold": labels, "sample_weight": factors} if constrained else {}
    found, theirs = beside_cvxpy(patterns, loss, ridge, lasso, **options)
    assert found.weights == pytest.approx(theirs, abs=2e-5)
    assert np.array_equal(found.weights == 0, np.abs(theirs) < 1e-6)


@pytest.mark.parametrize(("lasso", "positive"), [(0.0, False), (3.0, False), (3.0, True)])
def test_hebb(lasso, positive):
    found, theirs = beside_cvxpy(task(40, 20)[0], "hebb", 2.0, lasso, positive)
    assert found.weights == pytest.approx(theirs, abs=1e-6)


@pytest.mark.parametrize("loss", CURVED)
@pytest.mark.parametrize("count", [30, 55, 150], ids=["easy", "near capacity", "inseparable"])
def test_a_weak_ridge(loss, count):
    found, theirs = beside_cvxpy(task(count, 30)[0], loss, 5e-7)
    assert np.linalg.norm(found.weights - theirs) < 1e-2 * np.linalg.norm(theirs)


@pytest.mark.parametrize("loss", CURVED)
@pytest.mark.parametrize(("ridge", "lasso"), [(1e-3, 0.0), (0.0, 1.0), (1e5, 0.3)])
def test_real_data_in_its_own_units(loss, ridge, lasso):
    inputs, classes = load_breast_cancer(return_X_y=True)
    labels = 2.0 * classes[::3] - 1
    assert beside_cvxpy(labels[:, None] * inputs[::3], loss, ridge, lasso, threshold=labels)[0].weights.any()


@pytest.mark.parametrize("loss", CURVED)
def test_a_sample_weight_counts_as_repeats(loss):
    patterns, labels = task(40, 8)
    repeats = np.arange(40) % 3
    weighted = least_loss(patterns, loss, 1.0, threshold=labels, sample_weight=repeats)
    repeated = least_loss(patterns.repeat(repeats, axis=0), loss, 1.0, threshold=labels.repeat(repeats))
    assert np.append(*weighted) == pytest.approx(np.append(*repeated), abs=1e-8)


@pytest.mark.parametrize(("loss", "expected"), [("square", 0.5), ("logistic", np.log(3)), ("hinge", 1.0)])
def test_with_no_inputs_the_threshold_favours_the_common_label(loss, expected):
    assert least_loss(np.zeros((4, 0)), loss, 1.0, threshold=[1, 1, 1, -1]).threshold == pytest.approx(
        expected
    )


def test_a_flat_hinge_gets_the_middle_threshold():
    assert least_loss([[1.0], [-1.0]], "hinge", 1.0, threshold=[1, -1]).threshold == pytest.approx(0.0)


def test_equal_labels_need_no_weights():
    found = least_loss(np.ones((3, 2)), "logistic", 1.0, threshold=[-1, -1, -1])
    assert (found.weights.tolist(), found.threshold) == ([0.0, 0.0], -1.0)


@pytest.mark.parametrize("loss", CURVED)
@pytest.mark.parametrize("constrained", [False, True], ids=["plain", "neuron"])
def test_shared_fits_are_the_separate_ones_in_any_order(loss, constrained):
    (patterns, labels), rng, fits = task(240, 64), np.random.default_rng(2), LossFits()
    supports = [np.ones(64, bool), rng.random(64) < 0.5]
    calls = [(c, s, p) for c in (40, 120, 240) for s in supports for p in [(0.5, 0), (8, 0), (1, 2), (0, 2)]]
    for index in rng.permutation(len(calls)):
        count, support, penalties = calls[index]
        options = {"positive": True, "threshold": labels[:count]} if constrained else {}
        shared = fits.fit(patterns[:count], support, loss, *penalties, **options)
        alone = least_loss(patterns[:count, support], loss, *penalties, **options)
        assert not shared.weights[~support].any()
        assert np.array_equal(shared.weights[support] == 0, alone.weights == 0)
        assert np.append(shared.weights[support], shared.threshold) == pytest.approx(
            np.append(*alone), abs=1e-8
        )


@pytest.mark.parametrize("loss", CURVED)
def test_shared_fits_survive_unrelated_patterns(loss):
    fits = LossFits()
    for seed, shape in enumerate([(80, 20), (100, 20), (100, 30)]):
        patterns = task(*shape, seed)[0]
        expected = least_loss(patterns, loss, 1.0).weights
        assert fits.fit(patterns, None, loss, 1.0).weights == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("loss", CURVED)
def test_a_start_leaves_no_trace_in_dependent_columns_under_a_weak_ridge(loss):
    patterns, fits = task(400, 10)[0], LossFits()
    patterns[:, 0] = patterns[:, 1] + 5 * patterns[:, 2]
    patterns[:, 9] = patterns[:, 1] - patterns[:, 2]
    fits.fit(patterns, None, loss, 5e-7)
    weights = fits.fit(patterns, np.arange(10) < 9, loss, 5e-7).weights
    assert weights[:9] == pytest.approx(least_loss(patterns[:, :9], loss, 5e-7).weights, abs=1e-8)


@pytest.mark.parametrize("loss", CURVED)
@pytest.mark.parametrize(("lasso", "constrained"), [(0.0, False), (2.0, False), (0.0, True)])
def test_ordinary_fits_need_no_factorisation(loss, lasso, constrained, monkeypatch):
    monkeypatch.setattr(newton, "ROUNDS", 0)
    patterns, labels = task(150, 50)
    options = {"positive": True, "threshold": labels} if constrained else {}
    found = LossFits().fit(patterns, None, loss, 25.0, lasso, **options)
    assert found.weights == pytest.approx(beside_cvxpy(patterns, loss, 25.0, lasso, **options)[1], abs=1e-5)


def test_an_unconverged_fit_raises(monkeypatch):
    monkeypatch.setattr(newton, "STEPS", 0)
    with pytest.raises(UndecidedError, match="did not converge"):
        least_loss(task(40, 10)[0], "hinge", 0.0, 1.0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"loss": "huber"}, "loss must be one of"),
        ({"ridge": -1}, "ridge must be a finite number"),
        ({"lasso": np.nan}, "lasso must be a finite number"),
        ({"ridge": 0}, "needs a ridge or a lasso"),
        ({"loss": "hebb", "ridge": 0, "lasso": 1}, "needs a ridge"),
        ({"loss": "hebb", "threshold": [1, -1]}, "no minimum"),
        ({"patterns": [[1.0], [np.inf]]}, "must be finite"),
        ({"threshold": [1, 0]}, "labels"),
        ({"sample_weight": [1]}, "each of the 2 patterns"),
        ({"sample_weight": [1, -1]}, "must not be negative"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        least_loss(**{"patterns": [[1.0], [2.0]], "loss": "hinge", "ridge": 1.0, **arguments})


def test_a_support_of_indices_is_refused():
    with pytest.raises(ValueError, match="boolean mask"):
        LossFits().fit(np.eye(2), [0, 1], "square", 1.0)
