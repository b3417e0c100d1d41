"""`PrunedPerceptron` follows scikit-learn's conventions and agrees with `prune`."""

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from simulate import PrunedPerceptron, prune


@pytest.fixture(scope="module")
def digits():
    pixels, labels = load_digits(return_X_y=True)
    return pixels[np.isin(labels, (3, 8))], labels[np.isin(labels, (3, 8))]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks([PrunedPerceptron()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("bias", [False, True])
@pytest.mark.parametrize(("retrain", "protocol"), [(False, "magnitude"), (True, "magnitude-retrain")])
def test_the_weights_are_those_of_prune(digits, retrain, protocol, bias):
    model = PrunedPerceptron(0.25, retrain, bias).fit(*digits)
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
        model = PrunedPerceptron(1).fit([[1], [2], [3], [-1], [-2], [1]], list("bbbaaa"))
    assert model.separable_ is False
    assert model.predict([[-5], [5]]).tolist() == ["a", "b"]
