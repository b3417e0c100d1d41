"""Predictions kept by `joblib.Memory`, under keys that hold everything they depend on.

They are pickles, which can run code. So they stay in the user's own cache, and never travel with a run.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
from platformdirs import user_cache_path

VARIABLE = "SPARSE_PERCEPTRON_CACHE"  # names another folder
ROOT = Path(__file__).parents[2]
SOURCES = ("theory", "compare", "simulate")


class Memory:
    """Answers that processes share. Deleting them loses only time."""

    def __init__(self) -> None:
        self._answers: dict[str, Any] = {}

    def recall(self, question: object, compute: Callable[[], Any]) -> Any:
        """The answer to a question, which is known by its ``repr``."""
        if (key := repr(question)) not in self._answers:
            try:
                self._answers[key] = self._stored(key, compute)
            except OSError:  # a full disk, or a folder that is gone
                self._answers[key] = compute()
        return self._answers[key]

    @cached_property
    def _stored(self) -> Callable[[str, Callable[[], Any]], Any]:
        """Compression brings a checksum, so a damaged answer is computed again."""
        folder = Path(os.environ.get(VARIABLE) or user_cache_path("sparse-perceptron")) / _source_digest()
        stored = _answer
        with suppress(OSError):
            stored = joblib.Memory(folder, compress=True, verbose=0).cache(_answer, ignore=["compute"])
        return stored


def _answer(key: str, compute: Callable[[], Any]) -> Any:
    return compute()


@cache
def _source_digest() -> str:
    """Of the source that makes predictions, and of its libraries' versions."""
    files = sorted(path for folder in SOURCES for path in (ROOT / folder).rglob("*.py"))
    parts = [*(path.read_bytes() for path in files), version("numpy").encode(), version("scipy").encode()]
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
