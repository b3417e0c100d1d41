"""scikit-learn's linear classifiers as learners."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from simulate.common.arrays import Floats
from simulate.plugins import one_line


def as_function(estimator: Any, parameters: dict[str, Any]) -> Callable[..., Floats]:
    """A classifier or its class as a learner. One that does not work as such is refused now."""
    from sklearn.base import clone

    try:
        copy = clone(estimator() if isinstance(estimator, type) else estimator).set_params(**parameters)
        learner, rng = partial(_classify, copy), np.random.default_rng(0)
        learner(1 + rng.random((20, 5)), rng).reshape(5)
    except Exception as error:
        raise ValueError(f"the learner fails as a linear classifier, with {one_line(error)}") from error
    return learner


def fitted(estimator: Any, patterns: Floats) -> Floats:
    """Fit both signs of every pattern, which gives two classes and makes the best intercept zero."""
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the trial checks the fields
        estimator.fit(np.vstack([patterns, -patterns]), np.repeat([1, -1], len(patterns)))
    return np.array(estimator.coef_, dtype=float).ravel()


def seed(rng: np.random.Generator) -> int:
    """A ``random_state`` from the trial's stream."""
    return int(rng.random() * 2**31)


def _classify(estimator: Any, patterns: Floats, rng: np.random.Generator) -> Floats:
    """The weights of a fresh copy of a linear classifier, with no intercept and a seed from the trial."""
    from sklearn.base import clone

    copy = clone(estimator)
    parameters = copy.get_params()
    if "fit_intercept" in parameters:
        copy.set_params(fit_intercept=False)
    if parameters.get("random_state", 0) is None:
        copy.set_params(random_state=seed(rng))
    return fitted(copy, patterns)
