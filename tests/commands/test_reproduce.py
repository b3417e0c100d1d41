from pathlib import Path

import pytest

import simulate
from sparse_perceptron import presets

ROOT = Path(__file__).parents[2]
SIDE_STUDIES = {
    "binary": 'patterns = "binary"\nphis = 0.5\nprotocols = ["magnitude", "random-direction"]',
    "rate": 'overlaps = 0.9\nparticles = 16\nprotocols = "rare-event"',
}


def test_reproduce_writes_every_figure_and_a_report_with_the_verdict(command, tmp_path, monkeypatch):
    preset = tmp_path / "presets" / "quick"
    preset.mkdir(parents=True)
    (preset / "main.toml").write_bytes((ROOT / "examples" / "study.toml").read_bytes())
    for name, keys in SIDE_STUDIES.items():
        (preset / f"{name}.toml").write_text(f"trials = 8\nsizes = [10, 15, 20]\nalphas = 0.8\n{keys}")
    monkeypatch.setattr(presets, "FOLDER", preset.parent)
    monkeypatch.chdir(tmp_path)

    result = command("reproduce", "--jobs", 1)

    assert result.code == 0
    figures = tmp_path / "results" / "quick" / "figures"
    names = presets.load("quick").figures
    expected = {f"{name}.{suffix}" for name in names for suffix in ("png", "pdf", "csv")}
    assert {path.name for path in figures.iterdir()} == expected | {"report.md", "tables"}
    assert "capacity is not near 2" in result.out.splitlines()[0]
    assert result.out in (figures / "report.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("preset", ["quick", "paper"])
def test_the_presets_measure_both_masks_at_enough_sizes_to_extrapolate(preset):
    studies = {name: simulate.load_study(path) for name, path in presets.study_files(preset).items()}
    assert len({size for grid in studies["main"].grids for size in grid.sizes}) >= 3
    assert {"magnitude", "magnitude-retrain", "random", "random-retrain"} <= set(studies["main"].protocols)


def test_a_new_preset_is_one_folder(command, tmp_path, monkeypatch):
    folder = tmp_path / "presets" / "mine"
    folder.mkdir(parents=True)
    (folder / "main.toml").write_text('trials = 3\nsizes = 10\nalphas = 0.5\nprotocols = "dense"')
    (folder / "__init__.py").write_text(
        "from sparse_perceptron.presets import Preset\n"
        "PRESET = Preset('Mine', lambda analyses: [f'{len(analyses[\"main\"].run.rows)} results'], {}, {})"
    )
    monkeypatch.setattr(presets, "FOLDER", folder.parent)
    monkeypatch.setattr(presets, "__path__", [*presets.__path__, str(folder.parent)])
    result = command("reproduce", "--preset", "mine", "--out", tmp_path / "out", "--jobs", 1)
    assert (result.code, result.out) == (0, "3 results\n")
    unknown = command("reproduce", "--preset", "yours")
    assert (unknown.code, "mine" in unknown.err) == (2, True)
