"""Where success falls through 50%, and the limit of that load as N → ∞.

A run with a ``precision`` stops on these estimates, and `compare` prints the same ones.
"""

from simulate.capacity.crossing import FEWEST_TRIALS, Crossing, Resampled, crossing
from simulate.capacity.extrapolation import FEWEST_SIZES, Z95, Limit, extrapolate, fit_line
from simulate.capacity.verdicts import LOST, crossing_of_success, half_load, is_changed, verdicts

__all__ = [
    "FEWEST_SIZES",
    "FEWEST_TRIALS",
    "LOST",
    "Z95",
    "Crossing",
    "Limit",
    "Resampled",
    "crossing",
    "crossing_of_success",
    "extrapolate",
    "fit_line",
    "half_load",
    "is_changed",
    "verdicts",
]
