"""Simulations at N = 400 against values of the cavity equations, and of other people's codes.

``tests/theory`` holds the chain to the same numbers. As a control, each test rejects other ones.
"""

import numpy as np
import pytest

import compare
import simulate
from compare.pointwise import measurements

SHIFT = 0.003  # allowed for the finite size
THREE = ["dense", "magnitude", "magnitude-retrain"]


def measured(folder, trials=16, **keys):
    study = simulate.Study(**{"seed": 1, "trials": trials, "sizes": 400} | keys)
    run = simulate.run(study, folder, jobs=1, progress=False)
    return measurements(run).set_index(["observable", "protocol"]).sort_index()


def assert_near(table, observable, protocols, values):
    """The values agree, and ones that are a fifth larger do not."""
    rows = table.loc[observable].loc[protocols]
    allowed = 4 * rows["stderr"].fillna(0) + SHIFT
    assert (abs(rows["estimate"] - values) < allowed).all(), rows
    assert (abs(rows["estimate"] - np.array(values) * 1.2 - 0.02) > allowed).any()


TEACHER = {"teacher_density": 0.2}
LOSSES = {  # the learner, the study's keys, and the training and generalisation errors of THREE
    "random labels": (
        {"train": "logistic", "ridge": 0.1},
        {"alphas": 3, "phis": 0.4},
        [0.2397, 0.2687, 0.2652],
        None,
    ),
    "logistic": (
        {"train": "logistic", "ridge": 0.5},
        {"alphas": 2, "phis": 0.3, "label_noise": 0.1} | TEACHER,
        [0.0924, 0.1234, 0.1206],
        [0.2993, 0.2866, 0.2848],
    ),
    "lasso": (
        {"train": "logistic", "ridge": 0.05, "lasso": 0.3},
        {"alphas": 2, "phis": 0.15, "label_noise": 0.05} | TEACHER,
        [0.0552, 0.1017, 0.0983],
        [0.1972, 0.1924, 0.1909],
    ),
    "square": (
        {"train": "square", "ridge": 0.01},
        {"alphas": 0.7, "phis": 0.3} | TEACHER,
        [0, 0.0239, 0.0030],
        [0.3290, 0.3236, 0.3063],
    ),
    "hinge": (
        {"train": "hinge", "ridge": 1},
        {"alphas": 1.5, "phis": 0.3, "label_noise": 0.1} | TEACHER,
        [0.0967, 0.1175, 0.1193],
        [0.3217, 0.3113, 0.3074],
    ),
    "squared hinge": (
        {"train": "squared-hinge", "ridge": 1},
        {"alphas": 2, "phis": 0.3, "label_noise": 0.05, "input_correlation": 0.8} | TEACHER,
        [0.0825, 0.1081, 0.0977],
        [0.1907, 0.1949, 0.1875],
    ),
}


@pytest.mark.parametrize(("learner", "keys", "errors", "generalisation"), LOSSES.values(), ids=LOSSES)
def test_a_loss_before_and_after_pruning(tmp_path, learner, keys, errors, generalisation):
    table = measured(tmp_path, learner=learner, protocols=THREE, **keys)
    assert_near(table, "error", THREE, errors)
    if generalisation:
        assert_near(table, "generalisation", THREE, generalisation)


def two_variances(size):
    return np.diag(np.resize([0.2, 1.8], size))


@pytest.mark.parametrize(
    ("learner", "keys", "value"),
    [
        ({"train": "logistic", "ridge": 0.1}, {}, 0.17966),
        ({"train": "logistic", "ridge": 0.01}, {}, 0.17478),
        ({"train": "square", "ridge": 0.1}, {}, 0.19553),
        ({"train": "logistic", "ridge": 0.1}, {"covariance": two_variances}, 0.15148),
        ({"train": "hinge", "ridge": 0.1}, {}, 0.18554),
        ({"train": "hinge", "ridge": 1}, {}, 0.20189),
    ],
)
def test_generalisation_from_a_dense_teacher(tmp_path, learner, keys, value):
    """The values of IdePHICS/GCMProject and mvilucchio/linear-regression."""
    table = measured(tmp_path, 10, learner=learner, protocols="dense", alphas=2, teacher_density=1, **keys)
    assert_near(table, "generalisation", ["dense"], [value])


def test_rewinding_beats_a_fresh_start(tmp_path):
    before, after = ["initialise", {"train": "descent", "epochs": 10}], {"train": "descent", "epochs": 3}
    own = {
        "whole": before,
        "unchanged": [*before, "prune"],
        "continued": [*before, "prune", after],
        "rewound": [*before, "prune", "rewind", after],
        "afresh": [*before, "prune", "initialise", after],
    }
    table = measured(tmp_path, 60, protocol=own, alphas=1, phis=0.3)
    assert_near(table, "error", [*own], [0.0821, 0.1506, 0.1398, 0.1957, 0.2241])


@pytest.mark.parametrize(
    ("keys", "rule", "margins", "errors"),
    [
        ({}, "magnitude", [0.4707, 0.3211], [0.0322, 0.0056]),
        ({"input_spread": 0.5}, "magnitude", [0.3416, 0.1906], [0.0792, 0.0283]),
        ({"input_spread": 0.5}, "wanda", [0.3416, 0.2342], [0.0347, 0.0065]),
        ({"input_correlation": 0.9}, "magnitude", [0.1700, 0.1111], [0.2093, 0.0125]),
    ],
)
def test_margins_and_errors_under_a_covariance(tmp_path, keys, rule, margins, errors):
    cut = ["train", {"prune": rule}]
    own = {
        "whole": ["train"],
        "cut": cut,
        "refit": [*cut, {"train": "reconstruct"}],
        "again": [*cut, "train"],
    }
    table = measured(tmp_path, protocol=own, alphas=1, phis=0.5, **keys)
    assert_near(table, "margin", ["whole", "again"], margins)
    assert_near(table, "error", ["cut", "refit"], errors)


@pytest.mark.parametrize(
    ("keys", "steps", "capacity"),
    [
        ({}, [{"train": "hebb"}, "prune"], 1.241),
        ({}, [{"train": "square", "ridge": 0.1}, "prune"], 1.490),
        ({}, [{"train": "logistic", "ridge": 0.1}, "prune"], 1.466),
        ({"input_spread": 1}, ["train", "prune"], 1.268),
        ({"input_spread": 1}, ["train", {"prune": "wanda"}], 1.490),
        ({"input_correlation": 0.9}, ["train", "prune"], 1.463),
        ({}, ["train", {"prune": True, "group": 4}], 1.398),
    ],
)
def test_the_capacity_after_retraining(tmp_path, keys, steps, capacity):
    loads = (capacity + np.arange(-0.2, 0.21, 0.05)).round(3)
    study = simulate.Study(
        trials=60, sizes=100, alphas=loads, phis=0.5, protocol={"mine": [*steps, "train"]}, **keys
    )
    (row,) = (
        compare.capacities(simulate.run(study, tmp_path, jobs=1, progress=False))
        .query("n == 100")
        .itertuples()
    )
    assert row.theory == pytest.approx(capacity, abs=0.006)
    assert abs(row.capacity - capacity) < 4 * row.stderr + 2 / 100 < capacity - 1  # a random mask stores 1
