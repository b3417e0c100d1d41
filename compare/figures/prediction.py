"""The figure of a study's theory, which needs no simulation."""

import warnings
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from compare.analysis import model_description, size_name
from compare.figures.capacity import capacity_panel
from compare.figures.curves import against_phi
from compare.figures.drawing import draw
from compare.figures.panel import as_table
from compare.figures.style import literal
from compare.predictions import Predictor
from compare.variants import Variant
from simulate import Study, load_study
from simulate.store import Identity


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
    panel, reasons = capacity_panel(model_description(predictor.model)), []
    for colour, (variant, size) in enumerate(dict(_variants(study, predictor.model)).items()):
        pruned = predictor.model.protocols[variant.protocol].pruned
        limit = predictor.capacity(variant, 0.5 if pruned else 1.0)
        at = size if limit.theory == 0 and predictor.capacity(variant, 0.5, size).kind else None
        name, drawn = f"{literal(variant.title)}, {size_name(at or np.inf)}", len(panel.parts)
        if pruned:
            against_phi(panel, name, colour, predictor, variant, at)
        elif limit.kind:
            panel.curve(name, colour, [0, 1], limit.theory, limit.kind)
        if len(panel.parts) == drawn:
            reasons.append(f"{variant.title} has {limit.note}")
    if not panel.parts:
        raise ValueError(f"there is nothing to draw: {'; '.join(reasons) or 'no protocol has a capacity'}")
    for reason in reasons:
        warnings.warn(reason, stacklevel=2)
    return draw(as_table([panel]), ax)


def _variants(study: Study, model: Identity) -> Iterator[tuple[Variant, int]]:
    """Each variant that has a capacity, with the largest size of its grid."""
    for keys in (study, *study.also):
        for name in keys.protocols:
            parameters = model.protocols[name].parameters
            if "success" in model.protocols[name].observables:
                for values in product(*(getattr(keys, each.key) for each in parameters.values())):
                    settings = tuple(zip(parameters, map(float, values), strict=True))
                    yield Variant(name, settings), max(keys.sizes, default=0)
