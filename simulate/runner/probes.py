"""Probes: a few fixed trials that show what the user's code does. They must repeat, and a run stores them."""

import json
import pickle
import platform
import zlib
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

from simulate.common.component import Component
from simulate.common.outcome import NO_VERDICT
from simulate.plugins import Plugin
from simulate.runner.batch import Execute, new_batch
from simulate.runner.local import WorkerLostError
from simulate.store.grid import Cell, Grid
from simulate.store.identity import is_same_result
from simulate.store.lines import HEAD, Line, parameters_of
from simulate.study.model import Model
from simulate.study.protocol import parts

SIZE, LOADS, PHI = 32, (0.125, 0.5), 0.5

Results = dict[Cell, dict[str, float]]
"""The outcome and the values of each cell that has a verdict."""


@dataclass(frozen=True)
class Prober:
    """Has a worker try a model's plug-ins. ``packed`` is the model as it is sent there."""

    model: Model
    packed: Model | bytes
    execute: Execute

    def probes(self, protocol: str) -> dict[str, float]:
        """A protocol's answers at a fixed size or, if its plug-ins do not work there, at the study's least.

        A ValueError says if they do not repeat.
        """
        for size in dict.fromkeys([SIZE, min(self._grid(protocol).sizes, default=SIZE)]):
            cells = self._cells(protocol, size)
            lines = self.measured(size, [(0, cells), (0, cells)])
            if not lines:
                return {}
            first, second = map(results_in, lines)
            if not all(agree(first[cell], second.get(cell, {})) for cell in first):
                raise ValueError(
                    f"{self.names(protocol)} does not repeat: the same trial gave two results. Draw all "
                    "random numbers from the argument rng, and keep no state between calls"
                )
            error = lines[0].get("raised", {}).get(protocol)
            if not error:
                break
        if error and not first:
            self._refuse_a_guess(protocol, error)

        machine = f" on {zlib.crc32(platform.node().encode()):08x}" if self.is_chaotic(protocol) else ""
        return {
            f"{protocol} {size} {cell.patterns} {_text(cell)} {name}{machine}": value
            for cell, found in first.items()
            for name, value in found.items()
        }

    def measured(self, size: int, trials: Sequence[tuple[int, Sequence[Cell]]]) -> list[Line]:
        """The lines of these trials, from one worker. None come if it dies, which the run then looks into."""
        batch = new_batch(self.packed, size, [(index, pickle.dumps(cells)) for index, cells in trials])
        try:
            with closing(self.execute(iter([batch]))) as results:
                return [json.loads(line) for done in results for line in done.lines.splitlines()]
        except WorkerLostError:
            return []

    def places(self, protocol: str) -> set[str]:
        """Where the code is that bears on a protocol's results."""
        everywhere = (
            each for each in self.model.identity.code if each.startswith(("patterns", "observable"))
        )
        return {*self.model.protocols[protocol].uses, *everywhere}

    def names(self, protocol: str) -> str:
        """That code, for a message."""
        return " or ".join(sorted({self.model.identity.code[each].name for each in self.places(protocol)}))

    def is_chaotic(self, protocol: str) -> bool:
        """Whether its results can be compared only on one machine."""
        return any(part.is_chaotic for part in self._parts(protocol))

    def _grid(self, protocol: str) -> Grid:
        return next(grid for grid in self.model.grids if protocol in grid.protocols)

    def _cells(self, protocol: str, size: int) -> list[Cell]:
        """Each load with the first and the last of the protocol's parameters."""
        fixed = {"protocols": (protocol,), "alphas": LOADS, "phis": (PHI,)}
        protocols = self.model.identity.protocols
        cells = [
            point.cell for point in self._grid(protocol).model_copy(update=fixed).points(size, protocols)
        ]
        ends, least = (cells[0].parameters, cells[-1].parameters), int(protocols[protocol].loaded)
        return [cell for cell in cells if cell.parameters in ends and cell.patterns >= least]

    def _parts(self, protocol: str) -> list[Component]:
        return [*parts(self.model.steps(self._cells(protocol, SIZE)[0], SIZE))]

    def _refuse_a_guess(self, protocol: str, error: str) -> None:
        """If every probe raised, a parameter that was filled by its position may be the cause."""
        values = (value for part in self._parts(protocol) for _, value in part)
        for plugin in (*values, *self.model.observables.values()):
            if isinstance(plugin, Plugin) and plugin.by_position:
                argument, parameter = next(iter(plugin.by_position.items()))
                raise ValueError(
                    f"{plugin.name} fails with {error}. By its position, the parameter {parameter} got the "
                    f"argument {argument}: {plugin.role.refusal}"
                )


def results_in(line: Line, *protocols: str) -> Results:
    """Those of some protocols in a line, or by default of all."""
    results, start = {}, len(HEAD) + len(line["parameters"])
    for name in protocols or line["results"]:
        for row in line["results"][name]:
            if row[2] not in NO_VERDICT:
                values = zip(line["values"], row[start:], strict=False)
                found = {key: float(value) for key, value in values if value is not None}
                results[Cell(name, row[0], row[1], parameters_of(row, line))] = {"outcome": row[2]} | found
    return results


def agree(old: Mapping[str, float], new: Mapping[str, float]) -> bool:
    """Either may have observables that the other lacks, but both have weights or neither has."""
    if "outcome" not in new or ("errors" in old) != ("errors" in new):
        return False
    return all(is_same_result(old[key], new[key]) for key in old.keys() & new.keys())


def _text(cell: Cell) -> str:
    return ",".join(f"{name}={value:.12g}" for name, value in cell.parameters)
