"""The commands that read a run work before it ends, and say how complete it is."""

import json

import pytest
from stored_runs import command, run, trial_file

STATED = {
    0: "The run is incomplete (0%): 0 of 108 results are stored.\n",
    1: "The run is incomplete (8.3%): 9 of 108 results are stored.\n",
    7: "The run is incomplete (58.3%): 63 of 108 results are stored.\n",
}


@pytest.fixture(params=STATED)
def trials(request, tmp_path):
    """The number of trials in ``tmp_path``, whose writer is in the middle of the next line."""
    path = trial_file(run(tmp_path).folder)
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[: request.param]) + lines[request.param][:50])
    return request.param


def test_status(tmp_path, capsys, trials):
    code, output, said = command(capsys, "status", tmp_path, "--format", "json")
    assert (code, said) == (0, STATED[trials])
    table = json.loads(output)
    assert len(table) == 6
    assert sum(row["trials"] for row in table if row["protocol"] == "dense") == trials
    assert [row["complete"] for row in table] == pytest.approx([row["trials"] / 6 for row in table])


def test_compare(tmp_path, capsys, trials):
    code, output, said = command(capsys, "compare", tmp_path, "--format", "json")
    assert (code, said) == (0, STATED[trials])
    assert sum(row["trials"] for row in json.loads(output) if row["observable"] == "success") == 9 * trials


def test_plot(tmp_path, capsys):
    run(tmp_path, shard=(0, 6), sizes=10, protocols="dense")
    code, output, said = command(capsys, "plot", tmp_path)
    assert code == 0
    assert said.endswith("The run is incomplete (16.6%): 3 of 18 results are stored.\n")
    assert {*map(str, (tmp_path / "plots").glob("*.png"))} & {*output.splitlines()}
