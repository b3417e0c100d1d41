"""Commands that make and manage runs."""

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

import simulate
from sparse_perceptron.options import Format, FormatOption, JobsOption, RunArgument
from sparse_perceptron.output import print_table

OutOption = Annotated[Path, typer.Option(metavar="DIR", help="The folder to store the run in.")]
TrialsOption = Annotated[int | None, typer.Option(help="Replaces the number of trials in the study.")]


def run(
    study: Annotated[Path, typer.Argument(metavar="STUDY.toml")],
    out: OutOption,
    jobs: JobsOption = None,
    trials: TrialsOption = None,
    shard: Annotated[
        str, typer.Option(metavar="I/N", help="Compute only share I of N, counting from 0.")
    ] = "0/1",
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="A dask scheduler to use.")] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Recompute results that raised.")] = False,
    accept_changed_code: Annotated[
        bool, typer.Option("--accept-changed-code", help="Vouch for changed code that cannot be checked.")
    ] = False,
    budget: Annotated[
        str | None, typer.Option(metavar="TIME", help="Stop after this long, such as 90s, 20min or 2h.")
    ] = None,
) -> None:
    """Run a study. Repeating the command resumes or extends the run."""
    from simulate.store import closing_summary

    share = re.fullmatch(r"(\d+)/(\d+)", shard.strip())
    if share is None:
        raise ValueError(f"--shard takes I/N, such as 0/4, not {shard!r}")
    with resumable():
        part = int(share[1]), int(share[2])
        stored = simulate.run(
            study,
            out,
            jobs=jobs,
            trials=trials,
            shard=part,
            scheduler=scheduler,
            retry=retry,
            accept_changed_code=accept_changed_code,
            budget=budget,
        )
    summary, barren = closing_summary(stored)
    print(summary, file=sys.stderr)
    if barren:
        raise RuntimeError(
            f"nothing was measured for {', '.join(barren)}. After a fix, --retry recomputes what raised"
        )


def status(folder: RunArgument, format: FormatOption = Format.table) -> None:
    """Show how complete a run is, and what went wrong in it."""
    stored = simulate.open_run(folder)
    print_table(simulate.status(stored), format)
    state_completeness(stored)


def merge(folders: Annotated[list[Path], typer.Argument(metavar="DIR...")], out: OutOption) -> None:
    """Unite runs of one model, such as shards."""
    state_completeness(simulate.merge(folders, out))


def state_completeness(stored: "simulate.Run") -> None:
    from simulate.store import summary

    print(summary(stored), file=sys.stderr)


@contextmanager
def resumable() -> Iterator[None]:
    """Turn an interrupt into one message and exit code 130."""
    try:
        with warnings.catch_warnings(action="ignore", category=simulate.RaisedWarning):  # the summary tells
            yield
    except KeyboardInterrupt:
        print("Interrupted. Finished trials are stored; the same command resumes.", file=sys.stderr)
        raise typer.Exit(130) from None
