"""The main question of the paper preset, with studies that are small enough for two minutes."""

from dataclasses import replace

from sparse_perceptron.presets import paper
from sparse_perceptron.presets.paper.ceiling import PROTOCOLS

PRESET = replace(
    paper.PRESET,
    figures={**paper.PRESET.figures, "protocols": PROTOCOLS},
    sections=(),
)
