"""A figure holds the numbers of the tables, with their doubts, on the right theory."""

import re

import numpy as np
import pytest
from scipy.stats import norm

import compare
import theory
from compare.figures.sweeps import scale_of

LOADS = {"start": 0.2, "stop": 2.4, "step": 0.2}


def positive(weights, task):
    return np.mean(weights > 0)


@pytest.fixture(scope="module")
def margins(run_of):
    own = {"mine": [{"train": "max-margin"}, {"prune": "random"}, {"train": "max-margin"}]}
    keys = {"protocol": own, "protocols": ["mine", "ternary"], "observables": {"positive": positive}}
    return run_of(sizes=20, trials=20, alphas=LOADS, margins=[0, 0.4], **keys)


def test_required_margins_are_drawn_under_gardners_capacity(margins):
    def gardner(margin):
        return 1 / ((1 + margin**2) * norm.cdf(margin) + margin * norm.pdf(margin))

    table = compare.figure_data(margins, "parameters").query("panel == 0")
    bound, mine = (table[table["series"].str.startswith(name)] for name in ("Gardner", "mine"))
    curve = mine.query("mark == 'curve'")
    assert (bound["x"].min(), bound["x"].max(), curve["x"].max()) == (0, 0.4, 0.4)
    assert [*bound["y"]] == pytest.approx([*gardner(bound["x"])])
    assert [*curve["y"]] == pytest.approx([*gardner(curve["x"]) / 2])
    table = compare.figure_data(margins, "headline")
    levels = table[table["series"].str.startswith("best mask")].groupby("panel")["y"].max()
    assert [*levels] == pytest.approx([2, gardner(0.4)])


def test_the_users_observable_has_a_panel_for_each_margin(margins):
    table = compare.figure_data(margins, "observables").query("y_label == 'positive'")
    assert [*table["title"].unique()] == ["κ = 0, φ = 0.5, N = 20", "κ = 0.4, φ = 0.5, N = 20"]
    assert set(table["series"]) == {"mine", "ternary"}
    assert set(table["kind"].dropna()) == {"joined"}
    assert table["y"].mean() == pytest.approx(0.25, abs=0.05)


def test_a_capacity_that_the_table_withholds_is_marked_and_has_no_value(run_of):
    keys = {"sizes": 20, "trials": 20, "alphas": [0.05, 0.1, 0.2, 0.3, 0.4, 0.5]}
    run = run_of(**keys, protocols=["magnitude-retrain", "random"])
    (point,) = compare.figure_data(run, "headline").query("mark == 'withheld'").itertuples()
    assert point.note == compare.capacities(run)["note"].iloc[0]
    assert np.isnan(point.y)
    assert compare.figure_data(run_of(**keys, protocols="magnitude-retrain"), "headline").empty


def test_an_adaptive_run_has_a_whole_success_curve_for_each_size(adaptive):
    table = compare.figure_data(adaptive, "success").query("title.str.contains('retrained')")
    curves = table.query("mark == 'curve'")
    assert set(curves["kind"]) == {"estimate"}
    ends = curves.groupby("level")["y"].agg(["first", "last"])
    assert len(ends) == 3
    assert ends["first"].min() > 0.9 > 0.1 > ends["last"].max()


def test_points_that_only_sought_the_transition_are_left_out(run_of):
    run = run_of(sizes=20, precision=0.015, protocols="magnitude-retrain")
    drawn = compare.figure_data(run, "success").query("mark != 'curve'")
    assert (
        compare.estimates(run).query("observable == 'success'")["trials"].min() < 30 <= drawn["trials"].min()
    )


def test_each_observable_is_drawn_against_an_axis_with_its_prediction(run_of):
    run = run_of(sizes=20, trials=20, alphas=LOADS, protocols="iterative", rounds=[1, 2])
    table = compare.figure_data(run, "parameters")
    assert [*table["y_label"].unique()] == ["capacity α", "margin κ", "overlap with dense w"]
    assert set(table["x_label"]) == {"rounds"}
    load = float(re.search(r"α = ([\d.]+), N = 20", table["title"].iloc[-1])[1])
    margins = compare.estimates(run).query(f"observable == 'margin' and alpha == {load}")
    for panel, column, rows in (
        (0, "capacity", compare.capacities(run).query("n == 20")),
        (1, "estimate", margins),
    ):
        drawn = table[table["panel"] == panel]
        assert [*drawn.query("mark != 'curve'")["y"]] == [*rows[column]]
        assert [*drawn.query("mark == 'curve'")["y"]] == pytest.approx([*rows["theory"]], abs=0.015)


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([1, 2, 4, 8], "log"),
        ([0, 0.01, 0.1, 1], "symlog"),
        ([0.1, 0.4, 0.7, 1], "linear"),
        ([2, 3, 4], "linear"),
    ],
)
def test_an_axis_is_logarithmic_where_its_values_are_spread_so(values, scale):
    assert scale_of(values) == scale


@pytest.mark.parametrize(("alphas", "phis"), [([1, 2], 0.5), (2, [0.2, 0.5])])
def test_the_bayes_optimal_error_lies_under_a_generalisation_figure(run_of, alphas, phis):
    run = run_of(sizes=40, trials=10, alphas=alphas, phis=phis, protocols="magnitude", teacher_density=0.2)
    table = compare.figure_data(run, "observables").query("y_label == 'generalisation error'")
    floor = table.query("series == 'Bayes-optimal'")
    assert floor["y"].iloc[-1] == pytest.approx(theory.bayes(2, 0.2).generalisation)
    assert floor["y"].min() < table.query("mark == 'points'")["y"].min()


def test_a_task_key_and_a_learners_keyword_are_swept_together(run_of):
    own = {"mine": [{"train": "square", "ridge": [0.01, 0.1, 1]}]}
    keys = {"teacher_density": 1, "label_noise": [0, 0.2], "protocol": own, "protocols": "mine"}
    run = run_of(sizes=30, trials=10, alphas=3, phis=[], **keys)
    table = compare.figure_data(run, "parameters").query("y_label == 'generalisation error'")
    ridge, noise = (table[table["x_label"] == axis] for axis in ("ridge", "label_noise"))
    assert (set(ridge["x_scale"]), set(noise["x_scale"])) == ({"log"}, {"linear"})
    measured = compare.estimates(run).query("observable == 'generalisation' and label_noise == 0.2")
    ours = ridge.query("series == 'mine' and level == 'label_noise = 0.2'")
    assert [*ours.query("mark == 'points'")["y"]] == [*measured["estimate"]]
    curve = ours.query("mark == 'curve'").set_index("x")["y"]
    assert [*curve[[0.01, 0.1, 1]]] == pytest.approx([*measured["theory"]], abs=0.005)
    floor = noise.query("series == 'Bayes-optimal'")
    assert [*floor["y"]] == pytest.approx(theory.bayes(3, 1, floor["x"]).generalisation)
    assert ridge.query("series == 'Bayes-optimal'")["level"].nunique() == 2


def test_the_weights_figure_reads_its_histograms_from_the_store(margins):
    table = compare.figure_data(margins, "weights").query("y_label == 'density' and mark != 'curve'")
    assert len(table)
    for _, panel in table.groupby("panel"):  # half of the weights are kept
        assert panel["y"].sum() * np.diff(panel["x"])[0] == pytest.approx(0.5)


def test_the_weights_figure_shows_a_selected_sample_only_for_want_of_others(run_of):
    keys = {"trials": 30, "alphas": [0.5], "protocols": "random-retrain", "sizes": 40, "phis": 0.25}
    other = {"protocols": "magnitude", "sizes": 20, "trials": 12}
    for also, marks in ([], {"doubtful"}), ([other], {"points"}):
        table = compare.figure_data(run_of(**keys, also=also), "weights")
        assert set(table.query("y_label == 'density' and mark != 'curve'")["mark"]) == marks


def test_each_learner_has_its_own_curve_through_its_points(run_of):
    keys = {"sizes": 20, "trials": 12, "alphas": LOADS, "protocols": "magnitude"}
    runs = [run_of(learner=learner, **keys) for learner in ("max-margin", "lp")]
    table = compare.figure_data(runs, "learners")
    curves = table.query("mark == 'curve'").groupby("level")["y"].first()
    assert set(curves.index) == set(table["level"]) == {"max-margin", "lp"}
    assert curves["lp"] > 0.01 > curves["max-margin"]


def test_a_covariance_from_a_file_is_drawn_under_the_dense_capacity(run_of, tmp_path):
    np.save(file := tmp_path / "covariance.npy", np.diag(np.linspace(0.5, 1.5, 20)))
    run = run_of(sizes=20, trials=30, alphas=LOADS, covariance=str(file), protocols="random-retrain")
    assert [*compare.figure_data(run, "headline").query("series == 'all weights'")["y"]] == [2, 2]


def test_a_capacity_at_a_tolerance_says_so_and_lies_on_the_theory_of_that_tolerance(run_of):
    keys = {"precision": 0.1, "tolerance": 0.03, "protocols": "magnitude"}
    run = run_of(sizes=[30, 40], **keys)
    predicted = compare.capacities(run).query("n == 40")["theory"].item()
    curve = compare.figure_data(run, "headline").query("series.str.startswith('magn') and mark == 'curve'")
    assert curve.query("x == 0.5")["y"].item() == pytest.approx(predicted)
    assert "tolerance = 0.03" in curve["title"].iloc[0]
    assert [*compare.summary(run)["protocol"]] == ["magnitude, unchanged, tolerance = 0.03"]
    assert compare.figure_data(run, "decline").empty  # which is about no error at all


def test_a_swept_capacity_at_a_tolerance_lies_on_the_theory_of_that_tolerance(run_of):
    run = run_of(sizes=30, precision=0.1, tolerance=0.03, protocols="magnitude", input_spread=[0, 0.3])
    curve = compare.figure_data(run, "parameters").query("panel == 0 and mark == 'curve'").set_index("x")
    assert [*curve["y"][[0, 0.3]]] == pytest.approx([*compare.capacities(run).query("n == 30")["theory"]])


def test_a_sweep_with_a_precision_shows_no_observable_at_a_scouting_load(run_of):
    run = run_of(sizes=30, precision=0.04, protocols="magnitude-retrain", input_spread=[0, 0.3])
    assert (compare.estimates(run).query("observable == 'margin'").groupby("alpha").size() == 2).any()
    assert {*compare.figure_data(run, "parameters")["y_label"]} == {"capacity α"}


def test_the_loads_that_a_precision_picks_are_drawn_only_where_the_given_ones_make_no_curve(run_of):
    given = [1.2, 1.4, 1.6, 1.8]
    also = [{"trials": 60, "sizes": 20, "alphas": given}]
    run = run_of(sizes=[20, 40], precision=0.03, protocols="magnitude-retrain", also=also)
    points = compare.figure_data(run, "success").query("mark == 'points'")
    assert [*points.query("level == 'N = 20'")["x"]] == given
    picked = points.query("level == 'N = 40'")
    assert 2 <= len(picked) < run.points.query("n == 40")["alpha"].nunique()
    assert picked["trials"].min() >= 30
    assert {*compare.figure_data(run, "error-margin").query("mark == 'points'")["x"]} <= {*given}


def test_the_paired_test_finds_its_protocols_by_their_steps_and_keeps_axes_apart(run_of):
    own = {"cut": ["train", "prune"], "turned": ["train", "prune", "random-direction"]}
    run = run_of(sizes=20, trials=12, alphas=1, input_correlation=[0, 0.9], protocol=own)
    errors = run.rows.groupby(["protocol", "input_correlation"], observed=True)["errors"].mean() / 20
    table = compare.paired_test(run).set_index("input_correlation")
    assert table["difference"].to_dict() == pytest.approx((errors["cut"] - errors["turned"]).to_dict())
    levels = compare.figure_data(run, "paired").query("mark == 'points'")["level"]
    assert [*levels] == ["input_correlation = 0", "input_correlation = 0.9"]


def test_rates_along_an_axis_are_kept_apart(run_of):
    keys = {"protocols": "rare-event", "overlaps": 0.9, "particles": 16, "phis": []}
    run = run_of(sizes=10, trials=4, alphas=0.8, input_spread=[0.5, 1], **keys)
    rates = compare.rates(run).query("n == 10")
    assert [*rates["input_spread"]] == [0.5, 1]
    drawn = compare.figure_data(run, "potential").query("y_label.str.startswith('rate')")
    assert [*drawn["y"]] == [*rates["estimate"]]
    assert drawn["title"].iloc[-1].startswith("input_spread = 1,")
