from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread

import compare
import simulate
import theory
from compare.analysis import Analysis
from compare.figures.catalogue import FIGURES
from compare.verdict import verdict

ROOT = Path(__file__).parents[2]


def test_plot_writes_figures_that_their_data_redraws(command, folder, tmp_path):
    assert command("plot", folder, "--out", tmp_path / "first").code == 0
    names = ["headline", "success", "error-margin", "weights", "extrapolation", "collapse", "decline"]
    expected = {f"{name}.{suffix}" for name in names for suffix in ("png", "pdf", "csv")}
    assert {path.name for path in (tmp_path / "first").iterdir()} == expected
    assert command("plot", tmp_path / "first", "--out", tmp_path / "again").code == 0
    for name in names:
        first, again = (imread(tmp_path / place / f"{name}.png") for place in ("first", "again"))
        assert np.abs(first - again).mean() < 1e-4 < first.std()


def test_the_headline_holds_the_measured_capacities_on_their_theory_curve(folder):
    rows = compare.figure_data(folder, "headline").query("series == 'magnitude, retrained, N → ∞'")
    (point,), curve = rows.query("mark == 'points'").itertuples(), rows.query("mark == 'curve'")
    (limit,) = compare.capacities(folder).query("protocol == 'magnitude-retrain' and n == inf").itertuples()
    assert (point.x, point.y, point.low, point.high) == (0.5, limit.capacity, limit.low, limit.high)
    assert list(curve["y"]) == pytest.approx(theory.capacity("magnitude-retrain", curve["x"]).capacity)


def test_plot_draws_on_the_callers_axes(folder):
    left, right = Figure().subplots(1, 2)
    assert compare.plot(folder, "decline", ax=right) is right.figure
    assert (len(left.containers), len(right.containers)) == (0, 1)


def test_a_single_trial_at_a_single_point_can_be_drawn(tmp_path):
    run = simulate.run(simulate.Study(trials=1, sizes=4, alphas=0.5, phis=0.5), tmp_path / "run", jobs=1)
    assert "success.png" in {path.name for path in compare.save_figures(run, tmp_path / "plots")}


def test_the_verdict_follows_the_data(tmp_path):
    alphas = {"start": 1, "stop": 2.6, "step": 0.1}
    study = simulate.Study(
        trials=150, sizes=40, alphas=alphas, phis=[0.5, 0.9], protocols="magnitude-retrain"
    )
    run = simulate.run(study, tmp_path, jobs=1)
    half, most = compare.capacities(run)["capacity"].dropna()
    text = "\n".join(verdict([Analysis(run)]))
    assert f"φ = 0.5: fails. {half:.3f}" in text
    assert f"φ = 0.9: holds. {most:.3f}" in text


@pytest.mark.parametrize("name", FIGURES)
def test_the_committed_figures_can_be_redrawn_from_their_data(name):
    table = pd.read_csv(ROOT / "figures" / f"{name}.csv")
    assert all(ax.lines for ax in compare.draw(table).axes)
    assert all((ROOT / "figures" / f"{name}.{suffix}").is_file() for suffix in ("png", "pdf"))
