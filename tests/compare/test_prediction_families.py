"""Each family of the chain's predictions against a run. The control is the theory of a neighbouring study."""

import numpy as np
import pytest

import compare
import simulate

SIZE = 120
SHIFT = 3 / SIZE  # what a limit may be off by at this size, in units of its own value
POINT = {"seed": 5, "trials": 40, "sizes": SIZE, "alphas": 0.8, "phis": 0.5}
ALL = ["dense", "magnitude", "ternary", "magnitude-retrain", "iterative"]
DESCENT = {"train": "descent", "epochs": 4, "rate": 0.5}


def lopsided(weights):
    return np.where(weights > 0, weights, -weights / 5)


def cube(weights):
    return weights**3


def own(*steps):
    return {"protocol": {"mine": list(steps)}, "protocols": "mine"}


# name → the study's keys, the control's changes to them, and the observables that must reject the control
FAMILIES = {
    "lp": (
        {"learner": "lp", "protocols": ALL, "rounds": 2},
        {"learner": "max-margin"},
        {"margin", "overlap", "error"},
    ),
    "l1": (
        {"learner": "l1", "protocols": ALL, "rounds": 2, "phis": 0.4},
        {"learner": "max-margin"},
        {"margin", "overlap", "error", "silent"},
    ),
    "mixed learners": (
        own({"train": "lp"}, "prune", {"train": "l1"}),
        own({"train": "l1"}, "prune", {"train": "l1"}),
        {"margin", "overlap"},
    ),
    "a Gibbs start": (
        own({"train": "gibbs"}, "prune", {"train": "max-margin"}),
        own("train", "prune", "train"),
        {"margin", "overlap"},
    ),
    "ternary": (own("train", "prune", "ternary"), own("train", "prune"), {"overlap", "error"}),
    "a rule": (
        own("train", {"prune": lopsided, "entrywise": True}, "train"),
        own("train", "prune", "train"),
        {"margin", "overlap"},
    ),
    "a transform": (
        own("train", {"transform": cube, "entrywise": True}),
        own("train", {"transform": np.cbrt, "entrywise": True}),
        {"overlap", "error"},
    ),
    "regrowth": (
        own("train", "prune", "train", {"grow": 0.5}, "train", "prune", "train") | {"phis": 0.3},
        own("train", "prune", "train"),
        {"margin"},
    ),
    "a required margin": ({"protocols": "magnitude", "margins": 0.3}, {"margins": 0.2}, {"error"}),
    "fixed signs": (
        {"signs": "positive", "alphas": 0.4, "phis": 0.25, "protocols": ALL[:4]},
        {"signs": "free"},
        {"margin", "overlap", "error", "silent"},
    ),
    "sparse coding": (
        {"input_rate": 0.3, "output_rate": 0.2, "protocols": ["dense", "magnitude-retrain"]},
        {"output_rate": 0.5},
        {"margin"},
    ),
    "a teacher": (
        {"teacher_density": 0.2, "label_noise": 0.05, "protocols": ALL[:4]},
        {"teacher_density": 1},
        {"generalisation", "recovered"},
    ),
    "a loss": (
        {"learner": {"train": "logistic", "ridge": 0.1, "lasso": 0.1}, "alphas": 3, "protocols": ALL[:4]}
        | {"teacher_density": 0.5, "label_noise": 0.1},
        {"learner": {"train": "logistic", "ridge": 10}},
        {"error", "silent"},
    ),
    "a ticket": (
        own("initialise", DESCENT, "prune", "rewind", DESCENT, {"noise": 0.2}) | {"output_rate": 0.3},
        own("initialise", DESCENT, "prune", DESCENT, {"noise": 0.2}),
        {"error"},
    ),
    "reconstruction": (
        own("train", {"prune": "wanda"}, {"train": "reconstruct"}) | {"input_spread": 0.5, "phis": 0.3},
        own("train", {"prune": "wanda"}),
        {"overlap", "error"},
    ),
    "groups of correlated inputs": (
        own("train", {"prune": "magnitude", "group": 2}) | {"input_correlation": 0.6},
        {"input_correlation": 0},
        {"error"},
    ),
}


def misses(rows, predicted):
    """The rows that a prediction does not explain."""
    return rows[(rows["estimate"] - predicted).abs() > 4 * rows["stderr"] + SHIFT * np.abs(predicted)]


@pytest.mark.parametrize("family", FAMILIES)
def test_the_means_sit_on_their_own_theory_and_reject_a_neighbours(tmp_path, family):
    keys, changes, telling = FAMILIES[family]
    run = simulate.run(simulate.Study(**POINT | keys), tmp_path, jobs=1)
    rows = compare.estimates(run).query("observable != 'success'").set_index(["protocol", "observable"])
    lacking = rows[rows["theory"].isna()]
    assert lacking["note"].str.contains("the least field has no limit").all()
    assert set(rows["kind"].dropna()) == {"asymptotic"}
    assert rows["theory_error"].max() <= 0.002
    assert misses(rows, rows["theory"])[["estimate", "stderr", "theory"]].empty
    control = compare.predict(simulate.Study(**POINT | keys | changes)).set_index(["protocol", "observable"])
    rejecting = misses(rows, control["theory"].reindex(rows.index))
    assert set(rejecting.index.get_level_values("observable")) >= telling


@pytest.mark.parametrize(("first", "middle"), [("lp", 0.46), ("l1", 0.85), ("gibbs", 0.54)])
def test_the_capacity_follows_the_first_learner(tmp_path, first, middle):
    grid = {"trials": 50, "sizes": 80, "phis": 0.2, "alphas": [middle - 0.12, middle, middle + 0.12]}
    keys = own({"train": first}, "prune", "train")
    run = simulate.run(simulate.Study(seed=5, **keys, **grid), tmp_path, jobs=1)
    rows = compare.capacities(run).query("n == 80").rename(columns={"capacity": "estimate"})
    assert rows["stderr"].item() < 0.03
    assert misses(rows, rows["theory"].item()).empty
    assert not misses(rows, 0.7252).empty  # the max-margin capacity


def test_the_overlap_after_rounds_rejects_that_of_one_round(tmp_path):
    """Paired on the same trials, the difference loses most of its noise and its finite-size shift."""
    keys = {"protocols": ["magnitude-retrain", "iterative"], "rounds": 6, "phis": 0.2, "trials": 200}
    run = simulate.run(simulate.Study(**POINT | keys | {"alphas": 0.25, "sizes": 200}), tmp_path, jobs=1)
    rows = compare.estimates(run).query("observable == 'overlap'")
    once, rounds = rows["theory"]
    found = compare.differences(run, "iterative", "magnitude-retrain").query("observable == 'overlap'")
    assert abs(found["difference"].item() - (rounds - once)) < 3 * found["stderr"].item()
    assert abs(found["difference"].item()) > 5 * found["stderr"].item()
