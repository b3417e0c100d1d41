"""A model: a study with its plug-ins loaded and its data read, ready to run trials."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import Any

from simulate.common.arrays import Floats
from simulate.common.counts import rounded_count
from simulate.common.streams import stream
from simulate.plugins import Plugin
from simulate.steps import Step
from simulate.store.grid import Cell, Grid, Parameters
from simulate.store.identity import Identity
from simulate.study.protocol import Protocol, unrolled
from simulate.tasks import InputSource, RandomTasks
from simulate.tasks.table import InputTable
from simulate.trial import Trial

USUAL_LOAD = 3  # what the memory and a table must allow for where the study gives no load


@dataclass(frozen=True, eq=False)
class Model:
    """All that a worker needs.

    Attributes
    ----------
    identity, grids
        What a run stores.
    task
        The keys of the task that are not swept.
    observables, asked
        The user's observables, and the names of all the optional ones.
    """

    identity: Identity
    grids: tuple[Grid, ...]
    task: Mapping[str, Any]
    inputs: InputSource
    protocols: Mapping[str, Protocol]
    observables: Mapping[str, Plugin] = field(default_factory=dict)
    asked: tuple[str, ...] = ()
    # What is made once for all trials: tasks, each protocol's steps, those of each cell, and distinct steps.
    _tasks: dict[Parameters, RandomTasks] = field(default_factory=dict, repr=False)
    _made: dict[tuple[str, Parameters], tuple[Step, ...]] = field(default_factory=dict, repr=False)
    _steps: dict[tuple[str, Parameters, int, int], tuple[Step, ...]] = field(default_factory=dict, repr=False)
    _shared: dict[Step, Step] = field(default_factory=dict, repr=False)

    def task_values(self, cell: Cell) -> Parameters:
        """The cell's parameters that belong to the task."""
        return tuple(pair for pair in cell.parameters if pair[0] in self.identity.swept)

    def by_task(self, cells: Iterable[Cell]) -> Iterable[tuple[Parameters, Iterable[Cell]]]:
        """The cells in groups that agree in their `task_values`, and so share a trial."""
        if not self.identity.swept:
            return [((), cells)]
        return groupby(sorted(cells, key=self.task_values), self.task_values)

    def trial(self, size: int, index: int, task_values: Parameters = ()) -> Trial:
        """A trial. Those of one size and index share their random numbers, whatever the task's values."""
        if task_values not in self._tasks:
            self._tasks[task_values] = RandomTasks.model_validate({**self.task, **dict(task_values)})
        rng = partial(stream, self.identity.seed, size, index)
        return Trial(self._tasks[task_values].drawn(self.inputs, size, rng), rng)

    def steps(self, cell: Cell, size: int) -> tuple[Step, ...]:
        """The steps of a cell. Equal steps are one object, which is how a trial sees that they are shared."""
        key = cell.protocol, cell.parameters, cell.kept, size
        if (steps := self._steps.get(key)) is None:
            variant = cell.protocol, cell.parameters
            if variant not in self._made:
                self._made[variant] = self.protocols[cell.protocol].steps(dict(cell.parameters))
            applied = unrolled(self._made[variant], cell.kept / size)
            steps = self._steps[key] = tuple(self._shared.setdefault(step, step) for step in applied)
        return steps

    def matrices(self, grids: Iterable[Grid]) -> dict[int, Floats]:
        """The covariance of the user's own, or of the user's table, at each size of these grids.

        A ValueError says if that cannot serve them.
        """
        own = self.inputs.own_matrix
        if own is None:
            return {}
        spare = int("teacher_density" in (*self.identity.task, *self.identity.swept))  # a row to test on
        matrices = {}
        for grid in grids:
            for size in grid.sizes:
                if isinstance(own, InputTable):
                    own.check(size, rounded_count(max(grid.alphas, default=USUAL_LOAD), size) + spare)
                if size not in matrices:
                    matrices[size] = own.matrix(size)
        return matrices
