"""The union of trial files, as a table."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from simulate.common.outcome import NO_VERDICT, Outcome
from simulate.store.identity import Description
from simulate.store.lines import HEAD, Row, read_lines
from simulate.store.points import CELL, with_parameter_columns

ORIGIN = ("protocol", "n", "trial", "file", "line")
WHOLE = dict.fromkeys([*ORIGIN, *HEAD], "int32")
VALUES = ("errors", "margin", "overlap", "value", "control")
DERIVED = ("success", "error", "rate", "threshold")  # observables that those values give
CHUNK = 50_000

Messages = dict[tuple[int, int, int], str]


def read_rows(
    files: Sequence[Path], protocols: Mapping[str, Description], points: pd.DataFrame
) -> pd.DataFrame:
    """Every stored result, once. Copies that differ by more than rounding raise a ValueError."""
    observables = (name for each in protocols.values() for name in each.observables if name not in DERIVED)
    values = [*dict.fromkeys([*VALUES, *observables])]
    messages: Messages = {}
    rows = pd.concat(_chunks(files, protocols, values, messages), ignore_index=True)
    parameters = sorted(set(rows.columns) - {*WHOLE, *values})
    rows[parameters] = rows[parameters].fillna(-np.inf)  # at their default
    cell = ["protocol", "n", "patterns", "kept", *parameters]
    rows = _union(rows, [*cell, "trial"], values, files)

    starts = np.flatnonzero(~_repeats(rows, cell))
    cells = _named(rows.take(starts), parameters, protocols, points)
    lengths = np.diff(starts, append=len(rows))
    cells = cells.take(np.repeat(np.arange(len(starts)), lengths)).set_axis(rows.index)
    raised = rows.loc[rows["outcome"] == Outcome.RAISED, ["file", "line", "protocol"]]
    said = [messages.get(place, "") for place in raised.itertuples(index=False, name=None)]
    judged = np.array(["success" in each.observables for each in protocols.values()])[rows["protocol"]]
    columns = {
        **{name: cells.pop(name) for name in ("protocol", "n", "patterns", "kept")},
        "trial": rows["trial"],
        "outcome": pd.Categorical.from_codes(
            rows["outcome"], pd.Index([outcome.label for outcome in Outcome])
        ),
        **{name: rows[name] for name in VALUES},
        "message": pd.Series(said, index=raised.index, dtype=object).reindex(rows.index),
        "success": pd.arrays.BooleanArray(
            rows["errors"].to_numpy() == 0, ~judged | np.isin(rows["outcome"], NO_VERDICT)
        ),
    }
    return pd.DataFrame(columns | dict(cells.items()) | {name: rows[name] for name in values}, copy=False)


def _chunks(
    files: Sequence[Path], protocols: Mapping[str, Description], values: list[str], messages: Messages
) -> Iterator[pd.DataFrame]:
    """Tables of the rows whose lines name the same columns."""
    codes = {protocol: code for code, protocol in enumerate(protocols)}
    known = {*values, *(name for each in protocols.values() for name in each.parameters)}
    batches: dict[tuple[str, ...], tuple[list[tuple[int, ...]], list[Row]]] = defaultdict(lambda: ([], []))
    yield _table(values, [], [])
    for file, path in enumerate(files):
        for number, line, _ in read_lines(path):
            names = (*line["parameters"], *line["values"])
            if unknown := line["results"].keys() - codes.keys():
                raise ValueError(f"{path}, line {number} has the unknown protocol {min(unknown)!r}")
            if not known.issuperset(names):
                raise ValueError(f"{path}, line {number} has the unknown key {min({*names} - known)!r}")
            origins, rows = batches[names]
            for protocol, results in line["results"].items():
                origins.append((codes[protocol], line["n"], line["trial"], file, number, len(results)))
                rows += results
                if protocol in line.get("raised", ()):
                    messages[file, number, codes[protocol]] = line["raised"][protocol]
            if len(rows) >= CHUNK:
                yield _table(names, *batches.pop(names))
    for names, batch in batches.items():
        yield _table(names, *batch)


def _table(names: Sequence[str], origins: list[tuple[int, ...]], rows: list[Row]) -> pd.DataFrame:
    heads = np.array(origins, dtype=np.int32).reshape(-1, len(ORIGIN) + 1)
    lengths = np.fromiter(map(len, rows), int, len(rows))
    numbers = np.full((len(rows), len(HEAD) + len(names)), np.nan)
    numbers[np.arange(numbers.shape[1]) < lengths[:, None]] = np.array(
        [*chain.from_iterable(rows)], dtype=float
    )
    columns = [
        *np.repeat(heads[:, :-1].T, heads[:, -1], axis=1),
        *numbers[:, :3].T.astype("int32"),
        *numbers[:, 3:].T,
    ]
    return pd.DataFrame(dict(zip([*ORIGIN, *HEAD, *names], columns, strict=True)))


def _union(rows: pd.DataFrame, key: list[str], values: list[str], files: Sequence[Path]) -> pd.DataFrame:
    """Collapse copies. One with a verdict replaces one without, and they lend each other missing values."""
    rank = rows["outcome"].where(rows["outcome"].isin(NO_VERDICT), 0)
    rows = rows.take(np.lexsort([rank, *(rows[name] for name in reversed(key))])).reset_index(drop=True)
    copy = _repeats(rows, key)
    if not copy.any():
        return rows
    later = np.flatnonzero(copy & ~rows["outcome"].isin(NO_VERDICT))
    first = np.flatnonzero(~copy)[np.cumsum(~copy)[later] - 1]
    for name in ("outcome", *values):
        column = rows[name].to_numpy().copy()
        known = ~np.isnan(column[later])
        lent = known & np.isnan(column[first])
        column[first[lent]] = column[later[lent]]
        clashes = np.flatnonzero(known & ~np.isclose(column[later], column[first], rtol=1e-6, atol=1e-8))
        rows[name] = column
        if clashes.size:
            pair = rows.iloc[[first[clashes[0]], later[clashes[0]]]].to_dict("records")
            places = " and ".join(
                f"{row[name]:g} in {files[row['file']]}, line {row['line']}" for row in pair
            )
            raise ValueError(
                f"conflicting results for trial {pair[0]['trial']} at N={pair[0]['n']}: {name} is {places}"
            )
    return rows.take(np.flatnonzero(~copy)).reset_index(drop=True)


def _repeats(rows: pd.DataFrame, key: list[str]) -> np.ndarray:
    """The rows that have the key of the row before."""
    same = np.arange(len(rows)) > 0
    for name in key:
        column = rows[name].to_numpy()
        same[1:] &= column[1:] == column[:-1]
    return same


def _named(
    cells: pd.DataFrame, parameters: list[str], protocols: Mapping[str, Description], points: pd.DataFrame
) -> pd.DataFrame:
    """The columns that describe each of these cells."""
    given = [
        tuple(pair for pair in zip(parameters, row, strict=True) if pair[1] > -np.inf)
        for row in cells[parameters].to_numpy().tolist()
    ]
    named = cells[["n", "patterns", "kept"]].assign(
        protocol=pd.Index(protocols)[cells["protocol"]], parameters=pd.Series(given, cells.index, object)
    )
    asked = points.drop_duplicates(CELL)[[*CELL, "alpha", "phi"]]
    named = with_parameter_columns(named, protocols).merge(asked, on=CELL, how="left")
    return named.astype({"protocol": pd.CategoricalDtype([*protocols]), "parameters": "category"})
