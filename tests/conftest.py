"""Predictions are cached in folders of the tests' own, so that no test sees what another has patched."""

import pytest

VARIABLE = "SPARSE_PERCEPTRON_CACHE"


@pytest.fixture(scope="module", autouse=True)
def _cache_of_the_module(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(VARIABLE, str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    """An empty cache, for one test."""
    monkeypatch.setenv(VARIABLE, str(folder := tmp_path_factory.mktemp("cache")))
    return folder
