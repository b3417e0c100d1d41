"""A direction drawn uniformly from the solutions."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dtrtri

from simulate.sampling.cone_billiard import fly
from simulate.sampling.geometry import Cone, Floats, patterns_and_direction, unit_rows
from simulate.sampling.rounding import analytic_centre

DEFAULT_SWEEPS = 16
SWEEP_TIME = 2.0  # in the rounded coordinates, where widths and velocity components are about 1
MIXED_RELAXATIONS = 6.0
START_DECIMALS = 7


class MixingWarning(UserWarning):
    """The chain was too short to forget where it started."""


@dataclass(frozen=True)
class GibbsSample:
    """A random solution and the evidence that its chain mixed.

    Attributes
    ----------
    weights
        A unit vector that separates the patterns, with the margin and signs that were asked for.
    mixed
        Whether ``relaxations`` reached 6.
    relaxations
        The chain's length in units of its own relaxation time. It is about 3 for a random walk that has not
        yet felt the size of the cone, and tends to the number of sweeps when they are independent.
    """

    weights: Floats
    mixed: bool
    relaxations: float


def gibbs_sample(
    patterns: ArrayLike,
    start: ArrayLike,
    rng: np.random.Generator,
    sweeps: int = DEFAULT_SWEEPS,
    *,
    margin: float = 0.0,
    positive: bool | int = False,
) -> GibbsSample:
    """Draw a direction uniformly from those that separate the patterns.

    Parameters
    ----------
    patterns
        P × N, with the labels folded in.
    start
        Any vector that meets the conditions, such as the max-margin solution.
    rng
        The only source of randomness.
    sweeps
        The length of the chain. The default suffices at any load, however thin the cone of solutions.
    margin
        κ ≥ 0: draw among the directions with every x·w/|w| > κ. For patterns of unit variance these are
        Gardner's units, as for ``Solution.margin``.
    positive
        Whether to draw among the directions with w ≥ 0.

    Returns
    -------
    GibbsSample

    Warns
    -----
    MixingWarning
        If the chain did not mix.
    """
    rows, direction = patterns_and_direction(patterns, start, "start")
    if sweeps < 1:
        raise ValueError(f"sweeps must be at least 1, not {sweeps}")
    if not 0 <= margin < np.inf:
        raise ValueError(f"margin must be finite and at least 0, not {margin}")
    if not (rows @ direction > margin).all():
        above = f" with a margin above {margin}" if margin else ""
        raise ValueError(f"start must separate the patterns{above}")
    if positive and direction.min() < 0:
        raise ValueError("start must have no negative weight")
    cone = Cone(unit_rows(rows), margin / np.linalg.norm(rows, axis=1))
    # Billiards are chaotic: a start that was solved warm or cold must give the same chain.
    rounded = direction.round(START_DECIMALS) + 0.0
    inside = rounded if cone.holds(rounded) else direction
    if positive:
        cone, inside = _with_positive_weights(cone, inside)
    centre, factor = analytic_centre(cone, inside)
    chain = _chain(cone, centre, factor, rng, sweeps)
    relaxations = _relaxations(chain @ factor.T)
    mixed = relaxations >= MIXED_RELAXATIONS
    if not mixed:
        warnings.warn(
            f"the Gibbs chain covered {relaxations:.1f} relaxation times in {sweeps} sweeps, "
            f"and needs {MIXED_RELAXATIONS:g}: raise sweeps",
            MixingWarning,
            stacklevel=2,
        )
    return GibbsSample(chain[-1] / np.linalg.norm(chain[-1]), mixed, relaxations)


def _with_positive_weights(cone: Cone, start: Floats) -> tuple[Cone, Floats]:
    """The cone with a wall for each weight, and the start moved off those walls."""
    cone = Cone(np.vstack([cone.walls, np.eye(start.size)]), np.append(cone.levels, np.zeros(start.size)))
    for lift in 0.5 ** np.arange(64):
        if cone.holds(start + 2 * lift):
            return cone, (start + lift) / np.linalg.norm(start + lift)
    raise ValueError("start must separate the patterns by more than rounding")


def _chain(cone: Cone, centre: Floats, factor: Floats, rng: np.random.Generator, sweeps: int) -> Floats:
    """The start and the state after each sweep. The stationary law is the standard normal in the cone."""
    walls, (count, size) = cone.walls, cone.walls.shape
    unround = dtrtri(factor)[0]
    basis = np.vstack([unit_rows(walls @ unround), unround])  # rounded coordinates → fields and weights
    kicks, pull = basis[:count] @ basis.T, basis @ unround.T
    velocities = rng.standard_normal((sweeps, size)) @ basis.T
    radii = np.sqrt(rng.chisquare(size, sweeps))
    clocks = rng.standard_exponential((sweeps, 30 + 4 * int(np.sqrt(size))))
    chain = [centre * np.sqrt(size) / np.linalg.norm(centre)]
    field_scale = 1 / np.linalg.norm(walls @ unround, axis=1)
    levels = field_scale * cone.levels if cone.levels.any() else None
    for velocity, radius, clock in zip(velocities, radii, clocks, strict=True):
        weights = chain[-1]
        position = np.concatenate([field_scale * (walls @ weights), weights])
        position *= radius / np.sqrt(weights @ weights)
        arrived = fly(position, velocity, kicks, pull, clock, SWEEP_TIME, 1000 * (count + size), levels)
        moved = position[count:]
        chain.append(moved if arrived and cone.holds(moved) else weights)
    return np.array(chain)


def _relaxations(chain: Floats) -> float:
    """The summed squares of the steps, over the mean squared distance between two states."""
    spread = 2 * chain.var(axis=0, ddof=1).sum()
    return float((np.diff(chain, axis=0) ** 2).sum() / spread) if spread > 0 else 0.0
