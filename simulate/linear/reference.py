"""The programme as cvxpy states it, solved from scratch by the simplex method of HiGHS."""

from typing import Any

import numpy as np

from simulate.linear.programme import Programme, Vertex
from simulate.linear.vertex import fields_of, snapped


def simplex(programme: Programme) -> Vertex:
    """An optimal vertex. Where there are several, the order of the variables here decides which."""
    import cvxpy as cp

    patterns, norm, positive, labels = programme
    inputs = patterns.shape[1]
    weights: Any
    threshold: Any
    if norm == "max":
        weights, bounds = cp.Variable(inputs, bounds=[0 if positive else -1, 1]), []
    elif positive:
        weights = cp.Variable(inputs, nonneg=True)
        bounds = [weights.sum() <= 1]
    else:
        above, below = (cp.Variable(inputs, nonneg=True) for _ in range(2))
        weights, bounds = above - below, [(above + below).sum() <= 1]
    least, threshold = cp.Variable(), cp.Variable()
    stored = (patterns @ weights if labels is None else patterns @ weights + threshold * labels) >= least
    problem = cp.Problem(cp.Maximize(least), [stored, *bounds])
    try:  # HiGHS fixes `threads` at a process's first solve and refuses any other value, so it is left unset
        problem.solve(solver=cp.HIGHS, highs_options={"solver": "simplex"})
    except (cp.SolverError, ValueError) as error:
        raise RuntimeError(f"HiGHS failed on the linear programme: {error}") from error
    if problem.status != cp.OPTIMAL:
        raise RuntimeError(f"HiGHS ended the linear programme with the status {problem.status!r}")
    found = snapped(np.clip(weights.value, 0.0 if positive else -1.0, 1.0))
    vertex = Vertex(found, float(threshold.value or 0.0), np.maximum(stored.dual_value, 0.0), "simplex")
    if not fields_of(programme, vertex).min() > 0.0:
        raise RuntimeError(
            "HiGHS found no weights that store the patterns: they are barely separable, or not"
        )
    return vertex
