"""The command that runs a preset."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sparse_perceptron import presets
from sparse_perceptron.commands.runs import TrialsOption, resumable
from sparse_perceptron.options import JobsOption


def reproduce(
    preset: Annotated[
        str, typer.Option(metavar="|".join(presets.names()), help="The question, and the effort spent on it.")
    ] = "quick",
    out: Annotated[Path | None, typer.Option(metavar="DIR", show_default="results/PRESET")] = None,
    jobs: JobsOption = None,
    trials: TrialsOption = None,
) -> None:
    """Simulate, predict and answer a question, by default: does capacity stay near 2 after pruning?"""
    from sparse_perceptron import reproduction

    with resumable():
        result = reproduction.reproduce(preset, out, jobs=jobs, trials=trials)
    print(result.verdict)
    print(f"\nReport and figures: {result.report}", file=sys.stderr)
