"""Which cells of which trials are stored, in a few bytes per trial."""

from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

from simulate.common.outcome import NO_VERDICT
from simulate.store.grid import Parameters
from simulate.store.lines import Line, parameters_of, read_lines, trial_files

CellSet = frozenset[tuple[str, int, int, Parameters]]
NONE: CellSet = frozenset()


class Coverage:
    """Trials with the same cells share one set.

    With ``settled``, raised and undecided cells do not count. Nor do those stored without an observable
    that is now ``asked`` for, or in a line that is not ``containing`` these bytes.
    """

    def __init__(
        self, folder: Path, settled: bool = False, asked: Collection[str] = (), containing: bytes = b""
    ) -> None:
        self.results = 0
        self.outcomes: set[int] = set()  # all that were seen
        self._left_out, self._asked = NO_VERDICT if settled else (), set(asked)
        self._stored: dict[int, dict[int, CellSet]] = defaultdict(dict)
        self._shared = lru_cache(maxsize=1024)(lambda cells: cells)
        for path in trial_files(folder):
            for _, line, _ in read_lines(path, containing):
                self.add(line)

    def cells(self, size: int, trial: int) -> CellSet:
        return self._stored[size].get(trial, NONE)

    def add(self, line: Line) -> bool:
        """Count a line in, and say whether it held anything new."""
        if not self._asked.issubset(line.get("asked", ())):
            return False
        before, varied = self.cells(line["n"], line["trial"]), line["parameters"]
        after = before.union(
            (protocol, row[0], row[1], parameters_of(row, line) if varied else ())
            for protocol, rows in line["results"].items()
            for row in rows
            if row[2] not in self._left_out
        )
        self._stored[line["n"]][line["trial"]] = self._shared(after)
        self.results += len(after) - len(before)
        self.outcomes.update(row[2] for rows in line["results"].values() for row in rows)
        return len(after) > len(before)
