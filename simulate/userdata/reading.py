"""Patterns from a file, with their labels or without."""

import io
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from simulate.common.arrays import Floats
from simulate.userdata.arff import arff_table
from simulate.userdata.array_file import ArrayFile, libsvm_file, matlab_file, numpy_file, octave_file
from simulate.userdata.columns import Column, Options, refuse_labels_as_inputs
from simulate.userdata.dataset import Dataset, real_inputs
from simulate.userdata.frame_file import FEATHER, PARQUET, WORKBOOKS, columnar_text, workbook_text
from simulate.userdata.layout import find_table
from simulate.userdata.text_table import TextTable
from simulate.userdata.unpacking import unpacked

NOT_READ = {
    ".zst": "compressed with Zstandard: unpack it first, with zstd -d",
    ".7z": "a 7-Zip archive: unpack it first",
    ".numbers": "a Numbers workbook: export it as CSV",
    **dict.fromkeys((".h5", ".hdf5"), "an HDF5 file: save its arrays with numpy.savez"),
    **dict.fromkeys((".rds", ".rda", ".rdata"), "an R data file: save the table with write.csv"),
    **dict.fromkeys((".pkl", ".pickle"), "a pickle, which is never loaded: save the table as CSV or .npz"),
}
# These formats have no fixed suffix, so a line near the top tells them apart.
ARFF = re.compile(r"(?im)^\s*@relation\s")
OCTAVE = re.compile(r"(?m)^# name: \w+\n# type: ")
LIBSVM = re.compile(r"(?m)^[-+.\de]+[ \t]+(qid|\d+):[-+.\deE]+[ \t]*(\d+:|#|$)")


def read_patterns(
    path: str | Path,
    label: Column | None = None,
    *,
    ignore: Sequence[Column] = (),
    header: bool | None = None,
    decimal: str | None = None,
    row_labels: int | None = None,
    transpose: bool = False,
) -> Dataset:
    """Read labelled patterns, one per row.

    The file may be delimited UTF-8 text, ARFF, LIBSVM, Octave text, ``.npy``, ``.npz`` or ``.mat``. It may be
    a workbook, Parquet or Feather if pandas has the package that reads it.

    Parameters
    ----------
    path
        A file of at most 256 MB, 30 million numbers and 200,000 columns. It may be compressed.
    label
        The column that holds the two classes, by name or by number from 1. The default is the last. In a
        file of several arrays it may name one.
    ignore
        Columns that are not features, such as identifiers, or arrays that are not needed.
    header
        Whether the first row of a text table names the columns. By default the row's content decides.
    decimal
        The decimal mark in text, ``"."`` or ``","``. By default the numbers decide.
    row_labels
        How many leading columns label the rows. By default their headings and content decide.
    transpose
        Whether the file holds a pattern in each column, as tables with genes in rows do. The other options
        then refer to the transposed table.

    Returns
    -------
    Dataset

    Raises
    ------
    ValueError
        If the file is damaged or ambiguous. The message names the row or column.

    Examples
    --------
    >>> data = read_patterns("examples/patterns.csv")
    >>> data.inputs.shape, data.features[:2]
    ((40, 20), ('x1', 'x2'))
    """
    options = Options(label, ignore, header, decimal, row_labels, transpose)
    with _naming(path):
        return _opened(Path(path), options).patterns(options)


def read_inputs(source: Any, **options: Any) -> tuple[Floats, tuple[str, ...]]:
    """Read a table without labels, one pattern per row. The values are returned as they are.

    Parameters
    ----------
    source
        The path of a file in any format of `read_patterns`, or an array, a sparse matrix or a data frame.
        Labels that a file keeps apart from its table are left out. A column named ``label``, ``class`` or
        ``target`` is refused, and so is one of two values with a name such as ``y`` or ``outcome``.
    **options
        For a file, ``ignore``, ``header``, ``decimal``, ``row_labels`` and ``transpose``, as in
        `read_patterns`.

    Returns
    -------
    inputs : numpy.ndarray
        P × N finite numbers, in a new array.
    names : tuple of str
        The names of the N columns.

    Examples
    --------
    >>> inputs, names = read_inputs("examples/patterns.csv", ignore=["label"])
    >>> inputs.shape, names[-1]
    ((40, 20), 'x20')
    """
    if isinstance(source, str | os.PathLike):
        unlabelled = Options(**options, label=None, labelled=False)
        with _naming(source):
            inputs, names = _opened(Path(source), unlabelled).inputs(unlabelled)
            refuse_labels_as_inputs(inputs, names)
            return inputs, names
    if options:
        raise ValueError(f"{', '.join(options)} can be given only with a file")
    inputs, names = real_inputs(source)
    refuse_labels_as_inputs(inputs, names)
    return inputs, names


@contextmanager
def _naming(path: object) -> Iterator[None]:
    """Begin the message of bad input with the file's name."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise ValueError(f"{path}: this is not UTF-8 text; save it as CSV UTF-8") from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def _opened(path: Path, options: Options) -> ArrayFile | TextTable:
    """The file's content, read by the format that its suffix or its first lines show."""
    content, suffix = unpacked(path)
    if suffix in NOT_READ:
        raise ValueError(f"this is {NOT_READ[suffix]}")
    if suffix in (".npy", ".npz"):
        return numpy_file(content)
    if suffix == ".mat" and b"\0" in content[:128]:  # Octave and MATLAB also write text under this suffix
        return matlab_file(content)
    if suffix in PARQUET + FEATHER:
        text = columnar_text(content, suffix, options.transpose)
        header = options.header if options.transpose else True
        return find_table(text, replace(options, header=header))
    if suffix in WORKBOOKS:
        text, sheet = workbook_text(content)
        table = find_table(text, options)
        return replace(table, notes=[f"The sheet {sheet!r} is read.", *table.notes])
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    if OCTAVE.search(text, 0, 10_000):
        return octave_file(text)
    if LIBSVM.search(text, 0, 10_000):
        return libsvm_file(text)
    if ARFF.search(text, 0, 100_000):
        if options.transpose:
            raise ValueError("an ARFF file has a pattern in each row, so --transpose does not apply")
        return arff_table(text)
    return find_table(text, options)
