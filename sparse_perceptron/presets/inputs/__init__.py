"""Does capacity stay near 2 on structured inputs, and which criterion should be used?"""

from sparse_perceptron.presets import Preset
from sparse_perceptron.presets.inputs import photographs
from sparse_perceptron.presets.inputs.figures import FIGURES
from sparse_perceptron.presets.inputs.tables import capacities_of, errors_of
from sparse_perceptron.presets.inputs.verdict import verdict

PRESET = Preset(
    "Pruning with structured inputs",
    verdict,
    FIGURES,
    {"half-loads": capacities_of, "errors": errors_of},
    supplied={
        "patches": {"patterns": photographs.patches},
        "gaussian": {"covariance": photographs.covariance},
    },
)
