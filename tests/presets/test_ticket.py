"""The ticket preset, on its own protocols with fewer and shorter trainings."""

import tomllib

import pandas as pd
import pytest

from sparse_perceptron import presets
from sparse_perceptron.presets.ticket.verdict import _answer


def shortened(**keys):
    protocols = tomllib.loads(presets.study_files("ticket")["main"].read_text("utf-8"))["protocol"]
    for protocol in protocols.values():
        for step in protocol["steps"]:
            if isinstance(step, dict):
                step["epochs"] = [2] if isinstance(step["epochs"], list) else {3: 1, 30: 6}[step["epochs"]]
    return {"main": {"protocol": protocols, "sizes": 200, "trials": 60} | keys}


def test_a_late_mask_and_rewinding_win_by_what_the_theory_predicts(reproduced):
    result, figures = reproduced("ticket", shortened())
    assert result.verdict.startswith("Does it matter when the mask is chosen? A late mask is better")
    assert "Does rewinding beat a fresh start? Rewinding is better with random labels." in result.verdict

    rows = result.runs["main"].rows
    errors = rows.pivot(index="trial", columns="protocol", values="errors") / 200
    gap = errors["late-fresh"] - errors["late-rewound"]
    assert f"Fresh less rewound is {gap.mean():.4f} ± {gap.sem():.4f}" in result.verdict
    table = pd.read_csv(result.report.parent / "tables" / "differences.csv")
    assert ((table["difference"] - table["theory"]).abs() < 4 * table["stderr"]).all()
    assert (table["theory"] > 4 * table["stderr"]).all()  # so a prediction of no difference would fail
    assert all({"points", "curve"} <= set(figures[name]["mark"]) for name in ("errors", "differences"))


def test_a_few_trials_give_no_answer(reproduced):
    result, figures = reproduced("ticket", shortened(teacher_density=0.2), trials=2)
    assert result.verdict.count("? There are too few trials to tell") == 2
    assert "Bayes-optimal" in set(figures["errors"]["series"])


@pytest.mark.parametrize(
    ("gaps", "differs", "words"),
    [([-1, 1], [True, False], "B is better"), ([-1, 1], True, "Each is"), ([1, 1], False, "No difference")],
)
def test_the_answer_follows_the_differences_that_are_seen(gaps, differs, words):
    rows = pd.DataFrame({"difference": gaps, "differs": differs, "note": ""})
    assert _answer({"noise": rows}, "A", "B").startswith(words)
