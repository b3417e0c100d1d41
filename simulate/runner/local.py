"""Workers on this machine."""

import warnings
from collections.abc import Generator, Iterable
from concurrent.futures import BrokenExecutor

import joblib
import psutil

from simulate.counts import rounded_count
from simulate.grid import Grid
from simulate.runner.batch import Batch, Done, run_batch
from simulate.runner.workers import workers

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
    """Results in the order in which they finish."""
    parallel = workers(jobs, "generator_unordered")
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=".*tasks.*(cancelled|not used)", module="joblib")
            yield from parallel(joblib.delayed(run_batch)(batch) for batch in batches)
    except BrokenExecutor as error:
        raise WorkerLostError("a worker was killed or crashed") from error
