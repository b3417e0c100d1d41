"""`PrunedPerceptron` follows scikit-learn's conventions and agrees with `prune`."""

import warnings

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from simulate import PrunedPerceptron, max_margin, prune

PLAIN = {"bias": False, "mask": "magnitude", "standardise": False}


@pytest.fixture(scope="module")
def digits():
    pixels, labels = load_digits(return_X_y=True)
    return pixels[np.isin(labels, (3, 8))], labels[np.isin(labels, (3, 8))]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks([PrunedPerceptron(), PrunedPerceptron(C=None, rounds=3, **PLAIN)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("bias", [False, True])
@pytest.mark.parametrize(("retrain", "protocol"), [(False, "magnitude"), (True, "magnitude-retrain")])
def test_the_weights_are_those_of_prune(digits, retrain, protocol, bias):
    model = PrunedPerceptron(0.25, retrain, bias, C=None, mask="magnitude").fit(*digits)
    path = prune(*digits, phi=0.25, bias=bias)
    row = path.table.set_index("protocol").loc[protocol]
    expected = path.weights.set_index("protocol").loc[protocol, "weight"].to_numpy()
    assert np.append(model.coef_, model.intercept_)[: 64 + bias] == pytest.approx(expected)
    assert (model.support_.sum(), model.separable_, model.margin_) == (16, row.separable, row.margin)
    assert (model.predict(digits[0]) != digits[1]).sum() == row.errors


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_grid_search_over_a_pipeline_prefers_many_pixels_to_one(digits):
    pipeline = make_pipeline(StandardScaler(), PrunedPerceptron(bias=True))
    search = GridSearchCV(pipeline, {"prunedperceptron__phi": [1 / 64, 0.5]}, cv=3).fit(*digits)
    assert search.best_params_ == {"prunedperceptron__phi": 0.5}
    assert search.best_score_ > 0.9


def test_inseparable_data_warns_and_still_predicts():
    with pytest.warns(ConvergenceWarning, match="soft-margin"):
        model = PrunedPerceptron(1, C=None).fit([[1], [2], [3], [-1], [-2], [1]], list("bbbaaa"))
    assert model.separable_ is False
    assert model.predict([[-5], [5]]).tolist() == ["a", "b"]


@pytest.fixture(scope="module")
def cancer():
    inputs, labels = load_breast_cancer(return_X_y=True, as_frame=True)
    return inputs[::3], labels[::3]


def test_the_defaults_are_level_with_recursive_elimination_and_one_hard_cut_is_not():
    inputs, labels = load_breast_cancer(return_X_y=True)
    models = (
        make_pipeline(StandardScaler(), RFE(LogisticRegression(), n_features_to_select=3)),
        PrunedPerceptron(n_features_to_select=3),
        PrunedPerceptron(n_features_to_select=3, C=None, mask="magnitude"),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        peer, ours, hard = (cross_val_score(model, inputs, labels).mean() for model in models)
    assert hard < peer - 2 * np.sqrt(peer * (1 - peer) / len(labels)) < ours


def test_it_selects_named_features_and_keeps_sparse_input_sparse(cancer):
    inputs, labels = cancer
    model = PrunedPerceptron(bias=True, n_features_to_select=4, C=0.1).fit(inputs, labels)
    used = inputs.columns[model.coef_[0] != 0]
    assert len(used) == 4
    assert model.get_feature_names_out().tolist() == inputs.columns[model.get_support()].tolist() == [*used]
    assert np.array_equal(model.transform(inputs), inputs[used])
    selected = model.fit_transform(sparse.csr_array(inputs.to_numpy()), labels)
    assert np.array_equal(selected.toarray(), inputs[used])


@pytest.mark.parametrize("C", [1e-3, 1.0, 1e3, 1e6])
@pytest.mark.parametrize("rows", [20, 190])
def test_a_soft_margin_is_the_hard_margin_with_a_private_input_for_each_pattern(cancer, rows, C):
    """The features are not standardised: their scales span five decades."""
    inputs, labels = (each.to_numpy()[-rows:] for each in cancer)
    importance = np.random.default_rng(0).uniform(0.5, 2, rows)
    private = np.diag((2 * C * importance) ** -0.5)
    exact = max_margin(np.hstack([inputs * (2 * labels - 1)[:, None], private])).weights[:30]
    model = PrunedPerceptron(1, C=C, **PLAIN).fit(inputs, labels, importance)
    assert model.coef_[0] == pytest.approx(exact / np.linalg.norm(exact), abs=1e-6)


def test_enough_rounds_are_recursive_feature_elimination(cancer):
    inputs, labels = StandardScaler().fit_transform(cancer[0]), cancer[1]
    peer = RFE(LinearSVC(C=1, fit_intercept=False, tol=1e-8), n_features_to_select=5).fit(inputs, labels)
    gradual, at_once = (
        PrunedPerceptron(n_features_to_select=5, C=1, rounds=rounds, **PLAIN).fit(inputs, labels)
        for rounds in (100, 1)
    )
    assert gradual.support_.tolist() == peer.support_.tolist() != at_once.support_.tolist()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("options", [{}, {"C": None, "mask": "magnitude"}, {"C": 0.5, "mask": "magnitude"}])
def test_a_sample_weight_repeats_a_row(options):
    rng = np.random.default_rng(0)
    inputs, labels, times = rng.standard_normal((80, 8)), rng.integers(2, size=80), rng.integers(4, size=80)
    model = PrunedPerceptron(bias=True, **options)
    repeated = model.fit(inputs.repeat(times, 0), labels.repeat(times)).coef_
    assert model.fit(inputs, labels, times).coef_ == pytest.approx(repeated, abs=1e-4)
    assert model.fit(inputs, labels).coef_ != pytest.approx(repeated, abs=0.05)


@pytest.mark.parametrize(
    ("options", "importance", "cause"),
    [
        ({"n_features_to_select": 3}, None, "from 1 to 2, not 3"),
        ({"n_features_to_select": 0.5}, None, "whole number"),
        ({"rounds": 0}, None, "rounds"),
        ({"mask": "best"}, None, "'magnitude' or 'search'"),
        ({"effort": -1}, None, "effort"),
        ({"C": 0}, None, "positive"),
        ({"C": 1e300}, None, "beyond the precision"),
        ({"C": 1e-300}, None, "beyond the precision"),
        ({}, [1e300, 1e300, 1e300], "beyond the precision"),
        ({}, [1, -1, 1], "negative"),
        ({}, [1, 0, 1], "1 class"),
    ],
)
def test_bad_arguments_are_refused(options, importance, cause):
    with pytest.raises(ValueError, match=cause):
        PrunedPerceptron(**options).fit([[1, 2], [1, 2], [3, 1]], [0, 1, 0], importance)
