"""Figures of observables against the load."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from compare.analysis import Analysis, largest, nearest
from compare.figures.curves import SPARSE, against_load, at_load, bayes_floor, span_of
from compare.figures.panel import LOAD_LABEL, PHI_LABEL, Panel, titled
from compare.figures.selection import means_to_draw
from compare.figures.series import Member, in_panels, one_by_one, phi_name, without_controls
from compare.figures.style import literal
from compare.naming import size_name

LABELS = {
    "success": "success probability",
    "error": "error fraction",
    "margin": "margin κ",
    "overlap": "overlap with dense w",
    "silent": "share of silent weights",
    "generalisation": "generalisation error",
    "recovered": "teacher's inputs kept",
}
ELSEWHERE = ("success", "error", "margin", "overlap", "rate", "threshold")  # observables with other figures
WIDTHS = 2.6  # of a transition on each side of its middle: success goes from 99.5% to 0.5%


def success(analysis: Analysis) -> Iterator[Panel]:
    """Success probability for each size, around each protocol's transition."""
    for series, variant, rows in one_by_one(analysis, means_to_draw(analysis, "success")):
        rows = nearest(rows, "phi", analysis.phi)
        phi, loads = rows["phi"].iloc[0], rows["patterns"] / rows["n"]
        panel = Panel(titled(series.name, phi_name(analysis, variant, phi)), LOAD_LABEL, LABELS["success"])
        crossings = variant.rows(analysis.capacities)
        span = _transition(loads, rows["estimate"], crossings[crossings["phi"] == phi])
        for _, size in rows[loads.between(*span)].groupby("n"):
            against_load(panel, series._replace(level=size_name(size["n"].iloc[0])), analysis, size, span)
        yield panel


def error_and_margin(analysis: Analysis) -> Iterator[Panel]:
    """What pruning costs: errors where the weights make any, and margin where they are retrained."""
    for observable in ("error", "margin"):
        for series, variant, rows in one_by_one(analysis, means_to_draw(analysis, observable)):
            if observable == "error" or analysis.retrains(variant):
                usual = widest(rows)
                rows = pd.concat([usual, rows[~rows["phi"].isin(usual["phi"])]])
                members = [
                    Member(series._replace(level=f"φ = {phi:g}"), variant, widest(curve))
                    for phi, curve in rows.groupby("phi")
                ]
                yield _with_curves(Panel(series.name, LOAD_LABEL, LABELS[observable]), analysis, members)


def observables(analysis: Analysis) -> Iterator[Panel]:
    """Each of the other observables, the user's own among them, with a series for each protocol."""
    table = means_to_draw(analysis)
    for observable, rows in table[~table["observable"].isin(ELSEWHERE)].groupby("observable"):
        if is_trivial(rows):
            continue
        for title, members in in_panels(analysis.run.model, without_controls(analysis, rows)):
            panel = Panel(title, LOAD_LABEL, label_of(str(observable)))
            if rows["alpha"].nunique() == 1 < rows.query("phi < 1")["phi"].nunique():
                yield _against_phi(panel, analysis, members)
            else:
                curves = [
                    each._replace(rows=widest(nearest(each.rows, "phi", analysis.phi))) for each in members
                ]
                yield _with_curves(panel, analysis, with_phi(panel, analysis, curves))


def label_of(observable: str) -> str:
    """The label of an observable's axis."""
    return LABELS.get(observable, literal(observable))


def is_trivial(rows: pd.DataFrame) -> bool:
    """Whether means say nothing: only pruned weights are silent, or dense weights overlap with themselves."""
    if rows["observable"].iloc[0] == "silent":
        return np.allclose(rows["estimate"], 1 - rows["kept"] / rows["n"], atol=1e-3)
    return rows["observable"].iloc[0] == "overlap" and np.allclose(rows["estimate"], 1)


def widest(rows: pd.DataFrame) -> pd.DataFrame:
    """The largest size among those with at least two thirds as many grid points as any."""
    points = rows.groupby("n")["alpha"].transform("size")
    return largest(rows[3 * points >= 2 * points.max()])


def with_phi(panel: Panel, analysis: Analysis, members: list[Member]) -> list[Member]:
    """Name the φ in the panel's title if the protocols that prune share it, and else beside each."""
    names = [phi_name(analysis, variant, rows["phi"].iloc[0]) for _, variant, rows in members]
    if len(set(names) - {""}) <= 1:
        name = max(names, default="")
        panel.title = titled(panel.title, f"{name} if pruned" if name and "" in names else name)
        return members
    return [
        member._replace(series=member.series._replace(detail=name))
        for member, name in zip(members, names, strict=True)
    ]


def _with_curves(panel: Panel, analysis: Analysis, members: list[Member]) -> Panel:
    """Add series that each have one size and φ."""
    every = pd.concat([member.rows for member in members])
    least = every["alpha"].max() / 10 if panel.y_label == LABELS["margin"] else 0  # it diverges at low loads
    span = span_of(every[every["alpha"] >= least])
    for series, _, rows in members:
        if len(shown := rows[rows["alpha"] >= least]):
            detail = titled(series.detail, size_name(rows["n"].max()))
            against_load(panel, series._replace(detail=detail), analysis, shown, span)
    if panel.y_label == LABELS["generalisation"]:
        loads = np.unique(np.linspace(*span, SPARSE))
        bayes_floor(panel, analysis, members, loads)
    return panel


def _against_phi(panel: Panel, analysis: Analysis, members: list[Member]) -> Panel:
    """For a run with a single load."""
    panel.x_label, panel.title = PHI_LABEL, titled(panel.title, f"α = {members[0].rows['alpha'].iloc[0]:g}")
    for series, variant, ours in members:
        rows = widest(ours)
        size, count, observable = rows.iloc[0][["n", "patterns", "observable"]]
        panel.points(series._replace(detail=size_name(size)), rows["kept"] / size, rows)
        predict = partial(at_load, analysis, variant, observable, size, count / size)
        panel.prediction(series, np.unique(rows["kept"] / size), predict)
    if panel.y_label == LABELS["generalisation"]:
        every = pd.concat([member.rows for member in members])
        ends, load = [every["phi"].min(), every["phi"].max()], every["alpha"].iloc[0]
        bayes_floor(panel, analysis, members, ends, lambda variant, _: (variant, load))
    return panel


def _transition(
    loads: "pd.Series[float]", success: "pd.Series[float]", crossings: pd.DataFrame
) -> tuple[float, float]:
    """The loads worth showing: where success is seen to fall, or is fitted to. All, if it never does."""
    ends = [*loads[success.between(0.02, 0.98)]]
    fitted = crossings.dropna(subset=["capacity", "width"])
    if len(fitted):
        ends += [
            *(fitted["capacity"] - WIDTHS * fitted["width"]),
            *(fitted["capacity"] + WIDTHS * fitted["width"]),
        ]
    elif len(set(ends)) < 3 or crossings["capacity"].isna().all():
        return loads.min(), loads.max()
    margin = 0.03 * (max(ends) - min(ends))
    return max(min(ends) - margin, min(loads.min(), max(ends) / 10)), max(ends) + margin
