"""Any number may be a list: it becomes a column, and its values share their random numbers."""

import numpy as np
import pandas as pd
import pytest
from stored_runs import command, run, study

import compare
import simulate

SMALL = {"trials": 3, "sizes": 16, "alphas": [0.5, 2], "protocols": "mine"}
TEACHER = {"teacher_density": 0.5}


def rounded(weights, step, bits):
    assert isinstance(bits, int)
    return np.clip(step * np.round(weights / step), -bits, bits)


SWEEPS = {  # the column, two values, and the study's keys for a value or a list
    "task": ("label_noise", [0, 0.3], lambda x: TEACHER | {"label_noise": x}),
    "inputs": ("input_spread", [0, 1], lambda x: {"input_spread": x}),
    "study's learner": ("ridge", [0.1, 3], lambda x: {"learner": {"train": "hinge", "ridge": x}}),
    "setting": ("sweeps", [4, 8], lambda x: {"learner": "gibbs", "sweeps": x}),
    "learner": ("epochs", [1, 9], lambda x: {"steps": [{"train": "descent", "epochs": x}, "prune"]}),
    "step": ("noise", [0, 0.5], lambda x: {"steps": ["train", {"noise": x}]}),
    "keep": ("keep", [0.25, 0.75], lambda x: {"steps": ["train", {"prune": True, "keep": x}]}),
    "rounds": ("rounds", [1, 3], lambda x: {"steps": ["train", {"repeat": ["prune", "train"], "rounds": x}]}),
    "function": (
        "bits",
        [1, 2],
        lambda x: {"steps": ["train", {"transform": rounded, "step": 0.5, "bits": x}]},
    ),
    "classifier": ("C", [0.01, 1.0], lambda x: {"steps": [{"train": "sklearn.svm:LinearSVC", "C": x}]}),
    "taken name": ("descent_rate", [0.1, 2], lambda x: {"steps": [{"train": "descent", "rate": x}]}),
}


def keys_of(given):
    keys = dict(given)
    return SMALL | {"protocol": {"mine": keys.pop("steps", ["train", "prune"])}} | keys


@pytest.mark.parametrize(("column", "values", "keys"), SWEEPS.values(), ids=SWEEPS)
def test_each_value_of_a_list_gives_the_rows_of_its_own_study(tmp_path, column, values, keys):
    swept, shown = run(tmp_path / "swept", **keys_of(keys(values))), ["outcome", "errors", "margin"]
    alone = [run(tmp_path / str(value), **keys_of(keys(value))).rows[shown] for value in values]
    for value, rows in zip(values, alone, strict=True):
        ours = swept.rows.loc[swept.rows[column] == value, shown].reset_index(drop=True)
        pd.testing.assert_frame_equal(ours, rows, rtol=1e-6)
    assert not alone[0].equals(alone[1])

    assert set(compare.estimates(swept)[column]) == set(values)
    own = {"study": study(**keys_of(keys(values)))} if swept.model.code else {}
    again = simulate.replay(swept, 16, 0, 0.5, 0.5, "mine", **own, **{column: values[1]})
    assert again.margin == pytest.approx(alone[1]["margin"].iloc[0], rel=1e-6)


def test_a_longer_list_extends_a_run_and_a_single_value_does_not(tmp_path):
    def keys(noise):
        return keys_of({"steps": ["train", {"noise": noise}]})

    before = len(run(tmp_path, **keys([0.1])).rows)
    assert len(run(tmp_path, **keys({"start": 0.1, "stop": 0.3, "step": 0.1})).rows) == 3 * before
    with pytest.raises(ValueError, match="other steps or other lists"):
        run(tmp_path, **keys(0.1))


def test_equal_lists_of_one_name_move_together_and_others_do_not():
    def columns(first, second):
        steps = [{"train": "hinge", "ridge": first}, "prune", {"train": "hinge", "ridge": second}]
        model = study(**keys_of({"steps": steps})).build().identity
        return [*model.protocols["mine"].parameters]

    assert columns([1, 2], [1, 2]) == ["ridge", "required_margin"]
    assert columns([1, 2], [1, 3]) == ["ridge", "ridge_2", "required_margin"]


def test_a_list_in_one_protocol_leaves_the_others_alone(tmp_path):
    keys = keys_of({"steps": ["train", {"repeat": ["prune", "train"], "rounds": [1, 2]}]})
    rows = run(tmp_path, **keys | {"protocols": ["mine", "iterative"]}).rows
    assert rows.groupby("protocol", observed=True)["rounds"].agg(set).to_dict() == {
        "iterative": {8},
        "mine": {1, 2},
    }


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"rounds": [2, 4]}, "nothing uses the key rounds"),
        ({"sweeps": [8, 16]}, "nothing uses the key sweeps"),
        (
            {"steps": [{"train": "l1"}], "learner": {"train": "hinge", "ridge": [1, 2]}},
            "nothing uses the key learner",
        ),
        ({"learner": {"ridge": [1, 2]}}, "the learner is a name or a table"),
        ({"ridge": [1, 2], "learner": "hinge"}, "unknown key 'ridge'"),
        ({"signs": ["free", "positive"]}, "a list needs one or more numbers"),
        ({"label_noise": [0, 0.1]}, "label_noise needs teacher_density"),
        ({"also": [{"label_noise": 0.1}]}, "holds for the whole study"),
    ],
)
def test_a_list_that_cannot_be_an_axis_is_refused(keys, cause):
    with pytest.raises(ValueError, match=cause):
        study(**keys_of(keys))


CODE = """
from typing import Annotated
import numpy as np
import simulate

def jitter(weights, rng, strength):
    return weights + strength * rng.standard_normal(weights.size)

class Ridge(simulate.Learner):
    makes_errors = True
    penalty: float = 1.0

    def learn(self, problem, rng, hints):
        x = problem.patterns
        return np.linalg.solve(x.T @ x + problem.size * self.penalty * np.eye(x.shape[1]), x.sum(axis=0))

class Power(simulate.Reweighting):
    exponent: Annotated[int, simulate.Axis("exponents")] = 1

    def function(self, weights):
        return weights**self.exponent

class Smallest(simulate.Masking):
    def apply(self, state, trial):
        kept = np.argsort(abs(state.weights))[: self.kept(trial.task)]
        return state.masked(trial.task, np.sort(kept), "smallest")
"""
FILE = """
trials = 6
sizes = 24
alphas = [0.5, 3]
phis = 0.5
teacher_density = 0.5
label_noise = [0, 0.1]

[protocol]
mine = [{ train = "my.py:Ridge", penalty = [0.1, 1] }, "prune",
        { transform = "my.py:jitter", strength = [0, 1] }]
built-in = [{ train = "square", ridge = [0.1, 1] }, "prune"]
"""


def test_the_users_learner_and_transform_are_swept_against_the_task_and_plotted(tmp_path, capsys):
    (tmp_path / "my.py").write_text(CODE)
    (tmp_path / "study.toml").write_text(FILE)
    assert command(capsys, "run", tmp_path / "study.toml", "--out", tmp_path / "out", "--jobs", 2)[0] == 0
    rows = simulate.open_run(tmp_path / "out").rows
    mine, built_in = rows.query("strength == 0"), rows.query("protocol == 'built-in'")
    order = ["alpha", "label_noise", "trial"]
    assert [*mine.sort_values(["penalty", *order])["generalisation"]] == pytest.approx(
        [*built_in.sort_values(["ridge", *order])["generalisation"]], rel=1e-6
    )
    assert command(capsys, "plot", tmp_path / "out")[0] == 0
    drawn = pd.read_csv(tmp_path / "out" / "plots" / "parameters.csv")
    assert {"penalty", "strength", "label_noise"} <= set(drawn["x_label"])


def test_the_users_steps_work_like_built_in_ones(tmp_path):
    (tmp_path / "my.py").write_text(CODE)
    own = {
        "power": ["train", f"{tmp_path}/my.py:Power"],
        "small": ["train", {"step": f"{tmp_path}/my.py:Smallest"}],
    }
    keys = {"trials": 20, "sizes": 200, "alphas": 0.1, "protocol": own, "protocols": [*own]}
    stored = run(tmp_path / "out", exponents=[1, 3], **keys)
    same, cubed, small = compare.estimates(stored).query("observable == 'overlap'").itertuples()
    assert (same.theory, cubed.theory) == pytest.approx((1, 3 / 15**0.5), abs=1e-3)  # E z⁴ / √(E z⁶)
    assert abs(cubed.estimate - cubed.theory) < 4 * cubed.stderr + 10 / 200 < 1 - cubed.theory
    assert (small.kept, small.estimate < 0.3, np.isnan(small.theory)) == (100, True, True)
