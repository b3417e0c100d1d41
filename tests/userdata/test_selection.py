"""The search and cross-validation on a table, against enumeration and scikit-learn."""

import itertools

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.datasets import load_digits
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from simulate import PrunedPerceptron, prune


def correlated(seed, count, size, noise):
    rng = np.random.default_rng(seed)
    inputs = rng.standard_normal((count, 3)) @ rng.standard_normal((3, size))
    inputs += rng.standard_normal((count, size))
    return inputs, np.sign(inputs @ rng.standard_normal(size) + noise * rng.standard_normal(count))


def test_seven_pixels_tell_a_three_from_an_eight():
    pixels, digits = load_digits(return_X_y=True)
    pixels, signs = pixels[np.isin(digits, (3, 8))], np.where(digits[np.isin(digits, (3, 8))] == 8, 1, -1)
    assert prune(pixels, signs, phi=1, bias=True).fewest_weights == 12
    path = prune(pixels, signs, kept=7, bias=True, mask="search")
    assert path.fewest_weights <= 7
    assert path.table[["protocol", "separable", "errors"]].to_numpy().tolist() == [["search", True, 0]]
    columns = np.column_stack([pixels, np.ones(len(pixels))])[:, path.weights["kept"]] * signs[:, None]
    assert linprog(np.zeros(8), -columns, -np.ones(len(pixels)), bounds=(None, None)).success


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("seed", range(3))
def test_the_search_is_no_worse_than_elimination_and_the_estimator_agrees(seed):
    data, options = correlated(seed, 40, 16, 0), {"bias": True, "C": None, "mask": "search", "effort": 0.02}
    path = prune(*data, kept=range(1, 17), **options)
    eliminated = prune(*data, kept=range(1, 17), bias=True, rounds=200)
    assert path.table["separable"].tolist() == (path.table["kept"] >= path.fewest_weights).tolist()
    assert (path.table["separable"] >= eliminated.table["separable"]).all()
    assert path.fewest_weights <= eliminated.fewest_weights
    for kept in (2, path.fewest_weights, 14):
        model = PrunedPerceptron(n_features_to_select=kept, **options).fit(*data)
        weights = path.weights.loc[path.weights["phi"] == kept / 16, "weight"].to_numpy()
        assert np.append(model.coef_, model.intercept_) == pytest.approx(weights, abs=1e-5)
    fewest = PrunedPerceptron(n_features_to_select="fewest", **options).fit(*data)
    assert (fewest.support_.sum(), fewest.score(*data)) == (path.fewest_weights, 1)


def test_by_default_the_fewest_features_make_no_error():
    data = correlated(0, 40, 16, 0)
    hard, soft = (PrunedPerceptron(n_features_to_select="fewest", effort=0.02, C=C) for C in ("auto", 0.1))
    assert soft.fit(*data).score(*data) < hard.fit(*data).score(*data) == 1


def test_with_a_soft_margin_the_search_ends_where_no_swap_lowers_the_loss():
    gains = []
    for seed in range(4):
        inputs, signs = correlated(seed, 60, 8, 3)

        def loss(features, inputs=inputs, signs=signs):
            machine = LinearSVC(C=0.5, tol=1e-9).fit(inputs[:, features], signs)
            shortfall = np.maximum(1 - signs * machine.decision_function(inputs[:, features]), 0)
            return (np.sum(machine.coef_**2) + machine.intercept_[0] ** 2) / 2 + 0.5 * shortfall @ shortfall

        model = PrunedPerceptron(n_features_to_select=3, C=0.5, mask="magnitude", standardise=False)
        largest = model.fit(inputs, signs).get_support(indices=True)
        found = model.set_params(mask="search").fit(inputs, signs).get_support(indices=True)
        near = [each for each in itertools.combinations(range(8), 3) if len({*each} & {*found}) == 2]
        assert loss(found) < min(map(loss, near))
        gains.append(loss(largest) - loss(found))
    assert min(gains) >= 0
    assert max(gains) > 0.1


@pytest.mark.parametrize("options", [{"rounds": 4, "mask": "magnitude"}, {"mask": "search"}])
def test_the_held_out_score_is_that_of_a_pipeline(options):
    inputs, signs = correlated(1, 90, 12, 2)
    options = {"bias": True, "C": 0.3, **options}
    row = prune(inputs, signs, kept=3, cv=4, seed=5, **options).table.iloc[0]
    pipeline = make_pipeline(StandardScaler(), PrunedPerceptron(n_features_to_select=3, **options))
    folds = StratifiedKFold(4, shuffle=True, random_state=5)
    right = cross_val_predict(pipeline, inputs, signs, cv=folds) == signs
    assert (row.cv_accuracy, row.cv_accuracy_stderr) == pytest.approx((right.mean(), right.std() / 90**0.5))


def test_random_labels_score_at_chance_unless_the_selection_saw_them():
    inputs, labels = np.random.default_rng(0).standard_normal((80, 2000)), np.arange(80) % 2
    seen = SelectKBest(k=20).fit_transform(inputs, labels)
    honest, leaked = (prune(each, labels, kept=20, C=0.1, cv=5).table.iloc[-1] for each in (inputs, seen))
    assert abs(honest.cv_accuracy - 0.5) < 3 * honest.cv_accuracy_stderr < leaked.cv_accuracy - 0.5
