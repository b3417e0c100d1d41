"""Commands that print predictions."""

from pathlib import Path
from typing import Annotated

import typer

import compare
import simulate
from sparse_perceptron.options import Format, FormatOption, numbers
from sparse_perceptron.output import print_table


def predict(
    study: Annotated[Path, typer.Argument(metavar="STUDY.toml")],
    table: Annotated[
        str | None,
        typer.Option(metavar="estimates|capacity", show_default="estimates, if the study has loads"),
    ] = None,
    tolerance: Annotated[float, typer.Option(help="The error fraction allowed in a capacity.")] = 0.0,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw the capacities, as PNG, PDF or SVG.")
    ] = None,
    format: FormatOption = Format.table,
) -> None:
    """Print the theory for a study, without simulating it."""
    loaded = simulate.load_study(study)
    print_table(compare.predict(loaded, table, tolerance), format)
    if plot:
        from compare.figures.style import save_figure

        save_figure(compare.plot_prediction(loaded, tolerance=tolerance), plot)


def theory(
    quantity: Annotated[str | None, typer.Argument(help="Leave it out to list the quantities.")] = None,
    alpha: Annotated[str | None, typer.Option(metavar="A", help="The load P/N.")] = None,
    phi: Annotated[str | None, typer.Option(metavar="F", help="The fraction of weights kept.")] = None,
    p: Annotated[str | None, typer.Option("--p", metavar="P", help="The overlap with the reference.")] = None,
    x: Annotated[str | None, typer.Option("--x", metavar="X", help="The coupling conjugate to p.")] = None,
    n: Annotated[str | None, typer.Option("--n", metavar="N", help="The number of inputs.")] = None,
    rounds: Annotated[str | None, typer.Option(metavar="K", help="Rounds of pruning.")] = None,
    tolerance: Annotated[str | None, typer.Option(metavar="T", help="The error fraction allowed.")] = None,
    learner: Annotated[str | None, typer.Option(metavar="L", help="Such as max-margin or l1.")] = None,
    protocol: Annotated[str | None, typer.Option(metavar="X", help="Whose capacity.")] = None,
    mask: Annotated[str | None, typer.Option(metavar="M", help="magnitude or random.")] = None,
    required_margin: Annotated[str | None, typer.Option(metavar="K", help="The margin to exceed.")] = None,
    positive: Annotated[bool, typer.Option("--positive", help="Hold the weights to w ≥ 0.")] = False,
    output_rate: Annotated[str | None, typer.Option(metavar="F", help="The chance of a label +1.")] = None,
    teacher_density: Annotated[
        str | None, typer.Option(metavar="F", help="The share of a teacher's weights that are not zero.")
    ] = None,
    label_noise: Annotated[
        str | None, typer.Option(metavar="F", help="The chance of a flipped label.")
    ] = None,
    format: FormatOption = Format.table,
) -> None:
    """Print a prediction. Numeric options take a value, a comma list or start:stop:step."""
    from theory import QUANTITIES, table

    if quantity is None:
        for name, entry in QUANTITIES.items():
            print(f"{name:20}{entry.description}")
        return
    numeric = {"alpha": alpha, "phi": phi, "p": p, "x": x, "n": n, "rounds": rounds, "tolerance": tolerance}
    numeric |= {"required_margin": required_margin, "output_rate": output_rate}
    numeric |= {"teacher_density": teacher_density, "label_noise": label_noise}
    named = {"learner": learner, "protocol": protocol, "mask": mask}
    inputs = {
        **{
            name: numbers(text, f"--{name.replace('_', '-')}")
            for name, text in numeric.items()
            if text is not None
        },
        **{
            name: text.lower().replace(" ", "").split(",") for name, text in named.items() if text is not None
        },
    }
    print_table(table(quantity.lower(), positive=positive or None, **inputs), format)
