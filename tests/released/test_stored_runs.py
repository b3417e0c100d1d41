"""Stored runs of every format stay usable. Never regenerate their folders: a new format adds one."""

import shutil
from pathlib import Path

import pytest
from stored_runs import assert_same_rows, contents, trial_file, written

import compare
import simulate
from simulate.store import read_covariances
from simulate.store.completeness import summary

HERE = Path(__file__).with_name("runs")
FOLDER = HERE / "format-1"
NUMBERS = ["errors", "margin", "overlap", "value"]


def test_format_1_opens_whole():
    stored = simulate.open_run(FOLDER)
    assert (stored.model.seed, stored.model.learner, stored.model.particles) == (2**40 + 7, "max-margin", 16)
    assert sorted(grid.trials for grid in stored.grids) == [2, 3]
    assert summary(stored).splitlines() == [
        "The run is complete: 57 of 57 results are stored.",
        "Of these, 2 raised an error, and are left out of every estimate.",
        "The first error: random at N=8, trial 2: MemoryError: out of memory",
    ]
    assert stored.rows["outcome"].value_counts()[["measured", "inseparable"]].tolist() == [35, 20]
    rows = stored.rows.query("trial == 0 and patterns == 24").set_index("protocol")
    magnitude = rows.loc["magnitude", ["kept", "errors", "margin", "overlap"]]
    assert magnitude.tolist() == pytest.approx([4, 5, -0.414987, 0.920892], abs=1e-6)
    rare = rows.loc["rare-event", ["p", "value", "control"]]
    assert rare.tolist() == pytest.approx([0.9, -1.427788, -0.860711], abs=1e-6)


def test_todays_code_extends_it_and_agrees_with_it(tmp_path):
    old = simulate.open_run(shutil.copytree(FOLDER, tmp_path / "old"))
    grid = dict(old.grids[0]) | {"trials": 4}
    del grid["overlaps"]
    grid["protocols"] = [name for name in grid["protocols"] if name != "rare-event"]  # chaotic in rounding
    study = simulate.Study(seed=old.model.seed, **grid)
    new = simulate.run(study, tmp_path / "new", jobs=1)
    assert len(simulate.merge([old, new], tmp_path / "merged").rows) == 57 + 17
    simulate.run(study, old.folder, jobs=1)
    assert written(old.folder) == 57 + 17


def assert_replays(stored, rows, **options):
    assert len(rows)
    for row in rows.to_dict("records"):
        varied = {name: row[name] for name in stored.model.protocols[row["protocol"]].parameters}
        place = row["n"], row["trial"], row["alpha"] if row["patterns"] else None, row["phi"], row["protocol"]
        again = simulate.replay(stored, *place, **varied, **options)
        found = [float("nan") if (each := getattr(again, name)) is None else each for name in NUMBERS]
        assert again.outcome == row["outcome"]
        assert found == pytest.approx([row[name] for name in NUMBERS], rel=1e-6, nan_ok=True)


def test_format_1_replays():
    stored = simulate.open_run(FOLDER)
    assert_replays(stored, stored.rows.query("trial == 0 and protocol != 'rare-event'"))


def test_format_1_takes_what_it_never_had(tmp_path):
    """A margin, a protocol and an observable: the tables are then those of a new run."""
    keys = {"seed": 2**40 + 7, "trials": 3, "sizes": 8, "alphas": [0.5, 3], "phis": 0.5, "margins": [0, 0.5]}
    keys |= {"protocols": ["magnitude", "ternary"], "observables": f"{HERE / 'parts.py'}:largest"}
    old, new = (
        compare.estimates(simulate.run(simulate.Study(**keys), folder, jobs=1, progress=False))
        .query("protocol in ['magnitude', 'ternary']")
        .set_index(["protocol", "observable", "alpha", "required_margin"])["estimate"]
        .to_dict()
        for folder in (shutil.copytree(FOLDER, tmp_path / "old"), tmp_path / "new")
    )
    assert ("magnitude", "largest", 0.5, 0) in new
    assert old == pytest.approx(new, nan_ok=True)


@pytest.mark.parametrize("name", ["format-1-rule", "format-2", "format-3"])
def test_a_run_with_plug_ins_resumes_extends_merges_and_replays(tmp_path, name):
    study, old = HERE / f"{name}.toml", shutil.copytree(HERE / name, tmp_path / "old")
    options = {"jobs": 1, "progress": False}
    new = simulate.run(study, tmp_path / "new", trials=3, **options).rows
    shared = [*simulate.open_run(old).rows.dropna(axis=1, how="all").columns]

    path = trial_file(simulate.run(study, old, **options).folder)  # which finds nothing to do
    path.write_bytes(path.read_bytes()[:-20])
    before = contents(old)
    rows = simulate.run(study, old, trials=3, **options).rows
    assert rows[shared].equals(new[shared])
    assert written(old) == len(new)
    assert before.items() <= contents(old).items()
    assert_same_rows(simulate.merge([HERE / name, tmp_path / "new", old], tmp_path / "all"), tmp_path / "new")
    assert_replays(simulate.open_run(old), rows.query("trial == 0"), study=study)


def test_format_2_opens_whole():
    stored = simulate.open_run(HERE / "format-2")
    assert summary(stored) == "The run is complete: 24 of 24 results are stored."
    assert stored.model.task == {"threshold": True, "teacher_density": 0.5, "label_noise": 0.2}
    assert stored.model.code["plug-in 1 of mine"].tables
    rows = stored.rows.query("trial == 0 and alpha == 0.5 and required_margin == 0.5").set_index("protocol")
    read = rows.loc["ternary", ["phi", "cut", "errors", "margin", "silent", "generalisation", "largest"]]
    assert read.tolist() == pytest.approx([0.5, 0.5, 0, 0.595831, 0.5, 0.392192, 2**0.5], abs=1e-6)
    assert stored.histograms.groupby("trial")["count"].sum().tolist() == [8, 8]


def test_format_3_opens_whole():
    stored = simulate.open_run(HERE / "format-3")
    assert summary(stored) == "The run is complete: 32 of 32 results are stored."
    assert {*stored.model.protocols["mine"].parameters} == {
        "label_noise",
        "ridge",
        "exponent",
        "required_margin",
    }
    assert read_covariances(stored.folder, stored.model)[8][0, :3] == pytest.approx([1, 0.4, 0])


CHANGED = {
    "logistic": "stopped a protocol",
    "random-twice": "one random order",
    "ties-twice": "ties by index",
}


def test_steps_whose_meaning_stayed_give_the_stored_results(tmp_path):
    stored = simulate.open_run(HERE / "format-2-steps")
    assert summary(stored) == "The run is complete: 66 of 66 results are stored."
    assert {name for name, each in stored.model.protocols.items() if each.outdated} == CHANGED.keys()
    assert_replays(stored, stored.rows[~stored.rows["protocol"].isin(CHANGED)])

    keys = dict(simulate.load_study(HERE / "format-2-steps.toml"))
    keys |= {"protocols": [name for name in keys["protocols"] if name not in CHANGED], "trials": 3}
    old = shutil.copytree(stored.folder, tmp_path / "old")
    assert len(simulate.run(simulate.Study(**keys), old, jobs=1, progress=False).rows) == 66 + 27


@pytest.mark.parametrize(
    ("name", "protocol", "reason"),
    [
        ("format-2-ensemble", "dense", "got no labels"),
        *(("format-2-steps", *each) for each in CHANGED.items()),
    ],
)
def test_results_of_a_step_that_has_changed_open_and_are_never_mixed(tmp_path, name, protocol, reason):
    old = shutil.copytree(HERE / name, tmp_path / "old")
    keys = dict(simulate.load_study(HERE / f"{name}.toml")) | {"protocols": protocol}
    study = simulate.Study(**{key: value for key, value in keys.items() if key not in ("rounds", "cycles")})
    new, before = simulate.run(study, tmp_path / "new", jobs=1, progress=False), contents(old)
    for mixing in (
        lambda: simulate.run(study, old, trials=3, jobs=1, accept_changed_code=True),
        lambda: simulate.merge([new, old], tmp_path / "merged"),
        lambda: simulate.replay(old, study.sizes[0], 0, 0.5, 0.5, protocol, study=study),
    ):
        with pytest.raises(ValueError, match=reason):
            mixing()
    assert contents(old) == before

    table = compare.estimates(old).query("protocol == @protocol")
    assert table["estimate"].notna().all()
    assert table["theory"].isna().all()
    assert table["note"].str.contains(reason).all()
