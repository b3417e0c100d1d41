"""A fingerprint of what a plug-in computes, so that rows from different code are never mixed."""

import hashlib
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np

LIBRARY_FOLDERS = (
    sysconfig.get_path("stdlib"),
    *site.getsitepackages(),
    site.getusersitepackages(),
    str(Path(__file__).parent),
)


def fingerprint(plugin: object) -> str:
    """A hash of the plug-in's bytecode and of the user's functions, classes and values that it refers to.

    Installed libraries count by name only. Comments, layout and the file's location do not count.
    """
    return hashlib.sha256(repr(_describe(plugin, frozenset())).encode()).hexdigest()[:16]


def _describe(value: Any, within: frozenset[int]) -> object:
    if isinstance(value, str | bytes | int | float | complex | NoneType):
        return value
    if id(value) in within:
        return "cycle"
    within |= {id(value)}
    if isinstance(value, set | frozenset):
        return sorted(repr(_describe(item, within)) for item in value)
    return [_describe(part, within) for part in _parts(value)]


def _parts(value: Any) -> list[Any]:
    match value:
        case list() | tuple():
            return list(value)
        case dict():
            return list(value.items())
        case np.ndarray() if not value.dtype.hasobject:
            return [value.shape, value.dtype.str, hashlib.sha256(value.tobytes()).digest()]
        case CodeType():
            return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
        case ModuleType():
            return [_public(value) if _is_users(value.__name__) else value.__name__]
        case FunctionType() if _is_users(value.__module__):
            used = {name: value.__globals__.get(name) for name in _names(value.__code__)}
            closure = [cell.cell_contents for cell in value.__closure__ or ()]
            return [value.__code__, value.__defaults__, value.__kwdefaults__, closure, used]
        case type() if _is_users(value.__module__):
            methods = {name: item for name, item in vars(value).items() if isinstance(item, FunctionType)}
            return [value.__bases__, methods, _public(value)]
        case property():
            return [value.fget]
        case _ if hasattr(value, "__wrapped__"):  # numba functions, cached functions, static methods
            return [value.__wrapped__]
        case FunctionType() | type():
            return [value.__module__, value.__qualname__]
    with suppress(TypeError):  # what cannot be pickled, such as a lock, counts by its type
        state = value.__reduce_ex__(4)
        return [state] if isinstance(state, str) else [[*p] if isinstance(p, Iterator) else p for p in state]
    return [type(value)]


def _public(namespace: object) -> dict[str, Any]:
    return {name: item for name, item in vars(namespace).items() if not name.startswith(("__", "_abc"))}


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _is_users(module: str | None) -> bool:
    if module == "__main__" or module not in sys.modules:
        return True
    file = getattr(sys.modules[module], "__file__", None)
    return file is not None and not file.startswith(LIBRARY_FOLDERS)
