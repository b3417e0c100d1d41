"""The figures by name."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from compare.analysis import Analysis
from compare.csv_text import as_csv
from compare.figures import capacity, learners, loads, potential, scaling, sweeps, weights
from compare.figures.drawing import draw, save_images
from compare.figures.layout import chosen
from compare.figures.overlay import overlaid
from compare.figures.panel import Panel, as_table
from compare.figures.style import literal, user_label
from compare.naming import default_labels
from simulate import Run
from simulate.common import known_name, replacing
from simulate.store import stored_share

OneRun = str | Path | Run
Runs = OneRun | Sequence[OneRun] | Mapping[str, OneRun]
Labels = str | Sequence[str] | None
FIGURES: dict[str, Callable[[Analysis], Iterable[Panel]]] = {
    "headline": capacity.headline,
    "parameters": sweeps.parameters,
    "success": loads.success,
    "error-margin": loads.error_and_margin,
    "observables": loads.observables,
    "weights": weights.weights,
    "extrapolation": scaling.extrapolation,
    "collapse": scaling.collapse,
    "decline": scaling.decline,
    "paired": learners.paired,
    "potential": potential.potential,
}
"""The figures of one run. Those of several runs are overlaid."""
JOINT_FIGURES: dict[str, Callable[[Mapping[str, Analysis]], Iterable[Panel]]] = {
    "learners": learners.learners,
    "phase-diagram": potential.phase_diagram,
}
"""The figures that take all runs at once, by label."""
NAMES = [*FIGURES, *JOINT_FIGURES]


def figure_data(runs: Runs, name: str, *, phi: float = 0.5, labels: Labels = None) -> pd.DataFrame:
    r"""The points and curves of a figure. The table is empty if the runs have nothing for it.

    Parameters
    ----------
    runs
        A run, or several to overlay, as a list or by label. A warning names any that has nothing to show.
    name
        ``headline``, ``parameters``, ``success``, ``error-margin``, ``observables``, ``weights``,
        ``extrapolation``, ``collapse``, ``decline``, ``learners``, ``paired``, ``potential`` or
        ``phase-diagram``.
    phi
        Panels that show a single φ take the one nearest to this.
    labels
        What the legend calls each run. By default its model, or its folder if two share a model. A label
        is plain text, unless it starts with ``math:``, as in ``r"math:$\rho = 0.9$"``.
    """
    name, analyses = known_name(name, NAMES, "figure"), _labelled(runs, phi, labels)
    return _finished(_table(analyses, name), analyses, name)


def plot(
    runs: Runs,
    name: str = "headline",
    ax: Axes | Sequence[Axes] | None = None,
    *,
    phi: float = 0.5,
    labels: Labels = None,
    panels: str | None = None,
    columns: int | None = None,
) -> Figure:
    """Draw a figure: `draw` of `figure_data`.

    Parameters
    ----------
    panels
        The letters of the panels to draw, such as ``"ca"``. By default all, or as many as there are axes.
    """
    name, analyses = known_name(name, NAMES, "figure"), _labelled(runs, phi, labels)
    table = _table(analyses, name)
    if table.empty:
        raise ValueError(f"there is nothing to draw: no result here belongs in the figure {name!r}")
    table = chosen(table, panels)
    if ax is not None:
        table = table[table["panel"] < np.size(np.array(ax, object))]
    return draw(_finished(table, analyses, name), ax, columns=columns)


def save_figures(
    runs: Runs,
    out: str | Path,
    *,
    phi: float = 0.5,
    labels: Labels = None,
    names: str | Sequence[str] | None = None,
    columns: int | None = None,
) -> list[Path]:
    """Write the figures that the runs were made for, as PNG, PDF and CSV, and return the paths.

    Parameters
    ----------
    names
        The figures to write instead, or ``"all"``. For the other arguments see `figure_data` and `draw`.
    """
    wanted = [known_name(name, [*NAMES, "all"], "figure") for name in _listed(names or [])]
    analyses, paths = _labelled(runs, phi, labels), []
    if "all" in wanted:
        wanted = NAMES
    elif not wanted:
        usual = {name for each in analyses.values() for name in made_for(each)}
        wanted = [name for name in NAMES if name in usual]
    for name in wanted:
        paths += _save(_finished(_table(analyses, name), analyses, name), Path(out) / name, columns)
    return paths


def made_for(analysis: Analysis) -> list[str]:
    """The figures that answer what a run's study asks. Each is still left out if it has nothing to show."""
    measured = analysis.capacities.dropna(subset="capacity")
    is_swept = bool(sweeps.axes_of(analysis))
    names = ["parameters" if is_swept else "observables", "paired", "potential"]
    if len(measured) and (not is_swept or measured.query("phi < 1")["phi"].nunique() > 1):
        names.append("headline")
    if not is_swept:
        names += ["extrapolation"] if len(measured) else ["error-margin"]
        if measured.query("phi < 1").empty:
            names.append("success")
    return names


def write_panels(panels: Iterable[Panel], analyses: Sequence[Analysis], stem: Path) -> list[Path]:
    """Write some panels of these runs as a figure, as `save_figures` does."""
    return _save(_with_completeness(as_table(panels), analyses), stem)


def _save(table: pd.DataFrame, stem: Path, columns: int | None = None) -> list[Path]:
    if table.empty:
        return []
    images, data = save_images(table, stem, columns), stem.with_suffix(".csv")
    with replacing(data) as draft:
        draft.write_text(as_csv(table, "%.7g"), encoding="utf-8", newline="")
    return [*images, data]


def _labelled(runs: Runs, phi: float, labels: Labels) -> dict[str, Analysis]:
    """The analyses by label. A single run needs none."""
    if isinstance(runs, Mapping):
        if labels is not None:
            raise ValueError("the keys of runs are the labels already: leave labels out")
        labels = [*runs]
        runs = [*runs.values()]
    analyses = [Analysis(run, phi) for run in ([runs] if isinstance(runs, OneRun) else runs)]
    if not analyses:
        raise ValueError("give at least one run")
    if labels is None:
        return by_default_label(analyses) if analyses[1:] else {"": analyses[0]}
    names = [user_label(str(label)) for label in _listed(labels)]
    if len(names) != len(analyses):
        raise ValueError(f"give one label for each run, and not {len(names)} for {len(analyses)}")
    if len(set(names)) < len(names) or not all(name.strip() for name in names):
        raise ValueError(f"each run needs a label of its own, and these are {names}")
    return dict(zip(names, analyses, strict=True))


def by_default_label(analyses: Sequence[Analysis]) -> dict[str, Analysis]:
    """Analyses under names that tell them apart."""
    labels = default_labels([each.run for each in analyses])
    return dict(zip(map(literal, labels), analyses, strict=True))


def _listed(given: str | Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else [*given]


def _table(analyses: Mapping[str, Analysis], name: str) -> pd.DataFrame:
    if name in JOINT_FIGURES:
        return as_table(JOINT_FIGURES[name](analyses))
    panels = {label: FIGURES[name](analysis) for label, analysis in analyses.items()}
    return as_table(panels[""] if "" in panels else overlaid(panels))


def _with_completeness(table: pd.DataFrame, analyses: Iterable[Analysis]) -> pd.DataFrame:
    share = min((stored_share(analysis.run) for analysis in analyses), default=1)
    if share < 1 and len(table):
        note = f"\n(incomplete run: {int(100 * share)}% stored)"
        return table.assign(
            title=table["title"].mask(table["panel"] == 0, (table["title"] + note).str.strip())
        )
    return table


def _finished(table: pd.DataFrame, analyses: Mapping[str, Analysis], name: str) -> pd.DataFrame:
    """The table as the user gets it, after a warning for each run that is absent from it."""
    if len(analyses) > 1 and len(table) and name != "phase-diagram":
        for label in (label for label in analyses if not (table["run"] == label).any()):
            warnings.warn(f"the run '{label}' has nothing in these panels of {name!r}", stacklevel=3)
    return _with_completeness(table, analyses.values())
