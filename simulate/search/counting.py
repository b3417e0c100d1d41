"""Counting the masks that separate the patterns: one by one, or by sequential Monte Carlo.

The sampler replaces each pattern x by the blend τx + (1 − τ)x̄ with the mean pattern, and the margin κ by τκ.
At τ = 0 nearly every mask stores the blends, and a mask that fails at some τ fails at every larger one.
Random masks, the *particles*, are carried from τ = 0 to 1. The share that survives a step is the factor by
which the count falls. The survivors are then copied, and the copies move apart by swapping inputs.

Adding the patterns one at a time also works, but loses the last masks: each new pattern favours other ones.
"""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp

from simulate.common.arrays import Floats
from simulate.common.checks import whole_number
from simulate.search.chains import stores, walk
from simulate.search.goal import Goal, as_goal

ENUMERATED = 20_000  # by default, up to this many masks are judged one by one
SURVIVAL = 0.4  # the share of the particles that a step aims to keep
FEWEST = 0.1  # a step that would keep a smaller share is halved,
SHORTEST = 1e-3  # unless it is already this short
SWAPS = 0.4  # of each particle after a step, for each kept input
BALANCING = 5  # the rounds that bring patterns and inputs to one scale
LEAST_MARGIN = 1e-6  # relative to the entries: the sampler takes a smaller margin for none


@dataclass(frozen=True)
class MaskCount:
    """How many masks separate the patterns.

    Attributes
    ----------
    log_count : float
        The natural logarithm of their number. It is −inf if there is none, or if the sampler found none.
    standard_error : float
        Of `log_count`, from the spread between the sampler's runs: 0 if exact, and NaN if it found no mask.
        A sampled logarithm is too low on average, by about half the square of this. A value near 1 means
        that one run dominates, and calls for more particles.
    exact : bool
        Whether every mask was judged, by the certified solver.
    """

    log_count: float
    standard_error: float
    exact: bool


def count_masks(
    patterns: ArrayLike,
    kept: int,
    rng: np.random.Generator | None = None,
    *,
    positive: bool = False,
    margin: float = 0.0,
    exact: bool | None = None,
    particles: int = 500,
    runs: int = 4,
) -> MaskCount:
    """Count the sets of `kept` inputs that are enough to store the patterns.

    Parameters
    ----------
    patterns, positive, margin
        As for `find_mask`.
    kept : int
        The number of columns in a mask.
    rng : numpy.random.Generator, optional
        The source of the sampler's random choices. Enumeration needs none.
    exact : bool, optional
        Whether to judge every mask, or to sample. By default up to 20,000 masks are judged.
    particles : int
        The number of masks that a run of the sampler carries.
    runs : int
        The number of independent runs, whose counts are averaged.

    Returns
    -------
    MaskCount

    Raises
    ------
    UndecidedError
        If there is no verdict on some mask.

    Examples
    --------
    >>> count = count_masks([[1.0, 3.0, -2.0], [1.0, -1.0, -4.0]], 1)
    >>> round(math.exp(count.log_count))
    2
    """
    goal = as_goal(patterns, positive, None, margin, ())
    inputs = len(goal.candidates)
    if not 1 <= whole_number("kept", kept) <= inputs:
        raise ValueError(f"kept must be from 1 to {inputs}, got {kept!r}")
    if whole_number("particles", particles) < 20 or whole_number("runs", runs) < 2:
        raise ValueError(f"particles must be at least 20 and runs at least 2, got {particles} and {runs}")
    masks = math.comb(inputs, kept)
    if exact is None:
        exact = masks <= ENUMERATED
    if exact:
        count = sum(goal.met_by(goal.decide(np.array(mask))) for mask in combinations(range(inputs), kept))
        return MaskCount(math.log(count) if count else -math.inf, 0.0, exact=True)
    if rng is None:
        raise ValueError("sampling the masks needs an rng: pass one, or exact=True to judge every mask")
    rng = np.random.default_rng(rng)
    log_shares = np.array([_log_share(goal, kept, particles, rng) for _ in range(runs)])
    if np.isinf(log_shares).all():
        return MaskCount(-math.inf, math.nan, exact=False)
    log_share = logsumexp(log_shares) - math.log(runs)
    error = np.exp(log_shares - log_share).std(ddof=1) / math.sqrt(runs)
    return MaskCount(math.log(masks) + float(log_share), float(error), exact=False)


def _log_share(goal: Goal, kept: int, particles: int, rng: np.random.Generator) -> float:
    """ln of the share of the masks that meet the goal, from one run of the sampler."""
    columns, margin = _scaled(goal)

    def blended(blend: float) -> tuple[Floats, float, bool]:
        mixture = blend * columns + (1 - blend) * columns.mean(axis=1, keepdims=True)
        return mixture, max(blend * margin, LEAST_MARGIN), goal.positive

    masks = rng.random((particles, len(columns))).argsort(axis=1)[:, :kept].copy()
    log_share, blend, step = 0.0, 0.0, 1.0
    while True:
        step = min(step, 1 - blend)
        survivors = masks[stores(masks, *blended(blend + step))]
        share = len(survivors) / particles
        if share < FEWEST and step > SHORTEST:
            step /= 2
            continue
        if share == 0:
            return -math.inf
        log_share += math.log(share)
        if step == 1 - blend:
            return log_share
        blend += step
        step *= min(math.log(SURVIVAL) / math.log(min(share, 0.99)), 2)
        masks = survivors[((np.arange(particles) + rng.random()) * share).astype(int)]
        walk(masks, *blended(blend), math.ceil(SWAPS * kept), rng)


def _scaled(goal: Goal) -> tuple[Floats, float]:
    """The patterns with one row for each input and entries near 1, and the margin in those units."""
    if goal.margin > 0:
        return goal.conditioned(), goal.margin / (goal.unit() or 1.0)
    columns = goal.conditioned()
    for _ in range(BALANCING):  # with no margin, each pattern and each input may have a scale of its own
        for axis in (0, 1):
            sizes = np.sqrt(np.mean(columns**2, axis=axis, keepdims=True))
            columns /= np.where(sizes > 0, sizes, 1.0)
    return columns, 0.0
