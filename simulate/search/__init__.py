"""Small sets of inputs that still separate the patterns: finding one, proving one smallest, counting them."""

from simulate.search.counting import MaskCount, count_masks
from simulate.search.exact import smallest_support
from simulate.search.heuristic import fewest_features, find_mask

__all__ = ["MaskCount", "count_masks", "fewest_features", "find_mask", "smallest_support"]
