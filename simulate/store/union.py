"""Merging runs."""

from collections.abc import Iterable
from pathlib import Path

from simulate.store.coverage import Coverage
from simulate.store.folder import Run, add_record, check_room, open_run
from simulate.store.lines import LINE, appending, read_lines, trial_files
from simulate.store.rows import read_rows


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
    model = sources[0].model
    for source in sources:
        try:
            model = source.model.joined(model)
        except ValueError as error:
            raise ValueError(f"{source.folder} holds a different study from the others: {error}") from error
    records = [record for source in sources for record in source.records]
    check_room(out, records)
    files = [path for source in sources for path in trial_files(source.folder)]
    read_rows(list({path.resolve(): path for path in files + trial_files(out)}.values()))

    for record in records:
        add_record(out, record)
    stored, settled = Coverage(out), Coverage(out, settled=True)
    with appending(out) as append:
        for path in files:
            for _, line in read_lines(path):
                if stored.add(line) | settled.add(line):
                    append(LINE.dump_json(line) + b"\n")
    return open_run(out)
