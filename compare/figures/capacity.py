"""Figures of capacities: against φ, and against the protocols' parameters."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

import theory
from compare.analysis import Analysis, nearest, size_name
from compare.bounds import task_at
from compare.figures.curves import DRAWN, FINE, SPARSE, against_phi, is_costly
from compare.figures.panel import CAPACITY_LABEL, GREY, PHI_LABEL, Panel
from compare.figures.style import literal
from compare.predictions import ENSEMBLES, Predicted
from compare.variants import Variant
from simulate.store import Identity
from theory import chain
from theory.ceiling import best_mask

PARAMETER_LABELS = {"required_margin": "required margin κ"}
GARDNER = r"Gardner's $\alpha_c(\kappa)$"


def headline(*analyses: Analysis) -> Iterator[Panel]:
    """Capacity against φ, in a panel for each required margin. Several runs must be of one model."""
    model = analyses[0].run.model
    series = [
        (analysis, variant, rows)
        for analysis in analyses
        for variant, rows in reported(analysis)
        if variant.protocol != "random-direction"
    ]
    plain = [*dict.fromkeys(without(variant, "required_margin") for _, variant, _ in series)]
    if all(not analysis.prunes(variant) for analysis, variant, _ in series):
        return
    plain.sort(key=lambda variant: variant.protocol == "dense")
    series.sort(key=lambda each: (not each[0].retrains(each[1]), -_height(each[2])))
    margins = sorted({variant.required_margin for _, variant, _ in series})
    for margin in margins:
        model_name = analyses[0].description * (margin == margins[0])
        panel = capacity_panel(model_name, margin if any(margins) else None)
        ours = [each for each in series if each[1].required_margin == margin]
        for analysis, variant, rows in ours:
            shown = without(variant, "required_margin")
            with_theory(panel, literal(shown.title), plain.index(shown), analysis, variant, rows)
        retrained = any(analysis.retrains(each) and analysis.prunes(each) for analysis, each, _ in ours)
        if retrained and model.patterns in ENSEMBLES and not model.task and not margin:
            fractions = np.arange(1, FINE + 1) / FINE
            best = best_mask(fractions)
            panel.curve("best mask", GREY - 1, fractions, best.capacity, best.kind)
        _dense(panel, GARDNER if any(margins) else r"dense $\alpha_c$", model, [0, 1], [margin] * 2)
        yield panel


def parameters(analysis: Analysis) -> Iterator[Panel]:
    """Capacity at one φ against each parameter that the run varies, such as the required margin."""
    best = [(variant, rows) for variant, rows in reported(analysis) if variant.protocol != "random-direction"]
    pruned = [rows for variant, rows in best if analysis.prunes(variant)]
    phi = nearest(pd.concat(pruned), "phi", analysis.phi)["phi"].iloc[0] if pruned else 1.0
    for name in dict.fromkeys(name for variant, _ in best for name, _ in variant.parameters):
        families: dict[Variant, list[pd.DataFrame]] = {}
        for variant, rows in best:
            if name in dict(variant.parameters):
                rows = rows[rows["phi"] == (phi if analysis.prunes(variant) else 1)]
                families.setdefault(without(variant, name), []).append(rows)
        label = PARAMETER_LABELS.get(name, literal(name))
        panel = Panel("", label, CAPACITY_LABEL, detail=f"φ = {phi:g}" * bool(pruned))
        for colour, family in enumerate(sorted(families, key=lambda each: each.protocol == "dense")):
            if len(rows := pd.concat(families[family])) > 1:
                _along(panel, colour, analysis, family, name, rows)
        if name == "required_margin" and panel.parts:
            margins = np.linspace(0, max(variant.required_margin for variant, _ in best), SPARSE)
            _dense(panel, GARDNER, analysis.run.model, margins, margins)
        yield panel


def capacity_panel(model: str, margin: float | None = None) -> Panel:
    title = "" if margin is None else f"κ = {margin:g}"
    return Panel(title, PHI_LABEL, CAPACITY_LABEL, detail=literal(model), detail_is_model=True)


def reported(analysis: Analysis) -> Iterator[tuple[Variant, pd.DataFrame]]:
    """For each variant and φ: its limit, or else its 50% load at the largest size, or why it has none."""
    table = analysis.capacities
    for variant, rows in analysis.variants(
        table[table["capacity"].notna() | (table["trials"].fillna(0) > 0)]
    ):
        rows = rows.sort_values("capacity", key=pd.notna, kind="stable")
        yield variant, rows.drop_duplicates("phi", keep="last").sort_values("phi")


def with_theory(
    panel: Panel, title: str, colour: int, analysis: Analysis, variant: Variant, rows: pd.DataFrame
) -> None:
    """Capacities against φ on their curve. Limits are filled, and 50% loads at one size are open.

    Unchanged weights have no limit, so their curve is at the size of their points, if they share one.
    """
    names = _add_points(panel, title, colour, rows, "phi")
    sizes = rows.dropna(subset="capacity")["n"] if rows["capacity"].notna().any() else rows["n"]
    if not analysis.prunes(variant) or rows["theory"].isna().all():
        return
    if analysis.retrains(variant):
        against_phi(panel, names[0], colour, analysis.predictor, variant, measured=rows["phi"])
    elif sizes.nunique() == 1 and np.isfinite(size := sizes.iloc[0]):
        against_phi(panel, names[0], colour, analysis.predictor, variant, int(size), rows["phi"])
    else:
        panel.curve(names[0], colour, rows["phi"], rows["theory"], rows["kind"].ffill().bfill())


def without(variant: Variant, parameter: str) -> Variant:
    return variant._replace(parameters=tuple(each for each in variant.parameters if each[0] != parameter))


def _add_points(panel: Panel, title: str, colour: int, rows: pd.DataFrame, x: str) -> list[str]:
    """The limits and the values at finite sizes, as a series each. Returns their names."""
    valued, names = rows.dropna(subset="capacity"), []
    for is_finite, part in valued.groupby(np.isfinite(valued["n"])):
        least, most = part["n"].min(), part["n"].max()
        sizes = size_name(least) + f" to {most:.0f}" * bool(most > least)
        names.append(", ".join(filter(None, [title, sizes])))
        panel.points(
            names[-1], colour, part[x].astype(float), part, "capacity", "open" if is_finite else "points"
        )
    withheld, names = rows[rows["capacity"].isna()], names or [title]
    panel.points(names[0], colour, withheld[x].astype(float), withheld, "capacity")
    return names


def _along(
    panel: Panel, colour: int, analysis: Analysis, family: Variant, name: str, rows: pd.DataFrame
) -> None:
    """Capacities against one parameter. Only the margin's curve is evaluated between the points."""
    series = _add_points(panel, literal(family.title), colour, rows, name)[0]
    values = rows[name].to_numpy(float)
    if rows["theory"].isna().all():
        return
    if name != "required_margin" or not analysis.retrains(family):
        panel.curve(series, colour, values, rows["theory"], rows["kind"].ffill().bfill())
        return
    predict = partial(_at_margin, analysis, Variant.of(analysis.run.model, rows.iloc[0]), rows["phi"].iloc[0])
    count = SPARSE - 1 if is_costly(predict(values.min()), predict(values.max())) else FINE
    panel.prediction(series, colour, np.linspace(values.min(), values.max(), count), predict)


def _at_margin(analysis: Analysis, variant: Variant, phi: float, margin: float) -> Predicted:
    values = dict(variant.parameters) | {"required_margin": float(margin)}
    variant = variant._replace(parameters=tuple(values.items()))
    return analysis.predictor.capacity(variant, phi, precision=DRAWN["precision"])


def _dense(panel: Panel, name: str, model: Identity, x: ArrayLike, margins: Iterable[float]) -> None:
    """The capacity without pruning, which no mask can beat."""
    with suppress(chain.NoTheory, theory.ConvergenceError):
        found = [
            chain.capacity(
                [chain.Train()], task_at(model, Variant(next(iter(model.protocols)))), margin
            ).capacity
            for margin in margins
        ]
        panel.curve(name, GREY, x, np.array(found, float), "guide")


def _height(rows: pd.DataFrame) -> float:
    """Roughly where a series is at φ = ½, to list the series from the top down."""
    rows = rows.dropna(subset="capacity")
    return float(np.interp(0.5, [0, *rows["phi"]], [0, *rows["capacity"]]))
