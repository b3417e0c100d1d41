"""Figures take the user's axes, labels and settings, and fit a journal's page."""

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import compare


@pytest.fixture(scope="module")
def success(adaptive):
    return compare.figure_data(adaptive, "success")


def names(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def colours(figure):
    return {to_hex(bars[0].get_color()) for ax in figure.axes for bars in ax.containers}


def test_two_calls_on_one_ax_keep_distinct_markers_and_one_legend_clear_of_the_data(adaptive):
    ax = Figure().subplots()
    ax.plot([1, 2], [0, 1], label="mine")
    ax.set_ylabel("my axis")
    for label in ("_first", "$2 or $3"):
        compare.plot(adaptive, "success", ax, labels=label)
    sizes = [f"N = {size}, {label}" for label in ("_first", r"\$2 or \$3") for size in (16, 24, 40)]
    assert names(ax)[:7] == ["mine", *sizes]
    assert len({bars[0].get_marker() for bars in ax.containers}) == 6
    assert names(ax).count("theory, estimate") == 1
    assert ax.get_ylabel() == "my axis"
    box = ax.get_legend().get_window_extent()
    assert 0 <= box.y0 < box.y1 < ax.bbox.y0


def test_a_protocol_has_one_colour_and_a_run_one_marker(adaptive, run_of):
    own = {"mine": ["train", {"prune": "random"}, "train"]}
    keys = {"sizes": 20, "trials": 20, "alphas": {"start": 0.2, "stop": 2.4, "step": 0.2}, "protocol": own}
    other = run_of(protocols=["dense", "mine", "magnitude-retrain"], **keys)
    tables = [compare.figure_data(run, name) for run in (adaptive, other) for name in ("headline", "success")]
    tables.append(both := compare.figure_data({"a": adaptive, "b": other}, "headline"))
    pairs = pd.concat(tables).query("colour >= 0")[["series", "colour"]].drop_duplicates()
    assert len(pairs) == pairs["series"].nunique() == pairs["colour"].nunique() == 4

    figure = compare.draw(both)
    (ax,) = figure.axes
    assert (len(colours(figure)), {bars[0].get_marker() for bars in ax.containers} - {"x"}) == (4, {"o", "s"})
    legend = [name.replace("\n", " ") for name in names(ax) if not name.startswith(("theory", "in doubt"))]
    assert sorted(legend) == [
        *("a", "b", "best mask (estimate)", "dense, N = 20", "magnitude, retrained (a: N → ∞; b: N = 20)"),
        *("magnitude, unchanged, N = 40", "mine, N = 20"),
    ]


def test_a_label_is_mathematics_only_on_request(adaptive):
    for label, shown in (r"math:$\rho = 0.9$", r"$\rho = 0.9$"), (r"$\rho$", r"\$\rho\$"):
        assert shown in names(compare.plot(adaptive, "headline", labels=label).axes[0])


@pytest.mark.parametrize(("columns", "width"), [(1, 3.4), (2, 7.0), (None, 7.0)])
def test_panels_are_lettered_and_as_wide_as_the_columns(success, columns, width):
    figure = compare.draw(success, columns=columns)
    assert figure.get_figwidth() == width
    assert [text.get_text() for ax in figure.axes for text in ax.texts] == ["(a)", "(b)"]


def test_the_users_rcparams_hold_and_are_left_as_they_were(success):
    theirs = {"font.size": 13, "figure.figsize": (9, 4), "axes.prop_cycle": mpl.cycler(color=[*"rgb"])}
    with mpl.rc_context(theirs):
        before = dict(mpl.rcParams)
        figure = compare.draw(success)
        assert dict(mpl.rcParams) == before
    ax = figure.axes[0]
    assert ([*figure.get_size_inches()], ax.xaxis.label.get_fontsize()) == ([9, 4], 13)
    assert {"#004d00", "#000099"} <= colours(figure)  # the darkest shades of green and blue


def test_a_figure_saved_from_python_has_truetype_fonts(success, tmp_path):
    compare.draw(success.query("panel == 0")).savefig(tmp_path / "ours.pdf")
    for name, settings in (("styled", compare.style), ("plain", mpl.rc_context)):
        with settings():
            figure = Figure()
            figure.text(0, 0, "a")
            figure.savefig(tmp_path / f"{name}.pdf")
    has_type_3 = {path.stem: b"/Type3" in path.read_bytes() for path in tmp_path.iterdir()}
    assert has_type_3 == {"ours": False, "styled": False, "plain": True}


def test_the_fit_and_the_prediction_are_separate_lines(adaptive):
    limit = compare.capacities(adaptive).query("protocol == 'magnitude-retrain'").iloc[-1]
    (ax,) = compare.plot(adaptive, "extrapolation").axes
    curves = [line for line in ax.lines if line.get_linestyle() != "None" and len(line.get_xdata())]
    fit, predicted = (line.get_xydata() for line in curves)
    assert fit[:, 1] == pytest.approx(limit["capacity"] + limit["slope"] * fit[:, 0] / 1000)
    assert np.all(predicted[:, 1] == limit["theory"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": ["a", "b"]}, "one label for each run"),
        ({"labels": r"math:$\nosuch$"}, "cannot read the mathematics"),
        ({"panels": "z"}, "letters among a, b"),
        ({"columns": 3}, "1 or 2"),
        ({"name": "potential"}, "nothing to draw"),
    ],
)
def test_bad_options_are_named(adaptive, options, message):
    with pytest.raises(ValueError, match=message):
        compare.plot(adaptive, **{"name": "success"} | options)
