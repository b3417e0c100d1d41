"""The union of trial files, as a table."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from simulate.cells import Outcome
from simulate.protocols import PROTOCOLS
from simulate.pruning import Floats
from simulate.store.folder import CELL
from simulate.store.lines import ROW_FIELDS, Row, read_lines

KEY = [*CELL, "trial"]
ORIGIN = ("protocol", "n", "trial", "file", "line")
WHOLE = dict.fromkeys([*ORIGIN, "patterns", "kept", "outcome"], "int32")
CHUNK = 50_000
NO_VERDICT = (Outcome.UNDECIDED, Outcome.RAISED)


def read_rows(files: Sequence[Path]) -> pd.DataFrame:
    """Every stored result, once. Copies that differ by more than rounding raise a ValueError."""
    messages: dict[tuple[int, int, int], str] = {}
    rows = pd.concat(
        (
            pd.DataFrame(chunk, columns=[*ORIGIN, *ROW_FIELDS]).astype(WHOLE)
            for chunk in _chunks(files, messages)
        ),
        ignore_index=True,
    )
    rows = _union(rows, files)
    raised = rows.loc[rows["outcome"] == Outcome.RAISED, ["file", "line", "protocol"]]
    said = [messages.get(place, "") for place in raised.itertuples(index=False, name=None)]
    return rows[[*KEY, *ROW_FIELDS[3:]]].assign(
        protocol=pd.Categorical.from_codes(rows["protocol"], pd.Index(PROTOCOLS)),
        outcome=pd.Categorical.from_codes(rows["outcome"], pd.Index([outcome.label for outcome in Outcome])),
        message=pd.Series(said, index=raised.index, dtype=object),
    )


def _chunks(files: Sequence[Path], messages: dict[tuple[int, int, int], str]) -> Iterator[Floats]:
    codes = {protocol: code for code, protocol in enumerate(PROTOCOLS)}
    origins: list[tuple[int, ...]] = []
    rows: list[Row] = []
    for file, path in enumerate(files):
        for number, line in read_lines(path):
            for protocol, results in line["results"].items():
                if protocol not in codes:
                    raise ValueError(f"{path}, line {number} has the unknown protocol {protocol!r}")
                origins.append((codes[protocol], line["n"], line["trial"], file, number, len(results)))
                rows += results
                if protocol in line.get("raised", ()):
                    messages[file, number, codes[protocol]] = line["raised"][protocol]
            if len(rows) >= CHUNK:
                yield _array(origins, rows)
                origins, rows = [], []
    yield _array(origins, rows)


def _array(origins: list[tuple[int, ...]], rows: list[Row]) -> Floats:
    heads = np.array(origins, dtype=int).reshape(-1, len(ORIGIN) + 1)
    values = np.array(rows, dtype=float).reshape(-1, len(ROW_FIELDS))
    return np.hstack([np.repeat(heads[:, :-1], heads[:, -1], axis=0), values])


def _union(rows: pd.DataFrame, files: Sequence[Path]) -> pd.DataFrame:
    """Collapse copies. A result with a verdict replaces one that raised or was undecided."""
    rank = rows["outcome"].where(rows["outcome"].isin(NO_VERDICT), 0)
    order = np.lexsort([rank, *(rows[name] for name in reversed(KEY))])
    rows = rows.take(order).reset_index(drop=True)
    copy = np.logical_and.reduce([rows[name].diff() == 0 for name in KEY])
    later = np.flatnonzero(copy & ~rows["outcome"].isin(NO_VERDICT))
    for name in ROW_FIELDS[3:]:
        values = rows[name].to_numpy()
        clashes = later[~np.isclose(values[later], values[later - 1], rtol=1e-6, atol=1e-8, equal_nan=True)]
        if clashes.size:
            pair = rows.iloc[clashes[0] - 1 : clashes[0] + 1].to_dict("records")
            places = " and ".join(
                f"{row[name]:g} in {files[row['file']]}, line {row['line']}" for row in pair
            )
            raise ValueError(
                f"conflicting results for trial {pair[0]['trial']} at N={pair[0]['n']}: {name} is {places}"
            )
    return rows.take(np.flatnonzero(~copy)).reset_index(drop=True)
