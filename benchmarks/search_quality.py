"""How good a mask the search finds: against effort, against N, against the proven optimum, and on digits.

Run with ``python benchmarks/search_quality.py [TABLE ...] [--scale S]``. Everything but the times repeats.
It fails if the search does worse than elimination, or claims to do better than the proven optimum.
"""

import argparse
import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.stats import norm
from sklearn.datasets import load_digits
from sklearn.preprocessing import scale as standardised
from threadpoolctl import threadpool_limits

from simulate import fewest_weights, max_margin
from simulate.search import fewest_features, find_mask, smallest_support
from simulate.search.goal import as_goal
from simulate.search.rounds import Searcher, unit_work
from theory import ceiling

STARTS = {0.2: 1.1, 0.5: 1.75}  # each kept fraction, and the first load to try
PAIRS = (3, 8), (1, 8), (8, 9), (3, 9), (5, 9), (7, 9), (2, 3), (4, 9)
Rows = Iterator[list[object]]


class Load(NamedTuple):
    value: float
    error: float

    def __str__(self) -> str:
        return "too few instances" if math.isnan(self.value) else f"{self.value:.3f} ± {self.error:.3f}"


def half_load(method: Callable, size: int, phi: float, instances: int) -> tuple[Load, str]:
    """The load of 50% success with its standard error, and the mean processor time of an instance.

    Each instance is fresh. Its load is a step above the last after a success, and a step below after a
    failure. A probit curve is fitted to them all.
    """
    step, count = round(0.9 * math.sqrt(size)), round(STARTS[phi] * size)
    loads, found, began = [], [], time.process_time()
    for instance in range(instances):
        patterns = np.random.default_rng([size, round(100 * phi), instance]).standard_normal((count, size))
        loads.append(count / size)
        found.append(method(patterns, round(phi * size), instance) is not None)
        count = max(count + (step if found[-1] else -step), 1)
    seconds = (time.process_time() - began) / instances
    return probit_middle(np.array(loads), np.array(found)), f"{seconds:.2g}"


def probit_middle(loads: np.ndarray, found: np.ndarray) -> Load:
    """Where the most likely probit curve crosses one half, with the error from Fisher's information."""
    if found.all() or not found.any() or loads[found].max() <= loads[~found].min():
        return Load(math.nan, math.nan)
    design = np.column_stack([np.ones(len(loads)), (loads.mean() - loads) / loads.std()])
    fit = minimize(lambda line: -norm.logcdf((2 * found - 1) * (design @ line)).sum(), [0.0, 1.0]).x
    heights = design @ fit
    weights = np.exp(2 * norm.logpdf(heights) - norm.logcdf(heights) - norm.logsf(heights))
    gradient = loads.std() * np.array([1, -fit[0] / fit[1]]) / fit[1]
    variance = gradient @ np.linalg.solve(design.T * weights @ design, gradient)
    return Load(loads.mean() + loads.std() * fit[0] / fit[1], math.sqrt(variance))


def limit(loads: dict[int, Load]) -> Load:
    """Where a straight line in 1/N through the loads at some sizes ends."""
    values, errors = np.transpose(list(loads.values()))
    if np.isnan(values).any():
        return Load(math.nan, math.nan)
    line, covariance = np.polyfit(1 / np.array(list(loads)), values, 1, w=1 / errors, cov="unscaled")
    return Load(line[1], math.sqrt(covariance[1, 1]))


def searched(effort: float, patterns: np.ndarray, kept: int, seed: int) -> np.ndarray | None:
    return find_mask(patterns, kept, np.random.default_rng(seed), effort)


def proven(patterns: np.ndarray, kept: int, seed: int) -> np.ndarray | None:
    return smallest_support(patterns, kept)


def annealed(effort: float, patterns: np.ndarray, kept: int, seed: int) -> np.ndarray | None:
    """The search without its last resort, elimination, which takes over a minute at N = 1600."""
    goal = as_goal(patterns, False, None, 0.0, ())
    if not goal.met_by(dense := goal.solve(goal.candidates)):
        return None
    largest = np.argsort(-np.abs(dense.weights), kind="stable")[:kept]
    return Searcher(goal, np.random.default_rng(seed)).search(largest, effort * unit_work(goal))


def capacities(name: str, cases: list[tuple[object, Callable, int, int]], scale: float) -> Rows:
    yield [name, "Instances", *(cell for phi in STARTS for cell in (f"φ = {phi}", "Ceiling", "Time (s)"))]
    for label, method, size, instances in cases:
        row = [label, count := math.ceil(instances * scale)]
        for phi in STARTS:
            load, seconds = half_load(method, size, phi, count)
            row += [load, f"{ceiling.best_mask(phi, size=size).capacity:.3f}", seconds]
        yield row


def against_size(scale: float) -> Rows:
    """The search's 50% load at effort 1, and its limit from N = 200 on."""
    counts = {50: 200, 100: 100, 200: 40, 400: 40, 800: 50, 1600: 32}
    cases = [(size, partial(searched if size <= 400 else annealed, 1), size, n) for size, n in counts.items()]
    rows = {}
    for row in capacities("N", cases, scale):
        rows[row[0]] = row
        yield row
    last: list[object] = ["∞", ""]
    for phi in STARTS:
        column = rows["N"].index(f"φ = {phi}")
        loads = {size: rows[size][column] for size in counts if size >= 200}
        last += [limit(loads), f"{ceiling.best_mask(phi).capacity:.3f}", ""]
    yield last


def large_effort(scale: float) -> Rows:
    """The 50% load of annealing and swaps at N = 800, with less effort."""
    return capacities("Effort", [(0.1, partial(annealed, 0.1), 800, 50)], scale)


def against_effort(scale: float) -> Rows:
    """The search's 50% load at N = 100. Effort 0 is elimination."""
    cases = [(effort, partial(searched, effort), 100, 100) for effort in (0, 0.1, 1, 4)]
    return capacities("Effort", cases, scale)


def best_mask(scale: float) -> Rows:
    """The 50% load of the best mask, by exact search."""
    return capacities(
        "N", [(size, proven, size, n) for size, n in {10: 600, 20: 200, 30: 120}.items()], scale
    )


def attained(scale: float) -> Rows:
    """The smallest support at α = 1.3, among separable instances, and how often each method attains it."""
    yield ["N", "Separable", "Smallest k/N", "Elimination", "Effort 1", "Effort 30", "Proof (s)"]
    for size, instances in {10: 200, 20: 100, 30: 40}.items():
        rows, drawn = [], math.ceil(instances * scale)
        for instance in range(drawn):
            patterns = np.random.default_rng([size, instance]).standard_normal((round(1.3 * size), size))
            began = time.process_time()
            if (best := smallest_support(patterns)) is not None:
                seconds = time.process_time() - began
                hits = [searched(effort, patterns, len(best), instance) is not None for effort in (0, 1, 30)]
                if hits[0] > min(hits) or searched(1, patterns, len(best) - 1, instance) is not None:
                    raise SystemExit(f"the search contradicts itself at N = {size}, instance {instance}")
                rows.append([len(best) / size, *hits, seconds])
        shares, *methods, seconds = np.transpose(rows)
        smallest = f"{shares.mean():.3f} ± {shares.std(ddof=1) / math.sqrt(len(rows)):.3f}"
        hits = [int(each.sum()) for each in methods]
        yield [size, f"{len(rows)} of {drawn}", smallest, *hits, f"{seconds.mean():.2g}"]


def digits(scale: float) -> Rows:
    """The fewest standardised pixels that separate two of scikit-learn's digits, with a bias."""
    yield ["Digits", "Largest weights", "Elimination", "Search", "Time (s)"]
    images, names = load_digits(return_X_y=True)
    for pair in PAIRS[: math.ceil(len(PAIRS) * scale)]:
        rows = np.isin(names, pair)
        labels = np.where(names[rows] == pair[0], 1.0, -1.0)
        patterns = np.column_stack([standardised(images[rows]), np.ones(rows.sum())]) * labels[:, None]
        sizes = []
        for effort in (0, 1):
            began = time.process_time()
            sizes.append(len(fewest_features(patterns, np.random.default_rng(0), effort, protected=[64])) - 1)
        seconds = time.process_time() - began
        if sizes[1] > sizes[0]:
            raise SystemExit(f"the search is worse than elimination on {pair}")
        order = np.argsort(-np.abs(max_margin(patterns).weights[:64]), kind="stable")
        yield [
            "{} and {}".format(*pair),
            fewest_weights(patterns, [64, *order]) - 1,
            *sizes,
            f"{seconds:.1f}",
        ]


TABLES = {
    table.__name__: table
    for table in (against_size, against_effort, large_effort, best_mask, attained, digits)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"any of {', '.join(TABLES)}")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of instances")
    options = parser.parse_args()
    if set(options.tables) - set(TABLES) or not 0.1 <= options.scale <= 1000:
        parser.error(f"the tables are {', '.join(TABLES)}, and --scale is from 0.1 to 1000")
    with threadpool_limits(1):
        searched(1, np.random.default_rng(2).standard_normal((108, 100)), 20, 0)  # compile, or load the cache
        for name in options.tables or TABLES:
            print(f"\n{TABLES[name].__doc__}\n")
            for number, row in enumerate(TABLES[name](options.scale)):
                print("| " + " | ".join(map(str, row)) + " |", flush=True)
                if number == 0:
                    print("|---" * len(row) + "|")


if __name__ == "__main__":
    main()
