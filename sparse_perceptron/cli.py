"""The command line."""

import codecs
import io
import signal
import sys
import traceback
import warnings
from types import FrameType

import typer

from sparse_perceptron.commands import analysis, prediction, prune, reproduce, runs
from sparse_perceptron.failure import explain
from sparse_perceptron.spelling import in_ascii

TRACEBACK = "--traceback"
EPILOG = f"With {TRACEBACK}, any command shows where an error arose."

app = typer.Typer(
    help="How many patterns does a perceptron store once its small weights are pruned?",
    epilog=EPILOG,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    reproduce.reproduce,
    runs.run,
    runs.status,
    runs.merge,
    analysis.compare,
    analysis.capacity,
    analysis.plot,
    prediction.predict,
    prediction.theory,
    prune.prune,
):
    app.command(epilog=EPILOG)(command)


def main() -> None:
    """Run a command. Bad input exits 2, and work that cannot be finished exits 1, each with one message."""
    interrupts: list[int] = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        interrupts.append(number)
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, interrupt)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    codecs.register_error("in-ascii", in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.encoding.lower() != "utf-8":
            stream.reconfigure(errors="in-ascii")
    traced = TRACEBACK in sys.argv
    if not traced:
        warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    sys.argv = [argument for argument in sys.argv if argument != TRACEBACK]
    try:
        app()
    except Exception as error:
        if interrupts:  # a library that is interrupted while it loads raises an error of its own
            sys.exit(130)
        if traced:
            traceback.print_exc()
        message, code = explain(error)
        print(f"Error: {message}", file=sys.stderr)
        sys.exit(code)
