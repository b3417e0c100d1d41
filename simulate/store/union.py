"""Merging runs."""

from collections.abc import Iterable
from pathlib import Path

from simulate.common.keys import in_one_line
from simulate.store.covariances import add_covariances, read_covariances
from simulate.store.coverage import Coverage
from simulate.store.identity import common
from simulate.store.lines import NAMED, appending, read_lines, trial_files
from simulate.store.points import point_table
from simulate.store.records import add_records, check_room, common_model, read_records
from simulate.store.rows import read_rows
from simulate.store.run import Run, open_run


def merge(runs: Iterable[str | Path | Run], out: str | Path) -> Run:
    """Add to ``out`` the results of the runs that it lacks.

    Parameters
    ----------
    runs
        Runs of one model, such as the shards of a study. They are left as they are.
    out
        A new folder, or a run of that model, which may be one of ``runs``.

    Raises
    ------
    ValueError
        Before anything is written, if the models differ or two results for one trial conflict.
    """
    sources, out = [open_run(run) for run in runs], Path(out)
    if not sources:
        raise ValueError("there is no run to merge")
    _check_one_model(sources)
    records = [record for source in sources for record in source.records]
    check_room(out, records)
    files = [path for source in sources for path in trial_files(source.folder)]
    protocols = common_model(out, [*records, *read_records(out)]).protocols
    distinct = list({path.resolve(): path for path in files + trial_files(out)}.values())
    read_rows(distinct, protocols, point_table(records[0].grids, protocols))  # which finds any conflict

    for source in sources:
        add_covariances(out, source.model, read_covariances(source.folder, source.model))
    add_records(out, records)
    held: dict[tuple[tuple[str, ...], bytes], list[Coverage]] = {}
    with appending(out) as append:
        for path in files:
            for _, line, text in read_lines(path):
                # A copy with fewer observables, as in format 1, does not stand in for this line.
                kind = tuple(line.get("asked", ())), NAMED if NAMED in text else b""
                if kind not in held:
                    held[kind] = [Coverage(out, settled, *kind) for settled in (False, True)]
                is_new = [coverage.add(line) for coverage in held[kind]]  # a new cell, or a new verdict
                if any(is_new):
                    append(text)
    return open_run(out)


def _check_one_model(sources: list[Run]) -> None:
    """Unless the runs have a model in common, name the first that differs from those before it."""
    try:
        common(source.model for source in sources)
    except ValueError:
        model = sources[0].model
        for source in sources:
            with in_one_line(f"{source.folder} holds a different study from the others"):
                model = source.model.joined(model)
        raise
