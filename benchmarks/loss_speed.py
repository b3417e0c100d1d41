"""Time a sweep of regularised fits beside scikit-learn and skglm, with one thread each.

Run with ``python benchmarks/loss_speed.py [--size N] [--cases NAME ...]``. It needs the ``benchmark`` extra.
A sweep has 10 loads up to α = 5 and 3 penalties, each fitted dense and again on the largest 30% of its
weights. The labels come from a teacher, with a tenth flipped.

A peer must come within 1e-6 of our weights, which are good to about 1e-9. Each fit is charged only for
the attempt, in a ladder of tolerances, that first does so. It starts from its last weights where it can.
"""

import argparse
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import skglm
from skglm import datafits, penalties, solvers
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from simulate.common.arrays import Floats
from simulate.losses import LossFits

LOADS = np.linspace(0.5, 5.0, 10)
RIDGES = [(1.0, 0.0), (0.1, 0.0), (0.01, 0.0)]  # ridge and lasso, for the fields Xw/√N
LASSOS = [(0.05, 0.3), (0.05, 0.1), (0.05, 0.03)]
KEPT = 0.3
ACCURACY = 1e-6
PATIENCE = 1.5  # a peer is stopped when it has taken this many times as long as the best so far
HOPELESS = 20.0  # or this many times as long as we have
MANY = 100_000


class Fit(NamedTuple):
    """One fit as a peer gets it, in raw units, and our answer."""

    inputs: Floats
    labels: Floats
    ridge: float
    lasso: float
    start: Floats
    weights: Floats


Peer = Callable[[Fit, float], Floats]  # a fit and a tolerance → weights


def fitted(model: Any, fit: Fit, warm: bool = False) -> Floats:
    if warm:
        model.warm_start, model.coef_ = True, fit.start[None].copy()
    return np.ravel(model.fit(fit.inputs, fit.labels).coef_)


def ridge(solver: str, fit: Fit, tol: float) -> Floats:
    return fitted(Ridge(fit.ridge, fit_intercept=False, solver=solver, tol=tol, max_iter=MANY), fit)


def elastic_net(gram: bool, fit: Fit, tol: float) -> Floats:
    total = fit.ridge + fit.lasso
    options = {"fit_intercept": False, "precompute": gram, "tol": tol, "max_iter": MANY}
    return fitted(ElasticNet(total / fit.labels.size, l1_ratio=fit.lasso / total, **options), fit, warm=True)


def logistic(solver: str, fit: Fit, tol: float) -> Floats:
    total = fit.ridge + fit.lasso
    options = {"fit_intercept": False, "solver": solver, "tol": tol, "max_iter": 10_000}
    return fitted(LogisticRegression(C=1 / total, l1_ratio=fit.lasso / total, **options), fit, warm=True)


def machine(loss: str, dual: bool, fit: Fit, tol: float) -> Floats:
    cost = (1.0 if loss == "hinge" else 0.5) / fit.ridge
    return fitted(LinearSVC(loss=loss, C=cost, dual=dual, fit_intercept=False, tol=tol, max_iter=MANY), fit)


def skglm_machine(fit: Fit, tol: float) -> Floats:
    return fitted(skglm.LinearSVC(C=1 / fit.ridge, fit_intercept=False, tol=tol, max_iter=200), fit)


def skglm_net(datafit: Any, solver: Any, fit: Fit, tol: float) -> Floats:
    total, inputs = fit.ridge + fit.lasso, np.asfortranarray(fit.inputs)
    penalty = penalties.L1_plus_L2(total / fit.labels.size, fit.lasso / total)
    chosen = solver(tol=tol, fit_intercept=False, max_iter=200)
    return chosen.solve(inputs, fit.labels, datafit(), penalty, fit.start.copy(), inputs @ fit.start)[0]


SKGLM_SQUARE = partial(skglm_net, datafits.Quadratic, solvers.AndersonCD)
SKGLM_LOGISTIC = partial(skglm_net, datafits.Logistic, solvers.ProxNewton)
CASES: dict[str, tuple[str, list[tuple[float, float]], dict[str, Peer]]] = {
    "square": (
        "square",
        RIDGES,
        {name: partial(ridge, name) for name in ("cholesky", "sparse_cg", "lsqr")} | {"skglm": SKGLM_SQUARE},
    ),
    "logistic": (
        "logistic",
        RIDGES,
        {name: partial(logistic, name) for name in ("lbfgs", "newton-cg", "newton-cholesky", "liblinear")}
        | {"skglm": SKGLM_LOGISTIC},
    ),
    "hinge": ("hinge", RIDGES, {"liblinear": partial(machine, "hinge", True), "skglm": skglm_machine}),
    "squared-hinge": (
        "squared-hinge",
        RIDGES,
        {
            "liblinear": partial(machine, "squared_hinge", False),
            "liblinear, dual": partial(machine, "squared_hinge", True),
        },
    ),
    "square-lasso": (
        "square",
        LASSOS,
        {"gram": partial(elastic_net, True), "descent": partial(elastic_net, False), "skglm": SKGLM_SQUARE},
    ),
    "logistic-lasso": ("logistic", LASSOS, {"skglm": SKGLM_LOGISTIC, "saga": partial(logistic, "saga")}),
}


def ours(loss: str, strengths: list[tuple[float, float]], size: int) -> tuple[float, list[Fit]]:
    """Our processor seconds for a sweep, and its fits."""
    rng = np.random.default_rng(0)
    inputs = rng.standard_normal((round(LOADS[-1] * size), size))
    labels = np.sign(inputs @ rng.standard_normal(size)) * np.where(rng.random(len(inputs)) < 0.1, -1, 1)
    patterns, shared, seconds, fits = labels[:, None] * inputs, LossFits(), 0.0, []
    starts = {strength: np.zeros(size) for strength in strengths}
    for load, strength in product(LOADS, strengths):
        count, support = round(load * size), np.ones(size, bool)
        raw = strength[0] * size, strength[1] * size**0.5
        for dense in (True, False):
            began = time.process_time()
            weights = shared.fit(patterns[:count], support, loss, *raw).weights
            seconds += time.process_time() - began
            columns = inputs[:count] if dense else inputs[:count].compress(support, axis=1)
            fits.append(Fit(columns, labels[:count], *raw, starts[strength][support], weights[support]))
            if dense:
                starts[strength] = weights
                support = np.abs(weights).argsort().argsort() >= (1 - KEPT) * size
    return seconds, fits


def theirs(peer: Peer, fits: list[Fit], limit: float) -> tuple[float, int]:
    """A peer's seconds, or infinity beyond the limit, and how many fits never reached the accuracy."""
    peer(fits[0], 1e-3)  # compile and load before timing
    seconds, missed, digits = 0.0, 0, [3] * 6
    for index, fit in enumerate(fits):
        for digit in range(
            digits[index % 6] - 1, 14
        ):  # from just looser than this fit needed at the last load
            began = time.process_time()
            weights = peer(fit, 10.0**-digit)
            spent = time.process_time() - began
            if np.linalg.norm(weights - fit.weights) <= ACCURACY * np.linalg.norm(fit.weights):
                break
            if seconds + spent > limit:
                break
        else:
            missed += 1
        seconds, digits[index % 6] = seconds + spent, digit
        if seconds > limit:
            return np.inf, missed
    return seconds, missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=400, help="the number of inputs N")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| Case | Ours, seconds | Against the fastest | Peers |\n|---|---|---|---|")
    for case in options.cases:
        loss, strengths, peers = CASES[case]
        seconds, fits = min((ours(loss, strengths, options.size) for _ in range(3)), key=lambda run: run[0])
        best, cells = HOPELESS * seconds, []
        for name, peer in peers.items():
            spent, missed = theirs(peer, fits, min(PATIENCE * best, HOPELESS * seconds))
            best = min(best, spent)
            cell = f"{name} {spent:.3g}" if spent < np.inf else f"{name} slower"
            cells.append(cell + (f" ({missed} inaccurate)" if missed else ""))
        ratio = f"{best / seconds:.1f}×" if best < HOPELESS * seconds else f"over {HOPELESS:g}×"
        print(f"| {case} | {seconds:.3g} | {ratio} | {'; '.join(cells)} |", flush=True)
    return 0


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
