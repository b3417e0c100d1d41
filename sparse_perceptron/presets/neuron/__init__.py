"""Half of a neuron's excitatory synapses are silent already: how many more can go?"""

from operator import attrgetter

from sparse_perceptron.presets import Preset
from sparse_perceptron.presets.neuron.figures import FIGURES
from sparse_perceptron.presets.neuron.verdict import verdict

PRESET = Preset("Pruning excitatory synapses", verdict, FIGURES, {"capacities": attrgetter("capacities")})
