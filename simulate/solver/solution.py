"""What a solve returns."""

from dataclasses import dataclass

from simulate.solver.compiled import Floats


class UndecidedError(ArithmeticError):
    """No method could certify that the patterns are separable, or that they are not."""


@dataclass(frozen=True, slots=True, eq=False)
class Solution:
    """A verdict on a set of patterns X, with its proof.

    Attributes
    ----------
    separable : bool or None
        Whether some w has Xw > 0. None means undecided, and must be counted as neither.
    weights : ndarray of shape (N,) or None
        The shortest w with Xw ≥ 1, if separable.
    margin : float
        min(Xw)/|w| if separable, 0 if inseparable, NaN if undecided.
    certificate : ndarray of shape (P,) or None
        If separable, multipliers a ≥ 0 with w = Xᵀa, so that no margin exceeds |Xᵀa|/Σa.
        If inseparable, a Gordan vector: u ≥ 0 with Σu = 1 and Xᵀu = 0 to rounding.
    method : str
        The method whose answer passed the check.
    """

    separable: bool | None
    weights: Floats | None
    margin: float
    certificate: Floats | None
    method: str
