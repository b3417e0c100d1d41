"""The capacity: the first load at which success falls to 50%, and the limit of that load as N → ∞.

`crossing`, `outcomes`, `extrapolation` and `difference` read a capacity from results. `series`, `target` and
`stages` choose the loads, trials and sizes that reach a ``precision``. A run stops on the same estimates that
`compare` prints.
"""

from simulate.capacity.crossing import Z95, Crossing, crossing
from simulate.capacity.difference import difference, limit_of_difference
from simulate.capacity.extrapolation import FEWEST_SIZES, Limit, extrapolate, fit_line, is_skewed, limit_of
from simulate.capacity.notes import applying, as_note
from simulate.capacity.outcomes import MOSTLY, capacity_at_size, has_limit, outcomes
from simulate.capacity.target import size_to_add

__all__ = [
    "FEWEST_SIZES",
    "MOSTLY",
    "Z95",
    "Crossing",
    "Limit",
    "applying",
    "as_note",
    "capacity_at_size",
    "crossing",
    "difference",
    "extrapolate",
    "fit_line",
    "has_limit",
    "is_skewed",
    "limit_of",
    "limit_of_difference",
    "outcomes",
    "size_to_add",
]
