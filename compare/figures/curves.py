"""Points on their theory curves, which are sampled finely where they are cheap and sparsely elsewhere."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from compare import bounds
from compare.analysis import Analysis
from compare.figures.panel import Panel, Series, titled
from compare.figures.series import Member
from compare.naming import size_name, tolerance_name
from compare.pointwise import fell_short
from compare.predictions import Predicted, Predictor
from compare.variants import Variant
from simulate.common import Floats

COSTLY = 1e-6  # a numerical error above this marks a value from a population, and not a closed form
FINE, SPARSE, FEWEST = 50, 10, 7  # values along a curve
SPARSE_FRACTIONS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1.0)
NEAR = 0.04  # in φ: a value that the tables have stands in for one this close
BAYES = Series("Bayes-optimal")
DRAWN = {"precision": 0.01}  # a line's width, for the capacities between the points: several times quicker


def is_costly(*samples: Predicted) -> bool:
    """Judged from some of a curve's values. If none of them exists, little is known, so it may be."""
    return not any(each.kind for each in samples) or any(each.theory_error > COSTLY for each in samples)


def capacity_points(panel: Panel, series: Series, rows: pd.DataFrame, x: str) -> None:
    """Capacities against a column. Limits are filled, and 50% loads at one size are open."""
    sizes = rows.dropna(subset="capacity")["n"]
    finite = sizes[np.isfinite(sizes)]
    names = [size_name(np.inf)] if len(finite) < len(sizes) else []
    if len(finite):
        names.append(size_name(finite.min()) + (f" to {finite.max():.0f}" if finite.nunique() > 1 else ""))
    series = series._replace(
        detail=titled(series.detail, tolerance_name(rows["tolerance"]), " and ".join(names))
    )
    marks = np.where(np.isfinite(rows["n"]), "open", "points")
    panel.points(series, rows[x].astype(float), rows, "capacity", marks)


def on_own_theory(panel: Panel, series: Series, rows: pd.DataFrame, x: str, y: str = "estimate") -> None:
    """Rows of one size against a column, on a line through the predictions that they hold."""
    panel.points(series._replace(detail=size_name(rows["n"].max())), rows[x], rows, y)
    panel.joined_theory(series, rows, x)


def against_phi(
    panel: Panel,
    series: Series,
    predictor: Predictor,
    variant: Variant,
    size: int | None = None,
    measured: Iterable[float] = (0.5,),
    tolerance: float = 0.0,
) -> None:
    """The predicted capacity, at a size or in the limit. The curve has a value at each ``measured`` φ."""

    def realised(fractions: ArrayLike) -> Floats:
        values = np.asarray(fractions, float)
        return np.unique((values * size).round().clip(1, max(size - 1, 1)) / size if size else values)

    def predict(phi: float) -> Predicted:
        return predictor.capacity(variant, phi, size, tolerance, **({} if phi in known else DRAWN))

    known = realised([*measured])
    samples = [*map(predict, known)]
    fractions = np.arange(1, FINE + 1) / FINE
    if is_costly(*samples):
        fractions = np.array([phi for phi in SPARSE_FRACTIONS if np.abs(known - phi).min() > NEAR])
    fractions = realised([*fractions, *known])
    if not size and any(each.theory == 0 for each in samples):  # it jumps at φ = 1
        fractions = fractions[fractions < 1]
    panel.prediction(series, fractions, predict)


def against_load(
    panel: Panel, series: Series, analysis: Analysis, rows: pd.DataFrame, span: tuple[float, float]
) -> None:
    """Means that differ only in load, on their theory curve over a span of loads."""
    first = rows.iloc[0]
    size, observable, variant = int(first["n"]), first["observable"], Variant.of(analysis.run.model, first)
    loads = rows["patterns"] / size
    panel.points(series, loads, rows)
    if observable == "success" and fell_short(rows).any():
        return
    predict = partial(at_load, analysis, variant, observable, size, phi=first["kept"] / size)

    def spread_over(ends: tuple[float, float], count: int) -> Floats:
        spacing = np.geomspace if observable == "margin" else np.linspace
        return np.unique((spacing(max(ends[0], 1 / size), ends[1], count) * size).round()) / size

    if not is_costly(predict(loads.min()), predict(loads.max())):
        places = spread_over(span, 18 if observable == "margin" else FINE)
    elif observable == "success":
        places = spread_over(span, SPARSE)
    elif FEWEST <= loads.nunique() <= SPARSE:
        places = np.unique(loads)
    else:
        places = spread_over(span_of(rows) if loads.nunique() > 1 else span, FEWEST)
    panel.prediction(series, places, predict)


def bayes_floor(
    panel: Panel,
    analysis: Analysis,
    members: Iterable[Member],
    x: ArrayLike,
    place: Callable[[Variant, float], tuple[Variant, float]] = lambda variant, load: (variant, load),
) -> None:
    """Add the least generalisation error of any learner, once for each task among the members.

    ``place`` gives the variant and the load that a member has at a value of ``x``. By default that is a load.
    """
    values, floors = np.asarray(x, float), {}
    for series, variant, _ in members:
        errors = tuple(bounds.bayes_error(analysis.predictor, *place(variant, value)) for value in values)
        if np.isfinite(errors).all() and errors not in floors:
            floors[errors] = series.level
    for errors, level in floors.items():
        panel.curve(BAYES._replace(level=level if len(floors) > 1 else ""), values, errors, "asymptotic")


def at_load(
    analysis: Analysis, variant: Variant, observable: str, size: int, load: float, phi: float
) -> Predicted:
    """An observable's theory, as precisely as a line can show it."""
    effort = {} if observable == "success" else {"precision": 0.004}
    return analysis.predictor.at_load(variant, observable, size, load, phi, **effort)


def spread_evenly(count: int, most: int) -> NDArray[np.int_]:
    """At most so many of the positions in a sequence, from its first to its last."""
    return np.unique(np.linspace(0, count - 1, most).round().astype(int))


def span_of(rows: pd.DataFrame) -> tuple[float, float]:
    """The least and the greatest load."""
    loads = rows["patterns"] / rows["n"]
    return loads.min(), loads.max()
