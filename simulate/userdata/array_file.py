"""Labelled patterns from NumPy's files."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from simulate.userdata.dataset import Column, Dataset, feature_columns, find_column, from_arrays, numbered

Arrays = dict[str, NDArray[Any]]


def read_arrays(path: Path, label: Column | None, ignore: Sequence[Column], most_bytes: int) -> Dataset:
    """Read one table with a label column, or one table and a vector of labels."""
    arrays = _load(path, most_bytes)
    vectors = {name: array.ravel() for name, array in arrays.items() if array.shape[1:] in ((), (1,))}
    tables = [array for name, array in arrays.items() if array.ndim == 2 and name not in vectors]
    tables = tables or [vectors.pop(name) for name in list(vectors) if arrays[name].ndim == 2][:1]
    held = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
    if len(tables) != 1 or not tables[0].size:
        raise ValueError(f"expected one two-dimensional array with a pattern in each row, not: {held}")
    table = tables[0].reshape(len(tables[0]), -1)
    names = numbered(table.shape[1])
    if label is None and len(vectors) == 1:
        (label,) = vectors
    if isinstance(label, str) and label in vectors:
        column, labels = None, vectors[label]
    elif vectors and not str(label).isdecimal():
        raise ValueError(f"name the array of labels with --label; the file holds {held}")
    else:
        column = find_column(len(names) if label is None else label, names)
        labels = table[:, column]
    columns = feature_columns(names, column, ignore)
    return from_arrays(table[:, columns], labels, [names[index] for index in columns])


def _load(path: Path, most_bytes: int) -> Arrays:
    try:
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"array": loaded}
        with loaded:
            if sum(member.file_size for member in loaded.zip.infolist()) <= most_bytes:
                return {name: np.asarray(loaded[name]) for name in loaded}
    except (ValueError, EOFError, BadZipFile, zlib.error) as error:
        raise ValueError(
            "this is not a complete NumPy file of plain arrays (pickles and object arrays are never loaded)"
        ) from error
    raise ValueError(f"unpacked, the file exceeds the limit of {most_bytes // 10**6} MB")
