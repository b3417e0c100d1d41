"""Tables for reading: few columns, errors in brackets, no doubt hidden, and LaTeX that fits its page."""

import json
import math
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import compare
from sparse_perceptron.digest import digest, with_error
from sparse_perceptron.output import FORMATS
from sparse_perceptron.overview import formatted

ROW = {"protocol": "dense", "n": 100, "estimate": 1.5362, "low": 1.5284, "high": 1.544, "stderr": 0.004}
ROW |= {
    "chi2": 3.0,
    "systematic": 0.0,
    "shift": 0.001,
    "rounds": None,
    "raised": 0,
    "doubtful": False,
    "note": "",
}
ROW |= {"over": "all trials", "stored": 40, "planned": 40}


def text(**changes):
    return FORMATS["table"](pd.DataFrame([ROW, ROW | {"n": 200} | changes]))


@pytest.mark.parametrize(
    ("numbers", "written"),
    [
        ((1.5362, 0.004), "1.536(4)"),
        ((1.5362, 0.0012), "1.5362(12)"),
        ((1.5362, 0.0098), "1.536(10)"),
        ((1.5362, 0.004, 0.012), "1.536(4)(12)"),
        ((-0.0001, 0.05), "0.00(5)"),
        ((3.14e-7, 5e-9), "3.14(5)e-7"),
        ((1234.0, 56.0), "1.23(6)e3"),
        ((1.5, math.nan), "1.5"),
        ((math.nan, 0.1), None),
    ],
)
def test_the_error_counts_in_the_last_digits(numbers, written):
    assert with_error(*numbers) == written


def test_only_what_varies_takes_a_column():
    assert text(chi2=4.0).splitlines() == [
        "  n  estimate",
        "100  1.536(4)",
        "200  1.536(4)",
        "",
        "In every row: protocol = dense.",
        "After each estimate: (standard error in the last digits).",
    ]


@pytest.mark.parametrize(
    ("changes", "sign"),
    [
        ({"doubtful": True, "note": "too coarse; too few"}, r"\[1,2,3\].*\[1\] doubtful\n\[2\] too coarse\n"),
        ({"raised": 3}, "raised"),
        ({"over": "separable trials"}, "over separable trials"),
        ({"stored": 12}, "not all the planned trials"),
        ({"shift": -0.05}, "moves by -0.05"),
        ({"high": 1.6}, r"1\.54 \[1\.53, 1\.60\]"),
        ({"high": math.nan}, r"\[1\.528, \?\]"),
        ({"systematic": 0.012, "low": 1.511, "high": 1.561}, r"1\.536\(4\)\(12\).*systematic"),
        ({"my_parameter": 0.25}, r"my_parameter.*0\.25"),
    ],
)
def test_doubts_and_new_columns_are_shown(changes, sign):
    assert re.search(sign, text(**changes), re.DOTALL)
    assert not re.search(sign, text(), re.DOTALL)


def test_a_shift_that_a_good_fit_explains_is_no_doubt():
    assert "moves by" not in text(shift=-0.05, p_value=0.4)
    assert "moves by" in text(shift=-0.05, p_value=0.01)


def test_the_full_formats_keep_the_columns_that_the_others_hide(command, folder):
    assert len(digest(compare.capacities(folder))[0].columns) <= 11
    for format in ("table", "latex"):
        short, full = (
            command("capacity", folder, "--format", each).out for each in (format, f"{format}-full")
        )
        assert ("stderr" in short, "stderr" in full) == (False, True)
        assert re.search(r"\d\.\d+\(\d+\)", short)


def test_the_summary_has_a_row_for_each_protocol_in_every_format(command, folder):
    def summary(*options):
        return command("capacity", folder, "--table", "summary", *options)

    limit = compare.capacities(folder).query("protocol == 'magnitude-retrain'").iloc[-1]
    error = math.hypot(limit["stderr"], limit["systematic"])
    rows = json.loads(summary("--format", "json").out)
    assert [row["protocol"] for row in rows] == ["dense", "magnitude, retrained", "magnitude, unchanged"]
    assert [rows[1][f"{field} 0.5"] for field in ("capacity", "error", "theory")] == pytest.approx(
        [limit["capacity"], error, 1.535], abs=1e-3
    )
    for format in ("table", "markdown", "latex"):
        (line,) = (line for line in summary("--format", format).out.splitlines() if "1.535" in line)
        assert with_error(limit["capacity"], error, most_places=3) in line
    for format in ("csv", "table-full", "latex-full"):
        assert "theory 0.5" in summary("--format", format).out
    assert (rows[1]["ceiling 0.5"], rows[1]["share 0.5"]) == pytest.approx(
        (1.7965, limit["capacity"] / 1.7965), abs=1e-4
    )
    assert "dense" not in summary("--phi", "0.5").out
    assert "only at 0.5, 1" in summary("--phi", "0.3").err


def test_text_stays_text_in_markdown():
    frame = pd.DataFrame({"my_name": ["a|b *c* <d> [e](f)"]})
    assert FORMATS["markdown"](frame).splitlines()[2] == r"| a\|b \*c\* \<d> [e]\(f) |"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_fits_an_article_page(folder, tmp_path):
    def overfull(body):
        (tmp_path / "t.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
        ended = subprocess.run(
            ["pdflatex", "-halt-on-error", "-draftmode", "t.tex"], cwd=tmp_path, capture_output=True
        )
        assert ended.returncode == 0, ended.stdout[-500:]
        return re.findall(rb"Overfull.*", ended.stdout)

    wide = pd.DataFrame(np.random.default_rng(0).standard_normal((60, 25))).add_prefix("Δ_")
    frames = [compare.capacities(folder), compare.estimates(folder), wide, wide[:0]]
    assert overfull("\n\n".join(FORMATS[name](f) for f in frames for name in ("latex", "latex-full"))) == []
    paper = pd.read_csv(Path(__file__).parents[2] / "figures" / "tables" / "summary.csv").query(
        "study == 'main'"
    )
    assert overfull(formatted(paper, "latex")) == []
    assert overfull(rf"\begin{{tabular}}{{l}}{'wide ' * 30}\end{{tabular}}")
