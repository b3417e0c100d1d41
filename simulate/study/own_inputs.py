"""A study's keys ``patterns`` and ``covariance``, read."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from simulate import userdata
from simulate.common.arrays import Floats
from simulate.common.keys import in_one_line
from simulate.plugins import Plugin, Role, one_line
from simulate.plugins.loading import Loader, is_own, name_of
from simulate.store.identity import Identity
from simulate.study.data_file import DataFile
from simulate.study.reader import Reader
from simulate.study.setup import Setup
from simulate.tasks import InputSource
from simulate.tasks.covariance import Covariance
from simulate.tasks.table import InputTable

ENSEMBLE = Role("a pattern ensemble", ("rng", "size"), least=2)
SHAPING = ("input_rate", "input_spread", "input_correlation")


def study_inputs(setup: Setup, reader: Reader, load: Loader) -> InputSource:
    """The source of the inputs. A ValueError says if the keys contradict each other."""
    given = [key for key in SHAPING if np.any(setup.task.get(key) or 0)]
    is_table = not isinstance(setup.patterns, str) and not is_own(setup.patterns)
    is_gaussian = isinstance(setup.patterns, str) and setup.patterns == "gaussian"
    if setup.covariance is not None and (given or is_table):
        other = given[0] if given else "patterns"
        raise ValueError(f"{other} and covariance both say what the inputs are: give one of them")
    if (is_table and given) or ("input_rate" in given and not is_gaussian):
        raise ValueError(f"{given[0]} and patterns both say what the inputs are: give one of them")

    if is_table:
        with in_one_line("patterns"):
            return InputSource(InputTable.of(*_data(setup.patterns)))
    covariance = None if setup.covariance is None else _covariance(setup.covariance, load)
    if not is_own(setup.patterns):
        return InputSource(setup.patterns, covariance)
    ensemble = reader.plugin(Plugin(setup.patterns, ENSEMBLE), {}, "patterns").made({})
    return InputSource(partial(_rows, ensemble), covariance)


def digest(array: Floats) -> str:
    """A short hash of the shape and the numbers, to seven digits."""
    rounded = np.ascontiguousarray(array, "<f4") + np.float32(0)  # which turns −0 into 0
    return hashlib.sha256(repr(array.shape).encode() + rounded.tobytes()).hexdigest()[:16]


def with_digests(identity: Identity, matrices: Mapping[int, Floats]) -> Identity:
    """The identity of a model whose inputs have these covariances, by size."""
    return identity.model_copy(
        update={"covariances": {size: digest(each) for size, each in matrices.items()}}
    )


def _covariance(given: Any, load: Loader) -> Covariance:
    if is_own(given):
        return Covariance(name_of(given), partial(_matrix, load(given)))
    with in_one_line("covariance"):
        return Covariance(*_data(given))


def _data(given: Any) -> tuple[str, Floats]:
    """The name and the numbers of a file or an array."""
    if isinstance(given, DataFile):
        return given.file.name, given.read()
    return "python:array", userdata.read_inputs(given)[0]


def _rows(ensemble: Plugin, rng: np.random.Generator, size: int) -> Iterable[Any]:
    rows: Iterable[Any] = ensemble({"rng": lambda: rng, "size": lambda: size})
    return rows


def _matrix(function: Callable[[int], Any], size: int) -> Any:
    try:
        matrix, again = np.array(function(size)), function(size)
    except Exception as error:
        raise ValueError(f"must be a function of the size, and fails with {one_line(error)}") from error
    if matrix.dtype.kind == "f" and not np.array_equal(matrix, again, equal_nan=True):
        raise ValueError("gives another matrix at each call: seed its random numbers")
    return matrix
