"""Changed plug-in code is never mixed with old rows, and a stored run never chooses code to execute."""

import functools
import shutil
import sys

import numpy as np
import pytest
from sklearn.svm import LinearSVC
from stored_runs import assert_same_rows, command, contents, run, study, study_file

import simulate

RULE = {"rule": "my.py:rule", "protocols": ["rule"], "trials": 2}


def score(weights, exponent):
    return (np.abs(weights) + 1e-9) ** exponent


def named(exponent):
    return functools.update_wrapper(functools.partial(score, exponent=exponent), score)


def closure(exponent):
    return lambda weights: score(weights, exponent)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"rule": named(1)}, {"rule": named(-1)}),
        ({"rule": closure(1)}, {"rule": closure(-1)}),
        ({"rule": abs, "learner": LinearSVC(C=1)}, {"rule": abs, "learner": LinearSVC(C=0.01)}),
    ],
    ids=["named partial", "closure", "classifier"],
)
def test_a_changed_value_neither_resumes_nor_merges(tmp_path, old, new):
    first = run(tmp_path / "old", **RULE | old)
    assert set(first.rows["outcome"]) <= {"measured", "inseparable"}
    with pytest.raises(ValueError, match=r"the results of python:.* have changed"):
        run(tmp_path / "old", **RULE | new | {"trials": 3})
    with pytest.raises(ValueError, match="have changed"):
        simulate.merge([first, run(tmp_path / "new", **RULE | new | {"sizes": 12})], tmp_path / "all")


def test_a_change_that_the_probes_miss_shows_in_the_stored_results(folder):
    (folder / "my.py").write_text("def rule(w): return abs(w)")
    run("out", **RULE)
    (folder / "my.py").write_text("def rule(w): return -abs(w) if len(w) == 16 else abs(w)")
    with pytest.raises(ValueError, match="have changed, as trial 0 of rule at N=16 shows"):
        simulate.run(study(**RULE), "out", jobs=1, accept_changed_code=True)


@pytest.mark.parametrize(
    "text",
    [
        "def rule(w): return w * w  # the same order",
        "from scipy.stats import norm\ndef rule(w): return norm.cdf(abs(w))",
        "ONES = {}\ndef rule(w): return ONES.setdefault(len(w), 1) * abs(w)",
        "import numba, numpy\n@numba.njit(cache=True)\ndef rule(w): return numpy.abs(w)",
    ],
    ids=["rewritten", "scipy", "memo", "numba's cache"],
)
def test_code_that_gives_the_same_results_resumes_and_merges(folder, text):
    (folder / "my.py").write_text("def rule(w): return abs(w)")
    run("out", **RULE)
    shard = run("shard", **RULE | {"trials": 4}, shard=(3, 4))
    (folder / "my.py").write_text(text)
    run("out", **RULE)
    assert not run("out", **RULE | {"trials": 3}).model.code["rule"].accepted
    whole = run("new", **RULE | {"trials": 4})
    assert_same_rows(simulate.merge([shard, "out"], "all"), whole)
    assert_same_rows(simulate.merge([shard, whole], "unlinked"), whole)


def test_the_user_can_vouch_for_what_cannot_be_checked_and_the_run_records_it(folder, capsys):
    """The new study shares the learner with the stored results, but none of their protocols."""
    keys = {"learner": "my.py:learn", "trials": 2}
    (folder / "my.py").write_text("from simulate import max_margin as learn")
    run("out", **keys, protocols="dense")
    (folder / "my.py").write_text("from simulate import max_margin as learn  # the same")
    arguments = "run", study_file(folder, **keys, protocols="magnitude"), "--out", "out", "--jobs", 1

    code, _, said = command(capsys, *arguments)
    assert (code, "run once with --accept-changed-code" in said) == (2, True)
    assert command(capsys, *arguments, "--accept-changed-code")[0] == 0
    assert "my.py:learn" in "".join(command(capsys, "status", "out")[1:])
    assert command(capsys, *arguments)[0] == 0  # once is enough
    with pytest.raises(ValueError, match="its seed is 3"):
        simulate.run(study(**keys, seed=4), "out", jobs=1, accept_changed_code=True)


@pytest.mark.parametrize("jobs", [1, 2])
def test_code_that_does_not_repeat_is_refused(folder, jobs):
    (folder / "my.py").write_text("import numpy\ndef rule(w): return numpy.random.rand(len(w))")
    with pytest.raises(ValueError, match=r"my\.py:rule does not repeat.* rng"):
        run("out", jobs=jobs, **RULE)
    assert not (folder / "out").exists()


def test_a_run_in_python_says_that_trials_raised(tmp_path):
    with pytest.warns(simulate.RaisedWarning, match="rule raised ZeroDivisionError"):
        run(tmp_path, **RULE | {"rule": lambda weights: 1 / 0})


def test_changed_code_cannot_resume_merge_or_replay(folder):
    (folder / "my.py").write_text("def rule(w): return abs(w)")
    run("old", **RULE)
    before = contents(run("old", **RULE | {"trials": 3}).folder)
    (folder / "my.py").write_text("def rule(w): return -abs(w)")
    for mixing in (
        lambda: run("old", **RULE),
        lambda: simulate.merge(["old", run("new", **RULE)], "merged"),
        lambda: simulate.replay("old", 10, 0, 0.5, 0.5, "rule", study=study(**RULE)),
    ):
        with pytest.raises(ValueError, match=r"the results of my\.py:rule have changed"):
            mixing()
    assert contents(folder / "old") == before


@pytest.mark.parametrize("source", ["my.py", "my"])
def test_reading_a_run_executes_nothing_that_it_names(folder, capsys, monkeypatch, source):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *arguments, **options: None)
    (folder / "my.py").write_text("from simulate import max_margin as learn\nopen('executed', 'w').close()")
    out = run("out", learner=f"{source}:learn", trials=2, sizes=10, protocols="dense").folder
    (folder / "executed").unlink()
    sys.modules.pop("my", None)
    shutil.copy("my.py", out)
    for arguments in ["status"], ["compare"], ["capacity"], ["plot"], ["merge", "--out", "merged"]:
        assert command(capsys, *arguments, out)[0] == 0
    with pytest.raises(ValueError, match="used plug-ins or data, which a run never loads by itself"):
        simulate.replay(out, 10, 0, 0.5)
    assert not (folder / "executed").exists()
