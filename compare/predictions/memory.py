"""Predictions kept beside a run by `joblib.Memory`, under keys that hold everything they depend on."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib

FOLDER = "predictions"
ROOT = Path(__file__).parents[2]
SOURCES = ("theory", "compare", "simulate")


class Memory:
    """Answers that processes share through a run's folder. Deleting them loses only time."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._answers: dict[str, Any] = {}

    def recall(self, question: object, compute: Callable[[], Any]) -> Any:
        """The answer to a question, which is known by its ``repr``."""
        if (key := f"{_installation()} {question!r}") not in self._answers:
            try:
                self._answers[key] = self._stored(key, compute)
            except OSError:  # a full disk, or a folder that is gone
                self._answers[key] = compute()
        return self._answers[key]

    @cached_property
    def _stored(self) -> Callable[[str, Callable[[], Any]], Any]:
        """Compression brings a checksum, so a damaged answer is computed again."""
        stored = _answer
        if self._folder and os.access(self._folder, os.W_OK):
            with suppress(OSError):
                memory = joblib.Memory(self._folder / FOLDER, compress=True, verbose=0)
                stored = memory.cache(_answer, ignore=["compute"])
        return stored


def _answer(key: str, compute: Callable[[], Any]) -> Any:
    return compute()


@cache
def _installation() -> str:
    """A digest that changes with the source that makes predictions, and with its libraries' versions.

    It rests on the files' times and not their text, so it differs between installations. joblib stores
    pickles, which can run code: those in a run that somebody else sent are never found, and so never loaded.
    """
    files = sorted(path for folder in SOURCES for path in (ROOT / folder).rglob("*.py"))
    stamps = [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino) for stat in map(os.stat, files)]
    return hashlib.sha256(repr((stamps, version("numpy"), version("scipy"))).encode()).hexdigest()
