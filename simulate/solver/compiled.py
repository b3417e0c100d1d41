"""How the solver's loops are compiled, and the arrays they work on.

Compiled code counts no references and so allocates nothing: Python hands it every array.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numpy.typing import NDArray

from simulate.common.compiling import Function, cached

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Indices = NDArray[np.int64]

integer = cast(Callable[[int], int], np.int64)  # a bare literal would have its callees compiled twice

EPSILON = float(np.finfo(np.float64).eps)
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract"},
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def entry(function: Function) -> Function:
    """Compile a function that Python calls."""
    return cached(nogil=True, **_OPTIONS)(function)


def kernel(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, **_OPTIONS}
    return cast(Function, numba.njit(**options)(function))


def summing_kernel(function: Function) -> Function:
    """The same, for a function whose sums may be taken in any order."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, **_OPTIONS, "fastmath": {"contract", "reassoc"}}
    return cast(Function, numba.njit(**options)(function))
