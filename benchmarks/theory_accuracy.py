"""Measure the predictions that only a large simulation can judge. No figure here is a time.

Run with ``python benchmarks/theory_accuracy.py``, or add the names of some tables:

success      the estimate of success at finite N
rounds       capacities in many rounds and in infinitely many
elimination  that limit against removing one weight at a time
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import compare
import simulate
import theory
from simulate.capacity import fit_line

SIZE, TRIALS = 100, 400
CASES: dict[str, dict[str, Any]] = {
    "φ = 0.2": {"phis": 0.2},
    "φ = 0.5": {},
    "φ = 0.8": {"phis": 0.8},
    "Four rounds": {"protocols": "iterative", "rounds": 4},
    "`l1`": {"learner": "l1"},
    "Required margin 0.5": {"margins": 0.5},
    "w ≥ 0, φ = 0.25": {"signs": "positive", "phis": 0.25},
    "w ≥ 0, φ = 0.4": {"signs": "positive", "phis": 0.4},
    "Output rate 0.1": {"output_rate": 0.1},
}
FRACTIONS, ROUNDS = (0.2, 0.5, 0.8), (8, 32, 64)
ELIMINATIONS = {50: 1000, 100: 400, 200: 120}  # size → instances


def row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def header(*names: str) -> str:
    return f"{row(*names)}\n{'|---' * len(names)}|"


def measured(table: Callable[[simulate.Run], pd.DataFrame], **keys: Any) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        return table(simulate.run(simulate.Study(seed=1, **keys), folder, jobs=1, progress=False))


def success() -> Iterator[str]:
    """At five loads across each transition. The sampling error of a share is at most 0.025."""
    yield header(f"N = {SIZE}", "Largest gap in success", "50% load, measured − predicted")
    for name, changes in CASES.items():
        keys = {"trials": TRIALS, "sizes": SIZE, "phis": 0.5, "protocols": "magnitude-retrain"} | changes
        limit = compare.predict(simulate.Study(alphas=1, **keys), "capacity")["theory"].iloc[-1]
        loads = limit + np.linspace(-1.5, 1.5, 5) * np.sqrt(limit / SIZE)
        both = measured(_success_and_capacity, alphas=loads.round(2).tolist(), **keys)
        gap, shift = (both["estimate"] - both["theory"]).abs().max(), both["capacity"].iloc[0] - limit
        yield row(name, f"{gap:.2f}", f"{shift:+.3f} ± {both['stderr'].iloc[0]:.3f}")


def _success_and_capacity(run: simulate.Run) -> pd.DataFrame:
    half = compare.capacities(run).iloc[0]
    rows = compare.estimates(run).query("observable == 'success'")
    return rows.assign(capacity=half["capacity"], stderr=half["stderr"])


def rounds() -> Iterator[str]:
    yield header("φ", *(f"{count} rounds" for count in ROUNDS), "Infinitely many")
    for keep in FRACTIONS:
        found = [theory.capacity("iterative", keep, rounds=count) for count in ROUNDS]
        found.append(theory.capacity("elimination", keep))
        yield row(keep, *(f"{each.capacity:.4f} ± {each.numerical_error:.4f}" for each in found))


def elimination() -> Iterator[str]:
    """At the predicted capacity for φ, the share of weights at which elimination stops must tend to φ."""
    yield header("φ", "α", *(f"N = {size}" for size in ELIMINATIONS), "N → ∞")
    for keep in FRACTIONS[:2]:
        load = float(theory.capacity("elimination", keep).capacity)
        samples = [[_last_share(load, size, trial) for trial in range(n)] for size, n in ELIMINATIONS.items()]
        means = np.array([np.mean(each) for each in samples])
        errors = np.array([np.std(each, ddof=1) / len(each) ** 0.5 for each in samples])
        line = fit_line(1 / np.array([*ELIMINATIONS]), means, errors)
        cells = [*zip(means, errors, strict=True), (line.intercept, line.intercept_stderr)]
        yield row(keep, f"{load:.3f}", *(f"{mean:.4f} ± {error:.4f}" for mean, error in cells))


def _last_share(load: float, size: int, trial: int) -> float:
    """Between the last support that separates and the first that does not. P is αN on average."""
    rng = np.random.default_rng([size, trial])
    patterns = rng.standard_normal((int(load * size + rng.random()), size))
    fit = simulate.max_margin(patterns)
    while fit.separable:
        assert fit.weights is not None
        patterns = np.delete(patterns, abs(fit.weights).argmin(), axis=1)
        fit = simulate.max_margin(patterns, fit.certificate)
    return float((patterns.shape[1] + 0.5) / size)


TABLES = {table.__name__: table for table in (success, rounds, elimination)}

if __name__ == "__main__":
    with threadpool_limits(1):
        for name in sys.argv[1:] or TABLES:
            for line in TABLES[name]():
                print(line, flush=True)
            print()
