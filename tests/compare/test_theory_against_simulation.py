"""Each prediction against a simulation, with a wrong prediction as the negative control."""

import numpy as np
import pytest

import compare
import simulate
import theory

SIZE = 200
SHIFT = 3 / SIZE  # what a limit may be off by at this size, in units of its own value


def measure(folder, **keys):
    return compare.estimates(simulate.run(simulate.Study(seed=5, **keys), folder, jobs=1))


def agree(rows, predicted, shift=SHIFT):
    return ((rows["estimate"] - predicted).abs() <= 4 * rows["stderr"] + shift * np.abs(predicted)).all()


@pytest.fixture(scope="module", params=["gaussian", "binary"])
def table(request, tmp_path_factory):
    protocols = ["dense", "magnitude", "magnitude-retrain", "random", "random-retrain", "iterative"]
    keys = {"trials": 150, "sizes": SIZE, "alphas": [0.4, 0.7], "phis": [0.5, 0.8], "rounds": 3}
    return measure(tmp_path_factory.mktemp("run"), protocols=protocols, patterns=request.param, **keys)


@pytest.mark.parametrize(
    ("protocol", "observable"),
    [
        ("dense", "margin"),
        ("magnitude", "overlap"),
        ("magnitude-retrain", "margin"),
        ("magnitude-retrain", "overlap"),
        ("random", "overlap"),
        ("random", "error"),
        ("random-retrain", "margin"),
        ("random-retrain", "overlap"),
        ("iterative", "margin"),
        ("iterative", "overlap"),
    ],
)
def test_means_sit_on_their_limits(table, protocol, observable):
    rows = table.query("protocol == @protocol and observable == @observable")
    assert len(rows) >= 2
    assert agree(rows, rows["theory"])
    assert not agree(rows, 1.2 * rows["theory"])


@pytest.mark.parametrize(("learner", "other"), [("max-margin", "gibbs"), ("gibbs", "max-margin")])
def test_the_pruned_error_follows_the_learner(tmp_path, learner, other):
    keys = {"trials": 60, "sizes": 100, "alphas": [1.0, 1.2], "phis": [0.3, 0.5], "protocols": "magnitude"}
    rows = measure(tmp_path, learner=learner, **keys).query("observable == 'error'")
    assert agree(rows, rows["theory"])
    assert not agree(rows, theory.pruned_error(rows["alpha"], rows["phi"], other).error)


def test_success_with_unchanged_weights_follows_its_finite_size_curve(tmp_path):
    keys = {"trials": 300, "sizes": SIZE, "alphas": [0.65, 0.75, 0.85], "phis": 0.5, "protocols": "magnitude"}
    rows = measure(tmp_path, **keys).query("observable == 'success'")
    assert agree(rows, rows["theory"], 0)
    assert not agree(rows, theory.pruned_success(rows["alpha"], 0.5, 4 * SIZE).success, 0)


def test_thresholds_sit_on_their_predictions(tmp_path):
    rows = measure(
        tmp_path, trials=100, sizes=100, alphas=1, protocols=["first-inseparable", "fewest-weights"]
    )
    patterns, weights = (rows[rows["protocol"] == name] for name in ("first-inseparable", "fewest-weights"))
    assert (list(patterns["theory"]), list(patterns["kind"])) == ([201], ["exact"])
    assert agree(patterns, 201, 0)
    assert not agree(patterns, 190, 0)
    assert agree(weights, weights["theory"])
    assert not agree(weights, 50)  # what a random mask needs


@pytest.mark.parametrize(("learner", "other"), [("max-margin", "gibbs"), ("gibbs", "max-margin")])
def test_measured_rates_extrapolate_to_the_franz_parisi_rate(tmp_path, learner, other):
    keys = {"trials": 40, "sizes": [20, 30, 50], "alphas": 0.5, "overlaps": [0.8, 0.9], "particles": 64}
    study = simulate.Study(seed=5, learner=learner, protocols="rare-event", **keys)
    limits = compare.rates(simulate.run(study, tmp_path, jobs=1)).query("n == inf")
    assert len(limits) == 2
    assert agree(limits, limits["theory"], 0)
    assert not agree(limits, theory.franz_parisi(0.5, limits["p"], learner=other).rate, 0)
    assert (limits["stderr"] < limits["plain_stderr"]).all()
    assert agree(limits.assign(estimate=limits["plain"], stderr=limits["plain_stderr"]), limits["theory"], 0)


@pytest.mark.parametrize(("learner", "differs"), [("max-margin", False), ("lp", True)])
def test_only_the_overlap_matters_unless_the_learner_has_preferred_axes(tmp_path, learner, differs):
    keys = {
        "trials": 400,
        "sizes": 50,
        "alphas": 1,
        "phis": 0.5,
        "protocols": ["magnitude", "random-direction"],
    }
    run = simulate.run(simulate.Study(seed=5, learner=learner, **keys), tmp_path, jobs=1)
    (row,) = compare.paired_test(run).itertuples()
    assert row.differs == differs
    assert row.difference == pytest.approx(row.pruned - row.random_direction)
