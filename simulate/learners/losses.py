"""The learners that minimise a loss with a penalty."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from simulate.common.keys import Real
from simulate.common.outcome import Outcome
from simulate.learners.learner import Fit, Learner
from simulate.trial import State, Trial

WEAK_RIDGE = 5e-7  # on the weights w/√N, which is scikit-learn's C = 10⁶ on both signs of each pattern

Penalty = Annotated[Real, Field(ge=0, le=1e6)]


class Loss(Learner, frozen=True):
    """Minimise Σ ℓ(u) + ridge |w|²/2 + lasso |w|₁ over the fields u = (x·w + θ)/√N.

    N stays the full size after pruning, and θ has no penalty. A ``ridge`` of 0 stands for a weak one, which
    keeps the weights finite where the patterns are separable.
    """

    makes_errors = has_scale = True
    respects = frozenset({"signs", "threshold"})

    ridge: Penalty = 0.0
    lasso: Penalty = 0.0

    @property
    def always_errs(self) -> bool:
        return bool(self.ridge or self.lasso)

    def fit(self, state: State, trial: Trial) -> Fit:
        from simulate.losses import LossFits

        task = trial.task
        everything = np.arange(task.patterns.shape[1])
        problem, root = task.problem(everything), math.sqrt(task.size)
        minimum = trial.lasting.setdefault(LossFits, LossFits()).fit(
            problem.patterns,
            np.isin(everything, state.support),
            self.kind,
            task.size * self.ridge or WEAK_RIDGE,
            root * self.lasso,
            positive=problem.positive,
            threshold=problem.threshold,
        )
        return Fit(
            Outcome.MEASURED, task.spread(everything, root * minimum.weights), root * minimum.threshold
        )


class Square(Loss, frozen=True):
    """Ridge regression on the labels: ℓ(u) = (1 − u)²/2."""

    kind = "square"


class Logistic(Loss, frozen=True):
    """Logistic regression: ℓ(u) = ln(1 + e⁻ᵘ)."""

    kind = "logistic"


class Hinge(Loss, frozen=True):
    """The soft-margin support vector machine: ℓ(u) = (1 − u)₊."""

    kind = "hinge"


class SquaredHinge(Loss, frozen=True):
    """ℓ(u) = (1 − u)₊²/2."""

    kind = "squared-hinge"


class Hebb(Loss, frozen=True):
    """Hebb's rule, the sum of the patterns: ℓ(u) = −u. A free threshold would run away under this loss."""

    kind = "hebb"
    respects = frozenset({"signs"})

    ridge: Annotated[Penalty, Field(gt=0)] = 1.0
