"""Predictions for pruned perceptrons: pure functions of the load α, the kept fraction φ and the size N.

`theory.chain` predicts any protocol that is described as steps. Every other function broadcasts over arrays.
Each returns a frozen record whose `kind` says whether it is exact at finite N, a limit N → ∞, or an estimate.
"""

from theory import chain
from theory.bayes_optimal import bayes
from theory.binary_weights import binary, binary_capacity
from theory.capacities import capacity
from theory.dense import cover, gardner, max_margin
from theory.errors import ConvergenceError
from theory.masks import overlap
from theory.potential.boundaries import franz_parisi_edge, franz_parisi_load
from theory.potential.huang_kabashima import binary_potential
from theory.potential.observables import franz_parisi
from theory.records import Prediction
from theory.retraining import fewest_weights, retrained
from theory.tables import QUANTITIES, Quantity, table
from theory.unchanged import independent_rate, pruned_error, pruned_success

__all__ = [
    "QUANTITIES",
    "ConvergenceError",
    "Prediction",
    "Quantity",
    "bayes",
    "binary",
    "binary_capacity",
    "binary_potential",
    "capacity",
    "chain",
    "cover",
    "fewest_weights",
    "franz_parisi",
    "franz_parisi_edge",
    "franz_parisi_load",
    "gardner",
    "independent_rate",
    "max_margin",
    "overlap",
    "pruned_error",
    "pruned_success",
    "retrained",
    "table",
]
