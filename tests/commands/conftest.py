from collections import namedtuple

import pytest
import stored_runs

import simulate

Ended = namedtuple("Ended", "code out err")


@pytest.fixture
def command(capsys):
    return lambda *arguments: Ended(*stored_runs.command(capsys, *arguments))


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    study = stored_runs.EXAMPLES / "study.toml"
    return simulate.run(study, tmp_path_factory.mktemp("run"), jobs=1, progress=False).folder
