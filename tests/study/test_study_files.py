import pytest

import simulate

CLEAN = """\
seed = 3
trials = 5
sizes = [10, 20]
alphas = [0.5, 1.0, 1.5]
phis = [0.5]
protocols = ["dense", "magnitude-retrain"]
"""


def load(tmp_path, text):
    path = tmp_path / "study.toml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return simulate.load_study(path)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n\r\n"),
        "# My study\n\n" + CLEAN,
        CLEAN.upper(),
        CLEAN.replace("magnitude-retrain", "Magnitude_Retrain"),
        CLEAN.replace("[0.5, 1.0, 1.5]", "{ start = 0.5, stop = 1.5, step = 0.5 }"),
        CLEAN.replace("[0.5, 1.0, 1.5]", "[0.5, 1, 1.0, 1.5,]"),
        CLEAN.replace("[0.5]", "0.5"),
    ],
)
def test_a_study_as_typed_equals_the_clean_one(tmp_path, text):
    assert load(tmp_path, text) == load(tmp_path, CLEAN)


def test_a_range_includes_its_stop_without_float_noise():
    study = simulate.Study(trials=1, sizes=10, alphas={"start": 0.2, "stop": 2.4, "step": 0.1}, phis=1)
    assert study.alphas == tuple(tenths / 10 for tenths in range(2, 25))


def test_further_grids_inherit_what_they_leave_out(tmp_path):
    _, further = load(tmp_path, CLEAN + "[[also]]\nsizes = [40]\n").grids
    assert (further.sizes, further.trials, further.alphas) == ((40,), 5, (0.5, 1.0, 1.5))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("trials", "trails", "unknown key 'trails'; did you mean 'trials'"),
        ("trials = 5", "", "the key trials is missing"),
        ("trials = 5", "trials = 0", "trials: must be greater"),
        ("trials = 5", "trials = true", "trials: a number is needed"),
        ("trials = 5", "trials = 5\nTrials = 6", "given twice"),
        ("[10, 20]", "[10.5]", "sizes: must be a valid integer"),
        ("[10, 20]", "[]", "sizes is empty"),
        ("[0.5]", "[0.0]", "phis: must be greater than 0"),
        ("[0.5]", "[50]", "phis: must be less than or equal to 1"),
        ("[0.5]", "[0,5]", "phis: must be greater than 0"),
        ("[0.5]", "[nan]", "phis: must be a finite number"),
        ("[0.5]", "[0.04]", "0.04 keeps no weight at size 10"),
        ("phis = [0.5]", "", "magnitude-retrain needs phis"),
        ("[0.5, 1.0, 1.5]", "[0.01]", "gives no pattern"),
        ("[0.5, 1.0, 1.5]", "{ start = 1, stop = 2 }", "start, stop and step"),
        ("[0.5, 1.0, 1.5]", "{ start = 1, stop = 2, step = 0 }", "step > 0"),
        ("[0.5, 1.0, 1.5]", "{ start = 1, stop = 2, step = 1e-12 }", "more than 100,000 values"),
        ("[0.5, 1.0, 1.5]", "{ start = 1, stop = 2, step = 1.5e-5 }", "the limit is 200,000"),
        ('"dense"', '"dence"', "did you mean 'dense'"),
        ("seed = 3", 'learner = "maxmargin"', "did you mean 'max-margin'"),
        ("seed = 3", "seed = -1", "seed: must be greater"),
        ("seed = 3", "seed: 3", "is not TOML.*line 1"),
        ("seed = 3", "#" * 1_000_001, "too large"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_study_is_refused_with_the_cause(tmp_path, old, new, cause):
    with pytest.raises(ValueError, match=cause):
        load(tmp_path, CLEAN.replace(old, new))


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(ValueError, match="not TOML in UTF-8"):
        load(tmp_path, CLEAN.encode("utf-16"))


def test_a_size_beyond_memory_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(ValueError, match="memory"):
        simulate.run(load(tmp_path, CLEAN.replace("20]", "5000000]")), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("levels", "rounds", "cause"),
    [(3, 1000, "limit of 20,000 steps"), (9, 1, "limit is 8 levels"), (400, 1, "limit is 8 levels")],
)
def test_endless_nesting_is_refused_at_once(tmp_path, levels, rounds, cause):
    steps = "{ repeat = [" * levels + '"prune", "train"' + f"], rounds = {rounds} }}" * levels
    with pytest.raises(ValueError, match=cause):
        load(tmp_path, CLEAN.replace("dense", "mine") + f'[protocol.mine]\nsteps = ["train", {steps}]')


def test_eight_levels_are_allowed(tmp_path):
    steps = "{ repeat = [" * 8 + '{ prune = "random" }, "train"' + "], rounds = 1 }" * 8
    assert load(tmp_path, CLEAN.replace("dense", "mine") + f'[protocol.mine]\nsteps = ["train", {steps}]')
