"""What is still to be done, in batches."""

import pickle
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from simulate.runner.batch import Batch, Done, new_batch
from simulate.store.coverage import CellSet, Coverage
from simulate.store.grid import Cell
from simulate.store.records import StudyRecord
from simulate.study.model import Model

BATCH_SECONDS = 0.2  # long enough to hide the cost of sending it, short enough to lose


class Plan:
    """The missing trials. All sizes advance together, so that a partial run is a smaller whole one.

    Once `time.monotonic` passes the ``deadline``, it hands out no more, and ``is_cut_short``.
    """

    def __init__(
        self,
        model: Model | bytes,
        record: StudyRecord,
        stored: Coverage,
        shard: tuple[int, int],
        deadline: float,
    ) -> None:
        self._deadline, self.is_cut_short = deadline, False
        self._model, self._record, self._stored, self._shard = model, record, stored, shard
        self.first_error = ""  # that a trial raised
        self._unfinished: dict[tuple[int, int], bytes] = {}
        sizes = sorted({size for grid in record.grids for size in grid.sizes})
        self._totals = {size: sum(1 for _ in self._missing(size)) for size in sizes}
        self._lengths = dict.fromkeys(sizes, 1)
        self.trials = sum(self._totals.values())

    def batches(self) -> Iterator[Batch]:
        queues = {size: self._missing(size) for size in self._totals}
        left = {size: total for size, total in self._totals.items() if total}
        while left:
            if time.monotonic() > self._deadline:
                self.is_cut_short = True
                return
            size = max(left, key=lambda size: left[size] / self._totals[size])
            trials = list(islice(queues[size], self._lengths[size]))
            self._unfinished.update(((size, index), cells) for index, cells in trials)
            yield new_batch(self._model, size, trials)
            left[size] -= len(trials)
            if not left[size]:
                del left[size]

    def learn_from(self, done: Done) -> None:
        """Tick a batch off, and fit later batches of its size to the time that it took."""
        self.first_error = self.first_error or done.error
        for index in done.trials:
            del self._unfinished[done.size, index]
        fitting = int(BATCH_SECONDS * len(done.trials) / max(done.seconds, 1e-6))
        self._lengths[done.size] = max(1, min(fitting, 4 * len(done.trials)))

    def unfinished(self) -> list[Batch]:
        """Each trial that was handed out and has not come back, as a batch of its own."""
        waiting = self._unfinished.copy()  # a thread of the lost workers may still be drawing batches
        return [new_batch(self._model, size, [(index, cells)]) for (size, index), cells in waiting.items()]

    def _missing(self, size: int) -> Iterator[tuple[int, bytes]]:
        grids = [grid for grid in self._record.grids if size in grid.sizes]
        protocols = self._record.model.protocols
        cells_of: dict[range, set[Cell]] = defaultdict(set)
        for grid in grids:
            cells_of[grid.indices].update(point.cell for point in grid.points(size, protocols))

        @lru_cache(maxsize=64)
        def missing(ranges: tuple[range, ...], stored: CellSet) -> bytes:
            return _to_measure(frozenset().union(*(cells_of[each] for each in ranges)), stored)

        share, shares = self._shard
        for index in range(share, max(grid.trials for grid in grids), shares):
            ranges = tuple(each for each in cells_of if index in each)
            if cells := missing(ranges, self._stored.cells(size, index)):
                yield index, cells


def _to_measure(wanted: frozenset[Cell], stored: CellSet) -> bytes:
    """Loads go up and kept counts down, which is the order in which solves can stop early."""
    cells = sorted(
        wanted - stored, key=lambda cell: (cell.patterns, -cell.kept, cell.protocol, cell.parameters)
    )
    return pickle.dumps(cells) if cells else b""
