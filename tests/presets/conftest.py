import re
import tomllib

import pandas as pd
import pytest

import simulate
from compare.figures import catalogue
from sparse_perceptron import presets, reproduction


def no_images(table, stem, columns):
    """Drawing is slow, and a figure's data are enough here."""
    stem.parent.mkdir(exist_ok=True)
    return []


@pytest.fixture
def reproduced(tmp_path, monkeypatch):
    """Run a preset on some of its studies, each with some keys changed. Returns its result and figures."""

    def run(preset, studies, trials=None):
        files = {name: path for name, path in presets.study_files(preset).items() if name in studies}

        def smaller(path):
            return simulate.Study(**tomllib.loads(path.read_text("utf-8")) | studies[path.stem])

        monkeypatch.setattr(presets, "study_files", lambda _: files)
        monkeypatch.setattr(simulate, "load_study", smaller)
        monkeypatch.setattr(catalogue, "save_images", no_images)
        result = reproduction.reproduce(preset, tmp_path, jobs=1, trials=trials)
        names = re.findall(r"!\[.*\]\((.*)\.png\)", result.report.read_text("utf-8"))
        return result, {name: pd.read_csv(result.report.with_name(f"{name}.csv")) for name in names}

    return run
