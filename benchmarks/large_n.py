"""Certify one large instance per load, each in a fresh process, and report its time and peak memory.

Run with ``python benchmarks/large_n.py [--size N]``. It fails if a verdict is missing or memory passes 2 GB.
"""

import argparse
import multiprocessing
import resource
import sys
import time

import numpy as np
from threadpoolctl import threadpool_limits

from simulate.solver import max_margin

LOADS = (1.0, 1.8, 2.0, 2.2)
MEMORY_TARGET = 2e9
VERDICTS = {True: "separable", False: "inseparable", None: "undecided"}


def measure(size: int, load: float, seed: int) -> tuple[bool | None, float, str, float, int]:
    """The verdict, margin, method, CPU seconds and the process's peak bytes, patterns included."""
    rng = np.random.default_rng(seed)
    patterns = rng.standard_normal((round(load * size), size))
    with threadpool_limits(1):
        max_margin(patterns[:180, :100])  # compile, or load the cache
        began = time.process_time()
        solution = max_margin(patterns)
        seconds = time.process_time() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return solution.separable, solution.margin, solution.method, seconds, peak


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=4000, help="the number of inputs N")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| N | α | Verdict | Margin | Method | Time (s) | Peak memory (GB) | Certified under 2 GB |")
    print("|---|---|---|---|---|---|---|---|")
    failures = 0
    for load in LOADS:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            separable, margin, method, seconds, peak = pool.apply(measure, (options.size, load, options.seed))
        met = separable is not None and peak < MEMORY_TARGET
        failures += not met
        print(
            f"| {options.size} | {load:g} | {VERDICTS[separable]} | {margin:.3g} | {method} "
            f"| {seconds:.2f} | {peak / 1e9:.2f} | {'yes' if met else 'NO'} |",
            flush=True,
        )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
