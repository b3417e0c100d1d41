"""The inputs preset, on fewer and smaller studies."""

import numpy as np
import pytest

import compare
import simulate
from compare.analysis import Analysis
from compare.predictions import Predictor, withheld
from compare.variants import Variant
from sparse_perceptron import presets
from sparse_perceptron.presets.inputs import photographs

LOADS = [0.8, 1.1, 1.4, 1.7, 2.0]
PHOTOGRAPHS = {"trials": 12, "alphas": LOADS, "phis": 0.5}
STUDIES = {
    "main": {
        "input_spread": [0, 2],
        "sizes": 40,
        "trials": 80,
        "alphas": LOADS,
        "protocols": ["magnitude-retrain", "surgeon-retrain"],
        "also": [{"phis": 0.9, "alphas": [1.4, 1.7, 2.0, 2.3, 2.6], "protocols": "wanda-retrain"}],
    },
    "errors-spread": {"input_spread": [0.5], "sizes": 40, "trials": 12},
    "patches": PHOTOGRAPHS,
    "gaussian": PHOTOGRAPHS,
}


@pytest.fixture(autouse=True)
def without_slow_theory(monkeypatch):
    """The predicted capacities take seconds each, and the tests of the theory cover them."""
    monkeypatch.setattr(Predictor, "capacity", lambda *_, **__: withheld("not computed"))


def test_the_verdict_is_that_of_the_stored_trials(reproduced):
    result, figures = reproduced("inputs", STUDIES)
    assert result.verdict.startswith("Does capacity stay near 2? It does at φ = 0.9")
    assert "φ = 0.5: no, whatever the criterion and inputs" in result.verdict
    assert "Use surgeon." in result.verdict

    gaps = compare.differences(result.runs["main"], "surgeon-retrain", "magnitude-retrain")
    lead = gaps.query("observable == 'capacity' and n == 40").iloc[-1]
    assert f"lead is {lead['difference']:.3f} ± {lead['stderr']:.3f}, for spread 2." in result.verdict
    errors = result.runs["errors-spread"].rows.groupby("protocol", observed=True)["errors"].mean() / 40
    assert f"wanda {errors['wanda']:.1%} → {errors['wanda-reconstruct']:.1%}" in result.verdict

    assert [*figures] == ["capacity", "errors", "photographs"]
    assert figures["photographs"]["level"].nunique() == 2
    assert photographs.CREDIT in result.report.read_text("utf-8")
    table, gaussian = (Analysis(each).predictor for each in map(result.runs.get, list(STUDIES)[2:]))
    variant = Variant("magnitude-retrain")
    assert (bool(table.model.data), bool(gaussian.model.data)) == (True, False)
    assert np.allclose(table.task(variant).covariance, gaussian.task(variant).covariance, rtol=1e-5)


def test_a_few_trials_give_no_answer(reproduced):
    result, _ = reproduced("inputs", STUDIES, trials=2)
    assert "too few trials" in result.verdict.splitlines()[0]


def test_the_correlated_studies_mirror_those_of_the_spread():
    studies = {name: simulate.load_study(path) for name, path in presets.study_files("inputs").items()}
    for spread, correlation in (("main", "correlation"), ("errors-spread", "errors-correlation")):
        assert studies[spread].protocol == studies[correlation].protocol
        assert studies[spread].protocols == studies[correlation].protocols
