"""Replaying one trial."""

import numpy as np
import pytest
from stored_runs import run, study

from simulate import max_margin, replay

PROTOCOLS = ["dense", "magnitude", "magnitude-retrain", "random", "random-retrain", "iterative"]


@pytest.mark.parametrize("model", [{}, {"patterns": "binary"}, {"learner": "gibbs", "sweeps": 20}], ids=str)
def test_the_arrays_give_the_stored_row(tmp_path, model):
    stored = run(tmp_path, trials=3, sizes=16, protocols=PROTOCOLS, rounds=3, **model)
    assert {"measured", "inseparable"} <= set(stored.rows["outcome"])
    for row in stored.rows.itertuples():
        more = {"rounds": 3} if row.protocol == "iterative" else {}
        again = replay(stored, row.n, row.trial, row.patterns / 16, row.kept / 16, row.protocol, **more)
        assert again.outcome == row.outcome
        assert again.patterns.shape == (row.patterns, 16)
        if row.outcome == "inseparable":
            assert again.weights is None
            continue
        weights, dense = (each / np.linalg.norm(each) for each in (again.weights, again.dense_weights))
        fields = again.patterns @ weights
        assert np.count_nonzero(weights) <= row.kept
        assert (fields < 1e-12).sum() == row.errors
        assert (fields.min(), weights @ dense) == pytest.approx((row.margin, row.overlap), abs=1e-6)


def test_loads_are_prefixes_of_one_sequence(tmp_path):
    run(tmp_path)
    few, many, other = (
        replay(tmp_path, 10, 4, 0.5),
        replay(tmp_path, 10, 4, 1.5),
        replay(tmp_path, 10, 5, 0.5),
    )
    assert (few.patterns == many.patterns[:5]).all()
    assert (few.patterns != other.patterns).all()


def test_a_threshold_comes_with_the_patterns_that_reach_it(tmp_path):
    stored = run(tmp_path, trials=1, sizes=10, protocols="first-inseparable")
    again = replay(stored, 10, 0, protocol="first-inseparable")
    assert len(again.patterns) == again.value == stored.rows["value"].item()
    assert max_margin(again.patterns[:-1]).separable
    assert not max_margin(again.patterns).separable


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"trial": -1}, "there is no trial -1"),
        ({"alpha": None}, "the protocol dense needs alpha"),
        ({"phi": 2}, "phis: must be less than or equal to 1"),
        ({"protocol": "magnitde"}, "did you mean 'magnitude'"),
        ({"protocol": "rule"}, "need each other"),
        ({"protocol": "rare-event"}, "needs overlaps"),
        ({"margin": 1}, "unknown parameter of dense 'margin'"),
        ({"study": study(seed=4)}, "cannot be replayed: its seed is 3, not 4"),
    ],
)
def test_what_cannot_be_replayed_gets_one_line(tmp_path, change, cause):
    with pytest.raises(ValueError, match=rf"\A.*{cause}.*\Z"):
        replay(run(tmp_path, trials=1), **{"n": 10, "trial": 0, "alpha": 0.5} | change)
