"""When does pruning help generalisation, and what is the best φ? Does it beat the lasso?"""

from sparse_perceptron.presets import Preset
from sparse_perceptron.presets.teacher.figures import FIGURES
from sparse_perceptron.presets.teacher.generalisation import best_fractions
from sparse_perceptron.presets.teacher.lasso import best_settings
from sparse_perceptron.presets.teacher.verdict import verdict

PRESET = Preset(
    "Generalisation after pruning", verdict, FIGURES, {"best-phi": best_fractions, "lasso": best_settings}
)
