"""Inputs with a covariance, and the user's table."""

import numpy as np
import pandas as pd
import pytest
from stored_runs import assert_same_rows, command, run, study

import compare
import simulate

SHARED = np.random.default_rng(0)
CHAIN = 0.8 ** abs(np.subtract.outer(np.arange(8), np.arange(8)))
TABLE = np.random.default_rng(0).gamma(2, size=(300, 12)) @ np.random.default_rng(1).normal(size=(12, 12))
DENSE = {"protocols": "dense", "alphas": 0.5}


def task_of(count, size=8, **keys):
    return study(**DENSE | {"sizes": size} | keys).build().trial(size, 0).tasks(count)


def inputs_of(task):
    return task.patterns if task.labels is None else task.patterns * task.labels[:, None]


@pytest.mark.parametrize("keys", [{"input_correlation": 0.8}, {"covariance": CHAIN}], ids=["key", "matrix"])
def test_the_inputs_have_the_covariance(keys):
    inputs = inputs_of(task_of(20_000, **keys))
    assert abs(inputs.T @ inputs / 20_000 - CHAIN).max() < 4 * (2 / 20_000) ** 0.5 < 0.8 - 0.7


def test_a_spread_gives_log_normal_deviations_with_a_mean_variance_of_one():
    plain, spread = (task_of(5, 400, input_spread=each).patterns for each in (0, 0.5))
    deviations = (spread / plain)[0]
    assert (np.mean(deviations**2), np.log(deviations).std()) == pytest.approx((1, 0.5), abs=2e-3)
    assert abs(np.corrcoef(deviations, np.arange(400))[0, 1]) < 4 / 20


@pytest.mark.parametrize(
    "keys", [{"input_spread": 1, "input_correlation": 0.8}, {"covariance": 3 * CHAIN}], ids=str
)
def test_generalisation_and_the_output_rate_are_exact_under_a_covariance(keys):
    task = task_of(40_000, teacher_density=0.5, output_rate=0.2, **keys)
    weights, error = task.teacher + np.linspace(-1, 1, 8), 4 * 0.5 / 200
    assert np.mean(task.labels > 0) == pytest.approx(0.2, abs=error)
    assert task.generalisation(weights, -0.5) == pytest.approx(
        np.mean(task.fields(weights, -0.5) <= 0), abs=error
    )


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"covariance": np.triu(CHAIN)}, "is not symmetric"),
        ({"covariance": CHAIN - 0.5 * np.eye(8)}, "not positive definite: its least eigenvalue is -0.38"),
        ({"covariance": np.ones((8, 8))}, "not positive definite"),
        ({"covariance": np.eye(9)}, r"has the shape \(9, 9\), and the size 8 needs"),
        ({"covariance": lambda: CHAIN}, "must be a function of the size"),
        ({"covariance": lambda size: np.diag(1 + SHARED.random(size))}, "another matrix at each call"),
        ({"covariance": 2}, "a file or a function is needed, not 2"),
        ({"covariance": "absent.npy"}, "there is no file absent.npy"),
        ({"covariance": CHAIN, "input_spread": 1}, "both say what the inputs are"),
        ({"patterns": TABLE, "input_correlation": 0.5}, "both say what the inputs are"),
        ({"patterns": TABLE[:, :5]}, "has 5 columns that vary, so the size cannot be 8"),
        ({"patterns": TABLE[:3]}, "has 3 distinct rows, and the size 8 needs 4"),
        ({"patterns": np.ones((9, 8))}, "no column that varies"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_inputs_that_cannot_serve_are_refused_by_name(tmp_path, keys, cause):
    with pytest.raises(ValueError, match=cause):
        run(tmp_path / "out", sizes=8, **DENSE | keys)
    assert not (tmp_path / "out").exists()


def test_a_table_is_centred_labelled_and_drawn_without_replacement():
    task = task_of(300, 12, patterns=TABLE)
    assert np.sort(inputs_of(task), axis=0) == pytest.approx(np.sort(TABLE - TABLE.mean(axis=0), axis=0))
    assert abs(task.labels.mean()) < 4 / 300**0.5
    narrow = np.sort(inputs_of(task_of(300, 5, patterns=TABLE)), axis=0)
    assert np.isin(narrow.round(9), (TABLE - TABLE.mean(axis=0)).round(9)).all()


def test_a_student_is_tested_on_the_rows_that_it_has_not_seen():
    seen, whole = (task_of(count, 12, patterns=TABLE, teacher_density=1) for count in (200, 300))
    weights = np.arange(12.0)
    assert seen.generalisation(weights, 0) == np.mean(whole.fields(weights)[200:] <= 0)


def test_repeated_rows_and_constant_columns_are_left_out_with_a_message(tmp_path, caplog):
    messy = np.column_stack([np.vstack([TABLE, TABLE[:40]]), np.full(340, 0.1)])
    keys = {"trials": 4, "alphas": [1, 2], "protocols": "dense"}
    stored, clean = (
        simulate.run(simulate.Study(patterns=table, **keys), tmp_path / str(len(table)), jobs=1)
        for table in (messy, TABLE)
    )
    assert_same_rows(stored, clean)
    assert "40 repeated rows" in caplog.text
    assert "1 constant columns are left out, which leaves 12" in caplog.text


def test_a_column_of_labels_is_refused_until_the_study_ignores_it(tmp_path):
    pd.DataFrame(TABLE).add_prefix("x").assign(y=TABLE[:, 0] > 0).astype(float).to_csv(tmp_path / "a.csv")
    keys = {"trials": 2, "alphas": 1, "protocols": "dense"}
    with pytest.raises(ValueError, match="ignore or rename column 'y'"):
        simulate.Study(patterns=tmp_path / "a.csv", **keys).build()
    read = simulate.Study(patterns={"file": tmp_path / "a.csv", "Ignore": "y"}, **keys).build()
    assert read.identity.data == simulate.Study(patterns=TABLE, **keys).build().identity.data


def test_a_message_that_asks_for_an_option_says_how_a_study_gives_it(tmp_path):
    pd.DataFrame(TABLE).to_csv(tmp_path / "a.csv", header=False)
    keys = {"trials": 2, "alphas": 1, "protocols": "dense"}
    with pytest.raises(ValueError, match="A study gives options beside the file"):
        simulate.Study(patterns=tmp_path / "a.csv", **keys).build()
    read = simulate.Study(patterns={"file": tmp_path / "a.csv", "row-labels": 1}, **keys).build()
    assert read.identity.data == simulate.Study(patterns=TABLE, **keys).build().identity.data


@pytest.mark.parametrize(("key", "array"), [("patterns", TABLE), ("covariance", CHAIN)])
def test_a_run_knows_its_data_by_their_digest(tmp_path, capsys, key, array):
    (path := tmp_path / "study.toml").write_text(
        f'{key} = "a.npy"\ntrials = 2\nalphas = 1\nprotocols = "dense"'
    )
    arguments = "run", path, "--out", tmp_path / "out", "--jobs", 1
    np.save(tmp_path / "a.npy", array)
    assert command(capsys, *arguments)[0] == 0
    merged = simulate.merge([tmp_path / "out"], tmp_path / "merged")
    assert compare.capacities(merged)["theory"].notna().any()

    np.save(tmp_path / "a.npy", array + np.eye(*array.shape))
    code, _, said = command(capsys, *arguments)
    assert (code, "digest" in said) == (2, True)


def test_a_table_gets_a_measured_and_an_estimated_capacity_and_no_limit(tmp_path):
    keys = {"patterns": TABLE[:40], "phis": 0.5, "protocols": "magnitude-retrain", "precision": 0.05}
    stored = simulate.run(simulate.Study(sizes=[8, 10, 12], **keys), tmp_path, jobs=1, progress=False)
    *_, largest, limit = compare.capacities(stored).itertuples()
    assert (largest.n, largest.kind, largest.stderr <= 0.05) == (12, "estimate", True)
    assert abs(largest.capacity - largest.theory) < 4 * largest.stderr + 2 / 12 < largest.theory
    assert np.isnan([limit.capacity, limit.theory]).all()
    assert compare.estimates(stored)["theory"].isna().all()


def test_a_table_of_deficient_rank_stores_less_and_gets_no_prediction(tmp_path):
    doubled = np.column_stack([TABLE[:, :6], 2 * TABLE[:, :6]])
    keys = {"protocols": "dense", "trials": 100, "alphas": [0.75, 1, 1.25]}
    stored = simulate.run(simulate.Study(patterns=doubled, **keys), tmp_path, jobs=1, progress=False)
    row = compare.capacities(stored).iloc[0]
    assert abs(row["capacity"] - 1) < 4 * row["stderr"] < 1  # twice the rank, and not twice the columns
    assert (np.isnan(row["theory"]), "linearly dependent" in row["note"]) == (True, True)
