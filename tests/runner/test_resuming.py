"""However the work is divided, each result is computed once and comes out the same."""

import numpy as np
import pandas as pd
import pytest
from stored_runs import RESULTS, assert_same_rows, command, contents, run, study_file, trial_file, written

import simulate
from simulate.common.streams import stream, stream_checksums


def test_a_finished_run_is_left_alone(tmp_path):
    run(tmp_path)
    before = contents(tmp_path)
    assert len(run(tmp_path).rows) == RESULTS
    assert contents(tmp_path) == before


def test_an_interrupted_run_resumes(tmp_path):
    whole, out = run(tmp_path / "whole"), run(tmp_path / "out").folder
    path = trial_file(out)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    pd.testing.assert_frame_equal(run(out).rows, whole.rows, check_exact=True)
    assert written(out) == RESULTS


@pytest.mark.parametrize(
    "more",
    [
        {"trials": 9},
        {"sizes": [10, 13, 16]},
        {"alphas": [0.5, 1.0, 1.5, 2.0, 2.5]},
        {"phis": [0.3, 0.5, 0.8]},
        {"protocols": ["dense", "magnitude", "magnitude-retrain", "random-retrain", "iterative"]},
        {"also": [{"trials": 9, "sizes": [10, 12], "alphas": [1.0, 1.5]}]},
    ],
    ids=lambda more: next(iter(more)),
)
def test_a_larger_study_computes_only_what_is_missing(tmp_path, more):
    out = run(tmp_path / "out").folder
    before = contents(out)
    larger = run(out, **more)
    assert_same_rows(larger, run(tmp_path / "whole", **more))
    assert written(out) == len(larger.rows) > RESULTS
    assert before.items() <= contents(out).items()


def test_a_random_learner_draws_the_same_on_a_larger_grid(tmp_path):
    run(tmp_path / "out", learner="gibbs", trials=2, alphas=1.5)
    assert_same_rows(*(run(tmp_path / name, learner="gibbs", trials=2) for name in ("out", "whole")))


def test_a_smaller_study_removes_nothing(tmp_path):
    run(tmp_path)
    assert len(run(tmp_path, trials=2, sizes=10).rows) == written(tmp_path) == RESULTS


def test_the_trials_option_extends_a_run(tmp_path, capsys):
    arguments = "run", study_file(tmp_path), "--out", tmp_path / "out", "--jobs", 1
    command(capsys, *arguments)
    code, output, said = command(capsys, *arguments, "--trials", 8)
    assert (code, output) == (0, "")
    assert "4/4 trials" in said
    assert said.endswith("The run is complete: 144 of 144 results are stored.\n")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"seed": 4}, "its seed is 3, not 4"),
        ({"patterns": "binary"}, "its patterns is gaussian, not binary"),
        ({"learner": "lp"}, "its learner is max-margin, not lp"),
    ],
)
def test_a_folder_that_holds_a_different_study_is_refused(tmp_path, change, reason):
    run(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=f"holds a different study: {reason}"):
        run(tmp_path, **change)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("kind", ["random_stream", "sampler_stream"])
def test_a_run_does_not_span_a_change_in_numpys_random_numbers(tmp_path, monkeypatch, kind):
    run(tmp_path)
    for module in "study.building", "runner.replaying":
        monkeypatch.setattr(f"simulate.{module}.stream_checksums", lambda: stream_checksums() | {kind: "0"})
    with pytest.raises(ValueError, match="draws other random numbers"):
        run(tmp_path, trials=7)
    with pytest.raises(ValueError, match="draws other random numbers"):
        simulate.replay(tmp_path, 10, 0, 0.5)


@pytest.mark.parametrize(
    "draw", ["standard_normal", "random", "permutation", "chisquare", "standard_exponential", "float32"]
)
def test_the_checksums_see_a_change_in_each_kind_of_draw(monkeypatch, draw):
    class Changed:
        def __init__(self, *key):
            self.rng = stream(*key)

        def __getattr__(self, name):
            def drawn(*arguments, **options):
                changed = draw in (name, np.dtype(options.get("dtype")).name)
                return getattr(self.rng, name)(*arguments, **options) + changed

            return drawn

    before = stream_checksums()
    monkeypatch.setattr("simulate.common.streams.stream", Changed)
    assert stream_checksums() != before
    draw = "none"
    assert stream_checksums() == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--shard", "2/2"], "shards count from 0"),
        (["--shard", "0/0"], "0 ≤ I < N"),
        (["--shard", "half"], "takes I/N"),
        (["--jobs", "0"], "jobs must be from 1"),
        (["--trials", "0"], "trials: must be greater"),
        (["--jobs", "2", "--scheduler", "127.0.0.1:1"], "not both"),
    ],
)
def test_bad_options_get_one_message_before_any_work(tmp_path, capsys, options, cause):
    code, _, said = command(capsys, "run", study_file(tmp_path), "--out", tmp_path / "out", *options)
    assert (code, said.count("\n")) == (2, 1)
    assert cause in said
    assert not (tmp_path / "out").exists()


def test_a_size_that_cannot_fit_in_memory_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"size 10000000 needs about .* GB"):
        run(tmp_path / "out", sizes=10**7)
    assert not (tmp_path / "out").exists()


def test_a_file_is_not_overwritten_by_a_run(tmp_path):
    path = study_file(tmp_path)
    with pytest.raises(ValueError, match="is a file, not a folder"):
        simulate.run(path, path)
