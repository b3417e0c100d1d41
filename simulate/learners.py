"""Learners: ways to choose one weight vector for patterns that are known to be separable."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from simulate.pruning import Floats, score
from simulate.solver import max_margin

Learner = Callable[[Floats, np.random.Generator], Any]
"""``learner(patterns, rng)`` returns weights, a record with ``weights``, or None if it found none."""

PERCEPTRON_EPOCHS = (16, 48, 192, 768, 3072)  # 4096 in all, with a test for convergence after each stretch
LOGISTIC_C = 1e6


def largest_margin(patterns: Floats, rng: np.random.Generator) -> Any:
    return max_margin(patterns)


def lp(patterns: Floats, rng: np.random.Generator) -> Any:
    """Maximise t with Xw ≥ t and every |w_i| ≤ 1."""
    import cvxpy as cp

    return _largest_least_field(patterns, cp.Variable(patterns.shape[1], bounds=[-1, 1]), [])


def l1(patterns: Floats, rng: np.random.Generator) -> Any:
    """Maximise t with Xw ≥ t and Σ|w_i| ≤ 1: the direction of least L1 norm with Xw ≥ 1."""
    import cvxpy as cp

    positive, negative = (cp.Variable(patterns.shape[1], nonneg=True) for _ in range(2))
    return _largest_least_field(patterns, positive - negative, [(positive + negative).sum() <= 1])


def perceptron(patterns: Floats, rng: np.random.Generator) -> Floats:
    """Rosenblatt's rule from zero weights, until every pattern is right or the epochs run out."""
    from sklearn.linear_model import Perceptron

    rule = Perceptron(fit_intercept=False, tol=None, warm_start=True, random_state=_seed(rng))
    for epochs in PERCEPTRON_EPOCHS:
        weights = _fit(rule.set_params(max_iter=epochs), patterns)
        if score(patterns, weights)[0] == 0:
            break
    return weights


def logistic(patterns: Floats, rng: np.random.Generator) -> Floats:
    """Logistic regression with a weak L2 penalty."""
    from sklearn.linear_model import LogisticRegression

    regression = LogisticRegression(C=LOGISTIC_C, fit_intercept=False, solver="newton-cholesky", tol=1e-12)
    return _fit(regression, patterns)


def gibbs(patterns: Floats, rng: np.random.Generator, **options: int) -> Any:
    """A uniformly drawn solution. Its chain starts from a cold solve, so the grid cannot affect it."""
    from simulate.sampling import gibbs_sample

    start = max_margin(patterns).weights
    return None if start is None else gibbs_sample(patterns, start, rng, **options)


def classifier(estimator: Any, patterns: Floats, rng: np.random.Generator) -> Floats:
    """A fresh copy of a scikit-learn linear classifier, with no intercept and a seed from the trial."""
    from sklearn.base import clone

    copy = clone(estimator)
    parameters = copy.get_params()
    if "fit_intercept" in parameters:
        copy.set_params(fit_intercept=False)
    if parameters.get("random_state", 0) is None:
        copy.set_params(random_state=_seed(rng))
    return _fit(copy, patterns)


def _largest_least_field(patterns: Floats, weights: Any, bounds: list[Any]) -> Any:
    import cvxpy as cp

    least = cp.Variable()
    problem = cp.Problem(cp.Maximize(least), [patterns @ weights >= least, *bounds])
    try:
        problem.solve(solver=cp.HIGHS, highs_options={"solver": "simplex", "threads": 1})
    except cp.SolverError:
        return None
    return weights.value if problem.status == cp.OPTIMAL else None


def _fit(estimator: Any, patterns: Floats) -> Floats:
    """Fit both signs of every pattern, which gives two classes and makes the best intercept zero."""
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the trial checks the fields
        estimator.fit(np.vstack([patterns, -patterns]), np.repeat([1, -1], len(patterns)))
    return np.array(estimator.coef_, dtype=float).ravel()


def _seed(rng: np.random.Generator) -> int:
    return int(rng.random() * 2**31)


LEARNERS: dict[str, Learner] = {
    "max-margin": largest_margin,
    "lp": lp,
    "l1": l1,
    "perceptron": perceptron,
    "logistic": logistic,
    "gibbs": gibbs,
}
