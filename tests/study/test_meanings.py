"""What steps mean where they meet: repeated randomness, ties, signs, labels and errors."""

import numpy as np
import pytest
from stored_runs import run

import compare
import simulate


def rows_of(folder, steps, **keys):
    return run(folder, protocol={"mine": steps}, protocols="mine", **keys).rows


def last_weights(folder, steps, size=64, alpha=0.1, **keys):
    own = {"protocol": {"mine": steps}, "protocols": "mine", "trials": 1, "sizes": size, "alphas": alpha}
    study = simulate.Study(phis=0.25, **own, **keys)
    return simulate.replay(simulate.run(study, folder, jobs=1), size, 0, alpha, 0.25, "mine", study=study)


def zero_one(rng, size):
    while True:
        yield (rng.random((16, size)) < 0.5).astype(float)


def test_the_users_ensemble_gets_labels(tmp_path):
    keys = {"patterns": zero_one, "protocols": "dense", "sizes": 20, "trials": 200, "alphas": [2, 10]}
    at_two, at_ten = run(tmp_path, **keys).rows.groupby("alpha")["success"].mean()
    assert at_ten == 0  # without labels, weights of 1 store any number of these
    assert at_two == pytest.approx(0.5, abs=4 * 0.5 / 200**0.5)  # Cover's theorem holds for any inputs


def test_a_second_random_cut_treats_grown_weights_like_the_others(tmp_path):
    first = ["train", {"prune": "random"}, "train"]
    again = [*first, {"grow": 1}, "train", {"prune": "random"}]
    one, two = (last_weights(tmp_path / str(len(steps)), steps, 256).weights != 0 for steps in (first, again))
    assert abs((one & two).sum() - 32) < 4 * 2.9  # hypergeometric: 64 of 128, of which 64 were there before


def test_a_second_cut_breaks_its_ties_afresh(tmp_path):
    steps = [
        {"train": "l1"},
        {"prune": True, "keep": 0.7},
        {"train": "lp"},
        {"prune": True, "keep": 0.25},
        "train",
    ]
    stored = run(tmp_path, protocol={"mine": steps}, protocols="mine", sizes=300, trials=12, alphas=0.2)
    (row,) = compare.estimates(stored).query("observable == 'overlap'").itertuples()
    assert abs(row.estimate - row.theory) < 4 * row.stderr < row.theory - 0.285  # ties by index give 0.285


def test_a_random_transform_draws_new_numbers_each_time(tmp_path):
    def fresh(weights, rng):
        return rng.standard_normal(weights.size)

    once, twice = (
        last_weights(tmp_path / str(count), ["train", *[{"transform": fresh}] * count]).weights
        for count in (1, 2)
    )
    assert abs(np.corrcoef(once, twice)[0, 1]) < 4 / 8


@pytest.mark.parametrize(
    "step", [{"transform": lambda weights: weights - 0.3}, {"noise": 1}], ids=["transform", "noise"]
)
def test_a_weight_that_crosses_to_a_forbidden_sign_is_silenced(tmp_path, step):
    trial = last_weights(tmp_path, ["train", step], inhibitory=0.5)
    signed = trial.weights * trial.task.signs
    assert (signed.min(), trial.outcome) == (0, "measured")
    assert ((signed == 0) & (trial.dense_weights != 0)).any()


def hebb(patterns):
    return patterns.sum(axis=0)


def test_weights_with_an_error_go_on_and_success_is_judged_at_the_end(tmp_path):
    keys = {"trials": 6, "sizes": 40, "alphas": [0.9, 4]}
    ends = ["prune", {"train": "max-margin"}]
    built_in = rows_of(tmp_path / "built-in", [{"train": "hebb"}, *ends], **keys)
    own = rows_of(tmp_path / "own", [{"train": hebb}, *ends], **keys)
    assert built_in.groupby("alpha")["success"].mean().tolist() == [1, 0]
    assert [*own["margin"]] == pytest.approx([*built_in["margin"]], nan_ok=True)

    for declared, outcomes in (False, ["learner-failure", "inseparable"]), (True, ["measured"]):
        rows = rows_of(tmp_path / str(declared), [{"train": hebb, "makes_errors": declared}], **keys)
        assert [*rows["outcome"].unique()] == outcomes
        assert (rows.query("alpha == 0.9")["errors"] > 0).all()


def test_a_learner_that_asks_for_the_weights_continues_from_them(tmp_path):
    def epoch(patterns, weights, size):
        return weights + 0.5 * (1 / (1 + np.exp(patterns @ weights / size**0.5))) @ patterns / size**0.5

    own = {"train": epoch, "makes_errors": True}
    steps = ["initialise", own, own, "prune", "rewind", own]
    built_in = [
        "initialise",
        {"train": "descent", "epochs": 2},
        "prune",
        "rewind",
        {"train": "descent", "epochs": 1},
    ]
    ours, theirs = (last_weights(tmp_path / str(len(each)), each, alpha=2) for each in (steps, built_in))
    assert ours.weights == pytest.approx(theirs.weights)


def test_wanda_ranks_by_the_columns_norms_and_a_group_keeps_its_share(tmp_path):
    trial = last_weights(tmp_path, ["train", {"prune": "wanda", "group": 8}], input_spread=1)
    score = (abs(trial.dense_weights) * np.linalg.norm(trial.patterns, axis=0)).reshape(8, 8)
    assert ((trial.weights != 0).reshape(8, 8) == (score >= np.sort(score)[:, [-2]])).all()


@pytest.mark.parametrize("keys", [{}, {"output_rate": 0.3}], ids=str)
def test_reconstruct_is_least_squares_to_the_fields_before_the_cut(tmp_path, keys):
    dense = last_weights(tmp_path / "dense", ["train"], alpha=1, **keys)
    after = last_weights(tmp_path / "after", ["train", "prune", {"train": "reconstruct"}], alpha=1, **keys)
    columns = after.patterns[:, after.weights != 0]
    columns = np.column_stack([columns, after.task.labels]) if keys else columns
    old, new = (each.task.fields(each.weights, each.threshold) for each in (dense, after))
    nearest = columns @ np.linalg.lstsq(columns, old)[0]
    assert new / np.linalg.norm(new) == pytest.approx(nearest / np.linalg.norm(nearest), abs=1e-9)


@pytest.mark.parametrize("group", [{}, {"group": 4}], ids=str)
def test_the_surgeons_updates_add_up_to_a_reconstruction(tmp_path, group):
    steps = ["train", {"prune": "surgeon", "damping": 1e-10} | group]
    cut = last_weights(tmp_path / "cut", steps, alpha=1.5)
    refit = last_weights(tmp_path / "refit", [*steps, {"train": "reconstruct"}], alpha=1.5)
    plain = last_weights(tmp_path / "plain", ["train", {"prune": True} | group], alpha=1.5)
    assert cut.weights / np.linalg.norm(cut.weights) == pytest.approx(
        refit.weights / np.linalg.norm(refit.weights), abs=1e-6
    )
    assert cut.errors < plain.errors
    assert not group or ((cut.weights != 0).reshape(16, 4).sum(axis=1) == 1).all()


def test_a_random_step_that_did_nothing_draws_again_when_repeated(tmp_path):
    class Sometimes(simulate.Step):
        def apply(self, state, trial):
            if trial.rng("sometimes").random() < 0.5:
                return state
            return state.reweighted(trial.task, np.abs(state.weights))

    steps = ["train", {"repeat": [Sometimes], "rounds": 30}]
    assert (rows_of(tmp_path, steps, trials=20, sizes=40, alphas=0.5, phis=1)["overlap"] < 0.99).all()
