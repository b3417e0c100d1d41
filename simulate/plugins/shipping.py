"""Sending a model to other processes."""

import io
import sys
import sysconfig
from collections.abc import Callable
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from typing import Any

import cloudpickle

CACHED_FUNCTION = type(lru_cache(len))
LIBRARY_FOLDERS = (
    Path(sysconfig.get_path("stdlib")),
    *(Path(__file__).parents[2] / package for package in ("simulate", "theory", "compare")),
)


def pack(model: object) -> bytes:
    """The model with the user's code by value, so that every worker runs the code that was checked.

    A worker that imported it instead could find no file, a newer one, or an older module in its memory.
    """
    file = io.BytesIO()
    with ExitStack() as stack:
        for name in {*filter(_is_users, list(sys.modules))} - cloudpickle.list_registry_pickle_by_value():
            module = sys.modules[name]
            if getattr(module, "__name__", None) == name:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            _Pickler(file).dump(model)
        except Exception as error:
            raise ValueError(f"a plug-in cannot be sent to the workers: {error}. Use one job") from error
    return file.getvalue()


def _is_users(module: str | None) -> bool:
    """Whether the module of this name is the user's own code, and not an installed library."""
    if module == "__main__" or module not in sys.modules:
        return True
    file = getattr(sys.modules[module], "__dict__", {}).get("__file__")
    if file is None or not file.endswith(".py") or "site-packages" in file or "dist-packages" in file:
        return False
    return not any(Path(file).is_relative_to(folder) for folder in LIBRARY_FOLDERS)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if type(value) is CACHED_FUNCTION and _is_users(value.__module__):  # pickle sends only its name
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)
