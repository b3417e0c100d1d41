"""The form of the problem that every method solves.

Append a constant c to each pattern and scale the result to unit length, z = (x, c)/|(x, c)|. Let e be the
unit vector along the new coordinate, and minimise |ρ| over u ≥ 0, where ρ = Zᵀu − e is the *residual*. If the
least residual is zero then u, unscaled, is a Gordan vector. Otherwise ρ = (v, −t), and w = v/(ct) is the
max-margin solution. Unlike the usual dual, this stays bounded and well conditioned as the margin vanishes.

A bound w_j ≥ 0 is one more row, the unit vector along j, with no constant. A free threshold is one more
coordinate, proportional to the labels, along which Zᵀu must be zero: the two classes *balance*. There ρ holds
the Lagrange multiplier of that condition, which gives θ as the other coordinates give w.
"""

import math
from typing import NamedTuple

import numpy as np

from simulate.solver.compiled import Floats, Indices, entry, kernel
from simulate.solver.inputs import Separation, as_patterns
from simulate.solver.products import accumulate, square
from simulate.solver.scratch import scratch
from simulate.solver.simd import LANES, fma, load, spread, store, times, total

VANISHED = 1e-29
"""The |ρ|² below which a method stops and offers u as a Gordan vector."""
LEVER = 2.0
"""The size of the threshold's coordinate, in typical entries. It affects only the speed."""


class Lifted(NamedTuple):
    """A problem and its lifted form."""

    original: Separation
    rows: Floats  # z for each pattern and then for each bound, padded with zeros to whole vectors
    scales: Floats  # 1/|(x, c)| for each pattern
    height: float  # c
    inputs: int  # the number of coordinates before the new one, and so its index
    bounds: int  # the number of weights that must not be negative
    readout: Floats | None  # θ is its product with the first `inputs` coordinates of the solution

    @property
    def balance(self) -> int:
        """The index of the threshold's coordinate, or −1."""
        return -1 if self.readout is None else self.inputs - 1


class Reached(NamedTuple):
    """Where a method stopped."""

    amounts: Floats  # u, for every row
    residual: Floats  # ρ


def lift(problem: Separation, centre: bool = True, name: str = "rows") -> Lifted | None:
    """The lifted problem, valid until this thread lifts another under the same `name`.

    It is None unless every 1e-100 < |x| < 1e100. With a threshold, `centre` says whether to subtract the
    mean input.
    """
    patterns, positive, labels = problem
    bounds, readout = patterns.shape[1] if positive else 0, None
    if labels is not None:
        patterns, readout = (_centred if centre else _uncentred)(patterns, labels)
    count, inputs = patterns.shape
    rows, scales = scratch(name, count + bounds, (inputs & -LANES) + LANES, np.float64), np.empty(count)
    height = _fill(patterns, rows, scales)
    if bounds:
        rows[count:] = 0.0
        np.fill_diagonal(rows[count:], 1.0)
    return Lifted(problem, rows, scales, height, inputs, bounds, readout) if height else None


def balanced_pair(problem: Lifted) -> Floats:
    """The u that pivots begin from. With a threshold no row can enter alone, so it has one of each label."""
    amounts, labels = np.zeros(len(problem.rows)), problem.original.labels
    if labels is not None:
        pair = [labels.argmin(), labels.argmax()]
        amounts[pair] = np.abs(problem.rows[pair[::-1], problem.balance])
        amounts /= amounts.sum()
    return amounts


def _centred(patterns: Floats, labels: Floats) -> tuple[Floats, Floats]:
    """The patterns less the mean input, with a column for the threshold, and the read-out of θ.

    A free threshold absorbs any shift of the inputs, and a common offset would slow every method.
    """
    count, inputs = patterns.shape
    centred, norm = scratch("centred", count, inputs + 1, np.float64), labels @ labels
    with np.errstate(all="ignore"):  # the caller reports patterns that are not finite
        mean = labels @ patterns / norm
        _subtract(patterns, labels, mean, centred)
        lever = LEVER * math.sqrt(np.vdot(centred, centred) / (norm * inputs)) or 1.0
        centred[:, inputs] = lever * labels
    centred.setflags(write=False)
    return centred, np.append(-mean, lever)


def _uncentred(patterns: Floats, labels: Floats) -> tuple[Floats, Floats]:
    """The same with no shift, and with the threshold on the scale of the shortest nonzero pattern."""
    sizes = np.abs(patterns).mean(axis=1) / np.abs(labels)
    lever = float(sizes[sizes > 0.0].min()) if sizes.any() else 1.0
    return as_patterns(np.c_[patterns, lever * labels]), np.append(np.zeros(patterns.shape[1]), lever)


@entry
def _subtract(patterns: Floats, labels: Floats, mean: Floats, out: Floats) -> None:
    for i in range(labels.size):
        for j in range(mean.size):
            out[i, j] = patterns[i, j] - labels[i] * mean[j]
        out[i, mean.size] = 0.0


@entry
def _fill(patterns: Floats, rows: Floats, scales: Floats) -> float:
    """Fill the rows and scales. Returns c, the size of a typical entry of the shortest pattern, or 0."""
    count, inputs = patterns.shape
    whole, least = inputs & -LANES, np.inf
    for i in range(count):
        sums = spread(0.0)
        for j in range(0, whole, LANES):
            sums = fma(load(patterns, (i, j)), load(patterns, (i, j)), sums)
        length = total(sums)
        for j in range(whole, inputs):
            length += patterns[i, j] * patterns[i, j]
        if not 1e-200 < length < 1e200:
            return 0.0
        scales[i], least = length, min(least, length)
    height = math.sqrt(least / inputs)
    for i in range(count):
        scale = scales[i] = 1.0 / math.sqrt(scales[i] + height * height)
        for j in range(0, whole, LANES):
            store(rows, (i, j), times(load(patterns, (i, j)), spread(scale)))
        store(rows, (i, whole), spread(0.0))
        for j in range(whole, inputs):
            rows[i, j] = patterns[i, j] * scale
        rows[i, inputs] = height * scale
    return height


@kernel
def residual_of(
    rows: Floats, inputs: int, chosen: Indices, count: int, amounts: Floats, rescale: bool, out: Floats
) -> float:
    """Put in `out` the residual of u on the chosen rows, or of its best multiple. Returns the multiple."""
    for j in range(0, out.size, LANES):
        store(out, j, spread(0.0))
    accumulate(rows, chosen, count, amounts, out)
    length = square(out, out.size)
    multiple: float = out[inputs] / length if rescale and length > 0.0 else 1.0
    for j in range(0, out.size, LANES):
        store(out, j, times(load(out, j), spread(multiple)))
    out[inputs] -= 1.0
    return multiple
