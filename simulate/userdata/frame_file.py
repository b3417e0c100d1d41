"""Workbooks, Parquet and Feather files, as the text that they would give if saved as CSV."""

import csv
import io

import pandas as pd

from simulate.userdata.dataset import check_size
from simulate.userdata.unpacking import reading_as

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET, FEATHER = (".parquet", ".pq"), (".feather", ".arrow")


def workbook_text(content: bytes) -> tuple[str, str]:
    """The first sheet that is not empty, and its name."""
    with reading_as("an Excel workbook or an OpenDocument one"):
        sheets = pd.read_excel(io.BytesIO(content), None, header=None, dtype=object, na_filter=False)
    for name, sheet in sheets.items():
        if not sheet.empty:
            return sheet.to_csv(sep="\t", header=False, index=False, lineterminator="\n"), name
    raise ValueError("the workbook is empty")


def columnar_text(content: bytes, suffix: str, transpose: bool) -> str:
    """The table under its header. Its index is left out, unless it names the features of a transposed one."""
    with reading_as("a Parquet file" if suffix in PARQUET else "a Feather file"):
        frame = (pd.read_parquet if suffix in PARQUET else pd.read_feather)(io.BytesIO(content))
    check_size(*frame.shape)
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("float32"), float))  # so that no digit is lost
    index = transpose and not isinstance(frame.index, pd.RangeIndex)
    return frame.to_csv(sep="\t", index=index, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
