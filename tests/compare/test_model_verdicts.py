"""The answers of the neuron and teacher presets, on small runs."""

import re

import numpy as np
import pandas as pd
import pytest

import compare
import simulate
from compare.analysis import Analysis
from simulate.capacity.extrapolation import SKEWED
from sparse_perceptron import presets, reproduction
from sparse_perceptron.presets.neuron.synapses import fraction_keeping
from sparse_perceptron.presets.teacher.generalisation import best_fractions

TEACHER = (
    "trials = 30\nsizes = 100\nalphas = 2\nphis = [0.02, 0.1, 0.6]\nprotocols = ['dense', 'magnitude']\n"
)
NEURON = "signs = 'positive'\ninput_rate = 0.5\n"
STUDIES = {
    "teacher": {"main": TEACHER + "teacher_density = 0.1", "dense": TEACHER + "teacher_density = 1"},
    "neuron": {
        "main": NEURON + "sizes = [40, 60, 120]\nphis = [0.25, 0.45]\nprecision = 0.03\n"
        "protocols = ['dense', 'magnitude-retrain']",
        "robust": NEURON + "learner = 'l1'\ntrials = 12\nsizes = 80\nalphas = [0.1, 0.5]\n"
        "protocols = 'dense'\nobservables = 'distribution'",
    },
}


def reproduced(preset, folder, trials=None):
    (folder / preset).mkdir()
    for name, text in STUDIES[preset].items():
        (folder / preset / f"{name}.toml").write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(presets, "FOLDER", folder)
        return reproduction.reproduce(preset, folder / "out", jobs=1, trials=trials)


def figures_of(result):
    report = result.report.read_text("utf-8")
    assert result.verdict in report
    names = re.findall(r"!\[.*\]\((.*)\.png\)", report)
    return {name: pd.read_csv(result.report.with_name(f"{name}.csv")) for name in names}


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    return reproduced("teacher", tmp_path_factory.mktemp("teacher"))


def test_pruning_helps_only_a_sparse_teacher(taught):
    assert "density 0.1: pruning helps at 1 of 1 loads (α = 2), and is best at φ = 0.1." in taught.verdict
    assert "density 1: pruning is not seen to help" in taught.verdict
    figures = figures_of(taught)
    assert [table["panel"].nunique() for table in figures.values()] == [2, 3]
    assert all("Bayes-optimal" in set(table["series"]) for table in figures.values())
    assert all({"points", "curve"} <= set(table["mark"]) for table in figures.values())


def test_the_best_fraction_is_that_of_the_stored_trials(taught):
    run = taught.runs["main"]
    errors = run.rows.pivot(index="trial", columns="kept", values="generalisation")
    (row,) = best_fractions(Analysis(run)).to_dict("records")
    gain = errors[10] - errors[100]
    assert errors.mean().idxmin() == 10
    assert (row["phi"], row["theory_phi"], row["is_least"]) == (0.1, 0.1, False)
    assert (row["change"], row["change_stderr"]) == pytest.approx((gain.mean(), gain.sem()))
    assert f"up to {-gain.mean() / errors[100].mean():.0%} of the error" in taught.verdict


@pytest.mark.parametrize(("preset", "words"), [("teacher", "too few trials"), ("neuron", "do not bracket")])
def test_a_few_trials_give_no_answer(tmp_path, preset, words):
    assert words in reproduced(preset, tmp_path, trials=2).verdict


def test_a_third_of_the_active_synapses_can_go(tmp_path):
    result = reproduced("neuron", tmp_path)
    phi, error, theory = map(
        float, re.search(r"fall to (\S+) ± (\S+) \(theory (\S+)\)", result.verdict).groups()
    )
    assert theory == pytest.approx(0.25 + 0.2 * (0.9 - 0.7651) / (0.996 - 0.7651), abs=0.01)
    assert abs(phi - theory) < 3 * error < 0.5 - theory
    loose, robust = map(float, re.findall(r"the share is (\S+)", result.verdict))
    assert 0.6 < loose < 0.75 < 0.85 < robust
    silent = figures_of(result)["synapses"].query("mark == 'zeros'")
    assert sorted(silent["y"]) == pytest.approx([loose, robust], abs=1e-3)


@pytest.mark.parametrize(
    ("fractions", "capacities", "expected"),
    [
        ([0.2, 0.4, 1], [1.6, 2, 2], (0.3, 0.5 * np.sqrt(0.05**2 + 0.05**2 + 0.09**2))),
        ([0.2, 0.4, 1], [1.9, 2, 2], None),
        ([0.2, 0.4, 1], [1, 1.5, 2], None),
        ([0.2, 0.3, 0.4], [1.6, 2, 2], None),
        ([], [], None),
    ],
)
def test_the_fraction_that_keeps_a_share_is_never_extrapolated(fractions, capacities, expected):
    rows = pd.DataFrame({"phi": fractions, "capacity": capacities, "error": 0.1})
    assert fraction_keeping(0.9, rows) == pytest.approx(expected or (np.nan, np.nan), nan_ok=True)


@pytest.mark.parametrize("input_rate", [0.15, 0.5])
def test_only_skewed_inputs_widen_the_error_of_a_limit(tmp_path, input_rate):
    keys = {"signs": "positive", "output_rate": 0.2, "input_rate": input_rate, "phis": 0.3}
    study = simulate.Study(
        trials=60,
        sizes=[40, 60, 120],
        alphas=np.linspace(0.7, 2.1, 6),
        protocols=["dense", "magnitude-retrain"],
        **keys,
    )
    run = simulate.run(study, tmp_path, jobs=1, progress=False)
    difference = compare.differences(run, "dense", "magnitude-retrain").query("observable == 'capacity'")
    assert (SKEWED in difference["note"].iloc[-1]) == (input_rate < 0.5)
    table = compare.capacities(run).query("protocol == 'dense'")
    sizes, limit = table[:-1], table.iloc[-1]
    slow = np.polyfit(sizes["n"] ** -0.5, sizes["capacity"], 1, w=1 / sizes["stderr"])[1]
    assert (SKEWED in limit["note"]) == (input_rate < 0.5)
    assert (limit["systematic"] >= abs(slow - limit["capacity"]) - 1e-9) == (input_rate < 0.5)


@pytest.mark.parametrize("preset", STUDIES)
def test_the_shipped_studies_load_and_have_a_dense_baseline(preset):
    for path in presets.study_files(preset).values():
        model = simulate.load_study(path).build().identity
        assert ("signs" in model.task) == (preset == "neuron")
        assert ("ridge" if path.stem == "lasso" else "dense") in model.protocols
