"""Commands that read a run, finished or not."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import compare as analyse
import simulate
from sparse_perceptron.commands.runs import state_completeness
from sparse_perceptron.options import Format, FormatOption, RunArgument, numbers
from sparse_perceptron.output import print_table, print_text
from sparse_perceptron.overview import formatted


class CapacityTable(StrEnum):
    """The tables of `capacity`."""

    sizes = "sizes"
    summary = "summary"


class Comparison(StrEnum):
    """The tables of `compare`."""

    estimates = "estimates"
    rates = "rates"
    paired = "paired"
    differences = "differences"


TABLES = {Comparison.estimates: "estimates", Comparison.rates: "rates", Comparison.paired: "paired_test"}
NEEDED = {
    Comparison.rates: "the protocol rare-event",
    Comparison.paired: "the protocols magnitude and random-direction",
    Comparison.differences: "two protocols that were measured on the same trials",
}


def compare(
    folder: RunArgument,
    table: Annotated[
        Comparison, typer.Option(case_sensitive=False, help="Which comparison.")
    ] = Comparison.estimates,
    format: FormatOption = Format.table,
    first: Annotated[str | None, typer.Option(metavar="PROTOCOL", help="Differences of this one…")] = None,
    second: Annotated[str | None, typer.Option(metavar="PROTOCOL", help="…from this one.")] = None,
) -> None:
    """Print estimates with 95% intervals, beside the theory."""
    run = simulate.open_run(folder)
    if first or second or table == Comparison.differences:
        if table not in (Comparison.estimates, Comparison.differences):
            raise ValueError("--first and --second belong to --table differences")
        table, frame = Comparison.differences, analyse.differences(run, first, second)
    else:
        frame = getattr(analyse, TABLES[table])(run)
    if frame.empty and table in NEEDED:
        raise ValueError(f"{folder} has no results for this table, which needs {NEEDED[table]}")
    print_table(frame, format)
    state_completeness(run)
    if "agreement" in frame and (flagged := (frame["agreement"] == "DISAGREES").sum()):
        print(f"{flagged} estimates disagree with a prediction that is exact at finite N.", file=sys.stderr)


def capacity(
    folder: RunArgument,
    tolerance: Annotated[
        float, typer.Option(help="The error fraction allowed with unchanged weights.")
    ] = 0.0,
    format: FormatOption = Format.table,
    table: Annotated[
        CapacityTable, typer.Option(case_sensitive=False, help="Every size, or the protocols against φ.")
    ] = CapacityTable.sizes,
    phi: Annotated[
        str | None, typer.Option(metavar="F,F", help="The columns of the summary.", show_default="all")
    ] = None,
) -> None:
    """Print each protocol's 50% load at each N, and extrapolate it to N → ∞."""
    run = simulate.open_run(folder)
    if table == CapacityTable.summary:
        frame = analyse.summary(run, None if phi is None else numbers(phi, "--phi"), tolerance)
        if frame.empty:
            raise ValueError(f"{folder} has no capacities to summarise")
        print_text(formatted(frame, format))
        state_completeness(run)
        return
    if phi is not None:
        raise ValueError("--phi belongs to --table summary")
    frame = analyse.capacities(run, tolerance)
    print_table(frame, format)
    state_completeness(run)
    for note in frame["note"].dropna().unique():
        if note.startswith("not extrapolated"):
            print(f"Some rows are {note}.", file=sys.stderr)


def plot(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run, or a folder of figure data.")],
    others: Annotated[list[Path] | None, typer.Argument(metavar="[DIR]...", help="Runs to overlay.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", show_default="DIR/plots")] = None,
    phi: Annotated[float, typer.Option(help="Panels that show one φ take the nearest to this.")] = 0.5,
    label: Annotated[
        list[str] | None,
        typer.Option(help="A run's name in legends, one for each. After math: it may hold $…$."),
    ] = None,
    figure: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Draw this one, or all. Repeatable.",
            show_default="those the run was made for",
        ),
    ] = None,
    columns: Annotated[int | None, typer.Option(min=1, max=2, help="The width in journal columns.")] = None,
) -> None:
    """Draw the figures of runs as PNG and PDF with their data as CSV, or redraw figures from that data."""
    from simulate.store import holds_run

    if not (holds_run(folder) or others or label) and any(folder.glob("*.csv")):
        paths = analyse.redraw(folder, out, names=figure, columns=columns)
    else:
        runs = [simulate.open_run(each) for each in (folder, *(others or ()))]
        out = out or folder / ("overlay" if others else "plots")
        paths = analyse.save_figures(runs, out, phi=phi, labels=label, names=figure, columns=columns)
        for run in runs:
            state_completeness(run)
    for path in paths:
        print(path)
    if not paths:
        figures = " or ".join(figure or ["any figure"])
        print(f"There is nothing to draw: no result in {folder} belongs in {figures}.", file=sys.stderr)
