"""The paper's sections on the ceiling, the losses and the inputs, from studies made small."""

import re

import pytest

from sparse_perceptron import presets
from sparse_perceptron.presets.paper import PRESET
from theory.ceiling import best_mask

GRID = {"precision": None, "also": [], "phis": 0.5}
LOADS = {"start": 0.8, "stop": 2.4, "step": 0.2}
LOSS = {"trials": 20, "sizes": 100, "alphas": [1, 2]}
STUDIES = {
    "main": GRID | {"trials": 30, "sizes": [20, 30], "alphas": LOADS, "protocols": "search"},
    "square": LOSS,
    "logistic": LOSS,
    "hinge": LOSS,
    "spread": GRID | {"trials": 40, "sizes": 60, "alphas": LOADS, "input_spread": [0, 1.2]},
    "correlation": GRID | {"trials": 20, "sizes": 40, "alphas": LOADS, "input_correlation": [0, 0.5]},
}


def test_each_section_sets_its_measurements_beside_their_predictions(reproduced, monkeypatch):
    only_sections = presets.Preset("Paper", lambda _: [], {}, {}, sections=PRESET.sections)
    monkeypatch.setattr(presets, "load", lambda _: only_sections)

    result, figures = reproduced("paper", STUDIES)

    report = result.report.read_text("utf-8")
    assert re.findall("^## (.*)", report, re.MULTILINE)[2:5] == ["The ceiling", "Losses", "Inputs"]
    assert set(figures) == {"protocols", "search", "losses", "inputs"}

    assert "0 of 2 of the search's 50% loads are above it" in report
    assert f"{best_mask(0.5, size=30).capacity:.3f}" in report

    points = figures["losses"].query("mark == 'points' and x == 1")
    errors = points.pivot(index="panel", columns="series", values="y")
    assert errors.shape == (3, 3)
    assert (errors["magnitude, unchanged"] > errors["magnitude, retrained"]).all()
    gap = float(re.search(r"the largest gap is (\d+\.\d+)%", report)[1]) / 100
    assert gap < 2 * (points["high"] - points["y"]).max()

    curves = figures["inputs"].query("mark == 'curve' and panel == 0 and x == 1.2").set_index("series")["y"]
    assert curves["wanda"] == pytest.approx(1.48, abs=0.01)
    assert curves["magnitude, retrained"] == pytest.approx(1.23, abs=0.01)
