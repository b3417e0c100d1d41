"""The difference between two capacities that were measured on the same trials."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from simulate.capacity.crossing import Z95, Crossing
from simulate.capacity.extrapolation import Limit, limit_of
from simulate.capacity.notes import as_note


def difference(one: Crossing, other: Crossing) -> Crossing:
    """The first load minus the second. The noise that their trials share cancels."""
    products = (one.influence * other.influence).dropna().to_numpy()
    covariance = float(products.sum())
    if -Z95 * np.linalg.norm(products) < covariance < 0:  # mere noise, which would widen the error
        covariance = 0.0
    gap = one.load - other.load
    stderr = math.sqrt(one.stderr**2 + other.stderr**2 - 2 * covariance)
    room_for_lost = sum(each.high - each.low - 2 * Z95 * each.stderr for each in (one, other))
    half = Z95 * stderr + room_for_lost
    note = as_note(one.note, other.note)
    return Crossing(gap, stderr, gap - half, gap + half, note=note, doubtful=one.doubtful or other.doubtful)


def limit_of_difference(
    ones: Mapping[int, Crossing], others: Mapping[int, Crossing], phis: tuple[float, float], skewed: bool
) -> Limit:
    """The limit of the differences or, if its error is smaller, the difference of the limits.

    The first gains from the pairing. The second is better if the curves' trials went to different sizes.
    """
    gaps = {size: difference(ones[size], others[size]) for size in sorted(ones.keys() & others.keys())}
    loads = [each.load for each in (*ones.values(), *others.values()) if each.stderr > 0]
    paired = limit_of(gaps, min(phis), skewed, scale=max(loads, default=0.0))
    one, other = limit_of(ones, phis[0], skewed), limit_of(others, phis[1], skewed)
    error = math.hypot(one.error, other.error)
    if math.isnan(error) or paired.error <= error:
        return paired
    gap = one.estimate - other.estimate
    return replace(
        one,
        estimate=gap,
        stderr=math.hypot(one.stderr, other.stderr),
        systematic=math.hypot(one.systematic, other.systematic),
        low=gap - Z95 * error,
        high=gap + Z95 * error,
        doubtful=one.doubtful or other.doubtful,
        note=as_note(one.note, other.note),
    )
