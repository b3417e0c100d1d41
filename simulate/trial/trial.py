"""One trial: a sequence of patterns, and the states that steps have reached on it."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from simulate.common.arrays import Indices
from simulate.common.outcome import Outcome
from simulate.common.streams import Streams
from simulate.solver import Solution
from simulate.tasks import Task
from simulate.trial.solves import Solves
from simulate.trial.state import State

if TYPE_CHECKING:
    from simulate.steps import Step


class Trial:
    """Runs steps at one load after another. A step that two protocols share is applied once.

    Attributes
    ----------
    tasks
        The task as a function of the number of patterns.
    task, count
        The task in hand, and its number of patterns.
    memo, lasting
        Room for what steps compute once: for the task in hand, and for the whole trial.
    """

    task: Task

    def __init__(self, tasks: Callable[[int], Task], streams: Streams) -> None:
        self.tasks, self.count, self._streams = tasks, -1, streams
        self.memo: dict[Hashable, Any] = {}
        self.lasting: dict[Hashable, Any] = {}
        self._solves = Solves()
        self._earlier: dict[str, int] = {}  # how many earlier steps of the protocol drew for each purpose
        self._drawing: tuple[str, ...] = ()  # the purposes of the step in hand

    def run(self, steps: Iterable["Step"], count: int) -> State:
        """The state after these steps on the first ``count`` patterns. Steps are shared by identity."""
        if count != self.count:
            self.task, self.count = self.tasks(count), count
            size = self.task.patterns.shape[1]
            self.memo = {"start": State(Outcome.MEASURED, np.arange(size), np.zeros(size))}
        memo = self.memo
        state: State = memo["start"]
        earlier: dict[str, int] = {}
        self._earlier = earlier
        for step in steps:
            key = state, id(step)
            if (done := memo.get(key)) is None:
                self._drawing = ()
                after = step.apply(state, self)
                if self._drawing and after is state:  # else a repeat of the step would find this answer
                    after = replace(state)
                done = memo[key] = after, self._drawing, step  # holding the step keeps its id in use
            state, drawn, _ = done
            if state.weights is None:
                break
            for purpose in drawn:
                earlier[purpose] = earlier.get(purpose, 0) + 1
        return state

    def rng(self, purpose: str) -> np.random.Generator:
        """The random stream for a purpose, which is any text.

        It is the same at every load, φ and value of a parameter, unless the purpose names those. A later step
        of the protocol that asks for the same purpose gets other numbers.
        """
        if purpose not in self._drawing:
            self._drawing += (purpose,)
        repeats = self._earlier.get(purpose)
        return self._streams(f"{purpose} again {repeats}" if repeats else purpose)

    def shuffled(self, inputs: Indices, purpose: str) -> Indices:
        """Some inputs in a random order. A purpose has one order of all N, so its masks are nested."""
        if purpose not in self.lasting:
            self.lasting[purpose] = self._streams(purpose).permutation(self.task.size).argsort()
        ranks: Indices = self.lasting[purpose]
        return inputs[ranks[inputs].argsort()]

    def solve(self, support: Indices) -> Solution:
        """The certified max-margin solution of the task in hand, on these inputs."""
        return self._solves.solve(self.task, support)
