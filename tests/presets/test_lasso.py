"""The teacher preset's comparison of pruning with the lasso."""

import pandas as pd
import pytest

MAIN = {"trials": 12, "sizes": 40, "alphas": 2, "phis": 0.2, "protocols": ["dense", "magnitude"]}
FIT = {"train": "logistic", "ridge": [0.3]}


def studies(lassos):
    steps = {
        "ridge": [FIT],
        "pruned": [FIT, "prune", FIT],
        "lasso": [{"train": "logistic", "ridge": 0.001, "lasso": lassos}],
    }
    keys = {"label_noise": [0.1], "trials": 40, "sizes": 100, "alphas": 4, "phis": [0.15, 0.9]}
    return {"main": MAIN, "lasso": keys | {"protocol": steps}}


def test_each_method_is_taken_at_its_best_and_compared_on_the_same_trials(reproduced):
    result, figures = reproduced("teacher", studies([0.001, 0.01]))
    assert "Label noise 0.1: pruning is better at α = 4. At α = 4, above the predicted" in result.verdict

    rows = result.runs["lasso"].rows
    pruned = rows.query("protocol == 'pruned' and kept == 15").set_index("trial")["generalisation"]
    lassos = rows.query("protocol == 'lasso'").pivot(
        index="trial", columns="parameters", values="generalisation"
    )
    gap = pruned - lassos[lassos.mean().idxmin()]
    best = pd.read_csv(result.report.parent / "tables" / "lasso.csv").set_index("protocol")
    found = best.loc["pruned", ["phi", "difference", "difference_stderr"]]
    assert [*found] == pytest.approx([0.15, gap.mean(), gap.sem()], abs=1e-6)
    floor = figures["lasso"].query("series == 'Bayes-optimal'")["y"]
    assert [*floor] == pytest.approx([best["bayes"].max()], abs=1e-6)
    assert (best["estimate"] > best["bayes"]).all()


def test_a_few_trials_give_no_answer(reproduced):
    result, _ = reproduced("teacher", studies([0.7]), trials=2)
    assert "Label noise 0.1: there are too few trials to tell at α = 4." in result.verdict
