"""Only an unterminated last line is skipped."""

import errno
import json
import re

import pytest
from stored_runs import RESULTS, assert_same_rows, command, contents, run, trial_file

import simulate

LINE = b'{"n":10,"trial":0,"results":{"dense":[[5,10,0.0,0,0,1.0,1.0,null,null]]}}'
NEW_LINE = (
    b'{"n":10,"trial":9,"parameters":[],"values":["errors","margin"],"results":{"dense":[[5,10,0,0,1.0]]}}'
)


@pytest.mark.parametrize("cut", [1, 2, 40])
def test_a_cut_last_line_is_skipped_and_recomputed(tmp_path, cut):
    out = run(tmp_path / "out").folder
    path = trial_file(out)
    path.write_bytes(path.read_bytes()[:-cut])
    assert len(simulate.open_run(out).rows) == RESULTS - 9
    assert_same_rows(run(out), run(tmp_path / "whole"))


@pytest.mark.parametrize(
    "damaged",
    [
        b"",
        b"\0\0\0",
        b"\xff\xfe",
        LINE[:-9],
        LINE + LINE,
        LINE.replace(b"1.0,1.0", b"NaN,1.0"),
        LINE.replace(b"0.0,0,0", b"0.0,99,0"),
        LINE.replace(b",null]", b"]"),
        NEW_LINE.replace(b"1.0]", b"1.0,1.0]"),
        NEW_LINE.replace(b"10,0,0,1.0]", b"10]"),
        NEW_LINE.replace(b'"n"', b'"more":1,"n"'),
        NEW_LINE.replace(b'"n"', b'"histograms":[["dense",1,0.25,0,[1]]],"n"'),
        LINE.replace(b'"trial":0', b'"trial":-1'),
        LINE.replace(b'"trial":0', b'"trial":4294967296'),
    ],
)
@pytest.mark.parametrize("number", [1, 2], ids=["inner", "last"])
def test_other_damage_is_reported_with_its_file_and_line(tmp_path, damaged, number):
    path = trial_file(run(tmp_path, trials=1).folder)
    lines = path.read_bytes().split(b"\n")
    lines[number - 1] = damaged
    path.write_bytes(b"\n".join(lines))
    before = contents(tmp_path)
    for action in (simulate.status, run):
        with pytest.raises(ValueError, match=re.escape(f"{path}, line {number} is damaged")):
            action(tmp_path)
    assert contents(tmp_path) == before


def test_an_unknown_protocol_is_reported_with_its_line(tmp_path):
    run(tmp_path)
    (tmp_path / "trials-0.jsonl").write_bytes(LINE.replace(b"dense", b"sparse") + b"\n")
    with pytest.raises(ValueError, match=r"trials-0\.jsonl, line 1 has the unknown protocol 'sparse'"):
        simulate.status(tmp_path)


def test_an_unknown_value_is_reported_with_its_line(tmp_path):
    run(tmp_path)
    (tmp_path / "trials-0.jsonl").write_bytes(
        NEW_LINE + b"\n" + NEW_LINE.replace(b"margin", b"energy") + b"\n"
    )
    with pytest.raises(ValueError, match=r"trials-0\.jsonl, line 2 has the unknown key 'energy'"):
        simulate.status(tmp_path)


@pytest.mark.parametrize("after", ["{", '"model": {', '"grids": [{', '"dense": {'])
def test_an_unknown_key_in_a_record_is_refused(tmp_path, after):
    (path,) = run(tmp_path, trials=1).folder.glob("study-*.json")
    path.write_text(path.read_text().replace(after, after + '"decay": [1], ', 1))
    with pytest.raises(ValueError, match="decay"):
        simulate.open_run(tmp_path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is damaged"),
        ("[]", "is damaged"),
        ('{"format": 1}', "is damaged"),
        (json.dumps({"format": 4}), "has format 4, which needs a newer sparse-perceptron"),
    ],
)
def test_an_unreadable_record_is_named(tmp_path, capsys, text, cause):
    (path,) = run(tmp_path).folder.glob("study-*.json")
    path.write_text(text)
    code, _, said = command(capsys, "status", tmp_path)
    assert (code, said.count("\n")) == (2, 1)
    assert f"{path} {cause}" in said


def test_trials_without_their_record_are_not_adopted(tmp_path):
    next(run(tmp_path).folder.glob("study-*.json")).unlink()
    with pytest.raises(ValueError, match="holds trials, but not the study"):
        run(tmp_path, seed=4)


def test_a_folder_without_a_run_is_named(tmp_path):
    with pytest.raises(ValueError, match="holds no run"):
        simulate.open_run(tmp_path)
    with pytest.raises(ValueError, match="there is no folder"):
        simulate.open_run(tmp_path / "absent")


def test_an_error_at_the_last_sync_names_its_file(tmp_path, monkeypatch):
    def full(descriptor):
        if any(tmp_path.glob("trials-*")):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match=r"cannot write .*trials-\w+\.jsonl: No space left"):
        run(tmp_path)
