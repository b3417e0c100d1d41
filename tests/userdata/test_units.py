"""A column's units change no selection and no verdict, and rounding is no feature."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

from simulate import PrunedPerceptron, prune
from simulate.userdata import constant_columns

RNG = np.random.default_rng(0)
INPUTS = RNG.standard_normal((40, 8)).round(2)
INPUTS[:, 6], INPUTS[:, 7] = INPUTS[:, 0], INPUTS[:, 7] > 0  # a copy and a flag
SIGNS = np.sign(INPUTS @ [2, -2, 1, 0.5, 0.3, 0, 0, 0.5])
FACTORS = np.array([1e3, -7e4, 1e-9, 3, 1e150, 1e-150, 0.37, 1e-15])
SHIFTS = np.array([0, 1e6, -273.15, 1e7, 0, 5, 0, 1e9])
SHARES = RNG.dirichlet(np.ones(7), 40)
TOTAL = SHARES.sum(axis=1)
SINGLE_TOTAL = SHARES.astype(np.float32).sum(axis=1)
METHODS = [{}, {"rounds": 4}, {"mask": "search", "effort": 0.01}, {"mask": "search", "C": 0.1, "cv": 3}]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("bias", [False, True])
def test_units_change_no_selection_and_no_verdict(method, bias):
    converted = (INPUTS + bias * SHIFTS) * FACTORS
    one, other = (prune(each, SIGNS, kept=[1, 2, 4], bias=bias, **method) for each in (INPUTS, converted))
    assert (one.features, one.fewest_weights) == (other.features, other.fewest_weights)
    pd.testing.assert_frame_equal(one.table, other.table, atol=1e-4)


def test_without_standardising_the_units_decide():
    converted = INPUTS * [100, 100, 1, 1, 1, 1, 100, 1]
    by_default, as_given = (prune(converted, SIGNS, kept=1, standardise=each) for each in (True, False))
    assert by_default.features[0] == ("column 2",) != as_given.features[0]


@pytest.mark.parametrize("bias", [False, True])
def test_weights_are_in_the_units_of_the_data(bias):
    converted = (INPUTS + bias * 50) * 10.0 ** np.arange(-4, 4)
    patterns = np.column_stack([converted, np.ones(40)])[:, : 8 + bias] * SIGNS[:, None]
    path = prune(converted, SIGNS, kept=2, bias=bias)
    vector, row = path.weights.tail(8 + bias), path.table.iloc[-1]
    fields = patterns @ vector["weight"].to_numpy()
    assert (fields.min(), np.sum(fields <= 0)) == pytest.approx((row.margin, row.errors))
    assert np.linalg.norm(vector["standardised_weight"]) == pytest.approx(1)


@pytest.mark.parametrize("shift", [0, 3])
def test_without_a_bias_the_same_patterns_separate(shift):
    """Centring would change both verdicts."""
    inputs = INPUTS[:, :1] + shift
    signs = np.sign(INPUTS[:, 0] - (shift > 0) * INPUTS[:, 0].mean())
    feasible = linprog([0], -inputs * signs[:, None], -np.ones(40), bounds=(None, None)).success
    assert prune(inputs, signs).separable == feasible == (shift == 0)


def test_the_estimator_predicts_alike_in_any_units():
    converted = (INPUTS + SHIFTS) * FACTORS
    one, other = (PrunedPerceptron(n_features_to_select=3).fit(each, SIGNS) for each in (INPUTS, converted))
    assert one.support_.tolist() == other.support_.tolist()
    assert one.decision_function(INPUTS) == pytest.approx(other.decision_function(converted), abs=1e-5)


ROUNDED = {
    "a sum of shares": TOTAL,
    "in other units": TOTAL * 1e12 / 7,
    "less one": TOTAL - 1,
    "in single precision": SINGLE_TOTAL,
    "printed from single precision": SINGLE_TOTAL.astype(str).astype(float),
}


@pytest.mark.parametrize("column", ROUNDED.values(), ids=ROUNDED)
def test_rounding_is_no_feature_even_if_it_gives_the_label(column):
    inputs, labels = np.column_stack([column, INPUTS[:, :2]]), column >= np.median(column)
    path = prune(inputs, labels, kept=[1, 2], bias=True)
    assert path.separable is False
    assert not any("column 1" in names for names in path.features)
    assert not PrunedPerceptron(n_features_to_select=2).fit(inputs, labels).support_[0]


def test_columns_that_are_small_or_far_from_zero_are_not_constant():
    flag = INPUTS[:, 7]
    varying = [flag * 1e-15, flag + 16e6, flag + 1e12, INPUTS[:, 0] * 1e-300, INPUTS[:, 0] * 1e-9 + 1]
    assert not constant_columns(np.column_stack(varying)).any()
    assert constant_columns(np.column_stack([0 * flag, 0 * flag + 0.1, *ROUNDED.values()])).all()
