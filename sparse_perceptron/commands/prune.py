"""``sparse-perceptron prune``: the capacity question for the user's own patterns."""

from __future__ import annotations

import sys
import textwrap
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from compare.csv_text import as_csv
from simulate.common import replacing
from sparse_perceptron.options import Format, FormatOption, numbers
from sparse_perceptron.output import print_table

if TYPE_CHECKING:
    from simulate.userdata import PruningPath

FILE_HELP = "Delimited text, a workbook, Parquet, ARFF, LIBSVM, .mat, .npy or .npz."
PHI_HELP = "Fractions of weights kept: a value, a comma list or start:stop:step."
MASK_HELP = "magnitude keeps the largest weights; search looks for features that separate, or fit best."


def prune(
    file: Annotated[Path, typer.Argument(metavar="FILE", help=FILE_HELP)],
    phi: Annotated[str | None, typer.Option(help=PHI_HELP, show_default="up to ten, evenly spaced")] = None,
    label: Annotated[
        str | None, typer.Option(help="The label column, by name or number from 1.", show_default="the last")
    ] = None,
    bias: Annotated[bool, typer.Option("--bias", help="Add a bias, which is never pruned.")] = False,
    ignore: Annotated[list[str] | None, typer.Option(help="A column to leave out. May be repeated.")] = None,
    header: Annotated[
        bool | None,
        typer.Option(
            "--header/--no-header", help="Whether the first row names the columns.", show_default=False
        ),
    ] = None,
    decimal: Annotated[
        str | None, typer.Option(help="The decimal mark, '.' or ',', if it is in doubt.")
    ] = None,
    row_labels: Annotated[
        int | None,
        typer.Option(metavar="N", help="How many leading columns label the rows, if it is in doubt."),
    ] = None,
    transpose: Annotated[bool, typer.Option("--transpose", help="The patterns are in columns.")] = False,
    plot: Annotated[Path | None, typer.Option(help="Write a figure to this .png, .pdf or .svg file.")] = None,
    weights: Annotated[Path | None, typer.Option(help="Write the weights to this .csv file.")] = None,
    format: FormatOption = Format.table,
    kept: Annotated[str | None, typer.Option(help="Numbers of features to keep, in place of --phi.")] = None,
    mask: Annotated[str, typer.Option(help=MASK_HELP)] = "magnitude",
    rounds: Annotated[int, typer.Option(help="Prune in this many cuts, and train after each.")] = 1,
    penalty: Annotated[
        float | None, typer.Option("--C", "-C", help="Use a soft margin, with this weight on the loss.")
    ] = None,
    standardise: Annotated[
        bool,
        typer.Option(
            "--standardise/--no-standardise",
            "--standardize/--no-standardize",
            help="Train and rank free of the features' units, or in the file's own.",
        ),
    ] = True,
    cv: Annotated[
        int | None, typer.Option(metavar="FOLDS", help="Cross-validate, with the selection inside each fold.")
    ] = None,
    effort: Annotated[float, typer.Option(help="The work allowed to the search, in proportion.")] = 1.0,
    seed: Annotated[int, typer.Option(help="Of the search and the folds.")] = 0,
) -> None:
    """Prune a perceptron trained on your own labelled patterns."""
    from simulate import userdata

    fractions = None if phi is None else numbers(phi, "--phi")
    counts = None if kept is None else numbers(kept, "--kept")
    if counts and not all(count.is_integer() for count in counts):
        raise ValueError(f"--kept takes whole numbers, not {kept!r}")
    _check_output("--plot", plot, (".png", ".pdf", ".svg"), file)
    _check_output("--weights", weights, (".csv",), file)
    data = userdata.read_patterns(
        file,
        label,
        ignore=ignore or (),
        header=header,
        decimal=decimal,
        row_labels=row_labels,
        transpose=transpose,
    )
    with warnings.catch_warnings(record=True) as caught:
        path = userdata.prune(
            data,
            phi=fractions,
            bias=bias,
            kept=None if counts is None else [*map(int, counts)],
            mask=mask,
            rounds=rounds,
            C=penalty,
            standardise=standardise,
            cv=cv,
            effort=effort,
            seed=seed,
        )
    read = "Read {} patterns of {} features: {} (−) and {} (+).".format(*data.inputs.shape, *data.classes)
    print(read, *data.notes, _verdict(path, bias), sep="\n", file=sys.stderr)
    for message in dict.fromkeys(str(each.message) for each in caught):
        print(f"Warning: {message}", file=sys.stderr)
    if weights:
        with replacing(weights) as draft:
            draft.write_text(as_csv(path.weights), encoding="utf-8")
    if plot:
        _plot(path, plot)
    _print(path, format)


def _plot(path: PruningPath, file: Path) -> None:
    from compare.figures.pruning_path import pruning_figure
    from compare.figures.style import save_figure

    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph")
        save_figure(pruning_figure(path), file)
    glyphs = f"the font lacks characters of some names, so {file} shows boxes; --weights lists the names"
    for message in {glyphs if "Glyph" in str(each.message) else str(each.message) for each in caught}:
        print(f"Warning: {message}", file=sys.stderr)


def _check_output(option: str, output: Path | None, suffixes: tuple[str, ...], file: Path) -> None:
    if output is None:
        return
    if output.exists() and output.samefile(file):
        raise ValueError(f"{option} {output} would overwrite the input file")
    if output.suffix.lower() not in suffixes or output.is_dir():
        raise ValueError(f"{option} takes a file that ends in {' or '.join(suffixes)}, not {output}")
    if not output.parent.is_dir():
        raise ValueError(f"{option} {output}: the folder {output.parent} does not exist")


def _verdict(path: PruningPath, bias: bool) -> str:
    if path.separable:
        return "The patterns are separable."
    state = (
        "The solver could not decide whether the patterns are"
        if path.separable is None
        else "The patterns are not"
    )
    return f"{state} separable, so the weights are soft-margin fits." + ("" if bias else " --bias may help.")


def _print(path: PruningPath, format: Format) -> None:
    if format != Format.table:
        features = ["; ".join(names) for names in path.features]
        print_table(path.table.assign(fewest_weights=path.fewest_weights, features=features), format)
        return
    print_table(path.table, format)
    fewest = path.fewest_weights or ("none" if path.separable is False else "undecided")
    print(f"\nFewest weights that still separate after retraining: {fewest}")
    if "magnitude" in path.table["protocol"].to_numpy():  # every row keeps a start of one list
        print("Kept features, largest weight first:", _listed(max(path.features, key=len)), sep="\n")
        return
    if path.fewest_weights:
        print(_listed(path.ranking.index[: path.fewest_weights]))
        print("A smaller set may exist, also at a count whose row is not separable.")
    for names in path.features:
        print(f"Kept {len(names)}:", _listed(names), sep="\n")


def _listed(names: Collection[str]) -> str:
    return textwrap.fill(", ".join(names), 100, initial_indent="  ", subsequent_indent="  ")
