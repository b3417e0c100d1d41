"""The probability that a random direction at a given overlap separates the patterns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import null_space
from scipy.special import log_ndtr

from simulate.sampling.geometry import Floats, Singles, patterns_and_direction
from simulate.sampling.sphere_billiard import squeeze

DEFAULT_PARTICLES = 256
FEWEST_PARTICLES = 8
FEWEST_INPUTS = 5  # with fewer, the particles' weights have no variance or no meaning
PARALLEL = 1e-12  # sine of the angle below which a pattern lies along the reference
LONGEST_STAGE = 1.0  # radians along a great circle
STAGE_BOUNCES = 4.0  # the most that a stage aims for, per particle and dimension
DISSIPATION = 0.15  # per stage; a particle's log-weight has twice this variance
JAMMED = 1000.0  # bounces per unit time and dimension: the walls are then within about 1/JAMMED of closing
MOST_STAGES = 10_000


@dataclass(frozen=True)
class RareEventRate:
    """An estimate of the probability of separating the patterns at a given overlap.

    Attributes
    ----------
    log_probability
        Its natural logarithm, or −inf if no such direction was found.
    rate
        ``log_probability / N``.
    control
        (1/N) Σ ln Φ(p u/√(1−p²)) over the reference's fields u: the rate if the patterns erred independently.
        It follows the rate closely from one instance to the next, so it serves as a control variate.
    stages
        The number of times the particles were moved and resampled.
    """

    log_probability: float
    rate: float
    control: float
    stages: int


def rare_event_rate(
    patterns: ArrayLike,
    reference: ArrayLike,
    overlap: float,
    rng: np.random.Generator,
    particles: int = DEFAULT_PARTICLES,
) -> RareEventRate:
    """Estimate, by sequential Monte Carlo, how likely a direction at a given overlap is to be a solution.

    Parameters
    ----------
    patterns
        P × N with N ≥ 5, with the labels folded in.
    reference
        The vector that overlaps are measured from. It need not be a solution.
    overlap
        The cosine p between the reference and the uniformly random direction, with −1 < p < 1.
    rng
        The only source of randomness.
    particles
        The time grows in proportion, and the variance and bias of the logarithm fall in proportion.

    Returns
    -------
    RareEventRate
    """
    rows, direction = patterns_and_direction(patterns, reference, "reference")
    size = direction.size
    if not -1 < overlap < 1:
        raise ValueError(f"overlap must lie strictly between -1 and 1, not {overlap}")
    if particles < FEWEST_PARTICLES:
        raise ValueError(f"particles must be at least {FEWEST_PARTICLES}, not {particles}")
    if size < FEWEST_INPUTS:
        raise ValueError(f"the rare-event estimator needs N ≥ {FEWEST_INPUTS}, not {size}")
    slack = rows @ direction * overlap / np.sqrt(1 - overlap**2)
    across = rows @ null_space(direction[None, :])
    lengths = np.linalg.norm(across, axis=1)
    varies = lengths > PARALLEL * np.linalg.norm(rows, axis=1)
    if (slack + lengths * varies <= 0).any():  # some pattern is wrong on the whole slice
        log_probability, stages = -np.inf, 0
    else:
        walls = across[varies] / lengths[varies, None]
        levels = -slack[varies] / lengths[varies] * np.sqrt(size - 1)
        log_probability, stages = _log_share(walls, levels, rng, particles)
    return RareEventRate(log_probability, log_probability / size, float(log_ndtr(slack).sum() / size), stages)


def _log_share(walls: Floats, levels: Floats, rng: np.random.Generator, particles: int) -> tuple[float, int]:
    """ln of the share of the sphere |z|² = n where ``walls @ z > levels``, and the number of stages.

    The walls start so far back that they exclude almost nothing, and advance together.
    """
    count, n = walls.shape
    basis = np.vstack([walls, np.eye(n)]).T.astype(np.float32, order="C")  # z → fields and coordinates
    kicks = walls.astype(np.float32) @ basis
    setback = max(0.0, levels.max(initial=-np.inf) + np.sqrt(2 * np.log(2 * count + 2)))
    points = _on_sphere(rng.standard_normal((particles, n), np.float32))
    log_weights = np.where((points @ walls.T > levels - setback).all(axis=1), 0.0, -np.inf)
    log_share, bounce_rate = 0.0, 1.0
    for stage in range(MOST_STAGES):
        largest = log_weights.max()
        if largest == -np.inf:
            break
        weights = np.exp(log_weights - largest)
        log_share += largest + np.log(weights.mean())
        if setback == 0:
            return min(float(log_share), 0.0), stage
        if bounce_rate > JAMMED * n:
            break
        points = _on_sphere(points[_resample(weights, rng)])
        duration = min(LONGEST_STAGE, STAGE_BOUNCES * n / bounce_rate)
        advance = min(setback, np.sqrt(DISSIPATION / (2 * bounce_rate * duration)) * np.sin(duration))
        positions, velocities = points @ basis, _tangents(points, rng) @ basis
        standing = (levels - setback).astype(np.float32)
        speed, limit = advance / np.sin(duration), int(50 * STAGE_BOUNCES * n)
        bounces = squeeze(positions, velocities, kicks, standing, speed, duration, limit, log_weights)
        points, setback = positions[:, count:], setback - advance
        bounce_rate = max(1.0, bounces / (particles * duration))
    return -np.inf, stage


def _on_sphere(vectors: Singles) -> Singles:
    return np.asarray(vectors * np.sqrt(vectors.shape[1] / np.vecdot(vectors, vectors))[:, None])


def _tangents(points: Singles, rng: np.random.Generator) -> Singles:
    """Uniformly random velocities along the sphere, as long as its radius."""
    noise = rng.standard_normal(points.shape, np.float32)
    return _on_sphere(noise - points * (np.vecdot(noise, points) / points.shape[1])[:, None])


def _resample(weights: Floats, rng: np.random.Generator) -> NDArray[np.intp]:
    """Systematic resampling: the indices of as many particles, in proportion to their weights."""
    cumulative = weights.cumsum()
    marks = (np.arange(1, weights.size + 1) - rng.random()) / weights.size
    return np.asarray(np.searchsorted(cumulative, marks * cumulative[-1]))
