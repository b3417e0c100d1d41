"""The theory for a study, without simulating it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from compare.curve import Curve, planned_curves
from compare.pointwise import in_order, with_predictions
from compare.predictions import Predictor
from compare.variants import with_columns
from simulate import Study, load_study
from simulate.common import known_name
from simulate.store import point_table

THEORY = ["theory", "theory_error", "kind", "note"]
COLUMNS = {
    "estimates": [
        *("protocol", "n", "alpha", "phi", "parameters", "observable"),
        *("patterns", "kept", *THEORY),
    ],
    "capacity": ["protocol", "phi", "parameters", "tolerance", "n", *THEORY],
}


def predict(study: Study | str | Path, table: str | None = None, tolerance: float = 0.0) -> pd.DataFrame:
    """The rows that `estimates` or `capacities` would have for a study, with their theory alone.

    Parameters
    ----------
    study
        A study, or its TOML file. Its plug-ins are loaded, and no trial is run.
    table
        ``"estimates"`` or ``"capacity"``. By default the first, unless the study has no loads.
    tolerance
        As for `capacities`.

    Returns
    -------
    pandas.DataFrame
        ``theory`` with its numerical error and its ``kind``. Where there is none, ``note`` says why.

    Examples
    --------
    >>> study = Study(sizes=100, phis=0.5, protocols="magnitude-retrain", precision=0.01)
    >>> predict(study)["theory"].round(3).tolist()
    [1.535, 1.535]
    """
    study = study if isinstance(study, Study) else load_study(study)
    built = study.build()
    model, grids = built.identity, built.grids
    predictor = Predictor(model, covariances=built.matrices(grids))
    loaded = [grid for grid in grids if any(grid.points(grid.sizes[0], model.protocols))]
    table = known_name(table or ("estimates" if loaded else "capacity"), COLUMNS, "table")
    if table == "capacity":
        found = planned_curves(model, grids, tolerance)
        frame = pd.DataFrame(row for curve in found for row in _capacities(predictor, curve))
    elif tolerance:
        raise ValueError("a tolerance applies to the table capacity")
    elif not loaded:
        raise ValueError("this study has no loads to predict at: give alphas, or ask for the table capacity")
    else:
        points = in_order(point_table(loaded, model.protocols), model)
        points["observable"] = [model.protocols[name].observables for name in points["protocol"]]
        frame = with_predictions(points.explode("observable", ignore_index=True).assign(note=""), predictor)
    return with_columns(frame, model, COLUMNS[table])


def _capacities(predictor: Predictor, curve: Curve) -> Iterator[dict[str, object]]:
    """A curve's row at each size, and then in the limit."""
    for size in (*curve.kept, None):
        yield curve.columns | {"n": size or np.inf} | curve.predicted(predictor, size)._asdict()
