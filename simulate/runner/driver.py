"""Running a study into a folder."""

import logging
from contextlib import ExitStack, closing
from pathlib import Path

from simulate.runner.cluster import connect, run_on_cluster
from simulate.runner.local import WorkerLostError, run_locally, workers_that_fit
from simulate.runner.plan import Plan
from simulate.runner.progress import reporting
from simulate.runner.shipping import pack
from simulate.store.coverage import Coverage
from simulate.store.folder import Run, add_record, check_room, new_record, open_run
from simulate.store.lines import appending
from simulate.study import Study, load_study

RESTARTS = 3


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
        Replaces the study's number of trials.
    shard
        ``(I, N)`` computes only the trials whose index is I modulo N.
    scheduler
        The address of a dask.distributed scheduler, to use its workers instead.
    retry
        Also recompute the results that raised or were undecided.
    progress
        Whether to report on standard error.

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
    workers = workers_that_fit(study.grids, jobs) if scheduler is None else 0
    model = study.build()
    packed, record = model if workers == 1 else pack(model), new_record(model.identity, study.grids)
    check_room(out, [record])

    with ExitStack() as stack:
        client = None if scheduler is None else stack.enter_context(connect(scheduler))
        append = stack.enter_context(appending(out))
        for restarts_left in range(RESTARTS, -1, -1):
            plan = Plan(packed, study.grids, Coverage(out, settled=retry), shard)
            add_record(out, record)
            if not plan.trials:
                break
            results = (
                run_on_cluster(plan.batches(), client) if client else run_locally(plan.batches(), workers)
            )
            try:
                with closing(results), reporting(out.name, plan.trials, progress) as advance:
                    for done in results:
                        append(done.lines)
                        plan.learn_from(done)
                        advance(done.trials)
                break
            except WorkerLostError as error:
                if not restarts_left:
                    advice = "The trials stored so far are safe. Check the memory, and any plug-in"
                    raise WorkerLostError(f"{error}, {RESTARTS + 1} times. {advice}") from error
                logging.getLogger(__name__).warning("Restarting the unfinished trials: %s.", error)
    return open_run(out)
