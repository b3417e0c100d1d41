"""Running a study into a folder."""

import logging
import math
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from simulate.common.keys import seconds
from simulate.plugins.shipping import pack
from simulate.runner.batch import Batch, Done
from simulate.runner.cluster import connect, run_on_cluster
from simulate.runner.local import WorkerLostError, run_locally
from simulate.runner.memory import room_for, workers_that_fit
from simulate.runner.plan import Plan
from simulate.runner.progress import reporting
from simulate.store.coverage import Coverage
from simulate.store.grid import Grid, Stage
from simulate.store.identity import Description
from simulate.store.lines import appending
from simulate.store.records import add_records, check_room, holds_run, new_record
from simulate.store.run import Run, open_run
from simulate.study import Study, load_study

Execute = Callable[[Iterator[Batch]], Generator[Done]]
RESTARTS = 3
LOG = logging.getLogger(__name__)


def run(
    study: Study | str | Path,
    out: str | Path,
    *,
    jobs: int | None = None,
    trials: int | None = None,
    shard: tuple[int, int] = (0, 1),
    scheduler: str | None = None,
    retry: bool = False,
    progress: bool = True,
    accept_changed_code: bool = False,
    budget: float | str | None = None,
) -> Run:
    """Compute the results of a study that a folder lacks, and store them as they arrive.

    Parameters
    ----------
    study
        A study, or its TOML file.
    out
        A new folder, or one that holds a run of the same model.
    jobs
        Local worker processes; all cores by default. Results do not depend on it.
    trials
        Replaces the study's number of trials. With a ``precision``, it is the most at any load.
    shard
        ``(I, N)`` computes only the trials whose index is I modulo N.
    scheduler
        The address of a dask.distributed scheduler, to use its workers instead.
    retry
        Also recompute the results that raised or were undecided.
    progress
        Whether to report on standard error.
    accept_changed_code
        Vouch that the plug-ins compute what they did, although their code has changed. The run records that.
    budget
        Replaces the study's. When that time is up, the trials under way are finished and no more are begun.

    Raises
    ------
    ValueError
        For bad input, before anything is written.
    WorkerLostError
        If workers die more than three times.
    """
    study, out = study if isinstance(study, Study) else load_study(study), Path(out)
    if trials is not None:
        study = study.with_trials(trials)
    if not 0 <= shard[0] < shard[1]:
        raise ValueError(f"shard I/N needs 0 ≤ I < N, since shards count from 0, not {shard[0]}/{shard[1]}")
    if scheduler is not None and jobs is not None:
        raise ValueError("give jobs or a scheduler, not both")
    if shard[1] > 1 and any(grid.precision for grid in study.grids):
        raise ValueError(
            "shards cannot share a precision, since each stage needs all the results before it. Use a dask "
            "scheduler, or give each machine its own protocols or phis and merge their folders"
        )
    budget = study.budget if budget is None else seconds(budget)
    deadline = time.monotonic() + (budget or math.inf)
    model = study.build()
    identity = model.identity
    if accept_changed_code and holds_run(out):
        identity = identity.accepting(open_run(out).model)
    record = new_record(identity, study.grids)
    workers = workers_that_fit(record.grids, identity.protocols, jobs) if scheduler is None else 0
    packed = model if workers == 1 else pack(model)
    check_room(out, [record])

    with ExitStack() as stack:
        execute: Execute = partial(run_locally, jobs=workers)
        if scheduler is not None:
            execute = partial(run_on_cluster, client=stack.enter_context(connect(scheduler)))
        append = stack.enter_context(appending(out))
        for stage in _stages(study.grids, identity.protocols, out):
            record = new_record(identity, stage.grids)
            if scheduler is None and any(grid.adds_sizes for grid in study.grids):
                room = room_for(max(size for grid in stage.grids for size in grid.sizes))
                execute = partial(run_locally, jobs=min(workers, room))
            for restarts_left in range(RESTARTS, -1, -1):
                plan = Plan(packed, record, Coverage(out, retry, model.asked), shard, deadline)
                add_records(out, [record])
                try:
                    _carry_out(plan, execute, append, out.name if progress else None, stage)
                    break
                except WorkerLostError as error:
                    if not restarts_left:
                        culprit = _culprit(plan, execute, append)
                        advice = "The trials stored so far are safe. Check the memory, and any plug-in"
                        raise WorkerLostError(f"{error}, {RESTARTS + 1} times. {culprit}{advice}") from error
                    LOG.warning("Restarting the unfinished trials: %s.", error)
            if plan.is_cut_short:
                state = f" ({stage.state})" if stage.state else ""
                LOG.warning(
                    "The budget ended before the run did%s. The same command goes on from here.", state
                )
                break
    return open_run(out)


def _stages(grids: tuple[Grid, ...], protocols: Mapping[str, Description], out: Path) -> Iterator[Stage]:
    """The study's own grids go with the first stage, which is the only one without a precision."""
    if not any(grid.precision for grid in grids):
        yield Stage(grids)
        return
    from simulate.capacity.stages import stages

    for number, stage in enumerate(stages(grids, protocols, out)):
        yield stage if number else stage._replace(grids=grids + stage.grids)


def _carry_out(
    plan: Plan, execute: Execute, append: Callable[[bytes], None], name: str | None, stage: Stage
) -> None:
    if plan.trials:
        title = ", ".join(filter(None, [name, stage.state]))
        with (
            closing(execute(plan.batches())) as results,
            reporting(title, plan.trials, name is not None, stage.beyond) as advance,
        ):
            for done in results:
                append(done.lines)
                plan.learn_from(done)
                advance(len(done.trials))


def _culprit(plan: Plan, execute: Execute, append: Callable[[bytes], None]) -> str:
    """Run each unfinished trial alone, and name the first that kills its worker."""
    for batch in plan.unfinished():
        try:
            for done in execute(iter([batch])):
                append(done.lines)
        except WorkerLostError:
            return f"Run alone, trial {batch.trials[0][0]} at N={batch.size} kills its worker. "
    return ""
