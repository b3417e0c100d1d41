import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import simulate
from sparse_perceptron.cli import main


@pytest.fixture
def command(monkeypatch, capsys):
    """Run the command line in this process."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["sparse-perceptron", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    handler = signal.getsignal(signal.SIGTERM)
    yield call
    signal.signal(signal.SIGTERM, handler)


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    study = Path(__file__).parents[2] / "examples" / "study.toml"
    return simulate.run(study, tmp_path_factory.mktemp("run"), jobs=1, progress=False).folder
