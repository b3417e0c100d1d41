"""Time one cold max-margin solve against other solvers, on the same Gaussian instances, with one thread each.

Run with ``python benchmarks/solver_speed.py [--sizes N ...]``. It needs the ``benchmark`` extra, and fails
if a peer's answer contradicts ours. Our time includes the certificate check; the peers' answers are checked
off the clock. A peer with two natural formulations is timed in both, and keeps the faster.
"""

import argparse
import sys
import time
import warnings
from collections.abc import Callable
from ctypes import c_int
from statistics import geometric_mean

import cvxpy as cp
import daqp
import numpy as np
import piqp
from numpy.typing import NDArray
from scipy.optimize import nnls
from threadpoolctl import threadpool_limits

from simulate.solver import max_margin

Floats = NDArray[np.float64]
Solver = Callable[[Floats], Floats | None]  # the weights, or None for "inseparable"

LOADS = (1.0, 1.8, 2.0, 2.2)
INSTANCES = {50: 60, 100: 30, 200: 8, 400: 4, 1000: 2}
TARGETS = {100: 1.5, 400: 4.0, 1000: 6.0}
LARGEST_FOR_CVXPY = 400  # beyond this it takes minutes, and it is the slowest peer at every size
AGREEMENT = 1e-4  # relative, in the margin: the interior-point peers stop at their default tolerances


class NoAnswerError(Exception):
    """A solver stopped without a verdict."""


def ours(patterns: Floats) -> Floats | None:
    solution = max_margin(patterns)
    if solution.separable is None:
        raise NoAnswerError
    return solution.weights


def with_nnls(patterns: Floats) -> Floats | None:
    """Lawson and Hanson's reduction of a least-distance problem to non-negative least squares."""
    matrix = np.vstack([patterns.T, np.ones(len(patterns))])
    target = np.eye(1, len(matrix), len(matrix) - 1)[0]
    amounts, distance = nnls(matrix, target, maxiter=50 * len(patterns))
    residual = matrix @ amounts - target
    return -residual[:-1] / residual[-1] if distance > 1e-9 else None


def with_daqp(patterns: Floats) -> Floats | None:
    """With no Hessian, DAQP solves the least-distance problem directly and skips a factorisation."""
    count = len(patterns)
    bounds = np.full(count, 1e30), np.ones(count), np.zeros(count, c_int)
    weights, _, flag, _ = daqp.solve(None, None, patterns, *bounds, iter_limit=100 * count)
    if flag not in (1, -1):
        raise NoAnswerError
    return np.asarray(weights) if flag == 1 else None


def with_piqp(patterns: Floats) -> Floats | None:
    count, inputs = patterns.shape
    solver = piqp.DenseSolver()
    solver.setup(
        np.eye(inputs, order="F"), np.zeros(inputs), G=np.asfortranarray(patterns), h_l=np.ones(count)
    )
    status = solver.solve()
    if status not in (piqp.PIQP_SOLVED, piqp.PIQP_PRIMAL_INFEASIBLE):
        raise NoAnswerError
    return np.array(solver.result.x) if status == piqp.PIQP_SOLVED else None


def with_piqp_bounded(patterns: Floats) -> Floats | None:
    """Minimise |w|²/2 − t with Xw ≥ t. It is always feasible, so no time goes on detecting infeasibility."""
    count, inputs = patterns.shape
    hessian, cost = np.diag(np.append(np.ones(inputs), 0.0)).T, np.append(np.zeros(inputs), -1.0)
    solver = piqp.DenseSolver()
    solver.settings.eps_duality_gap_abs = 1e-11  # the optimum is only κ²/2
    solver.setup(hessian, cost, G=np.asfortranarray(np.c_[patterns, -np.ones(count)]), h_l=np.zeros(count))
    if solver.solve() != piqp.PIQP_SOLVED:
        raise NoAnswerError
    weights, least = solver.result.x[:-1], solver.result.x[-1]
    return weights / least if least > 1e-9 else None


def with_cvxpy(patterns: Floats) -> Floats | None:
    weights = cp.Variable(patterns.shape[1])
    problem = cp.Problem(cp.Minimize(cp.sum_squares(weights)), [patterns @ weights >= 1])
    try:
        problem.solve(cp.CLARABEL, max_threads=1)
    except cp.SolverError:
        raise NoAnswerError from None
    return weights.value


PEERS: dict[str, tuple[Solver, ...]] = {
    "nnls": (with_nnls,),
    "DAQP": (with_daqp,),
    "PIQP": (with_piqp, with_piqp_bounded),
    "cvxpy + Clarabel": (with_cvxpy,),
}


def run(solver: Solver, instances: list[Floats]) -> tuple[float, Floats]:
    """Mean CPU seconds in the best of up to five passes, and the margins (0 inseparable, NaN no answer)."""
    passes: list[float] = []
    while len(passes) < 5 and sum(passes) < 0.4:
        answers, began = [], time.process_time()
        for patterns in instances:
            try:
                answers.append(solver(patterns))
            except NoAnswerError:
                answers.append(np.full(patterns.shape[1], np.nan))
        passes.append(time.process_time() - began)
    margins = [
        0.0 if w is None else (x @ w).min() / np.linalg.norm(w)
        for x, w in zip(instances, answers, strict=True)
    ]
    return min(passes) / len(instances), np.array(margins)


def compare(size: int, load: float) -> tuple[float, dict[str, float], list[str], int]:
    """Our time, each peer's time, remarks on their answers, and how many answers contradict ours."""
    rng = np.random.default_rng([size, round(100 * load)])
    instances = [rng.standard_normal((round(load * size), size)) for _ in range(INSTANCES.get(size, 2))]
    seconds, margins = run(ours, instances)
    times, remarks, contradictions = {}, [], 0
    for name, formulations in PEERS.items():
        if with_cvxpy in formulations and size > LARGEST_FOR_CVXPY:
            continue
        times[name], theirs = min(
            (run(solver, instances) for solver in formulations), key=lambda result: result[0]
        )
        missing = np.isnan(theirs)
        different = ~missing & ~np.isclose(theirs, margins, rtol=AGREEMENT, atol=1e-6)
        contradictions += int(different.sum())
        remarks += [
            f"{name}: {n} {what}"
            for n, what in ((missing.sum(), "unanswered"), (different.sum(), "differ"))
            if n
        ]
    return seconds, times, remarks, contradictions


def table_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def summarise(ratios: dict[int, list[float]]) -> None:
    print("\nSpeed against the fastest peer\n")
    table_row("N", *(f"α = {load:g}" for load in LOADS), "Geometric mean", "Target", "Met")
    table_row(*["---"] * (len(LOADS) + 4))
    for size, row in ratios.items():
        mean, target = geometric_mean(row), TARGETS.get(size)
        verdict = (
            (f"{target:g}×", "yes" if mean >= target and min(row) >= 1 else "NO") if target else ("", "")
        )
        table_row(size, *(f"{ratio:.1f}×" for ratio in row), f"{mean:.1f}×", *verdict)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=list(INSTANCES), help="the numbers of inputs N"
    )
    sizes = parser.parse_args().sizes
    warnings.filterwarnings("ignore", "Solution may be inaccurate")
    for solver in (ours, *(solver for formulations in PEERS.values() for solver in formulations)):
        solver(np.random.default_rng(0).standard_normal((100, 80)))  # compile and load before timing
    print("Milliseconds of CPU time per solve\n")
    table_row("N", "α", "Ours", *PEERS, "Ratio to the fastest", "Answers")
    table_row(*["---"] * (len(PEERS) + 5))
    ratios: dict[int, list[float]] = {size: [] for size in sizes}
    contradictions = 0
    for size in sizes:
        for load in LOADS:
            seconds, times, remarks, count = compare(size, load)
            contradictions += count
            ratios[size].append(min(times.values()) / seconds)
            cells = [f"{1e3 * t:.4g}" if t else "not run" for t in (seconds, *map(times.get, PEERS))]
            table_row(size, f"{load:g}", *cells, f"{ratios[size][-1]:.1f}×", "; ".join(remarks) or "agree")
    summarise(ratios)
    return 1 if contradictions else 0


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
