"""Does it matter when the mask is chosen, and does rewinding beat a fresh start?"""

from sparse_perceptron.presets import Preset
from sparse_perceptron.presets.ticket.comparisons import errors_of, paired
from sparse_perceptron.presets.ticket.figures import FIGURES
from sparse_perceptron.presets.ticket.verdict import verdict

PRESET = Preset("Lottery tickets", verdict, FIGURES, {"errors": errors_of, "differences": paired})
