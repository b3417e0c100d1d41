"""Measure how the runner scales with workers and trials, and what it adds to the trials themselves.

Run with ``python benchmarks/runner_scaling.py`` on two idle cores. Each figure is a ratio of two measurements
from this run: of elapsed time for the workers, and otherwise of processor time. Starting the processes and
loading the solver are left out.
"""

import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable
from functools import partial
from statistics import mean

from threadpoolctl import threadpool_limits

import simulate
from simulate.runner.measuring import measure_cell
from simulate.store.completeness import closing_summary

GRID = {"alphas": {"start": 0.2, "stop": 2.4, "step": 0.2}, "phis": [0.2, 0.4, 0.5, 0.6, 0.8]}
REPEATS = 3


def study(size: int, trials: int) -> simulate.Study:
    return simulate.Study(sizes=size, trials=trials, **GRID)


def stored(study: simulate.Study, jobs: int = 1) -> None:
    """All that the ``run`` command does."""
    with tempfile.TemporaryDirectory() as folder:
        closing_summary(simulate.run(study, folder, jobs=jobs, progress=False))


def bare(study: simulate.Study) -> None:
    """The same measurements in the same order, thrown away."""
    model, (size,) = study.build(), study.sizes
    cells = sorted(
        (point.cell for point in model.grids[0].points(size, model.identity.protocols)),
        key=lambda cell: (cell.patterns, -cell.kept),
    )
    with threadpool_limits(1):
        for index in range(study.trials):
            trial = model.trial(size, index)
            for cell in cells:
                measure_cell(model, trial, size, cell)


def seconds(work: Callable[[], None], clock: Callable[[], float] = time.process_time) -> float:
    began = clock()
    work()
    return clock() - began


def time_ratio(one: Callable[[], None], other: Callable[[], None], clock: Callable[[], float]) -> float:
    """The ratio of the best times. The two take turns, so that a busy spell falls on both."""
    ones, others = zip(*[(seconds(one, clock), seconds(other, clock)) for _ in range(REPEATS)], strict=True)
    return min(ones) / min(others)


def growth(trials: int) -> tuple[float, float]:
    """What ten times the trials do to the time and the peak memory of a fresh process."""
    stored(study(20, 2))
    few = mean(seconds(partial(stored, study(20, trials))) for _ in range(REPEATS))
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    many = seconds(partial(stored, study(20, 10 * trials)))
    return many / few, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / memory


def main() -> None:
    print("| Work | Measured |\n|---|---|")
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        slower, larger = pool.apply(growth, (70,))
    print(f"| Ten times the trials: time | {slower:.1f}× |")
    print(f"| Ten times the trials: peak memory | {larger:.2f}× |", flush=True)

    small = study(50, 100)
    overhead = 1 - time_ratio(partial(bare, small), partial(stored, small), time.process_time)
    print(f"| Runner and store at N=50: share of the time | {overhead:.0%} |", flush=True)

    large = study(200, 56)
    speedup = time_ratio(partial(stored, large), partial(stored, large, 2), time.perf_counter)
    print(f"| Two workers against one at N=200 | {speedup:.2f}× |")


if __name__ == "__main__":
    main()
