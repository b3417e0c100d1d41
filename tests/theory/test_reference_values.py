"""Every quantity against `reference.json`, whose values come from a separate implementation."""

import json
import math
from pathlib import Path

import pytest

import theory

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())
INPUTS = ("protocol", "learner", "n", "alpha", "phi", "p", "rounds")


def cases():
    for quantity, rows in REFERENCE.items():
        for row in sorted(rows, key=lambda row: row.get("rounds", 1)):  # equal rounds share their populations
            inputs = {key: row[key] for key in INPUTS if key in row}
            outputs = {key: math.nan if row[key] is None else row[key] for key in row if key not in inputs}
            yield pytest.param(quantity, inputs, outputs, id="-".join(map(str, [quantity, *inputs.values()])))


@pytest.mark.parametrize(("quantity", "inputs", "outputs"), list(cases()))
def test_agrees_with_the_reference(quantity, inputs, outputs):
    row = theory.table(quantity, **inputs).iloc[0]
    tolerance = 0.003 if "rounds" in inputs else 1e-5
    assert {key: row[key] for key in outputs} == pytest.approx(outputs, abs=tolerance, nan_ok=True)
    if "rounds" in inputs:
        assert 0 < row["numerical_error"] < tolerance
