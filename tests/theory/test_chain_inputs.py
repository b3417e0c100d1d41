"""Unequal and correlated inputs, against values that a separate prototype and simulations agree on."""

import math

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import toeplitz

from theory import chain
from theory.chain import Descend, Prune, Task, Train, Transform

SPREAD, CORRELATED = Task(input_spread=0.5), Task(input_correlation=0.9)
TWO_VARIANCES = Task(covariance=np.diag([0.2, 1.8] * 10))
DOMINATED = Task(covariance=0.2 * np.eye(40) + 0.8)
CLOSE = 2e-3  # the default precision


@pytest.mark.parametrize(
    ("task", "rule", "expected"),
    [
        (Task(), "magnitude", (0.4707, 0.0322, 0.0056, 0.3211)),
        (SPREAD, "magnitude", (0.3416, 0.0792, 0.0283, 0.1906)),
        (SPREAD, "wanda", (0.3416, 0.0347, 0.0065, 0.2342)),
        (CORRELATED, "magnitude", (0.1700, 0.2093, 0.0125, 0.1111)),
    ],
)
def test_dense_unchanged_reconstructed_and_retrained(task, rule, expected):
    cut = [Train(), Prune(0.5, rule)]
    found = [
        chain.solve(cut[:1], 1, task).margin,
        chain.solve(cut, 1, task).error,
        chain.solve([*cut, Train("reconstruct")], 1, task).error,
        chain.solve([*cut, Train()], 1, task).margin,
    ]
    assert found == pytest.approx(expected, abs=CLOSE)


@pytest.mark.parametrize(
    ("task", "cut", "expected"),
    [
        (Task(input_spread=1), Prune(0.2), 0.600),
        (Task(input_spread=1), Prune(0.5), 1.268),
        (Task(input_spread=1), Prune(0.2, "wanda"), 0.656),
        (Task(input_spread=1), Prune(0.5, "wanda"), 1.490),
        (CORRELATED, Prune(0.2), 0.625),
        (CORRELATED, Prune(0.5), 1.463),
        (Task(), Prune(0.5, group=4), 1.398),
    ],
)
def test_the_capacity_after_one_retraining(task, cut, expected):
    found = chain.capacity([Train(), cut, Train()], task)
    assert found.capacity == pytest.approx(expected, abs=CLOSE + found.numerical_error)


@pytest.mark.parametrize(
    ("task", "expected"),
    [(TWO_VARIANCES, 0.32780), (Task(input_correlation=0.5), 0.38752), (CORRELATED, 0.16996)],
)
def test_the_dense_margins_of_the_code_in_random_labels_universality(task, expected):
    assert chain.solve([Train()], 1, task).margin == pytest.approx(expected, abs=1e-3)


def test_the_capacity_with_the_covariance_of_image_patches():
    """Centred 14 × 14 patches of scikit-learn's two sample photographs."""
    pytest.importorskip("PIL")
    from sklearn.datasets import load_sample_images

    windows = (sliding_window_view(image.mean(axis=2), (14, 14)) for image in load_sample_images().images)
    covariance = np.cov(np.vstack([each[::4, ::4].reshape(-1, 196) for each in windows]).T)
    task = Task(covariance=covariance / covariance.diagonal().mean())
    assert chain.solve([Train()], 1, task).margin == pytest.approx(0.081, abs=CLOSE)
    assert chain.capacity(chain.rounds(0.5), task, precision=0.006).capacity == pytest.approx(
        1.484, abs=0.008
    )
    assert math.isnan(chain.solve([Train(), Prune(0.5)], 1, task, precision=0.01).error)


def test_the_capacity_does_not_depend_on_the_inputs_units():
    tiny = Task(covariance=1e-8 * TWO_VARIANCES.covariance)
    found = [chain.capacity(chain.rounds(0.5), task).capacity for task in (TWO_VARIANCES, tiny)]
    assert found[0] == pytest.approx(found[1], abs=CLOSE)


def test_a_matrix_gives_what_its_description_gives():
    steps, matrix = chain.rounds(0.5), Task(covariance=toeplitz(0.5 ** np.arange(100)))
    described = chain.solve(steps, 1, Task(input_correlation=0.5), precision=0.003).margin
    assert chain.solve(steps, 1, matrix, precision=0.003).margin == pytest.approx(described, abs=0.005)
    assert abs(chain.solve(steps, 1).margin - described) > 0.03


@pytest.mark.parametrize("size", [5, 8])
def test_a_small_matrix_that_is_nearly_the_identity_gives_the_capacity_of_independent_inputs(size):
    found = chain.capacity(chain.rounds(0.5), Task(covariance=toeplitz(0.01 ** np.arange(size))))
    assert found.capacity == pytest.approx(chain.capacity(chain.rounds(0.5)).capacity, abs=CLOSE)


@pytest.mark.parametrize("learner", ["max-margin", "lp", "l1"])
def test_a_common_scale_of_the_inputs_only_scales_the_margin(learner):
    steps = chain.rounds(0.5, 1, learner)
    scaled = chain.solve(steps, 0.8, Task(covariance=np.eye(20) / 4)).margin
    assert scaled == pytest.approx(chain.solve(steps, 0.8).margin / 2, abs=1e-3)


def test_a_function_may_ask_for_the_scales():
    own = Prune(0.5, lambda weights, scales: abs(weights) * scales, scaled=True)
    errors = [chain.solve([Train(), cut], 1, SPREAD).error for cut in (own, Prune(0.5, "wanda"))]
    assert errors[0] == errors[1]
    ternary = Transform(lambda weights, scales: np.sign(weights) / scales, scaled=True)
    found = chain.solve([Train("whitened"), ternary], 1, SPREAD).error
    assert found == pytest.approx(chain.solve([Train(), Transform(np.sign)], 1).error, abs=CLOSE)


@pytest.mark.parametrize("task", [SPREAD, CORRELATED, TWO_VARIANCES, DOMINATED])
def test_covers_count_holds_for_any_covariance_of_full_rank(task):
    steps = [Train("l1"), Prune(0.3, "random"), Train()]
    assert chain.success(steps, 0.6, 100, task) == chain.success(steps, 0.6, 100)
    assert chain.success(steps, 0.6, 100, task).kind == "exact"
    assert chain.capacity(steps, task).capacity == 0.6
    assert not chain.solve([Train()], 2, task).separable


def test_only_the_directions_that_vary_count():
    task = Task(covariance=np.kron(np.eye(10), np.ones((2, 2))))  # each input comes twice
    assert chain.capacity([Train()], task).capacity == pytest.approx(1, abs=CLOSE)
    assert chain.success([Train()], 1, 20, task).kind == "estimate"


def test_a_dominant_direction_leaves_the_values_of_a_fit():
    assert chain.predict(chain.rounds(0.5), "margin", 1, DOMINATED).value > 0
    assert math.isnan(chain.solve([Train(), Prune(0.5)], 1, DOMINATED).error)


@pytest.mark.parametrize(
    ("steps", "observable", "task", "reason"),
    [
        ([Train(), Prune(0.5)], "error", DOMINATED, "does not self-average"),
        ([Train(), Prune(0.5)], "success", DOMINATED, "does not self-average"),
        ([Descend(3, 0.1)], "error", DOMINATED, "does not self-average"),
        ([Train()], "margin", Task(teacher_density=1, covariance=DOMINATED.covariance), "self-average"),
        ([Train("l1")], "margin", CORRELATED, "l1 is not covered for correlated"),
        ([Train("hinge", 1, 0.1)], "error", CORRELATED, "a lasso is not covered"),
        ([Train()], "margin", Task(positive=True, input_correlation=0.3), "fixed signs"),
        ([Train("gibbs")], "margin", SPREAD, "Gibbs"),
        ([Train(), Prune(0.5), chain.RandomDirection()], "error", SPREAD, "not covered"),
        ([Train(), chain.RareEvent(0.9)], "rate", SPREAD, "not covered"),
        ([chain.OtherFit("perceptron", rotates=True), Prune(0.5)], "overlap", SPREAD, "not covered"),
        ([Train(), Prune(0.3, group=4)], "error", Task(), "not a whole number of weights"),
        ([Train()], "margin", Task(input_correlation=0.9999), "the limit is 2,048"),
    ],
)
def test_what_cannot_be_known_is_withheld(steps, observable, task, reason):
    with pytest.raises(chain.NoTheory, match=reason):
        chain.predict(steps, observable, 0.5, task, size=40)


@pytest.mark.parametrize(
    ("inputs", "reason"),
    [
        ({"covariance": [[1, 0.5], [0.2, 1]]}, "not symmetric"),
        ({"covariance": [[1, 2], [2, 1]]}, "not positive"),
        ({"covariance": [1, 2]}, "square matrix"),
        ({"covariance": np.eye(2), "input_spread": 1}, "not both"),
        ({"input_spread": -1}, "input_spread"),
        ({"input_correlation": 1}, "input_correlation"),
    ],
)
def test_bad_inputs_are_refused_by_name(inputs, reason):
    with pytest.raises(ValueError, match=reason):
        Task(**inputs)
