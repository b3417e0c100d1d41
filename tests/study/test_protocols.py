"""A run's rows against the protocols written out plainly, with one cold solve for each."""

import numpy as np
import pytest
from scipy.optimize import linprog

import simulate
from simulate.common.weights import magnitude_order, score

PROTOCOLS = ["dense", "magnitude", "magnitude-retrain", "random", "random-retrain", "iterative"]


def plainly(patterns, protocol, kept, rounds, random_order):
    """The pruned and the dense weights, or None if any problem on the way is inseparable."""
    size = patterns.shape[1]
    weights = dense = simulate.max_margin(patterns).weights
    for step in range(1, rounds + 1):
        if weights is None:
            break
        count = int(size * (kept / size) ** (step / rounds) + 0.5)
        support = (random_order if protocol.startswith("random") else magnitude_order(weights))[:count]
        if protocol in ("magnitude", "random"):
            values = weights[support]
        elif (values := simulate.max_margin(patterns[:, support]).weights) is None:
            return None
        weights = np.zeros(size)
        weights[support] = values
    return None if weights is None else (weights / np.linalg.norm(weights), dense / np.linalg.norm(dense))


@pytest.mark.parametrize(("size", "trials", "ensemble"), [(20, 8, "gaussian"), (120, 2, "binary")])
def test_shortcuts_give_the_rows_of_independent_solves(tmp_path, size, trials, ensemble):
    study = simulate.Study(
        trials=trials,
        sizes=size,
        alphas={"start": 0.4, "stop": 2.6, "step": 0.2},
        phis=[0.25, 0.5, 0.9, 1],
        protocols=PROTOCOLS,
        rounds=3,
        patterns=ensemble,
    )
    rows, model = simulate.run(study, tmp_path, jobs=1).rows, study.build()
    assert len(rows) == trials * 12 * (1 + 5 * 4)
    assert set(rows["outcome"]) == {"measured", "inseparable"}
    for row in rows.itertuples():
        trial = model.trial(size, row.trial)
        patterns, order = trial.tasks(row.patterns).patterns, trial.rng("mask").permutation(size)
        found = plainly(
            patterns, row.protocol, row.kept, int(np.nan_to_num(getattr(row, "rounds", 1), nan=1)), order
        )
        assert (row.outcome == "inseparable") == (found is None), row
        if found:
            fields = patterns @ found[0]
            assert row.errors == (fields <= 1e-12).sum()
            assert (row.margin, row.overlap) == pytest.approx((fields.min(), found[0] @ found[1]), abs=1e-6)


def test_tied_weights_keep_exactly_k(tmp_path):
    study = simulate.Study(trials=1, sizes=40, alphas=0.25, phis=0.5, protocols="magnitude", learner="lp")
    replayed = simulate.replay(simulate.run(study, tmp_path, jobs=1), 40, 0, 0.25, 0.5, "magnitude")
    assert np.isclose(np.abs(replayed.dense_weights), 1).sum() > 20
    assert np.count_nonzero(replayed.weights) == 20


def test_a_field_of_zero_is_an_error():
    assert score(np.array([[0.1, 0.2, -0.3], [1, 1, 1]]), np.ones(3)) == (1, 0.0)
    assert score(np.ones((2, 3)), np.zeros(3)) == (2, 0.0)


def test_the_random_direction_has_the_overlap_of_the_pruned_vector(tmp_path):
    study = simulate.Study(trials=1, sizes=30, alphas=1, phis=0.3, protocols="random-direction")
    run = simulate.run(study, tmp_path, jobs=1)
    pruned, direction = (
        simulate.replay(run, 30, 0, 1, 0.3, name) for name in ("magnitude", "random-direction")
    )
    dense = pruned.dense_weights / np.linalg.norm(pruned.dense_weights)
    assert direction.weights @ dense / np.linalg.norm(direction.weights) == pytest.approx(pruned.overlap)
    assert np.count_nonzero(direction.weights) == 30


@pytest.mark.parametrize("learner", ["lp", "l1", "perceptron", "logistic", "gibbs"])
def test_each_learner_trains_and_retrains_solutions(tmp_path, learner):
    keys = {"trials": 3, "sizes": 16, "alphas": [0.5, 4], "phis": 0.75, "protocols": "magnitude-retrain"}
    run = simulate.run(simulate.Study(learner=learner, **keys), tmp_path, jobs=1)
    assert set(run.rows.query("patterns == 64")["success"]) == {False}
    for trial in range(3):
        replayed = simulate.replay(run, 16, trial, 0.5, 0.75, "magnitude-retrain")
        kept = replayed.patterns[:, magnitude_order(replayed.dense_weights)[:12]]
        assert (replayed.patterns @ replayed.weights).min() > 0
        assert np.count_nonzero(replayed.weights) <= 12
        assert 0 < replayed.margin < simulate.max_margin(kept).margin  # not the max-margin learner's answer


def test_the_linear_programmes_reach_their_optima(tmp_path):
    keys = {"trials": 1, "sizes": 20, "alphas": 1, "protocols": "dense"}
    box, sparse = (
        simulate.replay(simulate.run(simulate.Study(learner=name, **keys), tmp_path / name, jobs=1), 20, 0, 1)
        for name in ("lp", "l1")
    )
    x = box.patterns
    best = linprog(
        np.r_[np.zeros(20), -1], np.c_[-x, np.ones(20)], np.zeros(20), bounds=[(-1, 1)] * 20 + [(0, None)]
    )
    assert (x @ box.weights).min() / np.abs(box.weights).max() == pytest.approx(-best.fun)
    least = linprog(np.ones(40), np.c_[-x, x], -np.ones(20))
    assert np.abs(sparse.weights).sum() / (x @ sparse.weights).min() == pytest.approx(least.fun)


def test_a_learner_failure_is_not_called_inseparable(tmp_path):
    keys = {"trials": 20, "sizes": 10, "alphas": 2, "protocols": "dense"}
    exact = simulate.run(simulate.Study(**keys), tmp_path / "exact", jobs=1).rows["outcome"]
    study = simulate.Study(learner=lambda patterns: -patterns[0], **keys)
    failing = simulate.run(study, tmp_path / "failing", jobs=1).rows["outcome"]
    assert set(exact) == {"measured", "inseparable"}
    assert list(failing) == [name.replace("measured", "learner-failure") for name in exact]
