"""The capacity and each observable against each axis of a run."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from compare import bounds
from compare.analysis import Analysis, nearest
from compare.figures.curves import (
    DRAWN,
    FEWEST,
    at_load,
    bayes_floor,
    capacity_points,
    is_costly,
    spread_evenly,
)
from compare.figures.loads import is_trivial, label_of, with_phi
from compare.figures.panel import CAPACITY_LABEL, Panel, Series, titled
from compare.figures.selection import means_to_draw
from compare.figures.series import Member, in_one_panel, varied, without_controls
from compare.figures.style import literal
from compare.naming import size_name
from compare.predictions import Predicted
from compare.summary_table import ranked
from compare.variants import MARGIN, Variant
from simulate.common import Floats

GARDNER = Series(r"Gardner's $\alpha_c(\kappa)$")
CELL = ["n", "patterns"]
MOST_LOADS = 4
SMOOTH = 19  # values along a curve that is cheap to compute
FLAT = 40  # the height of a curve, in the errors allowed between its points
LOGARITHMIC = 8  # the least ratio of the largest value to the smallest


def axes_of(analysis: Analysis) -> list[str]:
    """The parameters that take several values in some protocol. The rate's overlap has its own figure."""
    model = analysis.run.model
    found = varied(variant for variant, _ in analysis.variants(analysis.run.points))
    swept = [axes for name, axes in found.items() if "rate" not in model.protocols[name].observables]
    return [*dict.fromkeys(axis for axes in swept for axis in axes)]


def parameters(analysis: Analysis) -> Iterator[Panel]:
    """For each axis, a panel of the capacity and one of each observable, at one φ and load."""
    if not (axes := axes_of(analysis)):
        return
    means = means_to_draw(analysis).query("observable != 'rate'")
    for axis in axes:
        capacity = _capacity(analysis, axis)
        yield capacity
        has_capacity = any(part["mark"].isin(["points", "open"]).any() for part in capacity.parts)
        for observable, rows in means.groupby("observable", sort=False):
            if observable == "generalisation":  # which pruning may help at one load and harm at another
                loads = np.sort(rows["alpha"].unique())
                for load in loads[spread_evenly(len(loads), MOST_LOADS)]:
                    yield _observable(analysis, axis, str(observable), rows[rows["alpha"] == load])
            elif observable != "success" or not has_capacity:
                yield _observable(analysis, axis, str(observable), rows)


def scale_of(values: ArrayLike) -> str:
    """Logarithmic if the values span a wide range, and are more evenly spread that way.

    Examples
    --------
    >>> scale_of([0.01, 0.1, 1]), scale_of([0, 0.01, 0.1, 1]), scale_of([1, 5, 10, 15])
    ('log', 'symlog', 'linear')
    """
    every = np.unique(np.asarray(values, float))
    positive = every[every > 0]
    if len(positive) < 3 or every[0] < 0 or positive[-1] < LOGARITHMIC * positive[0]:
        return "linear"
    linear, logarithmic = (gaps.max() / gaps.sum() for gaps in (np.diff(positive), np.diff(np.log(positive))))
    return "linear" if linear <= logarithmic else "log" if every[0] > 0 else "symlog"


def _capacity(analysis: Analysis, axis: str) -> Panel:
    found = [(variant, nearest(rows, "phi", analysis.phi)) for variant, rows in ranked(analysis)]
    panel, members = _panel(analysis, axis, CAPACITY_LABEL, found)
    for series, variant, rows in with_phi(panel, analysis, members):
        capacity_points(panel, series, rows, axis)
        is_one_curve = not rows["tolerance"].any() and (
            analysis.retrains(variant) or rows["n"].nunique() == 1
        )
        if is_one_curve and rows["theory"].notna().any():
            size = None if analysis.retrains(variant) or np.isinf(rows["n"].max()) else int(rows["n"].max())
            phi = rows["phi"].iloc[0] if size is None else max(round(rows["phi"].iloc[0] * size), 1) / size
            predict = partial(_capacity_at, analysis, phi, size, rows, axis)
            _predict_along(panel, series, variant, axis, rows[axis], predict)
        else:
            panel.joined_theory(series, rows, axis)
    if axis == MARGIN and members:
        margins = np.linspace(0, max(member.rows[axis].max() for member in members), 10)
        predictor, variants = analysis.predictor, [at(member.variant, axis, 0) for member in members]
        if (shared := bounds.common(predictor, variants)) is not None:
            dense = [bounds.dense_capacity(predictor, at(shared, axis, margin)) for margin in margins]
            panel.curve(GARDNER, margins, dense, "guide")
    return panel


def _observable(analysis: Analysis, axis: str, observable: str, table: pd.DataFrame) -> Panel:
    """Each protocol at the size and load where it has the most values, preferring those that all share."""
    found = without_controls(analysis, table)
    found = [
        (variant, nearest(rows, "phi", analysis.phi))
        for variant, rows in found
        if axis in dict(variant.parameters)
    ]
    if found:
        rows = pd.concat([rows for _, rows in found])
        loads = rows["patterns"] / rows["n"]
        rank = rows.assign(
            own=rows.groupby(["protocol", *CELL])[axis].transform("size"),
            shared=rows.groupby(CELL)[axis].transform("size"),
            central=-(loads - loads.median()).abs(),
        )
        best = rank.sort_values(["own", "shared", "n", "central", "patterns"]).drop_duplicates(
            "protocol", keep="last"
        )
        found = [(variant, rows.merge(best[["protocol", *CELL]])) for variant, rows in found]
    panel, members = _panel(analysis, axis, label_of(observable), [each for each in found if len(each[1])])
    members = [member for member in members if not is_trivial(member.rows)]
    if all(member.rows["estimate"].nunique() == 1 for member in members):  # the axis plays no part in it
        return panel
    for series, variant, rows in with_phi(panel, analysis, members):
        size, count, kept = (int(rows[name].iloc[0]) for name in ("n", "patterns", "kept"))
        place = f"α = {count / size:.3g}" if analysis.run.model.protocols[variant.protocol].loaded else ""
        panel.points(
            series._replace(detail=titled(series.detail, place, size_name(size))),
            rows[axis].astype(float),
            rows,
        )
        predict = partial(
            at_load, analysis, observable=observable, size=size, load=count / size, phi=kept / size
        )
        _predict_along(panel, series, variant, axis, rows[axis], predict)
    if observable == "generalisation":
        load = max(member.rows["patterns"].iloc[0] / member.rows["n"].iloc[0] for member in members)
        values = [value for member in members for value in member.rows[axis]]
        values = sorted({*values, *between(values, SMOOTH, panel.x_scale)})
        bayes_floor(panel, analysis, members, values, lambda variant, value: (at(variant, axis, value), load))
    return panel


def _panel(
    analysis: Analysis, axis: str, y_label: str, found: list[tuple[Variant, pd.DataFrame]]
) -> tuple[Panel, list[Member]]:
    """An empty panel, and its curves: the variants that differ only along the axis, and share their φ."""
    families: dict[tuple[Variant, float], list[Member]] = {}
    found = [each for each in found if axis in dict(each[0].parameters)]
    for member in in_one_panel(analysis.run.model, found, [axis]):
        families.setdefault((at(member.variant, axis, 0), member.rows["phi"].iloc[0]), []).append(member)
    curves = [
        family[0]._replace(rows=pd.concat([member.rows for member in family]).sort_values(axis))
        for family in families.values()
        if len(family) > 1
    ]
    scale = scale_of([value for curve in curves for value in curve.rows[axis]])
    return Panel("", "required margin κ" if axis == MARGIN else literal(axis), y_label, scale), curves


def at(variant: Variant, axis: str, value: float) -> Variant:
    """The variant with another value on one axis."""
    return variant._replace(parameters=tuple((dict(variant.parameters) | {axis: float(value)}).items()))


def _capacity_at(
    analysis: Analysis, phi: float, size: int | None, measured: pd.DataFrame, axis: str, variant: Variant
) -> Predicted:
    """The theory, as precisely as the table has it if the curve is so flat that less would show as noise."""
    is_flat = measured["theory"].max() - measured["theory"].min() < FLAT * DRAWN["precision"]
    effort = {} if is_flat or dict(variant.parameters)[axis] in set(measured[axis]) else DRAWN
    return analysis.predictor.capacity(variant, phi, size, **effort)


def _predict_along(
    panel: Panel,
    series: Series,
    variant: Variant,
    axis: str,
    values: ArrayLike,
    predict: Callable[[Variant], Predicted],
) -> None:
    """The theory at the measured values, and between them unless they are counts or it has none there."""
    found = {value: predict(at(variant, axis, value)) for value in np.asarray(values, float)}
    if any(each.kind for each in found.values()):
        for value in between([*found], FEWEST if is_costly(*found.values()) else SMOOTH, panel.x_scale):
            if (predicted := predict(at(variant, axis, value))).kind:
                found[value] = predicted
    panel.prediction(series, sorted(found), found.__getitem__)


def between(values: ArrayLike, count: int, scale: str) -> Floats:
    """Values that divide each gap evenly, to make at most ``count`` in all. Counts have none."""
    known = np.unique(np.asarray(values, float))
    if (known == known.round()).all() and known[-1] > 1:
        return np.empty(0)
    parts = (count - 1) // max(len(known) - 1, 1)
    spaced = np.linspace if scale == "linear" else np.geomspace
    gaps = [(low, high) for low, high in pairwise(known) if scale == "linear" or low > 0]
    return np.array([value for gap in gaps for value in spaced(*gap, parts + 1)[1:-1]])
