import json

import pandas as pd
import pytest
import stored_runs

import compare
import simulate


@pytest.mark.parametrize(("table", "measure"), [("estimates", "estimates"), ("capacity", "capacities")])
def test_a_study_is_predicted_as_its_run_will_be(tmp_path, table, measure):
    measured = getattr(compare, measure)(stored_runs.run(tmp_path, alphas=[0.5, 1.0]))
    predicted = compare.predict(stored_runs.study(alphas=[0.5, 1.0]), table)
    keys = [key for key in ("protocol", "n", "alpha", "phi", "observable") if key in predicted]
    both = measured.merge(predicted, on=keys, validate="one_to_one")
    assert len(both) == len(measured)
    assert both["theory_x"].count() > 5
    pd.testing.assert_series_equal(both["theory_x"], both["theory_y"], check_names=False)
    assert list(both["kind_x"].fillna("")) == list(both["kind_y"].fillna(""))


def test_the_command_prints_and_plots_without_storing_anything(command, tmp_path):
    study = stored_runs.study_file(tmp_path, protocols=["magnitude-retrain"])
    ended = command("predict", study, "--table", "capacity", "--format", "json", "--plot", tmp_path / "a.png")
    assert json.loads(ended.out)[-1]["theory"] == pytest.approx(1.533, abs=0.002)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.png", "study.toml"]


def test_an_unknown_table_is_refused(command, tmp_path):
    ended = command("predict", stored_runs.study_file(tmp_path), "--table", "capacty")
    assert ended.code == 2
    assert "did you mean 'capacity'" in ended.err


def test_differences_are_printed(command, folder):
    ended = command(
        "compare", folder, "--first", "magnitude-retrain", "--second", "dense", "--format", "json"
    )
    assert {row["observable"] for row in json.loads(ended.out)} >= {"success", "capacity"}


def test_the_theory_command_takes_signs_a_margin_and_an_output_rate(command):
    options = "--positive", "--output-rate", "0.1,0.5", "--required-margin", "0,1", "--format", "json"
    rows = json.loads(command("theory", "capacity", "--protocol", "dense", *options).out)
    assert [row["capacity"] for row in rows] == pytest.approx([3.9129 / 2, 1, 0.5553, 0.5196 / 2], abs=1e-4)


def test_the_prediction_follows_the_studys_tolerance():
    study = simulate.Study(phis=0.5, protocols="magnitude", precision=0.01, tolerance=0.01)
    limit = compare.predict(study).iloc[-1]
    assert (limit["tolerance"], limit["theory"]) == pytest.approx((0.01, 0.825), abs=1e-3)


@pytest.mark.parametrize(("keys", "option"), [({"tolerance": 0.01}, 0), ({}, 0.01)])
def test_the_figure_follows_the_tolerance(keys, option):
    study = simulate.Study(phis=0.5, protocols="magnitude", precision=0.01, **keys)
    figure = compare.plot_prediction(study, tolerance=option)
    drawn = dict(point for line in figure.axes[0].lines for point in line.get_xydata())
    assert drawn[0.5] == pytest.approx(0.825, abs=1e-3)


def test_no_epoch_of_descent_leaves_the_errors_of_a_coin():
    steps = ["initialise", {"train": "descent", "epochs": [0, 1]}]
    table = compare.predict(simulate.Study(trials=2, sizes=20, alphas=1, protocol={"mine": steps}))
    none, one = table.query("observable == 'error'")["theory"]
    assert none == pytest.approx(0.5, abs=0.005)
    assert one < 0.45
