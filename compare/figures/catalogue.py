"""The figures by name."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import pandas as pd
from joblib import delayed
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from compare.analysis import Analysis
from compare.figures import capacity, loads, potential, weights
from compare.figures.drawing import draw, save_images
from compare.figures.panel import Panel, as_table
from simulate.grid import known_name
from simulate.runner.workers import workers
from simulate.store.completeness import stored_share
from simulate.store.folder import Run

Runs = str | Path | Run | Sequence[str | Path | Run]
Builder = Callable[[Sequence[Analysis]], Iterable[Panel]]


def _of_first(build: Callable[[Analysis], Iterable[Panel]]) -> Builder:
    return lambda analyses: build(analyses[0])


FIGURES: dict[str, Builder] = {
    "headline": _of_first(capacity.headline),
    "success": _of_first(loads.success),
    "error-margin": _of_first(loads.error_and_margin),
    "weights": _of_first(weights.weights),
    "extrapolation": _of_first(capacity.extrapolation),
    "collapse": _of_first(capacity.collapse),
    "decline": _of_first(capacity.decline),
    "learners": loads.learners,
    "paired": loads.paired,
    "potential": potential.potential,
    "phase-diagram": potential.phase_diagram,
}


def figure_data(runs: Runs, name: str, *, phi: float = 0.5) -> pd.DataFrame:
    """The points and curves of a figure. The table is empty if the runs have nothing for it.

    Parameters
    ----------
    runs
        A run, or several. ``learners``, ``paired`` and ``potential`` show them all, and the rest the first.
    name
        ``headline``, ``success``, ``error-margin``, ``weights``, ``extrapolation``, ``collapse``,
        ``decline``, ``learners``, ``paired``, ``potential`` or ``phase-diagram``.
    phi
        Panels that show a single φ take the one nearest to this.
    """
    return _table(_analyses(runs, phi), known_name(name, FIGURES, "figure"))


def plot(
    runs: Runs, name: str = "headline", ax: Axes | Sequence[Axes] | None = None, *, phi: float = 0.5
) -> Figure:
    """Draw a figure: `draw` of `figure_data`."""
    return draw(figure_data(runs, name, phi=phi), ax)


def save_figures(runs: Runs, out: str | Path, *, phi: float = 0.5) -> list[Path]:
    """Write each figure that the runs have data for, as PNG, PDF and CSV, and return the paths."""
    return write_figures(_analyses(runs, phi), Path(out))


def write_figures(analyses: Sequence[Analysis], out: Path, jobs: int | None = 1) -> list[Path]:
    """With several workers, let the analyses compute their tables first, or each figure will."""
    written = workers(jobs)(delayed(_write)(analyses, name, out) for name in FIGURES)
    return [path for paths in written for path in paths]


def _write(analyses: Sequence[Analysis], name: str, out: Path) -> list[Path]:
    if (table := _table(analyses, name)).empty:
        return []
    images, data = save_images(table, out / name), out / f"{name}.csv"
    table.to_csv(data, index=False, float_format="%.7g", lineterminator="\n")
    return [*images, data]


def _analyses(runs: Runs, phi: float) -> list[Analysis]:
    return [Analysis(run, phi) for run in ([runs] if isinstance(runs, str | Path | Run) else runs)]


def _table(analyses: Sequence[Analysis], name: str) -> pd.DataFrame:
    table = as_table(FIGURES[name](analyses))
    share = min(stored_share(analysis.run) for analysis in analyses)
    if share < 1 and len(table):
        table.loc[table["panel"] == 0, "title"] += f"\n(incomplete run: {int(100 * share)}% stored)"
    return table
