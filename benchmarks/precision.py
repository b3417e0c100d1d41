"""Measure what ``precision`` delivers: the coverage of its intervals, their bias, and its cost.

Run with ``python benchmarks/precision.py [forms] [shapes] [runs] [cost]``. The last part uses only the public
interface, so with ``PYTHONPATH`` set to another version it times that one. Times are processor times of one
worker, and include the store.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import ndtr
from threadpoolctl import threadpool_limits

import compare
import simulate
from simulate.common import known_name

Floats = NDArray[np.float64]
Chance = Callable[[Floats, int], Floats]  # of success, from the loads and the size

REPEATS = 200
SIZES, ERRORS = np.array([100, 200, 400, 800]), np.array([0.006, 0.004, 0.006, 0.004])
CORRECTIONS: dict[str, Callable[[Any], Any]] = {
    "None": lambda size: 0 * size,
    "1/N": lambda size: 1 / size,
    "3/N^0.7": lambda size: 3 / size**0.7,
    "0.5/√N": lambda size: 0.5 / size**0.5,
    "0.25/√N": lambda size: 0.25 / size**0.5,
}
SHAPES: dict[str, tuple[Chance, int, float]] = {  # each with its size and precision
    "Skewed": (lambda load, _: np.exp(-np.logaddexp(0, 20 * (load - 0.7)) / 8), 200, 0.02),
    "Flat": (lambda load, _: 0.29 + 0.71 * ndtr(-np.log(load / 0.68) / 0.35), 100, 0.05),
    "Recovering": (
        lambda load, _: 0.15 + 0.85 * (ndtr(-np.log(load / 0.42) / 0.3) + ndtr(np.log(load / 9) / 0.7)),
        300,
        0.02,
    ),
}
SMALL = {"sizes": [20, 40, 80], "precision": 0.04}
EXACT: dict[str, dict[str, Any]] = {  # by Cover's law, each has the 50% load 1 at every size
    "2φ at φ = 0.5": {"protocols": "random-retrain", "phis": 0.5},
    "w ≥ 0": {"protocols": "dense", "signs": "positive"},
}
CURVE = {"protocols": "magnitude-retrain", "phis": 0.5, "sizes": [100, 200, 400, 800], "precision": 0.004}
COST_SEEDS = 4
HEADING = "| Case | With an interval | Coverage | Bias / error | Mean error |\n|---|---|---|---|---|"


def report(name: str, found: list[tuple[float, float, float]], truth: float) -> None:
    """Print a row for some estimates, each with its interval. One that is withheld counts as a miss."""
    value, low, high = np.array(found).T
    error, given = (high - low) / (2 * 1.96), np.isfinite(value + low + high)
    bias, scatter = np.mean((value - truth)[given]), np.std(value[given]) / np.sqrt(given.sum())
    mean = error[given].mean()
    covered = np.mean(given & (low <= truth) & (truth <= high))
    print(
        f"| {name} | {given.sum()} of {len(found)} | {covered:.1%} | {bias / mean:+.2f} "
        f"± {scatter / mean:.2f} | {mean:.4f} |",
        flush=True,
    )


def measured(**keys: Any) -> tuple[pd.DataFrame, float]:
    """The capacities of a study, and the seconds that its run took."""
    with tempfile.TemporaryDirectory() as folder:
        began = time.process_time()
        run = simulate.run(simulate.Study(**keys), folder, jobs=1, progress=False)
        seconds = time.process_time() - began
        return compare.capacities(run), seconds


def pursued(chance: Chance, sizes: list[int], precision: float, seed: int) -> Any:
    """A whole run on a synthetic curve. A trial succeeds where the chance is above its own random number."""
    from simulate.capacity.series import LoadSeries
    from simulate.capacity.target import Target

    target = Target(precision, 1.0, [LoadSeries(size, 10**6) for size in sizes])
    while stage := target.next_stage():
        for each in (each for each in target.series if each.size in stage):
            counts = np.unique([sample.patterns for sample in each.planned])
            trials = max(sample.trials.stop for sample in each.planned)
            drawn = np.random.default_rng([seed, each.size]).random((trials, 1))
            each.look(pd.DataFrame(1.0 * (drawn < chance(counts / each.size, each.size)), columns=counts))
    return target


def forms() -> None:
    """Limits of values with a known correction: from fixed errors, and then from whole runs."""
    from simulate.capacity import extrapolate

    print(HEADING)
    for name, correction in CORRECTIONS.items():
        values = np.random.default_rng(0).normal(2 + correction(SIZES), ERRORS, (10 * REPEATS, len(SIZES)))
        limits = [extrapolate(SIZES, each, ERRORS) for each in values]
        report(name, [(each.estimate, each.low, each.high) for each in limits], 2)
    for name, correction in CORRECTIONS.items():

        def chance(load: Floats, size: int, correction: Callable[[Any], Any] = correction) -> Floats:
            return np.asarray(ndtr((1.5 - correction(size) - load) * size**0.5 / 1.2))

        limits = [pursued(chance, SIZES.tolist(), 0.004, seed).limit for seed in range(REPEATS)]
        reached = np.mean([each.error <= 0.004 for each in limits])
        report(
            f"{name}, runs ({reached:.0%} reach 0.004)", [(e.estimate, e.low, e.high) for e in limits], 1.5
        )


def shapes() -> None:
    """Whole runs at one size, on synthetic curves with awkward shapes."""
    print(HEADING)
    for name, (chance, size, precision) in SHAPES.items():
        truth = brentq(lambda load, chance=chance: chance(load, 0) - 0.5, 0.2, 1.5)
        found = [pursued(chance, [size], precision, seed).found[size] for seed in range(3 * REPEATS)]
        noticed = np.mean([each.recovery > 0 for each in found])
        report(f"{name} ({noticed:.0%} report a recovery)", [(e.load, e.low, e.high) for e in found], truth)


def runs() -> None:
    """Whole simulations of tasks whose 50% load is known exactly."""
    print(HEADING)
    for name, keys in EXACT.items():
        table = pd.concat(measured(**SMALL, **keys, seed=seed)[0] for seed in range(REPEATS))
        is_limit = np.isinf(table["n"])
        for label, rows in (("each size", table[~is_limit]), ("the limit", table[is_limit])):
            report(f"{name}, {label}", rows[["capacity", "low", "high"]].to_numpy().tolist(), 1)


def cost() -> None:
    """The time of a run, and that time scaled to a total error of 0.004 as 1/error²."""
    measured(protocols="dense", sizes=100, trials=2, alphas=1.5)  # loads the solver
    print("| Seed | Limit | Total error | Seconds | At 0.004 |\n|---|---|---|---|---|")
    for seed in range(1, COST_SEEDS + 1):
        table, seconds = measured(**CURVE, seed=seed)
        limit, stderr, systematic = table.iloc[-1][["capacity", "stderr", "systematic"]]
        error = np.hypot(stderr, systematic)
        print(
            f"| {seed} | {limit:.4f} | {error:.4f} | {seconds:.1f} | {seconds * (error / 0.004) ** 2:.1f} |",
            flush=True,
        )


def main() -> None:
    parts = {part.__name__: part for part in (forms, shapes, runs, cost)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    asked = [parts[known_name(name, parts, "part")] for name in parser.parse_args().parts or parts]
    with threadpool_limits(1):
        for part in asked:
            part()
            print()


if __name__ == "__main__":
    main()
