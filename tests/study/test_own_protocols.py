"""Protocols that the user writes, in a study file and in Python."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from stored_runs import assert_same_rows, command, run, study

import compare
import simulate
from simulate.trial import solves

FILE = """
seed = 3
trials = 4
sizes = 16
alphas = [0.5, 1.0]
phis = [0.5]

[protocol.mine]
steps = [{ train = "l1" }, { prune = "my.py:score", entrywise = true }, { train = "max-margin" }]

[protocol.signs]
steps = ["train", "prune", { transform = "my.py:signs" }]
"""
CODE = """
import numpy as np
def score(weights): return weights * (2 + np.sign(weights)) * np.sign(weights)
def signs(weights): return np.sign(weights)
"""
COLUMNS = ["n", "patterns", "kept", "trial", "outcome", "errors", "margin", "overlap"]


def assert_alike(stored, one, other):
    tables = [stored.rows.loc[stored.rows["protocol"] == name, COLUMNS] for name in (one, other)]
    assert "measured" in set(tables[0]["outcome"])
    pd.testing.assert_frame_equal(*(table.reset_index(drop=True) for table in tables), rtol=1e-6)


def test_a_study_file_and_python_give_the_steps_written_out_plainly(tmp_path, capsys):
    (tmp_path / "my.py").write_text(CODE)
    (path := tmp_path / "study.toml").write_text(FILE)
    assert command(capsys, "run", path, "--out", tmp_path / "file", "--jobs", 1)[0] == 0
    exec(CODE, code := {})
    protocols = {
        "mine": [{"train": "l1"}, {"prune": code["score"]}, {"train": "max-margin"}],
        "signs": {"steps": ["train", "prune", {"transform": np.sign}]},
    }
    keys = {"trials": 4, "sizes": 16, "alphas": [0.5, 1.0]}
    assert_same_rows(
        run(tmp_path / "python", protocol=protocols, protocols=[*protocols], **keys), tmp_path / "file"
    )

    mine = simulate.replay(tmp_path / "file", 16, 0, 0.5, 0.5, "mine", study=path)
    sparse = simulate.replay(run(tmp_path / "l1", learner="l1", trials=1), 16, 0, 0.5).weights
    assert mine.dense_weights == pytest.approx(sparse)
    kept = np.argsort(-code["score"](sparse.round(9)), kind="stable")[:8]
    assert mine.margin == pytest.approx(simulate.max_margin(mine.patterns[:, kept]).margin)


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("magnitude-retrain", [{"Train": "Max_Margin"}, {"PRUNE": "magnitude"}, {"train": True}]),
        ("random-retrain", ["train", {"prune": "random"}, "train"]),
        ("iterative", ["train", {"repeat": ["prune", "train"], "rounds": 8}]),
        ("magnitude-retrain", ["train", {"repeat": ["prune", "train"], "schedule": "constant"}]),
        ("ternary", ["train", "prune", {"transform": "ternary"}]),
        ("ternary", ["train", "prune", {"transform": np.sign}]),
    ],
)
def test_a_built_in_protocol_is_its_steps(tmp_path, name, steps):
    assert_alike(run(tmp_path, protocol={"mine": steps}, protocols=[name, "mine"]), name, "mine")


@pytest.mark.parametrize(
    ("schedule", "counts"), [("geometric", [32, 16, 8]), ("linear", [45, 27, 8]), ("constant", [8])]
)
def test_a_rule_is_told_how_many_weights_each_round_keeps(tmp_path, schedule, counts):
    seen = []

    def rule(weights, k):
        seen.append((len(weights), k))
        return abs(weights)

    steps = ["train", {"repeat": [{"prune": rule}, "train"], "rounds": 3, "schedule": schedule}]
    run(tmp_path, protocol={"mine": steps}, protocols="mine", trials=1, sizes=64, alphas=0.05, phis=0.125)
    assert seen[-len(counts) :] == [*zip([64, *counts], counts, strict=False)]  # after the probes


def test_a_common_prefix_is_computed_once(tmp_path, monkeypatch):
    calls = Counter()

    def learner(patterns):
        calls["learner", patterns.shape[1]] += 1
        return simulate.max_margin(patterns).weights

    def solve(patterns, *others):
        calls["solver", patterns.shape[1]] += 1
        return simulate.max_margin(patterns, *others)

    monkeypatch.setattr(solves, "max_margin", solve)
    own = {"mine": ["train", "prune", "train", "ternary"]}
    keys = {"trials": 1, "sizes": 80, "alphas": 0.25, "phis": [0.5, 0.75], "learner": learner}
    run(tmp_path, protocol=own, protocols=["dense", "magnitude", "magnitude-retrain", "mine"], **keys)
    beyond_probes = {key: count for key, count in calls.items() if key[1] > 32}
    assert beyond_probes == {(who, inputs): 1 for who in ("learner", "solver") for inputs in (80, 60, 40)}


def test_a_steps_parameter_reaches_the_store_the_tables_and_the_figures(tmp_path):
    keys = {"protocols": "ternary", "trials": 20, "sizes": 20, "alphas": [0.05, 0.2, 0.5, 1]}
    before = len(run(tmp_path, **keys).rows)
    stored = run(tmp_path, cuts=[0, 1.5], **keys)
    assert stored.rows["cut"].value_counts().to_dict() == {0: before, 1.5: before}
    whole, cut = (simulate.replay(stored, 20, 0, 0.5, 0.5, "ternary", cut=each) for each in (0, 1.5))
    kept = np.where(whole.weights, whole.dense_weights, 0)
    assert (np.sign(cut.weights) == np.sign(kept) * (abs(kept) >= 1.5 * np.sqrt(np.mean(kept**2)))).all()
    assert len({*abs(whole.weights)}) == 2
    for table in compare.estimates(stored), compare.capacities(stored):
        assert set(table["cut"]) == {0, 1.5}
    assert "cut = 1.5" in compare.figure_data(stored, "success").to_csv()


def test_a_name_cannot_be_reused_for_other_steps(tmp_path):
    run(tmp_path, protocol={"mine": ["train", "prune"]}, protocols="mine")
    with pytest.raises(ValueError, match="its protocol mine has other steps"):
        run(tmp_path, protocol={"mine": ["train", {"prune": "random"}]}, protocols="mine")
    stored = run(tmp_path, protocol={"other": ["train", {"prune": "random"}]}, protocols="other")
    assert set(stored.rows["protocol"]) == {"mine", "other"}
    assert np.count_nonzero(simulate.replay(stored, 10, 0, 0.5, 0.5, "mine").weights) == 5


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([], "a list of steps is needed"),
        ("train", "a list of steps is needed"),
        (["prune"], "the first step must be train"),
        (["train", "prun"], "did you mean 'prune'"),
        (["train", 3], "a step is a name or a table"),
        ([{"train": True, "prune": True}], "give each its own braces"),
        ([{"train": "l2"}], "unknown learner 'l2'"),
        ([{"train": "l1", "sweeps": 8}], "unknown parameter of l1 'sweeps'"),
        (["train", {"prune": False}], "prune cannot be false"),
        (["train", {"prune": True, "kep": 0.5}], "did you mean 'keep'"),
        (["train", {"prune": True, "keep": 2}], "keep: must be less than or equal to 1"),
        (["train", {"prune": True, "keep": 0.01}], "keeps no weight at size 10"),
        (["train", {"repeat": ["prune"], "rounds": 0}], "rounds: must be greater"),
        (["train", "transform"], "is missing"),
        (["train", "prune", "ternary", "train"], "ternary has no effect, since the learner max-margin"),
        (["train", {"noise": 1}, {"prune": "random"}, {"train": "hinge"}], "noise has no effect"),
        (["initialise", "train"], "initialise has no effect"),
        (["initialise", "prune"], "no step trains"),
        (["train", "prune", "rewind"], "rewind needs an earlier initialise"),
        ([{"train": "logistic", "ridge": 1}, "regrow", "train"], "growth follows the largest margin"),
        (["train", {"train": "reconstruct"}], "straight after a cut"),
        (["train", {"prune": True, "group": 4}], "the size 10 is not a multiple of 4"),
        (["train", {"prune": True, "damping": 0.1}], "surgeon only"),
        (["train", {"transform": np.sign, "bits": print}], "a run can store only numbers"),
        (["train", {"transform": lambda w, bits=1: w, "bit": 2}], "did you mean 'bits'"),
        (["train", {"step": np.sign}], "no subclass of simulate.Step"),
        (["train", {"noise": []}], "a list needs one or more numbers"),
        (["train", {"noise": [0.1, -1]}], "must be greater than or equal to 0"),
        (["train", "fewest-weights", "prune"], "fewest-weights must be the last step"),
        (["train", {"prune": lambda weights: weights.argsort(), "entrywise": True}], "depends on the other"),
        (
            ["train", {"transform": lambda weights: weights / max(weights), "entrywise": True}],
            "depends on the",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_steps_are_refused_before_any_work(tmp_path, steps, cause):
    with pytest.raises(ValueError, match=cause):
        run(tmp_path / "out", protocol={"mine": steps}, protocols="mine")
    assert not (tmp_path / "out").exists()


def test_a_built_in_name_cannot_be_redefined():
    with pytest.raises(ValueError, match="the name 'Magnitude' is taken"):
        study(protocol={"Magnitude": ["train"]})


def test_an_entrywise_rule_gets_its_own_curve_and_no_other_rule_does(tmp_path):
    def rule(weights):
        return weights  # keeps the positive half

    own = {
        name: ["train", {"prune": rule, "entrywise": name == "declared"}] for name in ("declared", "plain")
    }
    keys = {"trials": 40, "sizes": 200, "alphas": 0.1}
    table = compare.estimates(run(tmp_path, protocol=own, protocols=[*own], **keys))
    declared, plain = table.query("observable == 'overlap'").itertuples()
    assert declared.theory == pytest.approx(0.5**0.5, abs=1e-3)
    assert (
        abs(declared.estimate - declared.theory) < 4 * declared.stderr < 0.96 - declared.theory
    )  # magnitude
    assert (plain.estimate, np.isnan(plain.theory)) == (declared.estimate, True)
    assert "not declared entrywise" in plain.note
