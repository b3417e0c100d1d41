"""Where Franz-Parisi solutions exist and where they are replica symmetric."""

import math
from dataclasses import dataclass
from functools import lru_cache

from numpy.typing import ArrayLike
from scipy.special import ndtr

from theory import domain
from theory.dense import largest_margin
from theory.gaussian import Floats
from theory.masks import split_mass
from theory.potential.equations import reference
from theory.potential.solver import Path, Solver
from theory.records import Prediction, broadcast
from theory.roots import logistic, logit

MILD_MASS = 2e-6  # with less removed, both loads are within 1e-6 of 2


@dataclass(frozen=True)
class Edge(Prediction):
    """The overlaps above which solutions exist, and above which they are replica symmetric."""

    p_min: Floats
    p_stable: Floats


@dataclass(frozen=True)
class LimitingLoads(Prediction):
    """The loads below which solutions exist at the pruned vector's overlap, and are replica symmetric."""

    alpha_exists: Floats
    alpha_stable: Floats


def franz_parisi_edge(load: ArrayLike, learner: str = "gibbs") -> Edge:
    """The smallest overlap that a solution can have with the reference, and the stability line.

    Parameters
    ----------
    load
        α, in (0, 2).
    learner
        The reference: ``"gibbs"`` or ``"max-margin"``.

    Returns
    -------
    Edge
        `p_stable` is NaN when replica symmetry is stable down to the edge. Otherwise the edge lies in the
        unstable region, and `kind` is ``"estimate"``.
    """
    domain.choice("learner", learner, domain.LEARNERS)

    def point(load: float) -> Edge:
        path, edge = _overlap_path(load, learner), _edge_coordinate(load, learner)
        guess = -math.log(2 - load) - (1.0 if learner == "max-margin" else 0.1)
        stable = None if edge is None else Solver().stability(path, edge, guess)
        if stable is None:
            return Edge(smallest_overlap(load, learner), math.nan)
        return Edge(smallest_overlap(load, learner), path(stable)[1], kind="estimate")

    return broadcast(point, alpha=domain.separable_load(load))


def franz_parisi_load(kept_fraction: ArrayLike, learner: str = "gibbs") -> LimitingLoads:
    """The largest load at which some dense solution has the overlap √m(φ) with the reference.

    This is not the capacity of the pruned vector, which is one direction among all at that overlap.

    Parameters
    ----------
    kept_fraction
        φ, in (0, 1].
    learner
        The reference: ``"gibbs"`` or ``"max-margin"``.

    Returns
    -------
    LimitingLoads
        Always an estimate, since `alpha_exists` lies beyond `alpha_stable`.
    """
    domain.choice("learner", learner, domain.LEARNERS)

    def point(kept_fraction: float) -> LimitingLoads:
        exists = existence_load(kept_fraction, learner)
        if exists == 2:
            return LimitingLoads(2.0, 2.0, kind="estimate")
        guess = logit(split_mass(kept_fraction)[1] / 8)  # near α = 2 the line is 2 − α ≈ (1 − p²)/4
        stable = Solver().stability(_load_path(kept_fraction, learner), -logit(exists / 2), guess)
        return LimitingLoads(exists, exists if stable is None else 2 * logistic(-stable), kind="estimate")

    return broadcast(point, phi=domain.kept_fraction(kept_fraction))


def smallest_overlap(load: float, learner: str) -> float:
    """The overlap with the reference below which no solution exists."""
    edge = _edge_coordinate(load, learner)
    return 0.0 if edge is None else _overlap_path(load, learner)(edge)[1]


def existence_load(kept_fraction: float, learner: str) -> float:
    """The load up to which some solution has the pruned vector's overlap."""
    removed = split_mass(kept_fraction)[1]
    if removed < MILD_MASS:
        return 2.0
    start = 1.5 * math.log(removed) - 2.8
    return 2 * logistic(-Solver().edge(_load_path(kept_fraction, learner), start))


@lru_cache(maxsize=4096)
def _edge_coordinate(load: float, learner: str) -> float | None:
    """None where the edge is p = 0: every solution has a positive overlap with the max-margin one."""
    if learner == "max-margin" and load * (1 + ndtr(largest_margin(load))) <= 2 + 1e-7:
        return None
    return Solver().edge(_overlap_path(load, learner), 0.7 * logit(load / 2) - 0.7)


def _overlap_path(load: float, learner: str) -> Path:
    fields = reference(load, learner)
    return lambda x: (fields, logistic(x) if learner == "max-margin" else 2 * logistic(x) - 1)


def _load_path(kept_fraction: float, learner: str) -> Path:
    overlap = math.sqrt(split_mass(kept_fraction)[0])
    return lambda x: (reference(2 * logistic(-x), learner), overlap)
