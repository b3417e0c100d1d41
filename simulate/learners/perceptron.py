"""The perceptron rule."""

from typing import Any

import numpy as np

from simulate.common.arrays import Floats, Indices
from simulate.common.compiling import cached
from simulate.common.keys import Margin
from simulate.common.weights import score
from simulate.learners.classifiers import fitted, seed
from simulate.learners.learner import Learner
from simulate.tasks import Problem

EPOCHS = (16, 48, 192, 768, 3072)  # 4096 in all, with a test for convergence after each stretch


class Perceptron(Learner, frozen=True):
    """From zero weights, add each pattern whose field is at most κ|w|, until none is or time runs out."""

    kind = "perceptron"
    required_margin: Margin = 0.0

    @property
    def aim(self) -> float:
        return self.required_margin

    def learn(self, problem: Problem, rng: np.random.Generator, hints: dict[Any, Any]) -> Floats:
        patterns = np.ascontiguousarray(problem.patterns)
        if self.aim:
            return _with_margin(patterns, rng.permutation(len(patterns)), self.aim, sum(EPOCHS))
        from sklearn import linear_model

        rule = linear_model.Perceptron(fit_intercept=False, tol=None, warm_start=True, random_state=seed(rng))
        for epochs in EPOCHS:
            weights = fitted(rule.set_params(max_iter=epochs), patterns)
            if score(patterns, weights)[0] == 0:
                break
        return weights


@cached(fastmath={"reassoc", "contract"})
def _with_margin(patterns: Floats, order: Indices, required: float, epochs: int) -> Floats:
    weights, least = np.zeros(patterns.shape[1]), 0.0
    for _ in range(epochs):
        changed = False
        for row in order:
            field = 0.0
            for i in range(weights.size):
                field += patterns[row, i] * weights[i]
            if field <= least:
                square = 0.0
                for i in range(weights.size):
                    weights[i] += patterns[row, i]
                    square += weights[i] * weights[i]
                changed, least = True, required * np.sqrt(square)
        if not changed:
            break
    return weights
