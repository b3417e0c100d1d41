"""The ceiling: how many masks separate random patterns, and the load at which the last one goes.

`best_mask` estimates the most that any pruning method can store, and `best_mask_bound` proves a limit to it.
The patterns are independent and Gaussian, with random labels and no threshold.
"""

from theory.ceiling.predictions import MaskEntropy, best_mask, best_mask_bound, mask_entropy

__all__ = ["MaskEntropy", "best_mask", "best_mask_bound", "mask_entropy"]
