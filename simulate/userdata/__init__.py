"""Pruning a perceptron on the user's own labelled patterns."""

from simulate.userdata.dataset import Dataset
from simulate.userdata.pruning_path import PruningPath, prune
from simulate.userdata.reading import read_patterns

__all__ = ["Dataset", "PruningPath", "prune", "read_patterns"]
