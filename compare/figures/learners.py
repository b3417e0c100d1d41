"""Figures with one marker for each run, which compare learners and tasks."""

from collections.abc import Iterator, Mapping

from compare.analysis import Analysis, largest, nearest
from compare.figures.capacity import with_theory
from compare.figures.curves import against_load, span_of
from compare.figures.loads import LABELS, widest
from compare.figures.overlay import overlaid
from compare.figures.panel import CAPACITY_LABEL, LOAD_LABEL, PHI_LABEL, Panel, Series, titled
from compare.figures.selection import means_to_draw, representative
from compare.figures.series import Member, colour_of, one_by_one, setting
from compare.naming import size_name
from compare.paired import paired_protocols
from compare.variants import MARGIN


def learners(analyses: Mapping[str, Analysis]) -> Iterator[Panel]:
    """Each pruning protocol that several runs share: its errors at one φ, or its capacity if it retrains."""
    names = [name for each in analyses.values() for name in each.run.model.protocols]
    shared = {name for name in names if names.count(name) > 1}
    return overlaid({label: _panels(analysis, shared) for label, analysis in analyses.items()})


def _panels(analysis: Analysis, protocols: set[str]) -> Iterator[Panel]:
    for series, variant, rows in one_by_one(analysis, means_to_draw(analysis, "error")):
        if variant.protocol in protocols and analysis.prunes(variant):
            rows = widest(nearest(rows, "phi", analysis.phi))
            panel = Panel(f"{series.name}, φ = {rows['phi'].iloc[0]:g}", LOAD_LABEL, LABELS["error"])
            against_load(
                panel, series._replace(detail=size_name(rows["n"].max())), analysis, rows, span_of(rows)
            )
            yield panel
    best = {
        variant: rows for variant, rows in analysis.reported_capacities() if variant.protocol in protocols
    }
    for series, variant, _ in one_by_one(analysis, analysis.capacities):
        if variant in best and analysis.prunes(variant) and analysis.retrains(variant):
            panel = Panel(series.name, PHI_LABEL, CAPACITY_LABEL)
            with_theory(panel, analysis, Member(series, variant, best[variant]))
            yield panel


def paired(analysis: Analysis) -> Iterator[Panel]:
    """The pruned vector's errors, less those of a random direction at the same overlap."""
    model, rows = analysis.run.model, representative(analysis.paired)
    if (names := paired_protocols(model)) is None or rows.empty:
        return
    rows = nearest(rows, "phi", analysis.phi)
    control, title = names[1], "pruned vector − random direction at its overlap"
    panel = Panel(
        titled(title, f"φ = {rows['phi'].iloc[0]:g}"), LOAD_LABEL, "difference in error fraction", joins=False
    )
    parameters = model.protocols[control].parameters
    axes = [axis for axis in parameters if rows[axis].nunique() > 1 or (axis == MARGIN and rows[axis].any())]
    for _, curve in rows.groupby(axes or ["phi"]):
        curve, level = largest(curve), titled(*(setting(axis, curve[axis].iloc[0]) for axis in axes))
        series = Series("", colour_of(model, control), level, size_name(curve["n"].max()))
        panel.points(series, curve["alpha"], curve, "difference")
    panel.curve(Series(), [0, max(2, rows["alpha"].max())], 0, "guide")
    yield panel
