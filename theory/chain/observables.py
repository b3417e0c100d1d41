"""What is read off the populations after the last step."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from theory.chain.population import Populations
from theory.gaussian import Array
from theory.quadrature import normal_rule
from theory.records import Prediction


class Errors(NamedTuple):
    """The numerical error of each value of a `Solution`: a 95% half-width over independent populations."""

    margin: float = 0.0
    overlap: float = 0.0
    error: float = 0.0
    silent: float = 0.0
    generalisation: float = 0.0
    recovered: float = 0.0


@dataclass(frozen=True)
class Solution(Prediction):
    """The weights after the last step, as N → ∞. A value that does not exist is NaN.

    Attributes
    ----------
    separable
        Whether every field exceeds the required margin.
    margin
        The least field over |w|₂. It is 0 if the last step is a fit with no solution, and then the other
        values are NaN. It is NaN for weights that make errors or changed after their fit: their least field
        has no limit.
    overlap
        The cosine with the weights of the first fit.
    error
        The share of the patterns whose field is at most the required margin times |w|₂. It is NaN if it
        does not self-average, or jumps at this load.
    silent
        The share of all N weights that are zero.
    generalisation
        With a teacher, the chance of a wrong label on a fresh pattern, label noise included.
    recovered
        With a teacher, the share of its support on which the weights are not zero.
    numerical_error
        The error of each of these under the same name, such as ``numerical_error.margin``.
    """

    separable: bool
    margin: float
    overlap: float
    error: float
    silent: float
    generalisation: float = math.nan
    recovered: float = math.nan
    numerical_error: Errors = field(default_factory=Errors)


NO_SOLUTION = Solution(False, 0.0, math.nan, math.nan, math.nan)


def observe(state: Populations, required_margin: float) -> Array:
    """The values in the order of `Errors`."""
    values, shares = state.current.values, state.weights.root**2
    used = values != 0
    overlap = generalisation = recovered = math.nan
    if state.fits:
        first = state.fits[0].weights.values
        overlap = min(float(first @ values / (np.linalg.norm(first) * np.linalg.norm(values))), 1)
    if state.task.teacher_density is not None:
        whitened = state.inputs.whiten(values)
        length = float(np.linalg.norm(whitened))
        aligned = float(state.weights.basis[0] @ whitened)
        generalisation = _generalisation(state, aligned / length, state.current.threshold / length)
        recovered = shares[used & state.taught].sum() / shares[state.taught].sum()
    error = error_share(state, required_margin)
    return np.array([margin_of(state), overlap, error, shares[~used].sum(), generalisation, recovered])


def margin_of(state: Populations) -> float:
    """The least field over |w|, or NaN if it has no limit."""
    return state.fits[-1].margin if _is_fitted(state) else math.nan


def error_share(state: Populations, required_margin: float) -> float:
    """The share of the fields that are at most the required margin."""
    root, needed = state.patterns.root, required_margin * np.linalg.norm(state.current.values)
    if _is_fitted(state):
        fit = state.fits[-1]
        if fit.fields is None:
            return math.nan
        if fit.margin >= required_margin:
            return 0.0
        return float(root**2 @ (fit.fields <= needed * root))
    if state.task.dominated:
        return math.nan
    deviation = np.linalg.norm(state.weights.novelty(state.inputs.whiten(state.current.values)))
    return float(root**2 @ ndtr((needed - state.fields(state.current) / root) / max(deviation, 1e-12)))


def _is_fitted(state: Populations) -> bool:
    """Whether the weights are still those of the last fit."""
    return bool(state.fits) and state.holds(state.fits[-1].weights)


def _generalisation(state: Populations, overlap: float, threshold: float) -> float:
    """The teacher says +1 where its field z exceeds a cut; the student's field is Rz + √(1 − R²) g + θ."""
    noise, cut = state.task.label_noise, -ndtri(state.task.output_rate)
    if state.task.threshold:
        spread = math.sqrt(max(1 - overlap**2, 1e-12))
        z, weights = normal_rule(cut, min(spread / 4, 0.5))
        wrong = float(weights @ ndtr(np.sign(cut - z) * (overlap * z + threshold) / spread))
    else:
        wrong = math.acos(min(max(overlap, -1), 1)) / math.pi
    return noise + (1 - 2 * noise) * wrong
