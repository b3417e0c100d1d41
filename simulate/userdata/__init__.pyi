from .dataset import Dataset as Dataset
from .pruning_path import PruningPath as PruningPath
from .pruning_path import prune as prune
from .reading import read_inputs as read_inputs
from .reading import read_patterns as read_patterns
from .scaling import constant_columns as constant_columns
