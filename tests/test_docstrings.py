"""The examples in the docstrings run, and give what they show."""

import doctest
import shutil
from importlib import import_module

import pytest
from manual import ROOT

SOURCES = [
    path
    for name in ("simulate", "theory", "compare", "sparse_perceptron")
    for path in (ROOT / name).rglob("*.py")
]
MODULES = sorted(
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in SOURCES
    if ">>> " in path.read_text(encoding="utf-8")
)


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_of(name, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(import_module(name))
    assert (failed, attempted > 0) == (0, True)
