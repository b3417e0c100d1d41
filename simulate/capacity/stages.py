"""The stages of a run with a precision."""

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from simulate.capacity.difference import difference, limit_of_difference
from simulate.capacity.extrapolation import is_skewed
from simulate.capacity.outcomes import has_limit, outcomes
from simulate.capacity.series import HIGHEST_LOAD, LoadSeries, Sample
from simulate.capacity.target import AIM, Target, cost
from simulate.common import rounded_count
from simulate.store.grid import Aim, Grid, Stage, with_defaults
from simulate.store.identity import Description, Identity
from simulate.store.points import as_text
from simulate.store.run import open_run

MOST_TRIALS = 10_000_000
SPARE_SIZES = (800, 1600, 3200)  # which a grid without sizes of its own may add


def stages(
    grids: Sequence[Grid], model: Identity, folder: Path, fits: Callable[[int], object]
) -> Iterator[Stage]:
    """The grids that reach the precisions of a study, stage by stage.

    A stage depends only on the results of those before it, and never on time, workers or theory. So a run
    that is resumed retraces its stages, and ends with the same numbers.

    Parameters
    ----------
    grids, model
        The study's. Its grids without a precision must be run with the first stage.
    folder
        Where each stage is stored before the next is asked for.
    fits
        Whether the memory allows a size.
    """
    targets = _targets(grids, model, fits)
    pairs = [*_compared(grids, model.protocols, targets)]
    while True:
        asked = {aim: stage for aim, target in targets.items() if (stage := target.next_stage())}
        if not asked:
            tightened = [_tighten(*pair) for pair in pairs]
            if any(tightened):
                continue
            break
        planned = [
            _grid(aim, model.protocols[aim.protocol], size, sample)
            for aim, stage in asked.items()
            for size, samples in stage.items()
            for sample in samples
        ]
        yield Stage(tuple(planned), *_outlook([targets[aim] for aim in asked], planned))
        run = open_run(folder)
        for aim, stage in asked.items():
            target = targets[aim]
            for series in (each for each in target.series if each.size in stage):
                kept = rounded_count(aim.phi, series.size)
                rows = run.rows_of(aim.protocol, series.size, kept, as_text(aim.parameters))
                series.look(outcomes(rows, aim.tolerance))
                target.has_limit &= has_limit(model.protocols[aim.protocol], rows, aim.tolerance)
    for aim, target in targets.items():
        if reason := target.shortfall:
            name = ", ".join(filter(None, [aim.protocol, f"φ = {aim.phi:g}", as_text(aim.parameters)]))
            logging.getLogger(__name__).warning("The precision is not reached for %s: %s.", name, reason)


def _targets(grids: Sequence[Grid], model: Identity, fits: Callable[[int], object]) -> dict[Aim, Target]:
    """A curve that several grids ask for has all their sizes, and the finest of their precisions."""
    asking, fixed = defaultdict(list), defaultdict(list)
    for grid in grids:
        for size in grid.sizes:
            for _, phi, cell in grid.points(size, model.protocols):
                fixed[cell.protocol, phi, cell.parameters, size].append(Sample(cell.patterns, grid.indices))
        for aim in grid.aims(model.protocols):
            asking[aim].append(grid)
    targets = {}
    for aim, ours in asking.items():
        most = max(grid.most_trials or MOST_TRIALS for grid in ours)
        sizes = sorted({size for grid in ours for size in grid.sizes})
        series = [
            LoadSeries(size, most, aim.tolerance, [*fixed[*aim[:3], size]], _highest(model, size))
            for size in sizes
        ]
        spare = SPARE_SIZES if any(grid.adds_sizes for grid in ours) else ()
        targets[aim] = Target(
            precision=min(grid.precision or math.inf for grid in ours),
            phi=aim.phi,
            series=series,
            spare_sizes=[size for size in spare if size > sizes[-1] and fits(size)],
            skewed=is_skewed(model),
            has_limit=not model.data,
        )
    return targets


def _highest(model: Identity, size: int) -> float:
    """The highest load to try. The user's table must keep a row to test on."""
    return min(HIGHEST_LOAD, (model.rows - 1) / size) if model.rows else HIGHEST_LOAD


def _compared(
    grids: Sequence[Grid], protocols: Mapping[str, Description], targets: Mapping[Aim, Target]
) -> Iterator[tuple[Target, Target, float]]:
    """Each curve with its baseline's, and the precision wanted on their difference."""
    for grid in grids:
        aims = [*grid.aims(protocols)]
        for base in (aim for aim in aims if aim.protocol == grid.baseline):
            for aim in (aim for aim in aims if aim.protocol != grid.baseline):
                if grid.precision and _is_same_setting(aim, base, protocols):
                    yield targets[aim], targets[base], grid.precision


def _is_same_setting(one: Aim, other: Aim, protocols: Mapping[str, Description]) -> bool:
    """Whether two curves agree in φ and in each parameter, as far as both protocols have them."""
    ours, theirs = protocols[one.protocol], protocols[other.protocol]
    values, others = with_defaults(one.parameters, ours), with_defaults(other.parameters, theirs)
    same_phi = one.phi == other.phi or not (ours.pruned and theirs.pruned)
    return same_phi and all(values[name] == others[name] for name in values.keys() & others.keys())


def _tighten(one: Target, other: Target, precision: float) -> bool:
    """Ask more of two finished curves if their difference lacks its precision, and say whether it did."""
    error = math.nan
    if one.has_limit and other.has_limit:
        error = limit_of_difference(one.found, other.found, (one.phi, other.phi), one.skewed).error
    if math.isnan(error):
        error = max(
            difference(one.found[size], other.found[size]).stderr
            for size in one.found.keys() & other.found.keys()
        )
    if not error > precision:
        return False
    # Even independent curves need no more than precision/√2 each.
    wanted = [
        min(each.precision, max(AIM * each.error * precision / error, AIM * precision / math.sqrt(2)))
        for each in (one, other)
    ]
    is_tighter = wanted != [one.precision, other.precision]
    one.precision, other.precision = wanted
    return is_tighter


def _grid(aim: Aim, protocol: Description, size: int, sample: Sample) -> Grid:
    values = with_defaults(aim.parameters, protocol)
    axes: dict[str, Any] = {each.key: (values[name],) for name, each in protocol.parameters.items()}
    return Grid(
        first_trial=sample.trials.start,
        trials=sample.trials.stop,
        stride=sample.trials.step,
        sizes=(size,),
        alphas=(float(f"{sample.patterns / size:.7g}"),),
        phis=(aim.phi,) if protocol.pruned else (),
        protocols=(aim.protocol,),
        **axes,
    )


def _outlook(targets: list[Target], planned: list[Grid]) -> tuple[str, float]:
    """How things stand, and the work that will follow the planned grids, in units of theirs."""
    known = [(target.error, target) for target in targets if target.foreseen]
    known = [(error, target) for error, target in known if error > 0]
    if not known:
        return "finding the transitions", math.nan
    error, worst = max(known, key=lambda pair: pair[0] / pair[1].precision)
    state = f"error {error:.2g}, to reach {worst.precision:.2g}"
    if len(known) < len(targets):
        state += f", {len(targets) - len(known)} of {len(targets)} curves without one"
    now = sum(cost(grid.sizes[0]) * len(grid.indices) for grid in planned)
    later = sum(
        cost(each.size) * max(target.foreseen.get(each.size, 0) - each.trials, 0)
        for _, target in known
        for each in target.series
    )
    # A curve whose transition is still sought is expected to need as much work as the others do.
    return state, later / now * len(targets) / len(known)
