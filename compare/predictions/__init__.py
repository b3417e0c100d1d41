"""Which prediction applies to which measurement. Where none does, a note says why."""

from compare.predictions.predicted import Predicted, withheld
from compare.predictions.predictor import Predictor
from compare.predictions.translation import ENSEMBLES, SOLVED

__all__ = ["ENSEMBLES", "SOLVED", "Predicted", "Predictor", "withheld"]
