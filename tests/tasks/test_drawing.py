"""What a random task holds, and which combinations are refused."""

import numpy as np
import pytest

import simulate

GRID = {"trials": 1, "sizes": 50, "alphas": 1, "phis": 0.5}


def tasks(size=50, trial=0, **keys):
    return simulate.Study(**GRID | keys).build().trial(size, trial).tasks


def is_share(values, chance):
    return abs(np.mean(values) - chance) < 4 * np.sqrt(chance * (1 - chance) / np.size(values))


@pytest.mark.parametrize("teacher", [{}, {"teacher_density": 1}])
def test_inputs_and_outputs_are_active_at_their_rates(teacher):
    task = tasks(400, input_rate=0.2, output_rate=0.1, **teacher)(4000)
    inputs = task.patterns * task.labels[:, None]
    assert task.threshold
    assert np.unique(inputs) == pytest.approx([0, 2.5])
    assert is_share(inputs > 0, 0.2)
    assert (inputs.mean(), inputs.var()) == pytest.approx((task.input_mean, 1), abs=0.01)
    assert is_share(task.labels > 0, 0.1)
    assert not is_share(task.labels > 0, 0.15)


def test_the_teacher_has_its_density_and_obeys_the_signs():
    task = tasks(teacher_density=0.2, inhibitory=0.3)(200)
    assert np.count_nonzero(task.teacher) == 10
    assert np.count_nonzero(task.signs < 0) == 15
    assert (task.teacher * task.signs).min() == 0
    assert task.score(task.teacher)[0] == 0


def test_label_noise_flips_that_share_of_the_same_labels():
    clean, noisy = (tasks(teacher_density=0.5, label_noise=noise)(4000) for noise in (0, 0.1))
    assert is_share(clean.labels != noisy.labels, 0.1)
    assert np.array_equal(np.abs(clean.patterns), np.abs(noisy.patterns))


@pytest.mark.parametrize(
    "keys", [{"input_rate": 0.2, "output_rate": 0.3}, {"teacher_density": 0.2, "label_noise": 0.2}]
)
def test_fewer_patterns_are_a_prefix_of_more(keys):
    few, many = tasks(**keys)(20), tasks(**keys)(100)
    assert np.array_equal(few.patterns, many.patterns[:20])
    assert not np.array_equal(few.labels, tasks(trial=1, **keys)(20).labels)


@pytest.mark.parametrize("learner", ["max-margin", "lp", "l1"])
def test_weights_keep_their_signs_and_store_the_patterns(tmp_path, learner):
    keys = {"inhibitory": 0.3, "input_rate": 0.3, "output_rate": 0.3, "learner": learner}
    study = simulate.Study(**GRID | keys | {"alphas": 0.3, "phis": 0.3, "protocols": "magnitude-retrain"})
    run = simulate.run(study, tmp_path, jobs=1, progress=False)
    found = simulate.replay(run, 50, 0, 0.3, 0.3, "magnitude-retrain")
    assert 0 < np.count_nonzero(found.weights) <= 15
    assert (found.weights * found.task.signs).min() == 0
    fields = found.patterns @ found.weights + found.threshold * found.task.labels
    assert fields.min() / np.linalg.norm(found.weights) == pytest.approx(run.rows["margin"].item())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"signs": "free", "threshold": False}, {}),
        ({"output_rate": 0.5}, {"threshold": True}),
        ({"input_rate": 0.2, "threshold": True}, {"input_rate": 0.2}),
        ({"inhibitory": 0.2, "signs": "positive"}, {"inhibitory": 0.2}),
    ],
)
def test_two_spellings_of_a_task_are_one_model(one, other):
    assert simulate.Study(**GRID | one).build().identity == simulate.Study(**GRID | other).build().identity


def plain_learner(patterns):
    return patterns.sum(axis=0)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"signs": "negative"}, "signs"),
        ({"input_rate": 1}, "input_rate"),
        ({"output_rate": 0}, "output_rate"),
        ({"inhibitory": 1.2}, "inhibitory"),
        ({"teacher_density": 0}, "teacher_density"),
        ({"teacher_density": 1, "label_noise": 0.6}, "label_noise"),
        ({"inhibitory": 0.2, "signs": "free"}, "inhibitory .* signs"),
        ({"input_rate": 0.2, "threshold": False}, "input_rate needs a free threshold"),
        ({"output_rate": 0.2, "threshold": False}, "output_rate needs a free threshold"),
        ({"input_rate": 0.2, "patterns": "binary"}, "input_rate and patterns"),
        ({"label_noise": 0.1}, "label_noise needs teacher_density"),
        ({"observables": "generalisation"}, "generalisation needs teacher_density"),
        ({"teacher_density": 0.001}, "teacher_density: 0.001 leaves no weight at size 50"),
        ({"teacher_density": 1, "protocols": "first-inseparable"}, "first-inseparable has no meaning"),
        ({"signs": "positive", "learner": "perceptron"}, "perceptron cannot respect signs"),
        ({"inhibitory": 0.2, "learner": "perceptron"}, "perceptron cannot respect signs"),
        ({"output_rate": 0.2, "learner": "gibbs"}, "gibbs cannot respect threshold"),
        ({"signs": "positive", "learner": plain_learner}, "plain_learner cannot respect signs"),
        ({"threshold": True, "protocols": "random-direction"}, "random-direction cannot respect threshold"),
        (
            {"signs": "positive", "protocols": "rare-event", "overlaps": 0.9},
            "rare-event cannot respect signs",
        ),
    ],
)
def test_a_combination_without_meaning_is_refused_by_name(tmp_path, keys, message):
    with pytest.raises(ValueError, match=message):
        simulate.run(simulate.Study(**GRID | keys), tmp_path / "run", jobs=1, progress=False)
    assert not (tmp_path / "run").exists()
