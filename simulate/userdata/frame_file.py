"""Workbooks, Parquet and Feather files, as the text that they would give if saved as CSV."""

import csv
import io
from collections.abc import Callable
from typing import Any

import pandas as pd

from simulate.userdata.dataset import check_size
from simulate.userdata.unpacking import reading_as

# For each suffix, the format's name and the package that pandas needs to read it.
WORKBOOKS = {
    ".xlsx": ("an Excel workbook", "openpyxl"),
    ".xlsm": ("an Excel workbook", "openpyxl"),
    ".xlsb": ("an Excel workbook", "pyxlsb"),
    ".xls": ("an Excel workbook", "xlrd"),
    ".ods": ("an OpenDocument workbook", "odfpy"),
}
COLUMNAR = {
    ".parquet": ("a Parquet file", "pyarrow"),
    ".pq": ("a Parquet file", "pyarrow"),
    ".feather": ("a Feather file", "pyarrow"),
    ".arrow": ("a Feather file", "pyarrow"),
}


def workbook_text(content: bytes, suffix: str) -> tuple[str, str]:
    """The first sheet that is not empty, and its name."""
    sheets = _read(
        pd.read_excel,
        content,
        *WORKBOOKS[suffix],
        sheet_name=None,
        header=None,
        dtype=object,
        na_filter=False,
    )
    for name, sheet in sheets.items():
        if not sheet.empty:
            return sheet.to_csv(sep="\t", header=False, index=False, lineterminator="\n"), name
    raise ValueError("the workbook is empty")


def columnar_text(content: bytes, suffix: str, transpose: bool) -> str:
    """The table under its header. Its index is left out, unless it names the features of a transposed one."""
    kind, package = COLUMNAR[suffix]
    frame = _read(pd.read_parquet if "Parquet" in kind else pd.read_feather, content, kind, package)
    check_size(*frame.shape)
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("float32"), float))  # so that no digit is lost
    index = transpose and not isinstance(frame.index, pd.RangeIndex)
    return str(frame.to_csv(sep="\t", index=index, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n"))


def _read(reader: Callable[..., Any], content: bytes, kind: str, package: str, **options: Any) -> Any:
    with reading_as(kind):
        try:
            return reader(io.BytesIO(content), **options)
        except ImportError as error:
            raise ValueError(f"pandas needs {package} (pip install {package}); or save it as CSV") from error
