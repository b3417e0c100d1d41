"""Built-in parts and plug-ins give the same rows in this process and in workers."""

import importlib
import runpy
import threading

import numpy as np
import pandas as pd
import pytest
from stored_runs import EXAMPLES, assert_same_rows, run

import simulate

RULE = {"protocols": ["magnitude", "rule"], "alphas": [0.5]}
HELPED = """
import functools
from dataclasses import dataclass
import helper

@functools.cache
def sign():
    return helper.SIGN

@dataclass
class Rule:
    power: int
    def __call__(self, weights):
        return sign() * abs(weights) ** self.power

rule = Rule(2)
"""


def overlaps(stored, protocol):
    assert "raised" not in set(stored.rows["outcome"])
    return stored.rows.query("protocol == @protocol")["overlap"].to_numpy()


def test_results_do_not_depend_on_the_number_of_workers(tmp_path):
    keys = {
        "trials": 20,
        "protocols": ["dense", "random", "magnitude-retrain", "random-retrain", "iterative"],
    }
    one, two = (run(tmp_path / str(jobs), jobs=jobs, **keys).rows for jobs in (1, 2))
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    assert one.query("protocol == 'dense' and n == 16 and patterns == 8")["margin"].nunique() == 20


def test_the_examples_from_their_file_and_passed_in_python(tmp_path):
    study = simulate.load_study(EXAMPLES / "plugins.toml").with_trials(6)
    here = simulate.run(study, tmp_path / "here", jobs=1)
    assert set(here.rows["outcome"]) <= {"measured", "inseparable", "learner-failure"}
    assert_same_rows(simulate.run(study, tmp_path / "workers", jobs=2), here)
    code = runpy.run_path(str(EXAMPLES / "plugins.py"))
    parts = {"patterns": code["correlated"], "learner": code["minover"], "rule": code["hebbian_support"]}
    assert_same_rows(simulate.run(simulate.Study(**dict(study) | parts), tmp_path / "python", jobs=2), here)

    trial = simulate.replay(here, 20, 0, 0.5, 0.5, "rule", study=study)
    importance = code["hebbian_support"](trial.dense_weights, trial.patterns)
    assert set(np.flatnonzero(trial.weights)) == set(np.argsort(importance)[10:])
    assert trial.margin == pytest.approx(
        here.rows.query("protocol == 'rule' and patterns == 10")["margin"].iloc[0]
    )


def test_workers_run_the_code_that_was_fingerprinted(folder):
    """Neither the file as it is now, nor a module that they remember from an earlier run."""
    (folder / "helper.py").write_text("SIGN = 1")
    (folder / "my.py").write_text(HELPED)
    rule = importlib.import_module("my").rule
    (folder / "helper.py").write_text("SIGN = -1")
    old = run(folder / "old", jobs=2, rule=rule, **RULE)
    assert (overlaps(old, "rule") == overlaps(old, "magnitude")).all()
    importlib.reload(importlib.import_module("helper"))
    new = run(folder / "new", jobs=2, rule="my.py:rule", **RULE)
    assert (overlaps(new, "rule") < overlaps(new, "magnitude")).all()


def test_a_plug_in_that_cannot_be_sent_runs_with_one_job(tmp_path):
    lock = threading.Lock()

    def rule(weights):
        with lock:
            return abs(weights)

    with pytest.raises(ValueError, match=r"cannot be sent to the workers: .*lock.* Use one job"):
        run(tmp_path / "out", jobs=2, rule=rule, **RULE)
    assert not (tmp_path / "out").exists()
    stored = run(tmp_path / "out", rule=rule, **RULE)
    assert (overlaps(stored, "rule") == overlaps(stored, "magnitude")).all()


def test_a_plug_in_that_workers_cannot_load_ends_the_run(tmp_path):
    class Rule:
        def __call__(self, weights):
            return weights

        def __reduce__(self):
            return importlib.import_module, ("absent",)

    with pytest.raises(RuntimeError, match=r"a worker cannot load a plug-in: .* No module named 'absent'"):
        run(tmp_path, jobs=2, rule=Rule(), **RULE)
