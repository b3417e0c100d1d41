"""Learners: ways to train the weights on a support. `Learner` says how to write one."""

from simulate.learners.convex import L1, LP, MaxMargin
from simulate.learners.descent import Descent
from simulate.learners.gibbs import Gibbs
from simulate.learners.learner import Fit, Learner
from simulate.learners.losses import Hebb, Hinge, Logistic, Loss, Square, SquaredHinge
from simulate.learners.own import OwnLearner
from simulate.learners.perceptron import Perceptron
from simulate.learners.reconstruct import Reconstruct

__all__ = [
    "L1",
    "LEARNERS",
    "LP",
    "Descent",
    "Fit",
    "Gibbs",
    "Hebb",
    "Hinge",
    "Learner",
    "Logistic",
    "Loss",
    "MaxMargin",
    "OwnLearner",
    "Perceptron",
    "Reconstruct",
    "Square",
    "SquaredHinge",
]

HARD = (MaxMargin, LP, L1, Perceptron, Gibbs)
SOFT = (Square, Logistic, Hinge, SquaredHinge, Hebb, Descent, Reconstruct)
LEARNERS: dict[str, type[Learner]] = {learner.kind: learner for learner in (*HARD, *SOFT)}
