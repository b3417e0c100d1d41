"""A plug-in gets the arguments that it names, and its answer counts at any scale."""

import numpy as np
import pytest
from stored_runs import assert_same_rows, run, study

import simulate

RULE = {"protocols": ["rule", "rule-retrain"], "trials": 2, "alphas": 0.5}


def noisy(weights, patterns, rng):
    return abs(weights) + rng.random(len(weights))


@pytest.mark.parametrize(
    "rule",
    [
        lambda weights, rng: noisy(weights, None, rng),
        lambda rng, weights: noisy(weights, None, rng),
        lambda w, *, rng: noisy(w, None, rng),
        lambda w, x, r, /: noisy(w, x, r),
        lambda w, scale=1, rng=None: noisy(scale * w, None, rng),
        lambda w, k, rng: noisy(w, None, rng) if k == len(w) // 2 else None,
        lambda w, k=1, *, rng, **others: noisy(k * w, None, rng),
    ],
)
def test_a_rule_gets_the_seeded_stream_wherever_it_asks_for_it(tmp_path, rule):
    stored = run(tmp_path / "one", rule=rule, **RULE)
    assert "raised" not in set(stored.rows["outcome"])
    assert_same_rows(stored, run(tmp_path / "other", rule=noisy, **RULE))


def test_so_do_a_learner_and_an_ensemble(tmp_path):
    def learner(patterns, rng):
        return simulate.max_margin(patterns).weights + 1e-3 * rng.random(patterns.shape[1])

    def ensemble(rng, size):
        while True:
            yield rng.standard_normal(size)

    others = {
        "learner": lambda x, steps=5, *, rng=None: learner(x, rng),
        "patterns": lambda size, rng: ensemble(rng, size),
    }
    stored = run(tmp_path / "one", learner=learner, patterns=ensemble)
    assert "measured" in set(stored.rows["outcome"])
    assert_same_rows(run(tmp_path / "other", **others), stored)


@pytest.mark.parametrize(("learner", "patterns"), [("lp", "gaussian"), ("max-margin", "binary")])
def test_the_absolute_value_is_the_magnitude_rule_even_among_ties(tmp_path, learner, patterns):
    keys = {"learner": learner, "patterns": patterns, "trials": 20, "sizes": 20, "alphas": [0.15, 0.25]}
    rows = run(tmp_path, rule=lambda weights: abs(weights), protocols=["magnitude", "rule"], **keys).rows
    ours, theirs = (rows.loc[rows["protocol"] == name, "margin"] for name in ("magnitude", "rule"))
    assert [*theirs] == [*ours]


@pytest.mark.parametrize("scale", [1e-200, 1e-100, 1e25, 1e100, 1e200])
@pytest.mark.parametrize("part", ["learner", "transform", "prune"])
def test_the_scale_of_an_answer_does_not_matter(tmp_path, part, scale):
    functions = {"learner": lambda x: simulate.max_margin(x).weights, "transform": np.tanh, "prune": np.abs}

    def stored(scale):
        def scaled(given):
            return scale * functions[part](given)

        steps = [{"train": scaled}, "prune"] if part == "learner" else ["train", {part: scaled}]
        return run(tmp_path / str(scale), protocol={"mine": steps}, protocols="mine", trials=2)

    plain = stored(1)
    assert (plain.rows["overlap"] > 0.5).any()
    assert_same_rows(stored(scale), plain)


def test_a_name_means_the_same_argument_in_every_role(tmp_path):
    seen = {}

    def rule(weights, dense, scales, size):
        seen.update(weights=weights, dense=dense, scales=scales, size=size)
        return abs(weights)

    steps = ["train", {"prune": True, "keep": 0.75}, "train", {"prune": rule}]
    stored = run(tmp_path, protocol={"mine": steps}, protocols="mine", trials=1, sizes=16, alphas=0.5)
    got, trial = (
        dict(seen),
        simulate.replay(stored, 16, 0, 0.5, study=study(protocol={"mine": steps}, protocols="mine")),
    )
    kept = np.sort(np.argsort(-abs(trial.dense_weights))[:12])
    assert got["dense"] == pytest.approx(4 * trial.dense_weights[kept] / np.linalg.norm(trial.dense_weights))
    assert got["scales"] == pytest.approx(np.sqrt(np.mean(trial.patterns[:, kept] ** 2, axis=0)))
    assert got["size"] == 16


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (lambda weights, task: weights, "nothing gives its parameter task"),
        (lambda w, generator: w + generator.random(len(w)), "generator got the argument patterns"),
    ],
)
def test_no_argument_is_guessed_from_its_name(tmp_path, rule, cause):
    with pytest.raises(ValueError, match=cause):
        run(tmp_path / "out", rule=rule, **RULE)
    assert not (tmp_path / "out").exists()
