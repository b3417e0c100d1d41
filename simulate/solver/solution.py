"""What a solve returns."""

from dataclasses import dataclass

from simulate.solver.compiled import Floats


class UndecidedError(ArithmeticError):
    """No answer passed its check: neither verdict on separability, or no minimum of a loss."""


@dataclass(frozen=True, slots=True, eq=False)
class Solution:
    """A verdict on a set of patterns X, with its proof.

    Attributes
    ----------
    separable : bool or None
        Whether some allowed w and θ have Xw + θy > 0. None means undecided, and counts as neither.
    weights : ndarray of shape (N,) or None
        The shortest w with Xw + θy ≥ 1, if separable. A weight held at its bound is exactly 0.
    margin : float
        min(Xw + θy)/|w| if separable, 0 if inseparable, NaN if undecided. It is infinite if the threshold
        alone stores the patterns.
    certificate : ndarray of shape (P,) or None
        If separable, multipliers a ≥ 0 with w = Xᵀa, so that no margin exceeds |Xᵀa|/Σa.
        If inseparable, a Gordan vector: u ≥ 0 with Σu = 1 and Xᵀu = 0 to rounding.
        With w ≥ 0, only the positive entries of Xᵀa and Xᵀu count. With a threshold, y·a = y·u = 0.
    method : str
        The method whose answer passed the check.
    threshold : float
        θ, on the scale of the weights. It is 0 without a threshold, and without weights.
    """

    separable: bool | None
    weights: Floats | None
    margin: float
    certificate: Floats | None
    method: str
    threshold: float = 0.0
