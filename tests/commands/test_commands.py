import io
import json

import pandas as pd
import pytest

from compare.csv_text import as_csv
from sparse_perceptron.options import numbers
from sparse_perceptron.output import as_latex

COMPARE_KEYS = {"protocol", "n", "alpha", "phi", "observable", "trials", "estimate", "low", "high", "theory"}


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_compare_prints_flat_json_and_states_completeness(command, folder):
    result = command("compare", folder, "--format", "json")
    rows = strict_json(result.out)
    assert all(set(row) >= COMPARE_KEYS for row in rows)
    assert {row["observable"] for row in rows} == {"success", "error", "margin", "overlap", "silent"}
    assert {type(row["theory"]) for row in rows} == {float, type(None)}
    assert (result.code, "The run is complete" in result.err) == (0, True)


@pytest.mark.parametrize("name", ["capacity", "status"])
def test_the_formats_hold_the_same_rows(command, folder, name):
    rows = strict_json(command(name, folder, "--format", "json").out)
    table = pd.read_csv(io.StringIO(command(name, folder, "--format", "CSV").out))
    assert list(table) == list(rows[0])
    assert list(table["protocol"]) == [row["protocol"] for row in rows]
    assert len(command(name, folder).out.split("\n\n")[0].splitlines()) == len(rows) + 1
    assert len(command(name, folder, "--format", "table-full").out.splitlines()) == len(rows) + 1
    assert (
        sum(" & " in line for line in command(name, folder, "--format", "latex").out.splitlines())
        == len(rows) + 1
    )


def test_theory_takes_lists_and_ranges(command):
    rows = strict_json(
        command("theory", "cover", "--alpha", "1:2:0.5", "--n", "10,20", "--format", "json").out
    )
    assert {(row["alpha"], row["n"]) for row in rows} == {(a, n) for a in (1, 1.5, 2) for n in (10, 20)}
    assert [row["success"] for row in rows if row["alpha"] == 2] == pytest.approx([0.5, 0.5])
    assert numbers("0.1:0.3:0.1, 0.9") == [0.1, 0.2, 0.3, 0.9]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("theory overlap --phi 1.5", "phi"),
        ("theory overlap --phi nan", "--phi takes a finite number"),
        ("theory overlap --phi 1:0:0.1", "start ≤ stop"),
        ("theory overlap", "phi"),
        ("theory overlop --phi 0.5", "overlop"),
        ("run missing.toml --out run", "missing.toml: No such file"),
        ("run bad.toml --out run", "did you mean 'sizes'"),
        ("run good.toml --out run --jobs 0", "jobs"),
        ("run good.toml --out run --trials 0", "trials"),
        ("run good.toml --out run --shard 2/2", "count from 0"),
        ("run good.toml --out bad.toml", "bad.toml"),
        ("reproduce --out run --trials 0", "trials"),
        ("compare run", "run"),
        ("plot .", "run"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_writes_nothing(
    command, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    files = {"bad.toml": "sises = 3", "good.toml": "trials = 1\nsizes = 4\nalphas = 1\nphis = 0.5"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    result = command(*arguments.split())
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_reproduce_leaves_a_folder_with_another_study_alone(command, folder):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = command("reproduce", "--preset", "paper", "--out", folder)
    assert (result.code, "seed" in result.err) == (2, True)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_text_stays_text_in_csv_and_latex():
    frame = pd.DataFrame({"name": ["=1+1", "50%_of $x$"], "value": [-1.5, 2]})
    assert as_csv(frame).splitlines() == ["name,value", "'=1+1,-1.5", "50%_of $x$,2.0"]
    assert r"50\%\_of \$x\$ & 2" in as_latex(frame)
