"""Running a study into a folder."""

import logging
import math
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from simulate.common.compiling import require_jit
from simulate.common.keys import seconds
from simulate.plugins.shipping import pack
from simulate.runner.batch import Execute
from simulate.runner.checking import checked_identity
from simulate.runner.cluster import connect, run_on_cluster
from simulate.runner.local import WorkerLostError, run_locally
from simulate.runner.memory import room_for, workers_that_fit
from simulate.runner.plan import Plan
from simulate.runner.probes import Prober
from simulate.runner.progress import reporting
from simulate.store.covariances import add_covariances
from simulate.store.coverage import Coverage
from simulate.store.grid import Grid, Stage
from simulate.store.identity import Identity
from simulate.store.lines import appending
from simulate.store.records import add_records, check_room, new_record
from simulate.store.run import Run, open_run
from simulate.study import Study, load_study
from simulate.study.own_inputs import with_digests

RESTARTS = 3
LOG = logging.getLogger(__name__)


class RaisedWarning(RuntimeWarning):
    """Some trials raised an error, and have no result."""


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
        Replaces the study's number of trials. With a ``precision``, it is the most at any size.
    shard
        ``(I, N)`` computes only the trials whose index is I modulo N.
    scheduler
        The address of a dask.distributed scheduler, to use its workers instead.
    retry
        Also recompute the results that raised or were undecided.
    progress
        Whether to report on standard error.
    accept_changed_code
        Vouch that changed plug-ins compute what they did, where that cannot be checked. The run records it.
    budget
        Replaces the study's. When that time is up, the trials under way are finished and no more are begun.

    Raises
    ------
    ValueError
        For bad input, before anything is written.
    WorkerLostError
        If workers die more than three times.

    Warns
    -----
    RaisedWarning
        If a trial raised an error. The run stores that in place of its result.

    Examples
    --------
    >>> study = Study(trials=10, sizes=20, alphas=[0.5, 4], protocols="dense")
    >>> rows = run(study, "results/example", jobs=1, progress=False).rows
    >>> rows.groupby("alpha")["success"].sum().tolist()
    [10, 0]
    """
    require_jit()
    study, out = study if isinstance(study, Study) else load_study(study), Path(out)
    if trials is not None:
        study = study.with_trials(trials)
    if not 0 <= shard[0] < shard[1]:
        raise ValueError(f"shard I/N needs 0 ≤ I < N, since shards count from 0, not {shard[0]}/{shard[1]}")
    if scheduler is not None and jobs is not None:
        raise ValueError("give jobs or a scheduler, not both")
    model = study.build()
    if shard[1] > 1 and any(grid.precision for grid in model.grids):
        raise ValueError(
            "shards cannot share a precision, since each stage needs all the results before it. Use a dask "
            "scheduler, or give each machine its own protocols or phis and merge their folders"
        )
    budget = study.budget if budget is None else seconds(budget)
    deadline = time.monotonic() + (budget or math.inf)
    workers = workers_that_fit(model.grids, model.identity.protocols, jobs) if scheduler is None else 0
    packed = model if workers == 1 else pack(model)

    first_error = ""
    with ExitStack() as stack:
        execute: Execute = partial(run_locally, jobs=workers)
        if scheduler is not None:
            execute = partial(run_on_cluster, client=stack.enter_context(connect(scheduler)))
        identity = checked_identity(Prober(model, packed, execute), out, accept_changed_code)
        append = stack.enter_context(appending(out))
        for stage in _stages(model.grids, identity, out):
            matrices = model.matrices(stage.grids)
            record = new_record(with_digests(identity, matrices), stage.grids)
            check_room(out, [record])
            add_covariances(out, record.model, matrices)
            if scheduler is None and any(grid.adds_sizes for grid in model.grids):
                room = room_for(max(size for grid in stage.grids for size in grid.sizes))
                execute = partial(run_locally, jobs=min(workers, room))
            for restarts_left in range(RESTARTS, -1, -1):
                plan = Plan(packed, record, Coverage(out, retry, model.asked), shard, deadline)
                add_records(out, [record])
                try:
                    _carry_out(plan, execute, append, out.name if progress else None, stage)
                    first_error = first_error or plan.first_error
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
    if first_error:
        warnings.warn(f"{first_error}. simulate.status counts such trials", RaisedWarning, stacklevel=2)
    return open_run(out)


def _stages(grids: tuple[Grid, ...], model: Identity, out: Path) -> Iterator[Stage]:
    """The study's own grids go with the first stage, which is the only one without a precision."""
    if not any(grid.precision for grid in grids):
        yield Stage(grids)
        return
    from simulate.capacity.stages import stages

    for number, stage in enumerate(stages(grids, model, out, room_for)):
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
