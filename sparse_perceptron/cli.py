"""The command line."""

import signal
import sys
from types import FrameType

import typer

from sparse_perceptron.commands import analysis, prediction, prune, runs

app = typer.Typer(
    help="How many patterns does a perceptron store once its small weights are pruned?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    runs.reproduce,
    runs.run,
    runs.status,
    runs.merge,
    analysis.compare,
    analysis.capacity,
    analysis.plot,
    prediction.theory,
    prune.prune,
):
    app.command()(command)


def main() -> None:
    """Run a command. Bad input exits 2, and work that cannot be finished exits 1, each with one message."""
    signal.signal(signal.SIGTERM, _interrupt)
    try:
        app()
    except (ValueError, OSError, RuntimeError) as error:
        named = isinstance(error, OSError) and error.filename and error.strerror
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and named else error
        print(f"Error: {cause}", file=sys.stderr)
        sys.exit(1 if isinstance(error, RuntimeError) else 2)


def _interrupt(number: int, frame: FrameType | None) -> None:
    raise KeyboardInterrupt
