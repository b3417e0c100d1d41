"""Coordinates in which the cone of solutions is about equally wide in every direction."""

import numpy as np
from scipy.linalg import cho_solve

from simulate.sampling.geometry import Floats

NEWTON_STEPS = 100
CENTRED = 0.9  # squared Newton decrement; a single wall that is too close contributes 1
THIN = 1e-5  # with a smaller field, the Hessian is too ill-conditioned to form


def analytic_centre(walls: Floats, start: Floats) -> tuple[Floats, Floats]:
    """A point near the minimum of |w|²/2 − Σ ln(x·w), and R with RᵀR the Hessian there.

    The rows x of ``walls`` and the separating vector ``start`` have unit length.
    """
    centre = start * np.sqrt(max(len(walls), 1))
    for _ in range(NEWTON_STEPS):
        fields = walls @ centre
        scaled = walls / fields[:, None]
        factor = _hessian_factor(scaled, thin=fields.min(initial=1.0) < THIN)
        force = scaled.sum(axis=0) - centre
        step = cho_solve((factor, False), force, check_finite=False)
        if force @ step < CENTRED:
            break
        centre = centre + _step_length(centre, step, scaled @ step) * step
    return centre, factor


def _hessian_factor(scaled: Floats, thin: bool) -> Floats:
    identity = np.eye(scaled.shape[1])
    if thin:
        return np.asarray(np.linalg.qr(np.vstack([scaled, identity]), mode="r"))
    return np.asarray(np.linalg.cholesky(scaled.T @ scaled + identity).T)


def _step_length(centre: Floats, step: Floats, growth: Floats) -> float:
    """The best of a few lengths, given each field's relative growth over a full step."""
    longest = 0.9 / max(-growth.min(initial=0.0), 0.3)
    lengths = longest * 0.75 ** np.arange(12)
    cost = lengths * (centre @ step + lengths * (step @ step) / 2)
    return float(lengths[np.argmin(cost - np.log1p(np.outer(lengths, growth)).sum(axis=1))])
