"""The observables, against direct counts."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

import simulate
from simulate.observables import BIN_WIDTH, histogram
from simulate.tasks.inputs import Draw
from simulate.tasks.teacher import Teacher

GAUSSIAN = Draw(first=None, fresh=None, whitened=lambda weights: weights)


@pytest.mark.parametrize("bias", [0, -1.3, 0.4])
@pytest.mark.parametrize("threshold", [0, -2, 0.7])
@pytest.mark.parametrize("overlap", [-0.6, 0, 0.95])
def test_the_gaussian_error_is_an_orthant_probability(bias, threshold, overlap):
    student = 3 * np.array([overlap, np.sqrt(1 - overlap**2)])
    both = multivariate_normal(cov=[[1, overlap], [overlap, 1]]).cdf([bias, threshold])
    differ = norm.cdf(bias) + norm.cdf(threshold) - 2 * both
    found = Teacher(np.array([1.0, 0]), bias, 0.1, GAUSSIAN).generalisation(0, student, 3 * threshold)
    assert found == pytest.approx(0.1 * (1 - differ) + 0.9 * differ, abs=1e-4)


def test_the_error_of_a_copy_an_opposite_and_a_constant():
    weights = np.array([0.6, 0.8])
    teacher = Teacher(weights, norm.ppf(0.1), 0, GAUSSIAN)
    students = [(weights, teacher.bias), (-weights, -teacher.bias), (0 * weights, -1), (0 * weights, 1)]
    assert [teacher.generalisation(0, *each) for each in students] == pytest.approx(
        [0, 1, 0.1, 0.9], abs=1e-7
    )


@pytest.mark.parametrize("keys", [{}, {"patterns": "binary"}, {"input_rate": 0.2, "output_rate": 0.2}])
def test_the_stored_readings_are_those_of_the_weights(tmp_path, keys):
    tested = 2000 if keys else 20_000  # patterns behind the less precise of the two errors
    keys = keys | {"teacher_density": 0.2, "label_noise": 0.05, "observables": "distribution"}
    study = simulate.Study(trials=1, sizes=60, alphas=1, phis=0.3, protocols="magnitude", **keys)
    run = simulate.run(study, tmp_path, jobs=1, progress=False)
    row, found = run.rows.iloc[0], simulate.replay(run, 60, 0, 1, 0.3, "magnitude")
    unseen = study.build().trial(60, 0).tasks(20_060)
    wrong = np.mean((unseen.patterns @ found.weights + found.threshold * unseen.labels)[60:] <= 0)

    assert row["generalisation"] == pytest.approx(wrong, abs=4 * np.sqrt(wrong * (1 - wrong) / tested))
    assert row["generalisation"] < 0.4
    assert row["silent"] == pytest.approx(0.7)
    assert row["recovered"] == pytest.approx(np.count_nonzero(found.weights * found.task.teacher) / 12)
    bins = run.histograms
    edges = np.append(bins["weight"], bins["weight"].max() + BIN_WIDTH) - BIN_WIDTH / 2
    scaled = found.weights[found.weights != 0] / np.sqrt(np.mean(found.weights**2))
    assert [*bins["count"]] == [*np.histogram(scaled, edges)[0]]
    assert bins["count"].sum() == 18


def test_a_threshold_alone_leaves_every_weight_silent(tmp_path):
    study = simulate.Study(trials=3, sizes=10, alphas=0.5, output_rate=1e-6, protocols="dense")
    rows = simulate.run(study, tmp_path, jobs=1, progress=False).rows
    assert rows["success"].all()
    assert (rows["silent"] == 1).all()
    assert rows["margin"].isna().all()
    assert histogram(np.zeros(10)) == (0, [])
