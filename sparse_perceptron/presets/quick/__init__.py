"""The question of the paper preset, with studies that are small enough for two minutes."""

from sparse_perceptron.presets.paper import PRESET

__all__ = ["PRESET"]
