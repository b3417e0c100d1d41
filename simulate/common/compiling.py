"""Compiling with numba, with a cache that can save time and cannot change a result.

Left to itself, numba's cache misses a change in a kernel or constant from another file, raises on a full
disk, and runs whatever a damaged file holds. Here each compiled version has files of its own, named after all
that it depends on, and they are used only if their checksum was recorded when they were written.
"""

import ast
import functools
import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite.binding import get_host_cpu_name  # type: ignore[import-untyped]

Function = TypeVar("Function", bound=Callable[..., Any])


def require_jit() -> None:
    """Raise ValueError if numba's compiler is switched off, since the solvers cannot run as plain Python."""
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        raise ValueError("the solvers need numba's compiler, which NUMBA_DISABLE_JIT switches off: unset it")


def cached(**options: Any) -> Callable[[Function], Function]:
    """Like `numba.njit`, with the result cached wherever numba finds a writable folder.

    The function is compiled again when its module changes, or any module of the same package that it imports
    at its top, directly or not.
    """

    def compiled(function: Function) -> Function:
        dispatcher = numba.njit(**options)(function)
        if dispatcher is not function:
            with suppress(OSError):  # there is no source to read
                stamp = _stamp(function.__module__)
                dispatcher.compile = functools.partial(_compile, dispatcher, dispatcher.compile, stamp)
        return cast(Function, dispatcher)

    return compiled


def _compile(dispatcher: Any, by_numba: Callable[[Any], Any], stamp: bytes, signature: Any) -> Any:
    """Load the version of a function for some argument types, or compile and save it."""
    function, name = dispatcher.py_func, dispatcher.py_func.__qualname__
    key = hashlib.sha256(repr((stamp, name, signature, get_host_cpu_name())).encode()).hexdigest()[:20]
    try:
        function.__qualname__ = key  # numba names the files after it
        dispatcher.enable_caching()
    except RuntimeError:  # no folder is writable
        return by_numba(signature)
    finally:
        function.__qualname__ = name
    folder, pattern = Path(dispatcher.stats.cache_path), f"*.{key}-*.nb[ic]"
    for path in folder.glob(pattern):
        with suppress(OSError):  # another process has just removed it
            if not _seal(path).exists():
                path.unlink()
    try:
        result = by_numba(signature)
    except OSError:  # it was compiled, and could not be saved
        return by_numba(signature)
    for path in folder.glob(pattern):
        with suppress(OSError):
            _seal(path).touch()
    return result


def _seal(path: Path) -> Path:
    """The empty file whose presence vouches for this file's contents."""
    return path.with_name(f"{hashlib.sha256(path.read_bytes()).hexdigest()[:32]}.seal")


def _stamp(module: str) -> bytes:
    """A digest of numba's version, the module's source, and that of all it imports from its package."""
    digests, waiting = {}, [module]
    while waiting:
        if (name := waiting.pop()) not in digests:
            digests[name], imported = _read(name)
            waiting += imported
    return hashlib.sha256(repr((numba.__version__, sorted(digests.items()))).encode()).digest()


@functools.cache
def _read(name: str) -> tuple[bytes, list[str]]:
    """The digest of a loaded module's source, and the loaded modules of its package that it imports."""
    module = sys.modules.get(name)
    if module is None or not (path := getattr(module, "__file__", None)):
        raise OSError(f"{name} has no source file")
    source, names = Path(path).read_bytes(), []
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            parent = resolve_name("." * statement.level + (statement.module or ""), module.__package__)
            names += [parent, *(f"{parent}.{alias.name}" for alias in statement.names)]
    package = name.partition(".")[0]
    own = [each for each in names if each.partition(".")[0] == package]
    return hashlib.sha256(source).digest(), [
        each for each in own if hasattr(sys.modules.get(each), "__file__")
    ]
