"""Time one cold max-margin solve against other solvers, on the same instances, with one thread each.

Run with ``python benchmarks/solver_speed.py [--sizes N ...] [--tasks NAME ...] [--peers NAME ...]``. It needs
the ``benchmark`` extra, and fails if a peer's answer contradicts ours. Our time includes the certificate
check; the peers' answers are checked off the clock. A peer with two natural formulations is timed in both,
and keeps the faster.
"""

import argparse
import math
import sys
import time
import warnings
from collections.abc import Callable
from ctypes import c_int
from functools import cache
from itertools import product
from statistics import geometric_mean

import cvxpy as cp
import daqp
import numpy as np
import piqp
from scipy.optimize import nnls
from scipy.special import ndtri
from sklearn.datasets import load_sample_images
from sklearn.feature_extraction.image import extract_patches_2d
from threadpoolctl import threadpool_limits

from simulate.common.arrays import Floats
from simulate.solver import max_margin
from simulate.solver.inputs import Separation

Solver = Callable[[Separation], Floats | None]  # w, and then θ if there is one, or None for "inseparable"

TASKS = {  # w ≥ 0, a threshold, and the kind of inputs
    "plain": (False, False, "gaussian"),
    "positive": (True, False, "gaussian"),
    "threshold": (False, True, "gaussian"),
    "neuron": (True, True, "sparse"),
    "spread": (False, False, "spread"),
    "correlated": (False, False, "correlated"),
    "spectrum": (False, False, "spectrum"),
    "patches": (False, False, "patches"),
}
LOADS = (0.5, 0.9, 1.0, 1.1)  # as shares of the capacity, which is 1 with w ≥ 0 and otherwise 2
INSTANCES = {50: 60, 100: 30, 200: 8, 400: 4, 1000: 2}
TARGETS = {100: 1.5, 400: 8.0, 1000: 8.0}
LARGEST_FOR_CVXPY = 400  # beyond this it takes minutes, and it is the slowest peer at every size
AGREEMENT = 1e-4  # relative, in the margin: the interior-point peers stop at their default tolerances
LEVER = 1e3  # where θ must count in the norm, its column is this large, so that it hardly does


class NoAnswerError(Exception):
    """A solver stopped without a verdict."""


def columns(problem: Separation, lever: float = 1.0) -> tuple[Floats, Floats]:
    """The patterns with the threshold's column, and the factor by which each column is enlarged."""
    patterns, _, labels = problem
    ones = np.ones(patterns.shape[1])
    return (patterns, ones) if labels is None else (np.c_[patterns, lever * labels], np.append(ones, lever))


def ours(problem: Separation) -> Floats | None:
    solution = max_margin(problem.patterns, None, problem.positive, problem.labels)
    if solution.separable is None:
        raise NoAnswerError
    if solution.weights is None or problem.labels is None:
        return solution.weights
    return np.append(solution.weights, solution.threshold)


def with_nnls(problem: Separation) -> Floats | None:
    """Lawson and Hanson's reduction of a least-distance problem to non-negative least squares."""
    rows, levers = columns(problem, LEVER)
    matrix = np.vstack([rows.T, np.ones(len(rows))])
    if problem.positive:
        matrix = np.hstack([matrix, np.eye(len(matrix), problem.patterns.shape[1])])
    target = np.eye(1, len(matrix), len(matrix) - 1)[0]
    amounts, distance = nnls(matrix, target, maxiter=50 * matrix.shape[1])
    residual = matrix @ amounts - target
    return -levers * residual[:-1] / residual[-1] if distance > 1e-9 else None


def with_daqp(problem: Separation) -> Floats | None:
    """With no Hessian, DAQP solves the least-distance problem directly and skips a factorisation."""
    rows, levers = columns(problem, LEVER)
    lower = np.append(np.zeros(problem.patterns.shape[1] * problem.positive), np.ones(len(rows)))
    bounds = np.full(lower.size, 1e30), lower, np.zeros(lower.size, c_int)
    weights, _, flag, _ = daqp.solve(None, None, rows, *bounds, iter_limit=100 * lower.size)
    if flag not in (1, -1):
        raise NoAnswerError
    return levers * weights if flag == 1 else None


def set_up(solver: piqp.DenseSolver, problem: Separation, rows: Floats, cost: Floats, least: float) -> None:
    """Minimise |w|²/2 + cost·z with rows·z ≥ least, where z begins with w."""
    weight = np.arange(cost.size) < problem.patterns.shape[1]
    signs = {"x_l": np.where(weight, 0.0, -np.inf)} if problem.positive else {}
    solver.setup(
        np.diag(1.0 * weight).T, cost, G=np.asfortranarray(rows), h_l=np.full(len(rows), least), **signs
    )


def with_piqp(problem: Separation) -> Floats | None:
    rows, solver = columns(problem)[0], piqp.DenseSolver()
    set_up(solver, problem, rows, np.zeros(rows.shape[1]), 1.0)
    status = solver.solve()
    if status not in (piqp.PIQP_SOLVED, piqp.PIQP_PRIMAL_INFEASIBLE):
        raise NoAnswerError
    return np.array(solver.result.x) if status == piqp.PIQP_SOLVED else None


def with_piqp_bounded(problem: Separation) -> Floats | None:
    """Minimise |w|²/2 − t with Xw ≥ t. It is always feasible, so no time goes on detecting infeasibility."""
    rows, solver = columns(problem)[0], piqp.DenseSolver()
    solver.settings.eps_duality_gap_abs = 1e-11  # the optimum is only κ²/2
    set_up(solver, problem, np.c_[rows, -np.ones(len(rows))], np.append(np.zeros(rows.shape[1]), -1.0), 0.0)
    if solver.solve() != piqp.PIQP_SOLVED:
        raise NoAnswerError
    weights, least = solver.result.x[:-1], solver.result.x[-1]
    return weights / least if least > 1e-9 else None


def with_cvxpy(problem: Separation) -> Floats | None:
    rows = columns(problem)[0]
    unknowns = cp.Variable(rows.shape[1])
    weights = unknowns[: problem.patterns.shape[1]]
    signs = [weights >= 0] if problem.positive else []
    try:
        cp.Problem(cp.Minimize(cp.sum_squares(weights)), [rows @ unknowns >= 1, *signs]).solve(
            cp.CLARABEL, max_threads=1
        )
    except cp.SolverError:
        raise NoAnswerError from None
    return unknowns.value


PEERS: dict[str, tuple[Solver, ...]] = {
    "nnls": (with_nnls,),
    "DAQP": (with_daqp,),
    "PIQP": (with_piqp, with_piqp_bounded),
    "cvxpy": (with_cvxpy,),
}


def inputs_of(kind: str, count: int, size: int, rng: np.random.Generator) -> Floats:
    if kind == "sparse":  # 0 or 1, at the rate 0.2
        return (rng.random((count, size)) < 0.2) / 0.4
    if kind == "patches":  # grey, nearly square, and centred
        side = math.ceil(math.sqrt(size))
        cut = [
            extract_patches_2d(image, (side, side), max_patches=count, random_state=rng.integers(2**31))
            for image in photographs()
        ]
        patches = rng.permutation(np.concatenate(cut)).reshape(2 * count, -1)[:count, :size]
        return (patches - np.mean(photographs())) * rng.choice([-1.0, 1.0], (count, 1))
    normals, ranks = rng.standard_normal((count, size)), np.arange(1, size + 1)
    if kind == "spread":  # deviations exp(z), with z at the normal quantiles
        return normals * rng.permutation(np.exp(ndtri((ranks - 0.5) / size) - 1))
    if kind == "correlated":  # 0.9^|i − j|
        return normals @ np.linalg.cholesky(0.9 ** np.abs(ranks - ranks[:, None])).T
    if kind == "spectrum":  # variances 1/k², along random axes
        return (normals * math.sqrt(size) / ranks) @ np.linalg.qr(rng.standard_normal((size, size)))[0]
    return normals


@cache
def photographs() -> list[Floats]:
    """scikit-learn's two sample photographs, in grey."""
    return [image.mean(axis=2) / 64 for image in load_sample_images().images]


def instances_of(task: str, size: int, load: float) -> list[Separation]:
    positive, threshold, kind = TASKS[task]
    count = round(load * size * (1 if positive else 2))
    rng, instances = np.random.default_rng([size, round(200 * load)]), []
    for _ in range(INSTANCES.get(size, 2)):
        patterns = inputs_of(kind, count, size, rng)
        labels = rng.choice([-1.0, 1.0], count) if threshold else None
        instances.append(
            Separation(patterns if labels is None else labels[:, None] * patterns, positive, labels)
        )
    return instances


def run(solver: Solver, instances: list[Separation]) -> tuple[float, Floats]:
    """Mean CPU seconds in the best of up to five passes, and the margins (0 inseparable, NaN no answer)."""
    passes: list[float] = []
    while len(passes) < 5 and sum(passes) < 0.4:
        answers, began = [], time.process_time()
        for problem in instances:
            try:
                answers.append(solver(problem))
            except NoAnswerError:
                answers.append(np.full(columns(problem)[1].size, np.nan))
        passes.append(time.process_time() - began)
    margins = [
        0.0 if z is None else (columns(each)[0] @ z).min() / np.linalg.norm(z[: each.patterns.shape[1]])
        for each, z in zip(instances, answers, strict=True)
    ]
    return min(passes) / len(instances), np.array(margins)


def compare(instances: list[Separation], peers: list[str]) -> tuple[float, dict[str, float], list[str], int]:
    """Our time, each peer's time, remarks on their answers, and how many answers contradict ours."""
    seconds, margins = run(ours, instances)
    times, remarks, contradictions = {}, [], 0
    for name in peers:
        times[name], theirs = min(
            (run(solver, instances) for solver in PEERS[name]), key=lambda result: result[0]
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


def summarise(ratios: dict[tuple[str, int], list[float]]) -> None:
    print("\nSpeed against the fastest peer, at each share of the capacity\n")
    table_row("Task", "N", *LOADS, "Geometric mean", "Target", "Met")
    table_row(*["---"] * (len(LOADS) + 5))
    for (task, size), row in ratios.items():
        mean, target = geometric_mean(row), TARGETS.get(size)
        verdict = (
            (f"{target:g}×", "yes" if mean >= target and min(row) >= 1 else "NO") if target else ("", "")
        )
        table_row(task, size, *(f"{ratio:.1f}×" for ratio in row), f"{mean:.1f}×", *verdict)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=list(INSTANCES), help="the numbers of inputs N"
    )
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "Solution may be inaccurate")
    for task in options.tasks:  # compile and load before timing
        for solver in (ours, *(solver for name in options.peers for solver in PEERS[name])):
            solver(instances_of(task, 80, 1.0)[0])
    print("Milliseconds of CPU time per solve\n")
    table_row("Task", "N", "α/capacity", "Ours", *options.peers, "Ratio to the fastest", "Answers")
    table_row(*["---"] * (len(options.peers) + 6))
    ratios: dict[tuple[str, int], list[float]] = {key: [] for key in product(options.tasks, options.sizes)}
    contradictions = 0
    for (task, size), load in product(ratios, LOADS):
        peers = [name for name in options.peers if name != "cvxpy" or size <= LARGEST_FOR_CVXPY]
        seconds, times, remarks, count = compare(instances_of(task, size, load), peers or options.peers)
        contradictions += count
        ratio = min(times.values()) / seconds
        ratios[task, size].append(ratio)
        cells = [f"{1e3 * t:.4g}" if t else "not run" for t in (seconds, *map(times.get, options.peers))]
        table_row(task, size, load, *cells, f"{ratio:.1f}×", "; ".join(remarks) or "agree")
    summarise(ratios)
    return 1 if contradictions else 0


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
