"""Finding the object that a study names."""

import hashlib
import importlib
import inspect
import re
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any


class Loader:
    """Gives the object behind ``file.py:name`` or ``module:name``. It runs each file once."""

    def __init__(self) -> None:
        self._modules: dict[str, ModuleType] = {}

    def __call__(self, reference: Any) -> Any:
        if not isinstance(reference, str):
            return reference
        source, _, name = reference.rpartition(":")
        if source.endswith(".py") and not Path(source).is_file():
            raise ValueError(f"the plug-in file {source} does not exist")
        if source not in self._modules:
            load = _run_file if source.endswith(".py") else importlib.import_module
            try:
                self._modules[source] = load(source)
            except (Exception, SystemExit) as error:
                raise ValueError(f"loading {source} failed with {one_line(error)}") from error
        if not hasattr(self._modules[source], name):
            raise ValueError(f"{source} defines no {name!r}")
        return getattr(self._modules[source], name)


def is_own(choice: Any) -> bool:
    """Whether a study's value stands for the user's code: as a reference, or as the object itself."""
    return ":" in choice if isinstance(choice, str) else callable(choice) or hasattr(choice, "fit")


def name_of(source: Any) -> str:
    """A plug-in's name for people to read. It has a colon, which no built-in name has, and no folder."""
    if isinstance(source, str):
        return Path(source).name
    return f"python:{getattr(source, '__name__', type(source).__name__)}"


def source_hash(reference: Any, code: Any) -> str:
    """A hash of the plug-in's file, or else of its source as far as Python knows it."""
    if isinstance(reference, str) and (file := reference.rpartition(":")[0]).endswith(".py"):
        text = Path(file).read_bytes()
    else:
        text = re.sub(" at 0x[0-9a-f]+", "", repr(code)).encode()  # which shows what a partial has bound
        with suppress(OSError, TypeError):
            text += inspect.getsource(code).encode()
    return hashlib.sha256(text).hexdigest()[:16]


def one_line(error: BaseException) -> str:
    """The type and the message of an error, without line breaks."""
    return " ".join(f"{type(error).__name__}: {error}".split())


def _run_file(file: str) -> ModuleType:
    """The file as it is now, as a module with the same name in every process, as numba's cache needs."""
    path = Path(file).resolve()
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # so that it can import the files beside it, as a script can
    module = ModuleType(f"plug_in_{zlib.crc32(bytes(path)):08x}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module
