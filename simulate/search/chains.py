"""The compiled loops of the mask sampler: verdicts on masks, and Markov chains among those that pass.

A count takes millions of verdicts on tiny problems, where a call to `max_margin` costs several times its
arithmetic. So the verdicts come from a bare active-set method here. A success is checked on the weights, and
a failure on the multipliers that prove it.

Throughout, `columns` has one row for each input, and a mask must exceed a `margin` that is above zero.
"""

import math

import numpy as np
from numpy.typing import NDArray

from simulate.common.arrays import Floats, Indices
from simulate.search.compiled import allocating, compiled
from simulate.solver import UndecidedError

ROUNDING = 1e-10  # a smaller relative difference is taken for none
PROOF = 1.001  # the factor by which rounding may lift a proven bound above the margin


@allocating
def stores(masks: Indices, columns: Floats, margin: float, positive: bool) -> NDArray[np.bool_]:
    """Whether each row of `masks` stores the patterns."""
    verdicts, proof = np.empty(len(masks), np.bool_), np.empty(columns.shape[1])
    for m in range(len(masks)):
        verdicts[m] = _decide(columns, masks[m], margin, positive, proof) > margin
    return verdicts


@allocating
def walk(
    masks: Indices, columns: Floats, margin: float, positive: bool, swaps: int, rng: np.random.Generator
) -> None:
    """Move each row of `masks` by some swaps, which preserve the even distribution over storing masks."""
    for m in range(len(masks)):
        for _ in range(swaps):
            _swap(columns, masks[m], margin, positive, rng)


@allocating
def _swap(columns: Floats, mask: Indices, margin: float, positive: bool, rng: np.random.Generator) -> None:
    """Drop a random input, and add one drawn evenly from all that would do, the dropped one included.

    The proof a of a failure bounds the margin by |Xᵀa|. Another input can lift that bound far enough only if
    its own entry of Xᵀa is large enough, and has the sign of its weight. So each failure rules out about half
    of the inputs that are left, with no further verdict.
    """
    inputs, count = columns.shape
    place, proof = int(rng.random() * len(mask)), np.empty(count)
    dropped, untried = mask[place], np.arange(inputs)
    may_excite, may_inhibit = np.full(inputs, True), np.full(inputs, not positive)
    for kept in mask:
        may_excite[kept] = may_inhibit[kept] = False
    for left in range(inputs, 0, -1):
        drawn = int(rng.random() * left)
        mask[place] = candidate = untried[drawn]
        untried[drawn] = untried[left - 1]
        if candidate == dropped:
            return
        if may_excite[candidate] or may_inhibit[candidate]:
            bound = _decide(columns, mask, margin, positive, proof)
            if bound > margin:
                return
            needed = math.sqrt(margin**2 - bound**2)
            for other in untried[: left - 1]:
                if may_excite[other] or may_inhibit[other]:
                    pull = _dot(columns[other], proof)
                    may_excite[other] &= pull > needed
                    may_inhibit[other] &= pull < -needed


@allocating
def _decide(columns: Floats, mask: Indices, margin: float, positive: bool, proof: Floats) -> float:
    """Infinity if the mask exceeds `margin`. If not, a bound on its margin, whose multipliers fill `proof`.

    This is Goldfarb and Idnani's dual method for the shortest w with Xw ≥ 1. The most violated constraint
    joins the active ones, and those whose multipliers reach zero on the way leave. |w| only grows, so a
    failure is known early. Constraint P + i is the sign of weight i.
    """
    size, count = len(mask), columns.shape[1]
    active, multipliers, rates = np.empty(size + 1, np.intp), np.empty(size + 1), np.empty(size)
    # Active normal a is the sum over b ≤ a of parts[a, b] times the unit vector basis[b].
    basis, parts = np.empty((size + 1, size)), np.empty((size + 1, size + 1))
    weights, normal, fields = np.zeros(size), np.empty(size), np.empty(count)
    used, norm, joining = 0, 0.0, False
    for _ in range(50 * (size + 2)):
        if not joining:
            active[used], violation = _most_violated(columns, mask, weights, positive, fields, normal)
            multipliers[used], joining = 0.0, True
            if 1 - violation > margin * norm and (not positive or weights.min() > -ROUNDING * norm):
                return math.inf

        height = _split(normal, used, basis, parts, rates)
        length, leaving = violation / height**2 if height else math.inf, -1
        for a in range(used):
            if rates[a] > 0 and multipliers[a] < length * rates[a]:
                length, leaving = multipliers[a] / rates[a], a
        if length == math.inf:  # the new normal opposes a sum of active ones
            for a in range(used):
                multipliers[a] = -rates[a]
            multipliers[used] = 1.0
            return _proven_bound(columns, mask, margin, positive, active[: used + 1], multipliers, proof)

        for a in range(used):
            multipliers[a] -= length * rates[a]
        multipliers[used] += length
        _add(weights, length * height, basis[used])
        violation -= length * height**2
        if leaving >= 0:
            _remove(leaving, used, active, multipliers, basis, parts)
            used -= 1
        else:
            used, norm, joining = used + 1, math.sqrt(_dot(weights, weights)), False
            if margin * norm > 1 - ROUNDING:
                return _proven_bound(columns, mask, margin, positive, active[:used], multipliers, proof)
    raise UndecidedError("the sampler has no verdict on a mask: its pivots do not end")


@compiled
def _most_violated(
    columns: Floats, mask: Indices, weights: Floats, positive: bool, fields: Floats, normal: Floats
) -> tuple[int, float]:
    """The constraint that the weights miss by most, and by how much. Its row goes to `normal`."""
    count = len(fields)
    for p in range(count):
        fields[p] = 0.0
    for i in range(len(mask)):
        _add(fields, weights[i], columns[mask[i]])
    worst, violation = 0, -math.inf
    for p in range(count):
        if 1 - fields[p] > violation:
            worst, violation = p, 1 - fields[p]
    for i in range(len(mask) if positive else 0):
        if -weights[i] > violation:
            worst, violation = count + i, -weights[i]
    for i in range(len(mask)):
        normal[i] = columns[mask[i], worst] if worst < count else 1.0 * (worst == count + i)
    return worst, violation


@compiled
def _split(normal: Floats, used: int, basis: Floats, parts: Floats, rates: Floats) -> float:
    """Write a new normal as `rates` of the active ones, plus a height along the next vector of the basis.

    Returns that height, which is 0 if the active normals span the new one.
    """
    rest = basis[used]
    for i in range(len(normal)):
        rest[i] = normal[i]
    for b in range(used):
        rates[b] = parts[used, b] = _dot(basis[b], rest)
        _add(rest, -rates[b], basis[b])
    for a in range(used - 1, -1, -1):
        rates[a] /= parts[a, a]
        for b in range(a):
            rates[b] -= rates[a] * parts[a, b]
    parts[used, used] = height = math.sqrt(_dot(rest, rest))
    if used == len(normal) or height < ROUNDING:
        return 0.0
    for i in range(len(normal)):
        rest[i] /= height
    return height


@compiled
def _remove(
    leaving: int, used: int, active: Indices, multipliers: Floats, basis: Floats, parts: Floats
) -> None:
    """Take out one of the `used` active constraints, and rotate the basis to keep `parts` triangular."""
    for a in range(leaving, used):
        active[a], multipliers[a] = active[a + 1], multipliers[a + 1]
        for b in range(a + 2):
            parts[a, b] = parts[a + 1, b]
    for a in range(leaving, used - 1):
        radius = math.sqrt(parts[a, a] ** 2 + parts[a, a + 1] ** 2)
        cosine, sine = parts[a, a] / radius, parts[a, a + 1] / radius
        for later in range(a, used - 1):
            x, y = parts[later, a], parts[later, a + 1]
            parts[later, a], parts[later, a + 1] = cosine * x + sine * y, cosine * y - sine * x
        for i in range(basis.shape[1]):
            x, y = basis[a, i], basis[a + 1, i]
            basis[a, i], basis[a + 1, i] = cosine * x + sine * y, cosine * y - sine * x


@allocating
def _proven_bound(
    columns: Floats,
    mask: Indices,
    margin: float,
    positive: bool,
    active: Indices,
    multipliers: Floats,
    proof: Floats,
) -> float:
    """|Xᵀa| for the patterns' multipliers a, scaled to sum to 1. No margin on the mask exceeds it."""
    for p in range(len(proof)):
        proof[p] = 0.0
    total = square = 0.0
    for a in range(len(active)):
        if active[a] < len(proof) and multipliers[a] > 0:
            proof[active[a]] += multipliers[a]
            total += multipliers[a]
    for p in range(len(proof)):
        proof[p] /= total
    for kept in mask:
        pull = _dot(columns[kept], proof)
        square += pull**2 if pull > 0 or not positive else 0.0
    if not math.sqrt(square) <= PROOF * margin:
        raise UndecidedError("the sampler has no verdict on a mask: rounding spoils the proof")
    return min(math.sqrt(square), margin)


@compiled
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@compiled
def _add(target: Floats, factor: float, source: Floats) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]
