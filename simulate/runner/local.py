"""Workers on this machine."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Generator, Iterable
from concurrent.futures import BrokenExecutor

import joblib
import psutil

from simulate.counts import rounded_count
from simulate.grid import Grid
from simulate.runner.batch import Batch, Done, run_batch

MOST_JOBS = 1024
WORKER_BYTES = 300e6
PATTERN_COPIES = 6  # the solver's matrices, in units of the P × N patterns


class WorkerLostError(RuntimeError):
    """Workers kept dying. The trials stored so far are safe."""


def workers_that_fit(grids: Iterable[Grid], jobs: int | None) -> int:
    """The number of workers to start: ``jobs``, or by default all cores as far as memory allows."""
    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise ValueError(f"jobs must be from 1 to {MOST_JOBS}, not {jobs}")
    entries, size = max(
        (size * max(rounded_count(max(grid.alphas, default=0), size), 2 * size), size)
        for grid in grids
        for size in grid.sizes
    )
    needed, memory = WORKER_BYTES + 8 * PATTERN_COPIES * entries, psutil.virtual_memory().total
    if needed * (jobs or 1) > memory:
        raise ValueError(
            f"size {size} needs about {needed / 1e9:.3g} GB of memory for each of {jobs or 1} worker(s), "
            f"and this machine has {memory / 1e9:.3g} GB"
        )
    return jobs or min(int(joblib.cpu_count()), int(memory // needed))


def run_locally(batches: Iterable[Batch], jobs: int) -> Generator[Done]:
    """Results in the order in which they finish. One job runs in this process."""
    parallel = joblib.Parallel(
        jobs,
        backend="loky",
        return_as="generator_unordered",
        batch_size=1,
        initializer=_follow_parent,
        initargs=(os.getpid(),),
    )
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=".*tasks.*(cancelled|not used)", module="joblib")
            yield from parallel(joblib.delayed(run_batch)(batch) for batch in batches)
    except BrokenExecutor as error:
        raise WorkerLostError("a worker was killed or crashed") from error


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it ends, however that happens."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
