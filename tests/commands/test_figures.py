from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread

import compare
import simulate
import theory
from compare.figures.drawing import save_images

ROOT = Path(__file__).parents[2]


def test_plot_redraws_a_figure_from_its_data(command, folder, tmp_path):
    table = compare.figure_data(folder, "headline")
    save_images(table, tmp_path / "direct")
    table.to_csv(tmp_path / "headline.csv", index=False)
    assert command("plot", tmp_path).code == 0
    direct, redrawn = (imread(tmp_path / f"{name}.png") for name in ("direct", "headline"))
    assert np.abs(direct - redrawn).mean() < 1e-4 < direct.std()


def test_the_headline_holds_the_measured_capacities_on_their_theory_curve(folder):
    rows = compare.figure_data(folder, "headline").query("series == 'magnitude, retrained'")
    (point,), curve = rows.query("mark == 'points'").itertuples(), rows.query("mark == 'curve'")
    (limit,) = compare.capacities(folder).query("protocol == 'magnitude-retrain' and n == inf").itertuples()
    assert (point.x, point.y, point.low, point.high) == (0.5, limit.capacity, limit.low, limit.high)
    assert list(curve["y"]) == pytest.approx(theory.capacity("magnitude-retrain", curve["x"]).capacity)


def test_plot_draws_on_the_callers_axes(folder):
    left, right = Figure().subplots(1, 2)
    assert compare.plot(folder, "decline", ax=right) is right.figure
    assert (len(left.containers), len(right.containers)) == (0, 1)


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    """The model of ``folder`` with another seed, in a folder whose name a spreadsheet would run."""
    keys = {"trials": 30, "sizes": [20, 40], "phis": 0.5, "protocols": ["magnitude", "magnitude-retrain"]}
    study = simulate.Study(seed=9, alphas={"start": 0.2, "stop": 2.2, "step": 0.2}, **keys)
    return simulate.run(study, tmp_path_factory.mktemp("runs") / "=other", jobs=1, progress=False).folder


@pytest.mark.parametrize("name", ["headline", "success", "error-margin", "decline"])
def test_several_runs_are_overlaid_with_every_point_of_each(folder, other, name):
    both = compare.figure_data([folder, other], name).query("mark != 'curve'")
    for run in (folder, other):
        alone = compare.figure_data(run, name).query("mark != 'curve'")
        assert sorted(both.loc[both["run"] == run.name, "y"]) == sorted(alone["y"])
    assert both.groupby(["panel", "colour"])["series"].nunique().max() == 1
    for _, panel in both.groupby("panel"):  # a run has the marker or the panel
        assert (panel["level"] == panel["run"]).all() or panel["title"].iloc[0].startswith(
            *panel["run"].unique()
        )


def test_a_run_with_nothing_for_a_figure_is_named(folder, other):
    with pytest.warns(UserWarning, match="'=other' has nothing"):
        compare.plot([folder, other], "extrapolation")


def test_figure_data_holds_no_formula_and_redraws_the_same(folder, other, tmp_path):
    image, _, data = compare.save_figures([folder, other], tmp_path, names="decline")
    assert ",'=other" in data.read_text("utf-8").replace('"', "")
    redrawn, _ = compare.redraw(tmp_path, tmp_path / "again")
    assert np.abs(imread(image) - imread(redrawn)).mean() < 1e-5


def test_a_failed_write_leaves_the_old_figure_whole(folder, tmp_path, monkeypatch):
    def half(self, path, **options):
        Path(path).write_text("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "headline.png").write_text("old")
    monkeypatch.setattr(Figure, "savefig", half)
    with pytest.raises(OSError, match=r"headline\.png"):
        compare.save_figures(folder, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_plot_writes_the_figures_that_a_run_was_made_for_and_the_rest_on_request(
    command, folder, tmp_path, monkeypatch
):
    monkeypatch.setattr("compare.figures.catalogue.save_images", lambda *_: [])

    def drawn(*options):
        return {
            Path(line).stem for line in command("plot", folder, "--out", tmp_path, *options).out.splitlines()
        }

    assert drawn() == {"headline", "extrapolation"}
    assert drawn("--figure", "all") > {"headline", "success", "error-margin", "weights", "decline"}


def test_the_headline_is_under_the_best_masks_capacity(folder):
    ceiling = (
        compare.figure_data(folder, "headline").query("series.str.startswith('best mask')").set_index("x")
    )
    assert [*ceiling.loc[[0.2, 0.5, 1], "y"]] == pytest.approx([1.1408, 1.7965, 2], abs=1e-4)
    assert set(ceiling["kind"]) == {"estimate"}


def test_plot_says_when_there_is_nothing_to_draw(command, tmp_path):
    simulate.run(simulate.Study(trials=2, sizes=5, protocols="first-inseparable"), tmp_path, jobs=1)
    assert "nothing to draw" in command("plot", tmp_path).err


def test_a_single_trial_at_a_single_point_can_be_drawn(tmp_path):
    run = simulate.run(
        simulate.Study(trials=1, sizes=4, alphas=0.5, phis=0.5, protocols="magnitude"),
        tmp_path / "run",
        jobs=1,
    )
    assert "success.png" in {path.name for path in compare.save_figures(run, tmp_path / "plots")}


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "figures").glob("*.csv")))
def test_the_committed_figures_can_be_redrawn_from_their_data(name):
    table = pd.read_csv(ROOT / "figures" / f"{name}.csv")
    assert all(ax.lines for ax in compare.draw(table).axes)
    assert all((ROOT / "figures" / f"{name}.{suffix}").is_file() for suffix in ("png", "pdf"))


def test_plot_overlays_runs_under_the_users_labels(command, folder, other, tmp_path):
    options = "--label", "old", "--label", "new", "--figure", "decline", "--columns", 2, "--out", tmp_path
    assert command("plot", folder, other, *options).code == 0
    assert {path.name for path in tmp_path.iterdir()} == {"decline.png", "decline.pdf", "decline.csv"}
    assert {title.split(",")[0] for title in pd.read_csv(tmp_path / "decline.csv")["title"]} == {"old", "new"}
    assert imread(tmp_path / "decline.png").shape[1] == 7 * 220
