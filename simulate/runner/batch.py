"""The work that a worker does: some trials of one size, returned as lines for the store."""

import pickle
import sys
import time
from collections.abc import Callable, Generator, Iterator
from functools import cache, lru_cache
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
from pydantic_core import to_json
from threadpoolctl import ThreadpoolController

from simulate.plugins import one_line
from simulate.runner.measuring import measure
from simulate.study.model import Model


class Batch(NamedTuple):
    model: Model | bytes  # packed, unless it stays in this process
    search_path: tuple[str, ...]  # for the imports that a plug-in makes while it runs
    versions: dict[str, str]
    size: int
    trials: list[tuple[int, bytes]]  # each index, with its pickled cells


class Done(NamedTuple):
    size: int
    trials: list[int]
    seconds: float
    lines: bytes
    error: str = ""  # the first that a trial raised


Execute = Callable[[Iterator[Batch]], Generator[Done]]
"""Has workers compute batches, and gives the results in any order."""


def new_batch(model: Model | bytes, size: int, trials: list[tuple[int, bytes]]) -> Batch:
    """A batch with what a worker must know of this process."""
    return Batch(model, tuple(sys.path), versions(), size, trials)


def run_batch(batch: Batch) -> Done:
    for name, ours in versions().items():
        if batch.versions[name] != ours:
            raise ValueError(
                f"a worker has {name} {ours}, and the command has {batch.versions[name]}: install the same"
            )
    sys.path += [folder for folder in batch.search_path if folder not in sys.path]
    model = _unpack_model(batch.model) if isinstance(batch.model, bytes) else batch.model
    with _thread_pools().limit(limits=1):
        start = time.perf_counter()
        lines = [measure(model, batch.size, index, _unpack(cells)) for index, cells in batch.trials]
    text = b"".join(to_json(line) + b"\n" for line in lines)
    errors = (f"{name} raised {said}" for line in lines for name, said in line.get("raised", {}).items())
    indices = [index for index, _ in batch.trials]
    return Done(batch.size, indices, time.perf_counter() - start, text, next(errors, ""))


@cache
def versions() -> dict[str, str]:
    """What a worker must have in common with the command, for its rows to belong to the run."""
    python = "{}.{}".format(*sys.version_info)
    return {"Python": python, "NumPy": np.__version__, "sparse-perceptron": version("sparse-perceptron")}


@lru_cache(maxsize=1)  # no more, since unpacking a class rewrites the copies that earlier models hold
def _unpack_model(packed: bytes) -> Model:
    try:
        model: Model = pickle.loads(packed)
    except Exception as error:
        raise RuntimeError(f"a worker cannot load a plug-in: {one_line(error)}") from error
    return model


_unpack = lru_cache(maxsize=64)(pickle.loads)
_thread_pools = cache(ThreadpoolController)
