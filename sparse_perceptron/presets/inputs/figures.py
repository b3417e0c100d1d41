"""Capacities and errors against the structure of the inputs."""

from collections.abc import Iterator

import pandas as pd

from compare.figures.curves import capacity_points, on_own_theory
from compare.figures.panel import CAPACITY_LABEL, PHI_LABEL, Panel, Series
from sparse_perceptron.presets import Analyses, Illustration
from sparse_perceptron.presets.inputs.photographs import CREDIT
from sparse_perceptron.presets.inputs.tables import AXES, capacities_of, errors_of

COLOURS = {"magnitude": 2, "wanda": 1, "two-of-four": 5, "surgeon": 4}
PHOTOGRAPHS = {"patches": "patches", "gaussian": "Gaussian, same covariance"}


def capacity(analyses: Analyses) -> Iterator[Panel]:
    """A panel for each φ and each axis."""
    table = pd.concat(map(capacities_of, analyses.values()))
    for phi, at_phi in table.groupby("phi"):
        for axis, swept in _along_axes(at_phi):
            panel = Panel(f"retrained, φ = {phi:g}", axis.replace("_", " "), CAPACITY_LABEL)
            for series, rows in _by_criterion(swept):
                capacity_points(panel, series, rows, axis)
                panel.joined_theory(series, rows, axis)
            yield panel


def errors(analyses: Analyses) -> Iterator[Panel]:
    """A panel for each axis, and below it the same after `reconstruct`."""
    table = pd.concat(map(errors_of, analyses.values()))
    for repaired, part in table.groupby("repaired"):
        for axis, swept in _along_axes(part):
            place = f"α = {swept['alpha'].max():g}, φ = {swept['phi'].max():g}"
            title = f"{'reconstructed' if repaired else 'not refitted'}, {place}"
            panel = Panel(title, axis.replace("_", " "), "error fraction")
            for series, rows in _by_criterion(swept):
                on_own_theory(panel, series, rows, axis)
            yield panel


def photographs(analyses: Analyses) -> Iterator[Panel]:
    """The patches beside their Gaussian counterpart, with a panel for each criterion."""
    panels: dict[str, Panel] = {}
    for study, level in PHOTOGRAPHS.items():
        for series, rows in _by_criterion(capacities_of(analyses[study])):
            panel = panels.setdefault(series.name, Panel(series.name, PHI_LABEL, CAPACITY_LABEL))
            capacity_points(panel, series._replace(level=level), rows, "phi")
            if study == "gaussian":
                panel.joined_theory(series._replace(level=level), rows, "phi")
    yield from panels.values()


FIGURES = {
    "capacity": Illustration(
        capacity,
        "The 50% load after one cut and retraining. The theory is for N → ∞, and is joined up from its "
        "values at the points. `surgeon` has none, and with equal variances `wanda` shares that of "
        "`magnitude`.",
    ),
    "errors": Illustration(
        errors,
        "The share of the patterns that a cut gets wrong, without a refit (top) and after `reconstruct` "
        "(bottom). `surgeon` moves the kept weights as it cuts.",
    ),
    "photographs": Illustration(
        photographs, f"The 50% load after one cut and retraining, with random labels. {CREDIT}"
    ),
}


def _along_axes(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    return [(axis, table.dropna(subset=axis)) for axis in AXES if axis in table and table[axis].any()]


def _by_criterion(table: pd.DataFrame) -> Iterator[tuple[Series, pd.DataFrame]]:
    for name, colour in COLOURS.items():
        if len(rows := table[table["criterion"] == name]):
            yield Series(name, colour), rows
