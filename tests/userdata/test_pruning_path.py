"""`prune` against a case solved by hand and against linear programming."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

from simulate.userdata import prune


def separable(patterns):
    ones = np.ones(len(patterns))
    return linprog(np.zeros(patterns.shape[1]), A_ub=-patterns, b_ub=-ones, bounds=(None, None)).success


def test_a_case_solved_by_hand():
    """The folded patterns (3, 4) and (6, 8) give w = (0.6, 0.8); the second input alone has margin 4."""
    path = prune(pd.DataFrame({"a": [3, -6], "b": [4, -8]}), ["up", "down"], phi=[0.5, 1], standardise=False)
    assert path.table["margin"].tolist() == pytest.approx([4, 5, 4, 5])
    assert path.ranking.to_dict() == pytest.approx({"b": 0.8, "a": 0.6})
    assert (path.fewest_weights, path.classes) == (1, ("down", "up"))


@pytest.mark.parametrize("bias", [False, True])
def test_verdicts_and_weights_match_independent_checks(bias):
    rng = np.random.default_rng(1)
    inputs, signs = rng.standard_normal((28, 20)), rng.choice([-1, 1], 28)
    patterns = np.column_stack([inputs, np.ones(28)])[:, : 20 + bias] * signs[:, None]
    path = prune(inputs, signs, phi=np.arange(1, 21) / 20, bias=bias)
    vectors = path.weights.groupby(["protocol", "phi"])
    for row in path.table.itertuples():
        vector = vectors.get_group((row.protocol, row.phi))
        kept, weights = vector["kept"].to_numpy(), vector["weight"].to_numpy()
        assert set(vector["feature"][kept]) == {*path.ranking.index[: row.kept], *["(bias)"] * bias}
        assert not weights[~kept].any()
        assert row.errors == (patterns @ weights <= 0).sum()
        assert row.margin == pytest.approx((patterns @ weights).min())
        assert row.separable == (
            row.errors == 0 if row.protocol == "magnitude" else separable(patterns[:, kept])
        )
    fewest = path.table[path.table["separable"]].groupby("protocol")["kept"].min()
    assert 1 < path.fewest_weights == fewest["magnitude-retrain"] < fewest["magnitude"]


def test_a_small_bias_is_kept_and_not_counted():
    inputs, labels = [[-0.1, 0], [-0.01, 0], [0.0, 0], [0.2, 0]], [0, 0, 1, 1]
    assert prune(inputs, labels, phi=1).separable is False
    path = prune(inputs, labels, phi=0.5, bias=True)
    assert path.table["separable"].all()
    assert path.table["kept"].tolist() == [1, 1]
    assert path.fewest_weights == 1


def test_inseparable_patterns_are_a_result():
    path = prune([[1], [2], [3], [-1], [-2], [1]], [1, 1, 1, 0, 0, 0], standardise=False)
    assert (path.separable, path.fewest_weights) == (False, None)
    assert path.table[["separable", "errors", "margin"]].to_numpy().tolist() == [[False, 1, -1]] * 2


def test_an_undecided_solve_is_not_called_inseparable(monkeypatch):
    undecided = SimpleNamespace(separable=None, weights=None)
    monkeypatch.setattr("simulate.trial.solves.max_margin", lambda *arguments: undecided)
    path = prune([[1], [1], [2]], [0, 1, 1])
    assert path.separable is None
    assert path.table["separable"].tolist() == [False, None]


@pytest.mark.parametrize(
    ("phi", "cause"), [(0, "0, 1"), (1.5, "0, 1"), (np.nan, "0, 1"), (0.1, "keeps none")]
)
def test_a_bad_fraction_is_refused(phi, cause):
    with pytest.raises(ValueError, match=cause):
        prune(np.eye(2), [0, 1], phi=phi)


def test_a_text_column_of_a_frame_is_named():
    with pytest.raises(ValueError, match="row 1, column 'name'"):
        prune(pd.DataFrame({"a": [1, 2], "name": ["p", "q"]}), [0, 1])


def test_scikit_learn_is_not_imported():
    code = "import sys; from simulate.userdata import prune; print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
