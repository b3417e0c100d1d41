"""Labelled patterns from a file."""

from collections.abc import Sequence
from pathlib import Path

from simulate.userdata.array_file import read_arrays
from simulate.userdata.dataset import Column, Dataset
from simulate.userdata.text_file import read_text

MOST_BYTES = 256_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


def read_patterns(
    path: str | Path,
    label: Column | None = None,
    *,
    ignore: Sequence[Column] = (),
    header: bool | None = None,
    decimal: str | None = None,
) -> Dataset:
    """Read one pattern per row from delimited UTF-8 text, ``.npy`` or ``.npz``.

    Parameters
    ----------
    path
        A file of at most 256 MB, 30 million numbers and 20,000 columns.
    label
        The column that holds the two classes, by name or by number from 1. The default is the last. In an
        ``.npz`` it may name an array.
    ignore
        Columns that are not features, such as identifiers.
    header
        Whether the first row of a text table names the columns. By default the row's content decides.
    decimal
        The decimal mark in text, ``"."`` or ``","``. By default the numbers decide.

    Returns
    -------
    Dataset

    Raises
    ------
    ValueError
        If the file is damaged or ambiguous. The message names the row or column.
    """
    path = Path(path)
    ignore = [ignore] if isinstance(ignore, str) else ignore
    try:
        if path.suffix.lower() in WORKBOOKS:
            raise ValueError("this is a workbook: save the sheet as CSV UTF-8")
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"the file exceeds the limit of {MOST_BYTES // 10**6} MB")
        if path.suffix.lower() in (".npy", ".npz"):
            return read_arrays(path, label, ignore, MOST_BYTES)
        return read_text(path.read_text(encoding="utf-8-sig"), label, ignore, header, decimal)
    except UnicodeDecodeError as error:
        raise ValueError(f"{path}: this is not UTF-8 text; save it as CSV UTF-8") from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
