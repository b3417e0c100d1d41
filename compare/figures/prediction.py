"""The figure of a study's theory, which needs no simulation."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from compare.curve import planned_curves
from compare.figures.curves import against_phi
from compare.figures.drawing import draw
from compare.figures.panel import CAPACITY_LABEL, PHI_LABEL, Panel, as_table, titled
from compare.figures.series import in_one_panel
from compare.figures.style import literal
from compare.naming import model_description, size_name, tolerance_name
from compare.predictions import Predictor
from compare.variants import by_variant
from simulate import Study, load_study


def plot_prediction(study: Study | str | Path, ax: Axes | None = None, tolerance: float = 0.0) -> Figure:
    """Draw the predicted capacity of each of a study's protocols against φ, without simulating.

    A curve is the limit as N → ∞. Where that is 0, as it is for unchanged weights, it is the 50% load at the
    study's largest size, if there is a theory of that. A warning names each protocol that has no theory.

    Parameters
    ----------
    study
        A study, or its file. Its loads and trials play no part.
    ax
        Where to draw; by default a new figure.
    tolerance
        As for `capacities`.
    """
    study = study if isinstance(study, Study) else load_study(study)
    predictor = Predictor.of(study)
    model, reasons = predictor.model, []
    panel = Panel(literal(model_description(model)), PHI_LABEL, CAPACITY_LABEL)
    planned = pd.DataFrame(
        curve.columns | {"n": max(curve.kept)} for curve in planned_curves(model, study.grids, tolerance)
    )
    for series, variant, rows in in_one_panel(model, [*by_variant(model, planned)] if len(planned) else []):
        for allowed in rows["tolerance"].unique():
            size, pruned = int(rows["n"].max()), model.protocols[variant.protocol].pruned
            limit = predictor.capacity(variant, 0.5 if pruned else 1.0, tolerance=allowed)
            at = size if limit.theory == 0 and predictor.capacity(variant, 0.5, size, allowed).kind else None
            name = titled(series.name, tolerance_name([allowed]), size_name(at or np.inf))
            drawn = len(panel.parts)
            if pruned:
                against_phi(panel, series._replace(name=name), predictor, variant, at, tolerance=allowed)
            elif limit.kind:
                panel.curve(series._replace(name=name), [0, 1], limit.theory, limit.kind)
            if len(panel.parts) == drawn:
                reasons.append(f"{variant.title} has {limit.note}")
    if not panel.parts:
        raise ValueError(f"there is nothing to draw: {'; '.join(reasons) or 'no protocol has a capacity'}")
    for reason in reasons:
        warnings.warn(reason, stacklevel=2)
    return draw(as_table([panel]), ax)
