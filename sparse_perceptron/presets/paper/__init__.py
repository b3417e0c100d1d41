"""Does capacity stay near 2 after pruning?"""

from operator import attrgetter

from compare.summary_table import summary_of
from sparse_perceptron.presets import Preset
from sparse_perceptron.presets.paper import ceiling, inputs, losses
from sparse_perceptron.presets.paper.figures import FIGURES
from sparse_perceptron.presets.paper.verdict import verdict

PRESET = Preset(
    "Capacity after pruning",
    verdict,
    FIGURES,
    tables={
        "summary": summary_of,
        "capacities": attrgetter("capacities"),
        "rates": attrgetter("rates"),
        "paired": attrgetter("paired"),
    },
    prepared=("estimates", "measurements", "capacities", "rates", "paired"),
    sections=(ceiling.SECTION, losses.SECTION, inputs.SECTION),
)
