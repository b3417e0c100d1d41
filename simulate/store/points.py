"""Grid points as a table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import pandas as pd

from simulate.store.grid import Grid, Parameters, with_defaults
from simulate.store.identity import Description

CELL = ["protocol", "n", "patterns", "kept", "parameters"]
"""The columns that name a cell. ``parameters`` is text, such as ``rounds=3``, and omits defaults."""


def point_table(grids: Iterable[Grid], protocols: Mapping[str, Description]) -> pd.DataFrame:
    """Each point of the grids once, with a column for each parameter of any protocol."""
    points = pd.DataFrame(
        (*point.cell, size, point.alpha, point.phi, grid.indices)
        for grid in grids
        for size in grid.sizes
        for point in grid.points(size, protocols)
    ).set_axis(["protocol", "patterns", "kept", "parameters", "n", "alpha", "phi", "planned"], axis=1)
    points = with_parameter_columns(points, protocols)
    cells, indices = points.groupby(CELL).ngroup().tolist(), defaultdict(set)
    for cell, planned in zip(cells, points["planned"], strict=True):
        indices[cell].add(planned)
    points["planned"] = [_count_of_union(indices[cell]) for cell in cells]
    return points.astype({"alpha": float}).drop_duplicates(ignore_index=True)


def _count_of_union(ranges: set[range]) -> int:
    if all(each.start == 0 and each.step == 1 for each in ranges):
        return max(map(len, ranges))
    return len(set().union(*ranges))


def with_parameter_columns(cells: pd.DataFrame, protocols: Mapping[str, Description]) -> pd.DataFrame:
    """Spell out ``parameters``: as text, and in a column each."""
    codes, kinds = pd.factorize(
        pd.Series(zip(cells["protocol"], cells["parameters"], strict=True), dtype=object)
    )
    names = dict.fromkeys(name for protocol in protocols.values() for name in protocol.parameters)
    columns = pd.DataFrame(
        [with_defaults(given, protocols[name]) | {"parameters": as_text(given)} for name, given in kinds],
        columns=["parameters", *names],
    ).astype({"parameters": str} | dict.fromkeys(names, float))
    return pd.concat([cells.drop(columns="parameters"), columns.take(codes).set_axis(cells.index)], axis=1)


def precisions_of(
    grids: Iterable[Grid], protocols: Mapping[str, Description]
) -> dict[tuple[str, float, str, float], float]:
    """The finest precision asked of a capacity, by protocol, φ, text of ``parameters`` and tolerance."""
    finest: dict[tuple[str, float, str, float], float] = {}
    for grid in grids:
        if grid.precision:
            for aim in grid.aims(protocols):
                curve = aim.protocol, aim.phi, as_text(aim.parameters), aim.tolerance
                finest[curve] = min(grid.precision, finest.get(curve, grid.precision))
    return finest


def as_text(parameters: Parameters) -> str:
    return ", ".join(f"{name}={value:.12g}" for name, value in parameters)
