"""The stages of a run with a precision."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from simulate.capacity import is_changed, verdicts
from simulate.capacity.series import Series
from simulate.capacity.target import Target, cost
from simulate.common import rounded_count
from simulate.store.grid import Aim, Grid, Stage, with_defaults
from simulate.store.identity import Description
from simulate.store.points import as_text
from simulate.store.run import open_run

MOST_TRIALS = 10_000_000


def stages(grids: Sequence[Grid], protocols: Mapping[str, Description], folder: Path) -> Iterator[Stage]:
    """Each stage must be stored in the folder before the next is asked for."""
    targets = _targets(grids, protocols)
    while asked := {aim: stage for aim, target in targets.items() if (stage := target.next_stage())}:
        planned = [
            _grid(aim, protocols[aim.protocol], size, loads)
            for aim, stage in asked.items()
            for size, loads in stage.items()
        ]
        yield Stage(tuple(planned), *_outlook([targets[aim] for aim in asked]))
        run = open_run(folder)
        for aim, stage in asked.items():
            target, is_unchanged = targets[aim], "error" in protocols[aim.protocol].observables
            for series in (each for each in target.series if each.size in stage):
                kept = rounded_count(aim.phi, series.size)
                rows = run.rows_of(aim.protocol, series.size, kept, as_text(aim.parameters))
                series.look(verdicts(rows))
                target.has_limit &= not (is_unchanged and is_changed(rows))
    for aim, target in targets.items():
        if reason := target.shortfall:
            name = ", ".join(filter(None, [aim.protocol, f"φ = {aim.phi:g}", as_text(aim.parameters)]))
            logging.getLogger(__name__).warning("The precision is not reached for %s: %s.", name, reason)


def _targets(grids: Sequence[Grid], protocols: Mapping[str, Description]) -> dict[Aim, Target]:
    """A curve that several grids ask for has all their sizes, and the finest of their precisions."""
    asking, fixed = defaultdict(list), defaultdict[tuple[Aim, int], int](int)
    for grid in sorted(grids, key=lambda grid: grid.trials):
        for size in grid.sizes:
            for _, phi, cell in grid.points(size, protocols):
                fixed[Aim(cell.protocol, phi, cell.parameters), size] = grid.trials
        for aim in grid.aims(protocols):
            asking[aim].append(grid)
    targets = {}
    for aim, ours in asking.items():
        most = max(grid.most_trials or MOST_TRIALS for grid in ours)
        sizes = sorted({size for grid in ours for size in grid.sizes})
        series = [Series(size, most, fixed[aim, size]) for size in sizes]
        targets[aim] = Target(min(grid.precision or math.inf for grid in ours), aim.phi, series)
    return targets


def _grid(aim: Aim, protocol: Description, size: int, loads: dict[int, int]) -> Grid:
    values = with_defaults(aim.parameters, protocol)
    axes: dict[str, Any] = {each.key: (values[name],) for name, each in protocol.parameters.items()}
    return Grid(
        trials=max(loads.values()),
        sizes=(size,),
        alphas=tuple(float(f"{count / size:.7g}") for count in sorted(loads)),
        phis=(aim.phi,) * protocol.pruned,
        protocols=(aim.protocol,),
        **axes,
    )


def _outlook(targets: list[Target]) -> tuple[str, float]:
    """A curve whose transition is still sought is expected to need as much work as the others do."""
    known = [target for target in targets if target.foreseen and target.error > 0]
    if not known:
        return "finding the transitions", math.nan
    worst = max(known, key=lambda target: target.error / target.precision)
    now = sum(cost(each.size) * each.pending for target in targets for each in target.series)
    later = sum(
        cost(each.size) * max(target.foreseen.get(each.size, 0) - each.trials, 0)
        for target in known
        for each in target.series
    )
    state = f"error {worst.error:.2g}, to reach {worst.precision:g}"
    sought = f", {len(targets) - len(known)} of {len(targets)} curves without one" * (
        len(known) < len(targets)
    )
    return state + sought, later / now * len(targets) / len(known)
