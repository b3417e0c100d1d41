"""The figure of a study's theory, which needs no simulation."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from compare.figures.curves import against_phi
from compare.figures.drawing import draw
from compare.figures.panel import CAPACITY_LABEL, PHI_LABEL, Panel, as_table, titled
from compare.figures.series import in_one_panel
from compare.figures.style import literal
from compare.naming import model_description, size_name
from compare.predictions import Predictor
from compare.variants import Variant, by_variant
from simulate import Study, load_study
from simulate.store import Identity, point_table


def plot_prediction(study: Study | str | Path, ax: Axes | None = None) -> Figure:
    """Draw the predicted capacity of each of a study's protocols against φ, without simulating.

    A curve is the limit as N → ∞. Where that is 0, as it is for unchanged weights, it is the 50% load at the
    study's largest size, if there is a theory of that. A warning names each protocol that has no theory.

    Parameters
    ----------
    study
        A study, or its file. Its loads and trials play no part.
    ax
        Where to draw; by default a new figure.
    """
    study = study if isinstance(study, Study) else load_study(study)
    predictor = Predictor.of(study)
    panel, reasons = Panel(literal(model_description(predictor.model)), PHI_LABEL, CAPACITY_LABEL), []
    for series, variant, points in in_one_panel(predictor.model, _variants(study, predictor.model)):
        size, pruned = int(points["n"].max()), predictor.model.protocols[variant.protocol].pruned
        limit = predictor.capacity(variant, 0.5 if pruned else 1.0)
        at = size if limit.theory == 0 and predictor.capacity(variant, 0.5, size).kind else None
        series, drawn = series._replace(name=titled(series.name, size_name(at or np.inf))), len(panel.parts)
        if pruned:
            against_phi(panel, series, predictor, variant, at)
        elif limit.kind:
            panel.curve(series, [0, 1], limit.theory, limit.kind)
        if len(panel.parts) == drawn:
            reasons.append(f"{variant.title} has {limit.note}")
    if not panel.parts:
        raise ValueError(f"there is nothing to draw: {'; '.join(reasons) or 'no protocol has a capacity'}")
    for reason in reasons:
        warnings.warn(reason, stacklevel=2)
    return draw(as_table([panel]), ax)


def _variants(study: Study, model: Identity) -> list[tuple[Variant, pd.DataFrame]]:
    """Each variant that has a capacity, with a point for each of its sizes."""
    points = point_table([grid.at_one_load() for grid in study.grids], model.protocols)
    with_success = [name for name, protocol in model.protocols.items() if "success" in protocol.observables]
    return [*by_variant(model, points[points["protocol"].isin(with_success)])]
