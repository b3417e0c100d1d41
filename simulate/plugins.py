"""Finding the user's learners, pruning rules and ensembles."""

import importlib
import inspect
import runpy
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

PLUGIN_MODULE = "<plug-in>"  # not importable, so that its code travels to the workers by value


def load_plugin(reference: str) -> Any:
    """The object named by ``file.py:name`` or ``module:name``. This runs the file."""
    source, _, name = reference.rpartition(":")
    if source.endswith(".py") and not Path(source).is_file():
        raise ValueError(f"the plug-in file {source} does not exist")
    try:
        namespace = _run_file(source) if source.endswith(".py") else vars(importlib.import_module(source))
    except (Exception, SystemExit) as error:
        raise ValueError(f"loading {source} failed with {one_line(error)}") from error
    if name not in namespace:
        raise ValueError(f"{source} defines no {name!r}")
    return namespace[name]


def one_line(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


def plugin_name(plugin: Any) -> str:
    """A name for people to read. It has a colon, which no built-in name has, and no folder."""
    if isinstance(plugin, str):
        return Path(plugin).name
    return f"python:{getattr(plugin, '__name__', type(plugin).__name__)}"


def with_arguments(function: Any, role: str, names: tuple[str, ...], least: int) -> Callable[..., Any]:
    """A function of all the named arguments, from one that may leave out those after the first ``least``."""
    if callable(function):
        signature = inspect.signature(function)
        counts = [count for count in range(least, len(names) + 1) if _accepts(signature, count)]
        # An optional parameter is filled only if it has the expected name.
        declared = [*signature.parameters, *[""] * len(names)]
        named = [count for count in counts if declared[count - 1] == names[count - 1]]
        if counts:
            return partial(_call_with_first, function, max([counts[0], *named]))
    raise ValueError(f"{role} must be a function of ({', '.join(names)})")


def _accepts(signature: inspect.Signature, count: int) -> bool:
    try:
        signature.bind(*range(count))
    except TypeError:
        return False
    return True


def _call_with_first(function: Callable[..., Any], count: int, *arguments: Any) -> Any:
    return function(*arguments[:count])


def _run_file(path: str) -> dict[str, Any]:
    folder = str(Path(path).resolve().parent)
    if folder not in sys.path:
        sys.path.append(folder)  # so that it can import the files beside it, as a script can
    return runpy.run_path(path, run_name=PLUGIN_MODULE)
