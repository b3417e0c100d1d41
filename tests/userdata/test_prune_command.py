"""The ``prune`` command and its figure."""

import io
import json

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
import typer
from matplotlib.figure import Figure
from typer.testing import CliRunner

from compare.figures.pruning_path import plot_pruning_path, plot_ranking
from simulate import prune, read_patterns
from sparse_perceptron.commands.prune import prune as command

TEXT = "=a+1,$\\b_$,label\n3,4,up\n-6,-8,down\n"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_text(TEXT)
    return tmp_path / "data.csv"


def run(*arguments):
    app = typer.Typer()
    app.command()(command)
    return CliRunner().invoke(app, ["data.csv", *arguments], catch_exceptions=False).stdout


def test_json_holds_the_whole_result(file):
    shared = {"phi": 0.5, "kept": 1, "separable": True, "errors": 0, "margin": 4, "fewest_weights": 1}
    assert json.loads(run("--no-standardise", "--phi", "0.5", "--format", "json")) == [
        {"protocol": protocol, **shared, "features": "$\\b_$"}
        for protocol in ("magnitude", "magnitude-retrain")
    ]


def test_the_table_names_the_fewest_weights_and_the_features(file):
    assert run("--no-standardise").endswith(
        "retraining: 1\nKept features, largest weight first:\n  $\\b_$, =a+1\n"
    )


def test_inseparable_patterns_are_reported(file):
    file.write_text(TEXT + "3,4,down\n")
    assert "retraining: none" in run()
    assert {row["separable"] for row in json.loads(run("--format", "json"))} == {False}


def test_names_stay_text_in_the_weights_and_the_plot(file):
    run("--no-standardise", "--phi", "1", "--weights", "weights.csv", "--plot", "path.png")
    weights = pd.read_csv("weights.csv").head(2)
    assert weights["feature"].tolist() == ["'=a+1", "$\\b_$"]
    assert weights["weight"].tolist() == pytest.approx([0.6, 0.8])
    assert file.with_name("path.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--weights", "./data.csv"], "overwrite the input"),
        (["--weights", "weights.csv", "--plot", "path.doc"], ".png or"),
        (["--weights", "weights.csv", "--plot", "absent/path.png"], "does not exist"),
        (["--weights", "weights.csv", "--phi", "2"], "0, 1"),
    ],
)
def test_bad_options_write_nothing(file, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        run(*arguments)
    assert list(file.parent.iterdir()) == [file]
    assert file.read_text() == TEXT


def test_the_plots_show_the_result(file):
    path = prune(read_patterns(file), standardise=False)
    lines = {line.get_label(): line for line in plot_pruning_path(path).lines}
    assert lines["retrained"].get_xydata() == pytest.approx(np.array([[0.5, 4], [1, 5]]))
    assert [bar.get_width() for bar in plot_ranking(path).patches] == pytest.approx([0.8, 0.6])


@pytest.mark.parametrize("plot", [plot_pruning_path, plot_ranking])
@pytest.mark.parametrize(("format", "type_3"), [("pdf", b"/Type3"), ("ps", b"/FontType 3")])
def test_a_plain_savefig_embeds_no_type_3_font_and_other_figures_are_left_alone(file, plot, format, type_3):
    path, settings = prune(read_patterns(file)), dict(mpl.rcParams)
    found = []
    for ax in (plot(path), plot(path, ax=Figure().subplots()), Figure().subplots()):
        ax.figure.savefig(saved := io.BytesIO(), format=format)
        found.append(type_3 in saved.getvalue())
    assert found == [False, False, True]
    assert dict(mpl.rcParams) == settings


def test_the_options_of_selection_reach_the_result(file):
    rng = np.random.default_rng(0)
    inputs, labels = rng.standard_normal((30, 6)) * 10.0 ** np.arange(6), np.arange(30) % 2
    pd.DataFrame(inputs, columns=[*"abcdef"]).assign(label=labels).to_csv(file, index=False)
    options = {"mask": "search", "rounds": 2, "C": 0.5, "cv": 3, "effort": 0.5, "seed": 4}
    flags = [f"--{name}={value}" for name, value in options.items()]
    shown = pd.DataFrame(json.loads(run("--kept", "2,3", "--standardise", *flags, "--format", "json")))
    path = prune(read_patterns(file), kept=[2, 3], standardise=True, **options)
    pd.testing.assert_frame_equal(shown[path.table.columns], path.table, check_dtype=False)
    assert f"Kept 2:\n  {', '.join(path.features[0])}\n" in run("--kept", "2", "--standardise", *flags)
    assert plot_pruning_path(path, "cv_accuracy").lines[0].get_ydata().tolist() == [*shown["cv_accuracy"]]
