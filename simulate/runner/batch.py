"""The work that a worker does: some trials of one size, returned as lines for the store."""

import pickle
import sys
import time
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from pydantic_core import to_json
from threadpoolctl import ThreadpoolController

from simulate.cells import Cell, Outcome, Result
from simulate.model import Model
from simulate.plugins import one_line
from simulate.protocols import PROTOCOLS
from simulate.solver import UndecidedError
from simulate.store.lines import Line, Row
from simulate.trial import Trial

LONGEST_MESSAGE = 500


class Batch(NamedTuple):
    model: Model | bytes  # packed, unless it stays in this process
    search_path: tuple[str, ...]  # for the imports that a plug-in makes while it runs
    size: int
    trials: list[tuple[int, bytes]]  # each index, with its pickled cells


class Done(NamedTuple):
    size: int
    trials: int
    seconds: float
    lines: bytes


def run_batch(batch: Batch) -> Done:
    sys.path += [folder for folder in batch.search_path if folder not in sys.path]
    model = _unpack_model(batch.model) if isinstance(batch.model, bytes) else batch.model
    with _thread_pools().limit(limits=1):
        start = time.perf_counter()
        lines = [measure(Trial(model, batch.size, index), _unpack(cells)) for index, cells in batch.trials]
    text = b"".join(to_json(line) + b"\n" for line in lines)
    return Done(batch.size, len(lines), time.perf_counter() - start, text)


def measure(trial: Trial, cells: Iterable[Cell]) -> Line:
    """Measure each cell. One that raises is stored as such, and does not stop the others."""
    line = Line(n=trial.size, trial=trial.index, results={})
    for cell in cells:
        try:
            result = PROTOCOLS[cell.protocol].measure(trial, cell)
        except UndecidedError:
            result = Result(Outcome.UNDECIDED)
        except (Exception, SystemExit) as error:
            _pass_on_interrupt(error)
            message = one_line(error)[:LONGEST_MESSAGE]
            line.setdefault("raised", {}).setdefault(cell.protocol, message.encode(errors="replace").decode())
            result = Result(Outcome.RAISED)
            trial = Trial(trial.model, trial.size, trial.index)  # an ensemble that raised has ended
        line["results"].setdefault(cell.protocol, []).append(_row(cell, result))
    return line


def _row(cell: Cell, result: Result) -> Row:
    """Eight digits are kept, so that the rounding of a warm start does not reach the store."""
    outcome, errors, margin, overlap, value, control, _ = result
    return (
        cell.patterns,
        cell.kept,
        cell.setting,
        int(outcome),
        errors,
        margin and float(f"{margin:.8g}"),
        overlap and float(f"{overlap:.8g}"),
        value and float(f"{value:.8g}"),
        control and float(f"{control:.8g}"),
    )


def _pass_on_interrupt(error: BaseException | None) -> None:
    """numba reports Ctrl-C during a compiled call as a SystemError, which is no fault of the trial."""
    while error is not None:
        if isinstance(error, KeyboardInterrupt):
            raise error
        error = error.__cause__ or error.__context__


@lru_cache(maxsize=1)  # no more, since unpacking a class rewrites the copies that earlier models hold
def _unpack_model(packed: bytes) -> Model:
    try:
        model: Model = pickle.loads(packed)
    except Exception as error:
        raise RuntimeError(f"a worker cannot load a plug-in: {one_line(error)}") from error
    return model


_unpack = lru_cache(maxsize=64)(pickle.loads)
_thread_pools = cache(ThreadpoolController)
