"""The certified max-margin solver: minimise |w|² subject to Xw ≥ 1."""

from simulate.solver.solution import Solution, UndecidedError
from simulate.solver.solve import max_margin

__all__ = ["Solution", "UndecidedError", "max_margin"]
