"""Measuring cells of one trial, as a line for the store."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from simulate.common.outcome import Outcome
from simulate.observables import BIN_WIDTH, Readings, histogram, readings
from simulate.plugins import one_line
from simulate.solver import UndecidedError
from simulate.store.grid import Cell
from simulate.store.lines import Line, Row
from simulate.study.model import Model
from simulate.trial import State, Trial

LEARNER_FAILURE = Outcome.LEARNER_FAILURE
LONGEST_MESSAGE = 500
HISTOGRAM_TRIALS = 100  # the first ones of each size
HISTOGRAM_LOAD = 0.5  # unless the study asks for the distribution, only the cell nearest to this has one


def measure_cell(model: Model, trial: Trial, size: int, cell: Cell) -> tuple[State, Readings]:
    """The last state of a cell's protocol, and what is read off it."""
    state = trial.run(model.steps(cell, size), cell.patterns)
    required = dict(cell.parameters).get("required_margin", 0.0) if cell.parameters else 0.0
    found = readings(state, trial.task, required, model.observables)
    if state.outcome is LEARNER_FAILURE and found.get("errors") == 0:  # a later step removed its errors
        state = replace(state, outcome=Outcome.MEASURED)
    return state, found


def measure(model: Model, size: int, index: int, cells: Sequence[Cell]) -> Line:
    """Measure each cell. One that raises is stored as such, and does not stop the others."""
    parameters = sorted({name for cell in cells for name, _ in cell.parameters})
    results: dict[str, list[Row]] = defaultdict(list)
    line = Line(n=size, trial=index, parameters=parameters, values=[], results=results)
    values: dict[str, Any] = {}  # the names of the line's values, in order
    drawn = _with_histograms(model, size, index, cells)
    for task_values, sharing in model.by_task(cells):
        trial: Trial | None = None
        for cell in sharing:
            rows = results[cell.protocol]
            try:
                trial = trial or model.trial(size, index, task_values)
                state, found = measure_cell(model, trial, size, cell)
                outcome = state.outcome
                if drawn and cell in drawn and state.weights is not None:
                    entry = cell.protocol, len(rows), BIN_WIDTH, *histogram(state.weights)
                    line.setdefault("histograms", []).append(entry)
            except UndecidedError:
                outcome, found = Outcome.UNDECIDED, {}
            except (Exception, SystemExit) as error:
                _pass_on_interrupt(error)
                message = one_line(error)[:LONGEST_MESSAGE].encode(errors="replace").decode()
                line.setdefault("raised", {}).setdefault(cell.protocol, message)
                outcome, found = Outcome.RAISED, {}
                trial = None  # an ensemble that raised has ended
            row: list[Any] = [cell.patterns, cell.kept, int(outcome)]
            if parameters:
                row += map(dict(cell.parameters).get, parameters)
            if found:
                values.update(found)
                for name in values:
                    value = found.get(name)
                    # Eight digits are kept, so that the rounding of a warm start does not reach the store.
                    row.append(float(f"{value:.8g}") if value and type(value) is not int else value)
            while row[-1] is None:
                row.pop()
            rows.append(tuple(row))
    line["values"] = [*values]
    if model.asked:
        line["asked"] = [*model.asked]
    return line


def _with_histograms(model: Model, size: int, index: int, cells: Sequence[Cell]) -> set[Cell]:
    if index >= HISTOGRAM_TRIALS:
        return set()
    if "distribution" in model.asked:
        return set(cells)
    protocols = model.identity.protocols
    first = min({cell.protocol for cell in cells}, key=lambda name: (protocols[name].rank, name))
    ours = (cell for cell in cells if cell.protocol == first)
    return {min(ours, key=lambda cell: abs(cell.patterns - HISTOGRAM_LOAD * size))}


def _pass_on_interrupt(error: BaseException | None) -> None:
    """numba reports Ctrl-C during a compiled call as a SystemError, which is no fault of the trial."""
    while error is not None:
        if isinstance(error, KeyboardInterrupt):
            raise error
        error = error.__cause__ or error.__context__
