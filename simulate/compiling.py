"""Compiling with numba, from any install."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def cached(**options: Any) -> Callable[[Function], Function]:
    """Like `numba.njit`, with the result cached wherever numba finds a writable folder."""

    def compiled(function: Function) -> Function:
        try:
            return cast(Function, numba.njit(cache=True, **options)(function))
        except RuntimeError:  # neither the package nor the home folder is writable
            return cast(Function, numba.njit(**options)(function))

    return compiled
