"""The protocols: what is done to a trial at a grid point, and what is measured."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from simulate.cells import Cell, Outcome, Result
from simulate.counts import rounded_count
from simulate.pruning import Floats, score
from simulate.thresholds import fewest_weights, first_inseparable
from simulate.trial import Schedule, Trial

LARGEST_THRESHOLD_LOAD = 64


class Protocol(NamedTuple):
    measure: Callable[[Trial, Cell], Result]
    axes: tuple[str, ...]  # the keys of a study that span its grid
    observables: tuple[str, ...]


def dense(trial: Trial, cell: Cell) -> Result:
    return retrained("", trial, cell)


def unchanged(mask: str, trial: Trial, cell: Cell) -> Result:
    """Set all but the kept weights to zero."""
    fit = trial.fit(cell.patterns)
    if fit.weights is None:
        return Result(fit.outcome)
    weights = fit.weights.copy()
    weights[trial.order(cell.patterns, mask)[cell.kept :]] = 0.0
    errors, margin = score(trial.patterns(cell.patterns), weights)
    return Result(fit.outcome, errors, margin, _cosine(weights, fit.weights), weights=weights)


def retrained(mask: str, trial: Trial, cell: Cell) -> Result:
    """Prune, and train the kept weights afresh, once or in several rounds."""
    fit = trial.fit(cell.patterns, mask, schedule(trial.size, cell.kept, int(cell.setting) or 1))
    original = trial.fit(cell.patterns).weights
    if fit.weights is None or original is None:
        return Result(fit.outcome)
    return Result(fit.outcome, 0, fit.margin, _cosine(fit.weights, original), weights=fit.weights)


def random_direction(trial: Trial, cell: Cell) -> Result:
    """A uniformly random direction with the same overlap as the magnitude-pruned vector."""
    pruned, original = unchanged("magnitude", trial, cell), trial.fit(cell.patterns).weights
    if original is None or pruned.overlap is None or cell.kept == trial.size:
        return pruned
    along = original / np.linalg.norm(original)
    across = trial.rng(f"direction {cell.patterns} {cell.kept}").standard_normal(trial.size)
    across -= (across @ along) * along
    weights = pruned.overlap * along + math.sqrt(max(1 - pruned.overlap**2, 0) / (across @ across)) * across
    errors, margin = score(trial.patterns(cell.patterns), weights)
    return Result(pruned.outcome, errors, margin, pruned.overlap, weights=weights)


def rare_event(trial: Trial, cell: Cell) -> Result:
    """(1/N) ln of the probability that a direction at the given overlap is a solution."""
    from simulate.sampling import rare_event_rate

    fit, particles = trial.fit(cell.patterns), trial.model.identity.particles
    if fit.weights is None:
        return Result(fit.outcome)
    assert particles is not None
    # The particles' paths are chaotic, so the reference must not carry the rounding of a warm start.
    reference = (fit.weights / np.linalg.norm(fit.weights)).round(6)
    rng = trial.rng(f"rare event {cell.patterns} {cell.setting}")
    event = rare_event_rate(trial.patterns(cell.patterns), reference, cell.setting, rng, particles)
    if math.isinf(event.rate):
        return Result(Outcome.EMPTY)
    return Result(fit.outcome, value=event.rate, control=event.control)


def pattern_threshold(trial: Trial, cell: Cell) -> Result:
    """The least number of patterns that is inseparable."""
    for load in (3, 8, LARGEST_THRESHOLD_LOAD):
        count = first_inseparable(trial.patterns(load * max(trial.size, 4)))
        if count is not None:
            return Result(Outcome.MEASURED, value=count)
    raise ValueError(f"the patterns are still separable at a load of {LARGEST_THRESHOLD_LOAD}")


def weight_threshold(trial: Trial, cell: Cell) -> Result:
    """The fewest of the largest weights that separate the patterns once retrained."""
    fit = trial.fit(cell.patterns)
    if fit.weights is None:
        return Result(fit.outcome)
    order = trial.order(cell.patterns, "magnitude")
    return Result(fit.outcome, value=fewest_weights(trial.patterns(cell.patterns), order))


@lru_cache(maxsize=4096)
def schedule(size: int, kept: int, rounds: int) -> Schedule:
    """Round j of K keeps the fraction (k/N)^(j/K). A round that would remove nothing is left out."""
    counts = {rounded_count((kept / size) ** (j / rounds), size) for j in range(1, rounds)}
    return tuple(sorted((counts | {kept}) - {size}, reverse=True))


def _cosine(one: Floats, other: Floats) -> float:
    norms = math.sqrt(one.dot(one) * other.dot(other))
    return float(one.dot(other)) / norms if norms else 0.0


PRUNED = ("alphas", "phis")
UNCHANGED = ("success", "error", "margin", "overlap")
RETRAINED = ("success", "margin", "overlap")
PROTOCOLS: dict[str, Protocol] = {
    "dense": Protocol(dense, ("alphas",), ("success", "margin")),
    "magnitude": Protocol(partial(unchanged, "magnitude"), PRUNED, UNCHANGED),
    "magnitude-retrain": Protocol(partial(retrained, "magnitude"), PRUNED, RETRAINED),
    "random": Protocol(partial(unchanged, "random"), PRUNED, UNCHANGED),
    "random-retrain": Protocol(partial(retrained, "random"), PRUNED, RETRAINED),
    "iterative": Protocol(partial(retrained, "magnitude"), (*PRUNED, "rounds"), RETRAINED),
    "rule": Protocol(partial(unchanged, "rule"), PRUNED, UNCHANGED),
    "rule-retrain": Protocol(partial(retrained, "rule"), PRUNED, RETRAINED),
    "random-direction": Protocol(random_direction, PRUNED, UNCHANGED),
    "rare-event": Protocol(rare_event, ("alphas", "overlaps"), ("rate",)),
    "first-inseparable": Protocol(pattern_threshold, (), ("threshold",)),
    "fewest-weights": Protocol(weight_threshold, ("alphas",), ("threshold",)),
}
