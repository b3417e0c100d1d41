"""Solutions of the saddle-point equations, and the places where they cease to exist or to be stable."""

import math
from collections.abc import Callable

from theory.fields import Fields
from theory.potential.equations import Candidate
from theory.potential.response import HardResponse, response
from theory.roots import newton, rising_root, root_between

# A line through the (α, p) plane: a real coordinate → (reference, overlap). Solutions appear as it grows.
Path = Callable[[float], tuple[Fields, float]]

REACH = 30.0  # of the coordinate
LARGEST_PULL = 22.0  # in asinh B; it is reached only far below the edge


class Solver:
    """Brackets one unknown at a time. It remembers the last pull, which is a good start for the next."""

    def __init__(self) -> None:
        self.last, self.slope = 0.5, 0.0

    def solve(self, fields: Fields, overlap: float) -> Candidate:
        """The solution at an overlap above the edge."""
        states = {}

        def mismatch(thermal: float) -> float:
            states[thermal] = self.balance(fields, overlap, response(thermal))
            return states[thermal].norm_mismatch

        return states[root_between(mismatch, 0, 1, xtol=1e-12)]

    def edge(self, path: Path, start: float) -> float:
        """The coordinate at which solutions appear."""

        def room(x: float) -> float:
            return -math.log1p(self.balance(*path(x), HardResponse()).norm_mismatch)

        return rising_root(room, start, 0.5, limits=(-REACH, REACH), xtol=1e-10)

    def stability(self, path: Path, edge: float, guess: float) -> float | None:
        """The coordinate above which the replicon is below 1, or None if it is so from the edge on.

        `guess` is used only if it is well above the edge.
        """
        at_edge = self.balance(*path(edge), HardResponse())
        if at_edge.replicon <= 1:
            return None

        def mismatches(pull: float, width: float, x: float) -> list[float]:
            fields, overlap = path(min(max(x, -REACH), REACH))
            state = Candidate(
                fields, overlap, response(min(width**2, 1)), math.sinh(min(abs(pull), LARGEST_PULL))
            )
            return [state.pull_mismatch, state.norm_mismatch, state.replicon - 1]

        if guess > edge + 0.6:
            start = [math.asinh(self.balance(*path(guess), response(0.12)).pull), math.sqrt(0.12), guess]
        else:
            width = 3 * (at_edge.replicon - 1)
            start = [math.asinh(at_edge.pull), width, edge + width**2]
        if (root := newton(mismatches, start)) is not None:
            return root[2]
        return rising_root(
            lambda x: 1 - (self.solve(*path(x)) if x > edge else at_edge).replicon,
            max(guess, edge + 0.1),
            0.5,
            limits=(edge, REACH),
            xtol=1e-8,
        )

    def balance(self, fields: Fields, overlap: float, response: HardResponse) -> Candidate:
        """The state whose pull solves the first equation, by secant steps or else by bracketing."""

        def state(pull: float) -> Candidate:
            return Candidate(fields, overlap, response, math.sinh(pull))

        pull, slope, trial = self.last, self.slope, state(self.last)
        for _ in range(8):
            step = -trial.pull_mismatch / slope if slope < 0 else 1e-3
            if abs(step) < 1e-10:
                self.last, self.slope = pull, slope
                return trial
            step = min(max(step, -1), 1)
            pull, previous, trial = pull + step, trial, state(pull + step)
            slope = (trial.pull_mismatch - previous.pull_mismatch) / step
        if state(LARGEST_PULL).pull_mismatch > 0:
            return state(LARGEST_PULL)
        self.last = rising_root(
            lambda x: -state(x).pull_mismatch, self.last, limits=(-1, LARGEST_PULL), xtol=1e-10
        )
        self.slope = 0.0
        return state(self.last)
