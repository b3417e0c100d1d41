"""Labelled patterns, and the checks that they pass wherever they come from."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from simulate.common.arrays import Floats
from simulate.userdata.columns import numbered, titled
from simulate.userdata.row_labels import CERTAIN

MOST_NUMBERS = 30_000_000
MOST_FEATURES = 200_000


@dataclass(frozen=True)
class Dataset:
    """Patterns of two classes.

    Attributes
    ----------
    inputs
        P × N, one pattern per row.
    signs
        −1 for the patterns of ``classes[0]`` and +1 for those of ``classes[1]``.
    features
        The names of the N columns of ``inputs``.
    classes
        The two labels, in ascending order, whatever their letter case.
    notes
        What the reader took for a title, a header, an index and the labels, in words.
    """

    inputs: Floats
    signs: Floats
    features: tuple[str, ...]
    classes: tuple[str, str]
    notes: tuple[str, ...] = ()


def from_arrays(inputs: Any, labels: Any, features: Sequence[str] | None = None) -> Dataset:
    """Check P × N inputs and their P labels, which may stand in a column."""
    check_labels(inputs, labels)
    values, names = real_inputs(inputs, features)
    labels = np.asarray(labels)
    if labels.shape not in ((len(values),), (len(values), 1)):
        raise ValueError(f"expected P × N inputs and P labels, not shapes {values.shape} and {labels.shape}")
    places = [f"row {row + 1}" for row in range(len(labels))]
    signs, classes = two_classes(labels.ravel(), places, "the label column")
    return Dataset(values, signs, names, classes)


def real_inputs(inputs: Any, features: Sequence[str] | None = None) -> tuple[Floats, tuple[str, ...]]:
    """P × N finite numbers and the names of their columns, by default those of a data frame."""
    values = np.asarray(dense(inputs))
    if values.ndim != 2 or not values.size:
        raise ValueError(f"expected P × N inputs, not the shape {values.shape}")
    check_size(*values.shape)
    names = tuple(map(str, features or _column_names(inputs) or numbered(values.shape[1])))
    for name in filter(CERTAIN.fullmatch, names):
        warnings.warn(f"the column {name!r} labels the rows, and is used as a feature", stacklevel=5)
    if values.dtype.kind not in "biufO":
        raise ValueError(f"the inputs must be real numbers, not {values.dtype}")
    if values.dtype.kind == "O":
        values = pd.DataFrame(values).apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan)
    values = np.array(values, float)
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        raise ValueError(
            f"row {row + 1}, {titled(names[column])}: the value is missing or not a finite number"
        )
    return values, names


def _column_names(inputs: Any) -> list[Any]:
    is_arrow = hasattr(type(inputs), "column_names")  # whose `columns` are the data
    return list(inputs.column_names if is_arrow else getattr(inputs, "columns", []))


def dense(inputs: Any) -> Any:
    """The inputs, as a full array if they were sparse. Masked values are refused."""
    _refuse_masked(inputs, "value")
    if sparse.issparse(inputs):
        check_size(inputs.shape[0], inputs.shape[-1])
        return inputs.toarray()
    return inputs


def check_labels(inputs: Any, labels: Any, sample_weight: Any = None) -> None:
    """Refuse what a conversion to arrays would hide: masks, differing indexes, labels among the inputs."""
    _refuse_masked(labels, "label")
    _refuse_masked(sample_weight, "sample weight")
    given = {"inputs": inputs, "labels": labels, "sample_weight": sample_weight}
    indexes = {name: each.index for name, each in given.items() if isinstance(each, pd.Series | pd.DataFrame)}
    for (first, index), (second, other) in pairwise(indexes.items()):
        if len(index) == len(other) and not index.equals(other):
            raise ValueError(
                f"the indexes of {first} and {second} differ: pair them by index with "
                f"{second}.loc[{first}.index], or by position with {second}.to_numpy()"
            )
    if isinstance(inputs, pd.DataFrame) and isinstance(labels, pd.Series | pd.DataFrame):
        for name, column in pd.DataFrame(labels).items():
            if isinstance(name, str) and name in inputs and column.equals(inputs[name]):
                raise ValueError(f"the labels are among the inputs: use inputs.drop(columns={name!r})")


def _refuse_masked(values: Any, what: str) -> None:
    if np.ma.isMaskedArray(values) and np.ma.is_masked(values):
        place = ", column ".join(map(str, np.argwhere(values.mask)[0] + 1))
        raise ValueError(f"row {place}: the {what} is missing (masked)")


def two_classes(labels: ArrayLike, places: Sequence[str], column: str) -> tuple[Floats, tuple[str, str]]:
    """Each label as ±1, and the two classes. Messages point at one of the ``places`` and at ``column``."""
    series = pd.Series([v.decode() if isinstance(v, bytes) else v for v in np.asarray(labels).tolist()])
    if series.isna().any():
        raise ValueError(f"{places[int(series.isna().argmax())]}, {column}: the label is missing")
    counts = series.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    shown = {value: f"{value:.15g}" if isinstance(value, float) else str(value) for value in counts.index}
    common = list(shown.values())
    if len(common) == 1:
        raise ValueError(f"{column} holds only one class, {common[0]!r}, and two are needed")
    if len(common) > 2:
        place = places[int((series == counts.index[2]).argmax())]
        raise ValueError(
            f"{place}, {column}: {common[2]!r} is a third class beside {common[0]!r} and {common[1]!r} "
            f"({len(common)} in all); if the labels are in another column, name it with --label"
        )
    low, high = sorted(shown, key=lambda v: (v.casefold(), v) if isinstance(v, str) else ("", v))
    return np.where(series == high, 1.0, -1.0), (shown[low], shown[high])


def check_size(rows: int, columns: int) -> None:
    """Refuse a table that is too large, before it is built."""
    if rows * columns > MOST_NUMBERS or columns > MOST_FEATURES:
        raise ValueError(
            f"{rows:,} rows of {columns:,} columns exceed the limit of {MOST_NUMBERS:,} numbers "
            f"and {MOST_FEATURES:,} columns"
        )
