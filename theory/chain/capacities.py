"""The largest load at which a protocol succeeds."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial

import numpy as np

from theory.chain import closed_forms
from theory.chain.coverage import ERROR_VARIES, require_covered
from theory.chain.observables import error_share, margin_of
from theory.chain.question import Question, for_success
from theory.chain.replicas import SMALLEST, Imprecise, bias, mean_and_error, refined
from theory.chain.steps import MAX_MARGIN, Grow, Noise, Source, Train
from theory.chain.walk import inseparable, walk
from theory.dense import dense_capacity
from theory.errors import ConvergenceError, NoTheory
from theory.masks import split_mass
from theory.records import Capacity
from theory.roots import root_between

LIGHTEST = 1e-4
HEAVIEST = 32.0
SLOPE_ERROR = 0.15  # allowed for, relative to the slope
CAPACITY_SCALE = 4.0  # above this capacity, the precision is relative to it


class Unbounded(NoTheory):
    """The protocol succeeds at every load tried."""


def capacity_of(
    asked: Question, size: int | None = None, tolerance: float = 0.0, precision: float = 2e-3
) -> Capacity:
    """The capacity by a closed form where one holds, and otherwise its limit from populations."""
    return closed_forms.capacity(asked, size, tolerance) or sampled_capacity(asked, tolerance, precision)


def sampled_capacity(asked: Question, tolerance: float, precision: float) -> Capacity:
    """The capacity as N → ∞, from populations alone."""
    asked = for_success(asked) if tolerance else separating(for_success(asked))
    require_covered(asked)
    last = asked.steps[-1]
    if isinstance(last, Train) and not last.makes_errors:
        if tolerance and asked.required_margin:
            raise NoTheory("a protocol that ends with a hard fit has no theory with a tolerance and a margin")
        return crossing(asked, precision)
    if not tolerance and _always_errs(asked):
        return Capacity(0.0)
    if isinstance(last, Train) and last.tends_to_max_margin:  # its error jumps where separability ends
        edge = sampled_capacity(asked, 0.0, precision).capacity
        if _room(asked, tolerance, SMALLEST, 0, edge + precision) < 0:
            return Capacity(edge, precision)
    return _at_tolerance(asked, tolerance, precision)


def separating(asked: Question) -> Question:
    """The question with a hard fit in place of a last loss that succeeds just when that fit does."""
    if isinstance(last := asked.steps[-1], Train) and last.tends_to_max_margin:
        return for_success(replace(asked, steps=(*asked.steps[:-1], MAX_MARGIN)))
    return asked


def _always_errs(asked: Question) -> bool:
    """Whether the last fields have a normal tail, so that a share of them is negative at any load."""
    for step in reversed(asked.steps):
        if isinstance(step, Train):
            return step.penalised or step.learner == "hebb"
        if isinstance(step, Source | Noise):
            return True
    return False


def slack(asked: Question, load: float, size: int, replica: int) -> float | None:
    """The margin to spare, in units of v, or None if the protocol stops before its last fit."""
    state, taken = walk(asked, load, size, replica)
    if taken < len(asked.steps):
        return None
    last = state.fits[-1]
    length = float(np.linalg.norm(state.inputs.whiten(last.weights.values)))
    spare = (last.margin - asked.required_margin) / length
    if any(isinstance(step, Grow) for step in asked.steps):  # else no earlier support is the first to fail
        return min(spare, *(fit.room for fit in state.fits))
    return spare


@lru_cache(maxsize=1024)
def crossing(asked: Question, precision: float = 2e-3) -> Capacity:
    """Where the slack vanishes: a small population finds the place, and replicas measure it there.

    Each replica is run at the root of those before it, so that little rests on the slope. Where the protocol
    stops early at that load, it is run again at a lighter one.
    """
    place = slope = retreat = 0.0  # in ln α
    measured: dict[int, list[tuple[float, float]]] = {}  # size → each replica's root, and the step to it

    def attempt(size: int, count: int) -> Capacity:
        nonlocal place, slope, retreat
        if not slope:
            place, slope = _scout(asked, size // 4)
        runs = measured.setdefault(size, [])
        for _ in range(6 * count):
            if len(runs) < count:
                if (value := slack(asked, math.exp(place - retreat), size, len(runs))) is None:
                    retreat = max(2 * retreat, 0.001)
                else:
                    runs.append((place - retreat + value / slope, value / slope))
                    place = float(np.mean(runs, axis=0)[0])
                continue
            roots, shifts = np.array(runs).T
            root, noise = math.exp(place), mean_and_error(roots)[1] + bias(asked, size) / slope
            drift, allowed = SLOPE_ERROR * abs(shifts.mean()), precision / min(root, CAPACITY_SCALE)
            if (error := math.hypot(noise, drift)) <= allowed:
                return Capacity(root, root * error)
            if drift < 0.7 * allowed:
                raise Imprecise(error / allowed)
            runs.clear()
            retreat /= 4
        raise ConvergenceError("the margin is too noisy near its root")

    return refined(attempt, asked, "the capacity")


def _scout(asked: Question, size: int) -> tuple[float, float]:
    """ln α just below the root, and −d slack/d ln α there, by secants through complete runs."""
    low, high, x, slope = -math.inf, math.inf, math.log(_guess(asked)), 0.8
    points: list[tuple[float, float]] = []
    for _ in range(40):
        value = slack(asked, math.exp(x), size, 0)
        low, high = (low, min(x, high)) if value is None or value <= 0 else (max(x, low), high)
        if value is not None:
            apart = [(abs(x - at), (other - value) / (x - at)) for at, other in points if abs(x - at) > 0.02]
            points.append((x, value))
            if apart and min(apart)[1] > 0:
                slope = min(apart)[1]
            if abs(value) < 0.02 * slope or high - low < 0.005:
                root = x + value / slope
                if not apart or min(apart)[0] > 0.15:
                    below = slack(asked, math.exp(x - 0.08), size, 0)
                    if below is None or below <= value:
                        raise ConvergenceError("the margin does not fall with the load near its root")
                    slope = (below - value) / 0.08
                return min(root, high) - 0.001 - bias(asked, size) / slope, slope
            x += min(max(value / slope - 0.01, -1), 0.5)
        if value is None or not low < x < high:
            x = high - 0.3 if low == -math.inf else (low + high) / 2
        _require_in_range(asked, math.exp(x))
    raise ConvergenceError("no root of the margin was found")


def _guess(asked: Question) -> float:
    """A little below the capacity of most protocols that end on this support."""
    keep, task = min(getattr(step, "keep", 1.0) for step in asked.steps), asked.task
    dense = dense_capacity(asked.required_margin, task.positive, task.output_rate)
    return max(0.95 * dense * math.sqrt(keep * split_mass(keep)[0]), LIGHTEST)


def _require_in_range(asked: Question, load: float) -> None:
    if load < LIGHTEST:
        raise NoTheory(f"the capacity is below {LIGHTEST:g}, the lightest load that the chain resolves")
    if load > max(HEAVIEST, 4 * _guess(asked)) and asked.task.teacher_density is not None:
        raise Unbounded(f"the teacher's labels are learnt at every load tried, up to alpha = {load:.0f}")
    if load > max(HEAVIEST, 100 * _guess(asked)):
        raise Unbounded(f"the protocol succeeds at every load tried, up to alpha = {load:.0f}")


@lru_cache(maxsize=1024)
def _at_tolerance(asked: Question, tolerance: float, precision: float) -> Capacity:
    """The load at which the error reaches the tolerance.

    A fit that must separate makes the error jump, so each replica brackets a root of its own. Without one,
    the first replica gives the place and the slope, and each later one takes a single Newton step.
    """
    smooth = tolerance and all(step.makes_errors for step in asked.steps if isinstance(step, Train))
    roots: list[float] = []
    slope = 0.0  # −d room/d ln α

    @cache
    def root(size: int, replica: int) -> float:
        nonlocal slope
        room = cache(partial(_room, asked, tolerance, size, replica))
        start = float(np.mean(roots)) if any(roots) else _guess(asked)
        if slope > 0:
            roots.append(start * math.exp(room(start) / slope))
        else:
            roots.append(_bracketed(room, asked, start, 1.02 if roots else 1.5, precision))
            if smooth and roots[-1] and len(roots) == 1:
                slope = _slope(room, roots[-1], tolerance)
        return roots[-1]

    def attempt(size: int, count: int) -> Capacity:
        load, error = mean_and_error(np.array([root(size, replica) for replica in range(count)]))
        error = error + precision * min(load, 1) / 5
        if (excess := error / precision / max(load / CAPACITY_SCALE, 1)) > 1:
            raise Imprecise(excess)
        return Capacity(float(load), float(error))

    return refined(attempt, asked, "the capacity")


def _room(asked: Question, tolerance: float, size: int, replica: int, load: float) -> float:
    """Positive if the protocol succeeds."""
    state, _ = walk(asked, load, size, replica)
    if inseparable(state):
        return -max(tolerance, 0.01)
    if not tolerance:
        return 0.01 if margin_of(state) >= asked.required_margin else -0.01
    if not math.isnan(error := error_share(state, asked.required_margin)):
        return tolerance - error
    if state.task.dominated and state.fits[-1].fields is not None:
        raise NoTheory(ERROR_VARIES)
    return tolerance  # at the edge of separability, where errors only begin


def _slope(room: Callable[[float], float], root: float, tolerance: float) -> float:
    """−d room/d ln α by a secant: wide, against the noise, but not across the bend where errors set in."""
    for width in (0.2, 0.1, 0.05, 0.02, 0.01):
        below, above = room(root * math.exp(-width)), room(root * math.exp(width))
        if below - above < tolerance:
            return (below - above) / (2 * width)
    return 0.0


def _bracketed(
    room: Callable[[float], float], asked: Question, start: float, ratio: float, precision: float
) -> float:
    """The root of `room`, bracketed by growing ratios from `start`. It is 0 if the lightest load fails."""
    low = high = start
    while room(high) > 0:
        low, high, ratio = high, ratio * high, min(ratio**2, 1.5)
        _require_in_range(asked, high)
    while room(low) <= 0:
        low, high, ratio = low / ratio, low, min(ratio**2, 3)
        if low < LIGHTEST:
            return 0.0
    return root_between(room, low, high, xtol=precision * min(high, 1) / 5)
