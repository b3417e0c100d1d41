"""Files of named arrays: NumPy's, MATLAB's, Octave's text and LIBSVM's."""

import io
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from simulate.common.arrays import Floats
from simulate.userdata.columns import Options, feature_columns, label_column, numbered, titled
from simulate.userdata.dataset import Dataset, dense, from_arrays, real_inputs
from simulate.userdata.unpacking import check_bytes, reading_as


@dataclass(frozen=True)
class ArrayFile:
    """Arrays of which one is a table, with a pattern in each row. Another may hold the labels.

    Attributes
    ----------
    arrays
        The file's arrays, by name.
    first
        The number of the first feature, in a format that numbers them.
    """

    arrays: dict[str, NDArray[Any]]
    first: int | None = None

    def inputs(self, options: Options) -> tuple[Floats, tuple[str, ...]]:
        """The table's features and their names."""
        table, names, _, options = self._parts(options)
        columns = feature_columns(names, None, options)
        return real_inputs(table[:, columns], [names[index] for index in columns])

    def patterns(self, options: Options) -> Dataset:
        """The table's features, with the labels in a vector of their own or else in one of its columns."""
        table, names, vectors, options = self._parts(options)
        label = options.label
        fitting = [name for name in vectors if len(vectors[name]) == len(table)] or list(vectors)
        if label is None and len(fitting) == 1:
            (label,) = fitting
        if isinstance(label, str) and label in vectors:
            column, labels, source = None, vectors[label], f"the array {label!r}"
        elif vectors and not str(label).isdecimal():
            raise ValueError(f"name the array of labels with --label; the file holds {self._listed()}")
        else:
            column = label_column(names, options)
            labels, source = table[:, column], titled(names[column])
        if len(table) != len(labels) == table.shape[1]:
            raise ValueError(f"expected P labels for P rows, not {self._listed()}; is --transpose needed?")
        columns = feature_columns(names, column, options)
        data = from_arrays(table[:, columns], labels, [names[index] for index in columns])
        return replace(data, notes=(f"The labels are in {source}.",))

    def _parts(self, options: Options) -> tuple[NDArray[Any], list[str], dict[str, NDArray[Any]], Options]:
        """The table, its columns' names, the vectors, and the options less the arrays that they ignore."""
        arrays = {name: array for name, array in self.arrays.items() if name not in options.ignore}
        options = replace(options, ignore=[each for each in options.ignore if each not in self.arrays])
        vectors = {name: each.ravel() for name, each in arrays.items() if 1 < each.size == max(each.shape)}
        matrices = [name for name, array in arrays.items() if array.ndim == 2 and array.size > 1]
        tables = [name for name in matrices if name not in vectors]
        if not tables and all(array.ndim <= 2 for array in arrays.values()):
            tables = [name for name in matrices if name != options.label][:1]  # a single feature
        if len(tables) != 1:
            remedy = "; leave the others out with --ignore" if tables else ""
            raise ValueError(f"expected one two-dimensional array of patterns, not: {self._listed()}{remedy}")
        vectors.pop(tables[0], None)
        table = arrays[tables[0]].T if options.transpose else arrays[tables[0]]
        width = table.shape[1]
        names = numbered(width) if self.first is None else [str(self.first + n) for n in range(width)]
        return table, names, vectors, options

    def _listed(self) -> str:
        return ", ".join(f"{name} {array.shape}" for name, array in self.arrays.items()) or "no arrays"


@reading_as("a complete NumPy file of plain arrays (pickles are never loaded)")
def numpy_file(content: bytes) -> ArrayFile:
    """The arrays of ``numpy.save``, ``numpy.savez`` or ``scipy.sparse.save_npz``."""
    if not content.startswith(b"PK"):
        return ArrayFile({"array": np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)})
    with np.load(io.BytesIO(content), allow_pickle=False) as loaded:
        check_bytes(sum(member.file_size for member in loaded.zip.infolist()))
        if {"format", "shape", "data"} <= {*loaded}:
            return ArrayFile({"array": dense(sparse.load_npz(io.BytesIO(content)))})
        return ArrayFile({name: np.asarray(loaded[name]) for name in loaded})


def matlab_file(content: bytes) -> ArrayFile:
    """The variables of a binary ``.mat`` file. The field X of a struct s is called ``s.X``."""
    from scipy.io import loadmat

    with reading_as("a MATLAB file up to version 7, which save('-v7') writes"):
        variables = loadmat(io.BytesIO(content), simplify_cells=True)
    arrays = {}
    for name, value in variables.items():
        if name.startswith("__"):  # the file's header
            continue
        parts = {f"{name}.{key}": value[key] for key in value} if isinstance(value, dict) else {name: value}
        for key, part in parts.items():
            if isinstance(part, np.ndarray) or sparse.issparse(part):
                part = np.char.strip(part) if part.dtype.kind == "U" else part  # MATLAB pads rows of text
                arrays[key] = dense(part[:, None] if part.ndim == 1 else part)
    return ArrayFile(arrays)


@reading_as("Octave's text")
def octave_file(text: str) -> ArrayFile:
    """The full matrices among the variables that Octave's ``save`` wrote as text."""
    arrays = {}
    for name, kind, body in re.findall(r"(?ms)^# name: (\w+)\n# type: ([^\n]+)\n(.*?)(?=^# name: |\Z)", text):
        if re.fullmatch(r"(bool |float |u?int\d+ )?matrix", kind):
            values = np.array(re.sub("#.*", "", body).replace("NA", "nan").split(), float)
            sizes = [int(size) for size in re.findall(r"# \w+: (\d+)", body)]
            if len(sizes) == 2:  # the numbers of rows and columns
                arrays[name] = values.reshape(sizes)
            else:  # the number of dimensions; the shape precedes the values
                shape, values = np.split(values, sizes[:1])
                arrays[name] = values.reshape(shape.astype(int), order="F")
    return ArrayFile(arrays)


@reading_as("LIBSVM's format")
def libsvm_file(text: str) -> ArrayFile:
    """The inputs and labels in LIBSVM's format, whose features are numbered from 0 or from 1."""
    from sklearn.datasets import load_svmlight_file

    inputs, labels = load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)
    first = int(0 not in inputs.indices)
    return ArrayFile({"inputs": dense(inputs[:, first:]), "labels": labels}, first)
