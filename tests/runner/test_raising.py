"""A trial that raises is stored and reported, and can be tried again."""

import highspy
import pytest
from stored_runs import RESULTS, assert_same_rows, command, run, study, study_file, written

import simulate
from compare.pointwise import measurements
from simulate.runner import batch, measuring


def break_trial_2(monkeypatch, error):
    whole, cell_by_cell, indices = batch.measure, measuring.measure_cell, []

    def measure_cell(model, trial, size, cell):
        if indices[-1] == 2 and cell.protocol == "magnitude":
            raise error
        return cell_by_cell(model, trial, size, cell)

    monkeypatch.setattr(batch, "measure", lambda *given: indices.append(given[2]) or whole(*given))
    monkeypatch.setattr(measuring, "measure_cell", measure_cell)


def test_the_error_is_stored_and_reported(tmp_path, monkeypatch, capsys):
    break_trial_2(monkeypatch, ArithmeticError("two\nlines"))
    code, _, said = command(capsys, "run", study_file(tmp_path), "--out", tmp_path, "--jobs", 1)
    assert code == 0
    assert "6 raised an error" in said
    assert said.endswith("The first error: magnitude at N=10, trial 2: ArithmeticError: two lines\n")
    rows = simulate.open_run(tmp_path).rows
    raised = rows[rows["outcome"] == "raised"]
    assert len(rows) == RESULTS
    assert raised[["protocol", "trial", "message"]].drop_duplicates().values.tolist() == [
        ["magnitude", 2, "ArithmeticError: two lines"]
    ]
    assert simulate.status(tmp_path)["raised"].tolist() == [0, 3, 0, 0, 3, 0]
    success = measurements(simulate.open_run(tmp_path)).query("observable == 'success'")
    assert (success["trials"] == 6 - (success["protocol"] == "magnitude")).all()


def test_replaying_a_trial_that_raised_raises(tmp_path):
    keys = {"rule": lambda weights: 1 / 0, "protocols": "rule", "trials": 1}
    with pytest.raises(ZeroDivisionError):
        simulate.replay(run(tmp_path, **keys), 10, 0, 0.5, 0.5, "rule", study=study(**keys))


@pytest.mark.parametrize("error", [MemoryError(), SystemExit(1), simulate.UndecidedError()], ids=repr)
def test_retry_recomputes_only_the_results_without_a_verdict(tmp_path, monkeypatch, error):
    out = tmp_path / "out"
    with monkeypatch.context() as patch:
        break_trial_2(patch, error)
        run(out)
    run(out)
    assert written(out) == RESULTS
    assert_same_rows(run(out, retry=True), run(tmp_path / "whole"))
    assert written(out) == RESULTS + 6


def test_ctrl_c_inside_compiled_code_is_not_stored_as_an_error(tmp_path, monkeypatch):
    error = SystemError("returned a result with an exception set")
    error.__cause__ = KeyboardInterrupt()
    break_trial_2(monkeypatch, error)
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path)
    assert set(simulate.open_run(tmp_path).rows["outcome"]) == {"measured", "inseparable"}


@pytest.mark.parametrize("learner", ["lp", "l1"])
def test_another_use_of_highs_in_the_process_changes_nothing(tmp_path, learner):
    keys = {"learner": learner, "patterns": "binary", "trials": 3}  # ties, which are left to HiGHS
    before = run(tmp_path / "before", **keys)
    highspy.Highs.resetGlobalScheduler(True)
    other = highspy.Highs()
    other.setOptionValue("output_flag", False)
    other.setOptionValue("threads", 2)
    other.maximize(other.addVariable(0, 1))
    try:
        assert_same_rows(run(tmp_path / "after", **keys), before)
    finally:
        highspy.Highs.resetGlobalScheduler(True)
    assert set(before.rows["outcome"]) == {"measured", "inseparable"}


def test_a_solvers_own_failure_is_not_a_learner_failure(tmp_path, monkeypatch):
    monkeypatch.setattr(highspy.Highs, "run", lambda self: highspy.HighsStatus.kError)
    outcomes = set(run(tmp_path, learner="lp", patterns="binary", trials=3).rows["outcome"])
    assert "learner-failure" not in outcomes
    assert outcomes & {"raised", "undecided"}


@pytest.mark.filterwarnings("error")
def test_a_short_chain_is_stored_as_unmixed_whatever_is_done_with_warnings(tmp_path):
    outcomes = set(run(tmp_path, learner="gibbs", sweeps=4, alphas=0.5).rows["outcome"])
    assert "unmixed" in outcomes
    assert "raised" not in outcomes


def test_a_disabled_compiler_is_refused_before_anything_is_stored(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.DISABLE_JIT", True)
    with pytest.raises(ValueError, match="NUMBA_DISABLE_JIT"):
        run(tmp_path / "out")
    assert not (tmp_path / "out").exists()
