"""Which cells of which trials are stored, in a few bytes per trial."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from simulate.cells import Outcome
from simulate.store.lines import Line, read_lines, trial_files

Cells = frozenset[tuple[str, int, int, float]]
NONE: Cells = frozenset()


class Coverage:
    """Trials with the same cells share one set. With ``settled``, raised and undecided cells do not count."""

    def __init__(self, folder: Path, settled: bool = False) -> None:
        self.results = 0
        self.outcomes: set[int] = set()  # all that were seen
        self._left_out = (Outcome.RAISED, Outcome.UNDECIDED) if settled else ()
        self._stored: dict[int, dict[int, Cells]] = defaultdict(dict)
        self._shared = lru_cache(maxsize=1024)(lambda cells: cells)
        for path in trial_files(folder):
            for _, line in read_lines(path):
                self.add(line)

    def cells(self, size: int, trial: int) -> Cells:
        return self._stored[size].get(trial, NONE)

    def add(self, line: Line) -> bool:
        """Count a line in, and say whether it held anything new."""
        before = self.cells(line["n"], line["trial"])
        after = before.union(
            (protocol, *row[:3])
            for protocol, rows in line["results"].items()
            for row in rows
            if row[3] not in self._left_out
        )
        self._stored[line["n"]][line["trial"]] = self._shared(after)
        self.results += len(after) - len(before)
        self.outcomes.update(row[3] for rows in line["results"].values() for row in rows)
        return len(after) > len(before)
