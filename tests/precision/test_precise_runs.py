import numpy as np
import pytest
import stored_runs

import compare
import simulate

KEYS = {"sizes": [20, 40, 80], "phis": 0.5, "protocols": ["dense", "magnitude"], "precision": 0.04}


def run(out, changes=None, jobs=1, **options):
    return simulate.run(simulate.Study(**KEYS | (changes or {})), out, jobs=jobs, progress=False, **options)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return run(tmp_path_factory.mktemp("run"))


def test_the_precision_applies_to_the_limit_or_else_to_each_size(whole):
    table = compare.capacities(whole)
    limit = table.query("protocol == 'dense'").iloc[-1]
    assert 0.02 < np.hypot(limit["stderr"], limit["systematic"]) <= 0.04
    assert abs(limit["capacity"] - 2) < 3 * limit["stderr"] < abs(limit["capacity"] - 1.75)
    assert (table.query("protocol == 'magnitude' and n < 100")["stderr"] <= 0.04).all()
    assert not table["note"].str.contains("not reached").any()


def test_a_run_that_is_interrupted_or_has_other_workers_ends_the_same(whole, tmp_path):
    path = stored_runs.trial_file(run(tmp_path).folder)
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[: len(lines) // 3]))
    resumed = run(tmp_path, jobs=2)
    stored_runs.assert_same_rows(resumed, whole)
    before = stored_runs.contents(tmp_path)
    run(tmp_path)
    assert stored_runs.contents(tmp_path) == before


def test_a_budget_stops_the_run_and_the_table_says_so(whole, tmp_path, caplog):
    table = compare.capacities(run(tmp_path, {"budget": "1 ms"}))
    assert "The budget ended" in caplog.text
    assert table.query("n < 100")["note"].str.contains("0.04, is not reached").all()
    stored_runs.assert_same_rows(run(tmp_path, {"budget": "1 ms"}, budget="1 h"), whole)


def test_a_finer_precision_extends_a_run(tmp_path):
    keys = {"sizes": 20, "protocols": "iterative", "rounds": 2, "margins": 0.1}
    errors = [compare.capacities(run(tmp_path, keys | {"precision": p}))["stderr"][0] for p in (0.04, 0.015)]
    assert errors[1] <= 0.015 < errors[0] <= 0.04


def test_a_fixed_grid_on_the_same_curve_does_not_spoil_the_precision(tmp_path):
    coarse = {"trials": 400, "alphas": [1.0, 3.0]}
    table = compare.capacities(run(tmp_path, {"sizes": 20, "protocols": "dense", "also": [coarse]}))
    assert table["stderr"][0] <= 0.04


def test_a_run_is_complete_although_its_loads_have_different_trials(whole):
    assert (simulate.status(whole)["complete"] == 1).all()


def test_a_capacity_is_three_lines(tmp_path):
    study = simulate.Study(phis=0.05, protocols="random-retrain", precision=0.01)
    *sizes, limit = compare.capacities(simulate.run(study, tmp_path, jobs=1, progress=False)).itertuples()
    assert [row.n for row in sizes] == [100, 200, 400, 800]  # the first keeps too few weights
    assert not limit.doubtful
    assert abs(limit.capacity - 0.1) < 3 * limit.stderr <= 0.03


def test_sizes_that_are_too_small_are_told_which_to_add(tmp_path, caplog):
    table = compare.capacities(run(tmp_path, {"sizes": [4, 6, 8], "protocols": "dense", "precision": 0.2}))
    assert "add N = 16" in caplog.text
    assert "add N = 16" in table["note"].iloc[-1]


def test_a_flat_curve_gives_its_first_fall_and_says_that_it_recovers(tmp_path):
    keys = {"sizes": 100, "teacher_density": 0.1, "phis": 0.1, "protocols": "magnitude-retrain", "seed": 2}
    row = compare.capacities(run(tmp_path, keys | {"precision": 0.05})).iloc[0]
    # A grid of 10,000 other trials at α = 0.77, 0.8 and 0.83 gives 0.800(6).
    assert abs(row["capacity"] - 0.8) < 3 * np.hypot(row["stderr"], 0.006) < 0.1
    assert "success recovers" in row["note"]


def test_a_tolerance_is_a_target(tmp_path):
    keys = {"sizes": 100, "protocols": "magnitude", "tolerance": 0.02}
    row = compare.capacities(run(tmp_path / "aimed", keys | {"precision": 0.01})).iloc[0]
    assert (row["tolerance"], row["doubtful"]) == (0.02, False)
    assert row["stderr"] <= 0.01
    grid = simulate.Study(
        sizes=100, phis=0.5, protocols="magnitude", trials=150, alphas=[0.8, 0.9, 1], seed=1
    )
    other = compare.capacities(simulate.run(grid, tmp_path / "grid", jobs=1, progress=False), 0.02).iloc[0]
    assert abs(row["capacity"] - other["capacity"]) < 3 * np.hypot(row["stderr"], other["stderr"]) < 0.06


def test_a_difference_from_the_baseline_is_a_target_and_never_wider_than_unpaired(tmp_path):
    keys = {"protocols": ["dense", "random-retrain"], "sizes": [30, 60, 120], "baseline": "dense"}
    stored = run(tmp_path, keys)
    gaps = compare.differences(stored, "dense").query("observable == 'capacity'").set_index("n")
    assert np.hypot(*gaps.iloc[-1][["stderr", "systematic"]]) <= 0.04
    assert abs(gaps["difference"].iloc[-1] - 1) < 3 * 0.04
    alone = compare.capacities(stored).pivot(index="n", columns="protocol", values="stderr")
    assert (gaps["stderr"] <= 1.001 * np.hypot(alone["dense"], alone["random-retrain"])).all()


def test_trials_are_a_limit(tmp_path, caplog):
    assert run(tmp_path, {"precision": 0.001, "sizes": 20}, trials=40).rows["trial"].max() == 39
    assert "not reached for dense, φ = 1: no size may have more than 40 trials" in caplog.text


def test_a_learner_that_raises_ends_the_run(tmp_path, caplog):
    def learner(patterns):
        raise ArithmeticError

    with pytest.warns(Warning, match="raised ArithmeticError"):
        stored = run(tmp_path, {"learner": learner, "sizes": 20, "protocols": "dense"})
    assert "most of its trials raised" in caplog.text
    assert compare.capacities(stored)["capacity"].isna().all()


def test_further_grids_measure_in_their_own_way():
    also = [{"trials": 5, "alphas": 1}, {"sizes": 10}, {"precision": 0.5}]
    assert [grid.precision for grid in simulate.Study(**KEYS, also=also).grids] == [0.04, None, 0.04, 0.5]
    grids = stored_runs.study(also=[{"precision": 0.1}]).with_trials(7).grids
    assert [(grid.trials, grid.most_trials, len(grid.alphas)) for grid in grids] == [(7, None, 3), (0, 7, 0)]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"alphas": 1}, "takes the place of alphas"),
        ({"trials": 10}, "takes the place of alphas"),
        ({"precision": 0}, "precision"),
        ({"precision": None}, "trials is missing"),
        ({"protocols": "first-inseparable"}, "has no capacity"),
        ({"budget": "soon"}, "positive time"),
        ({"baseline": "random"}, "not among the protocols"),
        ({"tolerance": 0.01, "protocols": "dense"}, "none of the protocols"),
        ({"tolerance": 0.5}, "tolerance"),
        ({"tolerance": 0.01, "precision": None, "alphas": 1, "trials": 5}, "give precision"),
        ({"sizes": [], "precision": None, "alphas": 1, "trials": 5}, "sizes is empty or missing"),
        ({"budget": -1}, "positive time"),
    ],
)
def test_keys_that_contradict_are_refused(changes, cause):
    with pytest.raises(ValueError, match=cause):
        simulate.Study(**KEYS | changes)


@pytest.mark.parametrize("given", [90, "90", "90s", "1.5 min", "1.5 Min", "00:01:30"])
def test_a_budget_is_read_as_people_type_it(given):
    assert simulate.Study(**KEYS, budget=given).budget == 90


def test_shards_are_told_what_to_do_instead(tmp_path):
    with pytest.raises(ValueError, match="dask scheduler"):
        run(tmp_path / "out", shard=(0, 2))
    assert not (tmp_path / "out").exists()


def test_a_study_without_loads_predicts_its_capacities():
    assert compare.predict(simulate.Study(**KEYS)).query("protocol == 'dense'")["theory"].tolist() == [2] * 4
