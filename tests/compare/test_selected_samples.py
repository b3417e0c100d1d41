"""Trials that drop out because of their result must not leave a confident number behind."""

import numpy as np
import pandas as pd
import pytest

import compare
import simulate
from simulate.capacity import capacity_at_size
from simulate.capacity.outcomes import LOST

LOADS = np.arange(1.0, 3.05, 0.2)


def flaky(patterns, rng):
    if rng.random() < 0.5:
        raise RuntimeError("a fault that has nothing to do with the patterns")
    return simulate.max_margin(patterns).weights


def run(folder, **keys):
    return simulate.run(simulate.Study(**keys), folder, jobs=1, progress=False)


@pytest.fixture(scope="module")
def raising(tmp_path_factory):
    keys = {"trials": 100, "sizes": 20, "alphas": LOADS, "phis": 0.9, "learner": flaky}
    return run(tmp_path_factory.mktemp("run"), protocols=["dense", "magnitude", "random-retrain"], **keys)


@pytest.fixture(scope="module")
def past_capacity(tmp_path_factory):
    protocols = ["magnitude", "random-direction"]
    return run(
        tmp_path_factory.mktemp("run"), trials=100, sizes=20, alphas=LOADS, phis=0.8, protocols=protocols
    )


def test_a_capacity_is_withheld_when_only_successes_were_lost(raising):
    row = compare.capacities(raising).iloc[0]
    assert np.isnan(row["capacity"])
    assert row["high"] > 2
    assert "lack a verdict" in row["note"]
    assert (
        compare.summary(raising)
        .set_index("protocol")
        .loc["random, retrained", "note 0.9"]
        .startswith("withheld")
    )


def test_success_allows_for_the_lost_trials_in_the_table_and_the_figure(raising):
    (row,) = compare.estimates(raising).query("protocol == 'dense' and patterns == 40").head(1).itertuples()
    assert row.low < 0.5 < (row.estimate * row.trials + row.raised) / 100 + 0.05 < row.high
    assert (row.over, row.doubtful) == ("trials with a result", True)
    assert row.note.startswith(f"a selected sample: {row.trials} of 100 trials")
    figure = compare.figure_data(raising, "success")
    assert list(figure.query("panel == 0 and x == 2 and mark != 'curve'")["mark"]) == ["doubtful"]
    assert compare.figure_data(raising, "error-margin").empty


def test_a_harmless_loss_keeps_the_capacity():
    rng = np.random.default_rng(0)
    successes = (rng.normal(2, 0.3, (400, 1)) > LOADS).astype(float)
    successes[0] = LOST
    found = capacity_at_size(pd.DataFrame(successes, columns=np.round(100 * LOADS)), 100)
    assert abs(found.load - 2) < 3 * found.stderr
    assert "1 of 400" in found.note


def test_a_tolerance_is_not_reached_among_the_few_separable_trials(past_capacity):
    low, high = (compare.capacities(past_capacity, tolerance).iloc[0] for tolerance in (0.005, 0.1))
    assert 1 < low["capacity"] < 1.6
    assert np.isnan(high["capacity"])
    assert "selected sample" in high["note"]


def test_a_tolerance_reached_within_the_dense_transition_is_doubtful(tmp_path):
    keys = {"trials": 200, "sizes": [20, 30, 40], "alphas": np.arange(1.0, 1.85, 0.1), "phis": 0.9}
    *sizes, limit = compare.capacities(run(tmp_path, protocols="magnitude", **keys), 0.008).itertuples()
    assert "selected sample" in sizes[0].note
    assert limit.doubtful
    assert "rests on doubtful loads at N = 20" in limit.note


def test_a_mean_over_few_of_the_trials_is_marked_and_not_judged(past_capacity):
    errors = compare.estimates(past_capacity).query("observable == 'error'")
    for table in (errors, compare.paired_test(past_capacity)):
        few = table["trials"] < 90
        assert 0 < few.sum() < len(table)
        assert list(table["doubtful"]) == list(table["note"].str.contains("selected sample")) == list(few)
    assert errors.query("doubtful")["agreement"].isna().all()
    assert errors.query("doubtful")["theory"].notna().any()


def test_rates_of_selected_samples_are_marked_and_not_extrapolated(tmp_path):
    keys = {"trials": 12, "sizes": [10, 12, 14], "alphas": 0.5, "overlaps": 0.8, "particles": 16}
    stored = run(tmp_path, protocols="rare-event", learner=flaky, **keys)
    *sizes, limit = compare.rates(stored).itertuples()
    assert all(row.doubtful and row.stderr > 0 for row in sizes)
    assert np.isnan(limit.estimate)
    assert "selected samples" in limit.note
    assert set(compare.figure_data(stored, "potential")["mark"]) == {"doubtful"}
