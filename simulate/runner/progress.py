"""Progress and the time left: a bar on a terminal, a line that changes in a notebook, and lines in a log."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from importlib import import_module

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

LOG_SECONDS, NOTEBOOK_SECONDS = 30, 0.5


@contextmanager
def reporting(name: str, total: int, shown: bool, beyond: float = 0.0) -> Iterator[Callable[[int], None]]:
    """A function to call with each number of finished trials.

    ``beyond`` is the work that will follow these trials, in units of theirs, or NaN if that is not known.
    """
    console = Console(stderr=True, quiet=not shown, markup=False, highlight=False)
    has_bar = console.is_terminal and not console.is_jupyter
    starting, pause = f"{name}: starting {total:,} trials", float(LOG_SECONDS)
    write: Callable[[str], None] = partial(console.print, soft_wrap=True)
    if shown and console.is_jupyter:
        write, pause = _notebook_line(starting), NOTEBOOK_SECONDS
    start = written = time.monotonic()
    done = 0
    text = TextColumn("{task.description}", markup=False)
    with Progress(BarColumn(20), text, console=console, disable=not has_bar) as bar:
        task = bar.add_task(starting, total=total)

        def advance(trials: int) -> None:
            nonlocal done, written
            done += trials
            now = time.monotonic()
            state = f"{name}: {done:,}/{total:,} trials in {timedelta(seconds=round(now - start))}"
            if math.isfinite(left := (now - start) * ((1 + beyond) * total / done - 1)):
                state += f", ETA {timedelta(seconds=round(left))}"
            bar.update(task, completed=done, description=state)
            if not has_bar and (done == total or now - written > pause):
                write(state)
                written = now

        yield advance


def _notebook_line(text: str) -> Callable[[str], None]:
    """Show a line, and give the function that rewrites it. A notebook's kernel brings IPython with it."""
    display = import_module("IPython.display").display
    line = display({"text/plain": text}, raw=True, display_id=True)
    return lambda state: line.update({"text/plain": state}, raw=True)
