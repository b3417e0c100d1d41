"""How the search's loops are compiled. The order of their sums is left open, so that they run on vectors."""

from typing import Any

from simulate.common.compiling import Function, cached

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc"},
    "no_cfunc_wrapper": True,
}


def compiled(function: Function) -> Function:
    """Compile a function that allocates nothing: Python hands it every array."""
    return cached(_nrt=False, **_OPTIONS)(function)


def allocating(function: Function) -> Function:
    """Compile a function that makes its own arrays."""
    return cached(**_OPTIONS)(function)
