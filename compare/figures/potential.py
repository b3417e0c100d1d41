"""Figures of the Franz-Parisi theory."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

import theory
from compare.analysis import Analysis
from compare.figures.panel import GREY, Panel, Series, titled
from compare.figures.series import colour_of, setting
from compare.figures.style import literal
from compare.naming import size_name
from compare.predictions import SOLVED

OVERLAP_LABEL = "overlap p with the reference"
PRUNED_FRACTIONS = (0.1, 0.3, 0.5)
REFERENCES = {"gibbs": "Gibbs", "max-margin": "max-margin"}


def potential(analysis: Analysis) -> Iterator[Panel]:
    """For each reference, the entropy s(p) and the rate s − ½ ln(1 − p²), with the measured points."""
    model = analysis.run.model
    measured = analysis.rates.query("phi == 1").dropna(subset="estimate")
    reference = f"reference: {REFERENCES.get(model.learner, model.learner)}"
    for protocol in measured["protocol"].unique():
        name = protocol if measured["protocol"].nunique() > 1 else ""
        axes = [axis for axis in model.protocols[protocol].parameters if axis != "p"]
        for _, rows in measured[measured["protocol"] == protocol].groupby(["protocol", *axes]):
            settings = [setting(axis, rows[axis].iloc[0]) for axis in axes]
            title = titled(literal(name), *settings, literal(reference))
            yield from _entropy_and_rate(analysis, rows, title, colour_of(model, protocol))


def _entropy_and_rate(analysis: Analysis, rows: pd.DataFrame, title: str, colour: int) -> tuple[Panel, Panel]:
    """The two panels of rates that differ only in load, overlap and size. A limit stands for its sizes."""
    learner, best = analysis.run.model.learner, rows.drop_duplicates(["alpha", "p"], keep="last")
    sizes = " or ".join(map(size_name, sorted(set(best["n"]), reverse=True)))
    entropy = Panel(title, OVERLAP_LABEL, "potential s(p)")
    rate = Panel(title, OVERLAP_LABEL, "rate, (1/N) ln Prob(separates)")
    for _, load in best.groupby("alpha"):
        alpha = load["alpha"].iloc[0]
        series = Series("", colour, f"α = {alpha:g}", sizes)
        for _, size in load.groupby("n"):
            mark = "points" if np.isinf(size["n"].iloc[0]) else "open"
            rate.points(series, size["p"], size, mark=mark)
            slice_entropy = np.log1p(-(size["p"] ** 2)) / 2
            shifted = size.assign(**{key: size[key] + slice_entropy for key in ("estimate", "low", "high")})
            entropy.points(series, size["p"], shifted, mark=mark)
        if load["theory"].notna().any():
            question = "potential", alpha, learner
            curve = pd.DataFrame(
                analysis.predictor.memory.recall(question, partial(_solutions, alpha, learner))
            )
            entropy.curve(series, curve["p"], curve["entropy"], curve["kind"])
            near = curve[curve["p"] >= best["p"].min() - 0.05]
            rate.curve(series, near["p"], near["rate"], near["kind"])
    return entropy, rate


def phase_diagram(analyses: Mapping[str, Analysis]) -> Iterator[Panel]:
    """Solutions exist above the edge, and replica symmetry is stable above the stability line."""
    if not any(analysis.rates["theory"].notna().any() for analysis in analyses.values()):
        return
    memory = next(iter(analyses.values())).predictor.memory
    whole = Panel("solutions exist above the edge", "load α", OVERLAP_LABEL)
    close = Panel("near the dense capacity", "2 − α", OVERLAP_LABEL, "log")
    for panel, loads in (
        (whole, 2 - np.linspace(0.04, 1.4, 24) ** 2),
        (close, 2 - np.geomspace(1e-3, 0.3, 16)),
    ):
        x = loads if panel is whole else 2 - loads
        for index, learner in enumerate(SOLVED):
            question = "edge", loads.tolist(), learner
            edge, stable = np.array(memory.recall(question, partial(_edge, loads, learner)))
            beyond = np.isfinite(stable)
            name, kinds = REFERENCES[learner], np.where(beyond, "unstable", "asymptotic")
            panel.curve(Series(f"edge, {name}", 9 + index), x, edge, kinds)
            panel.curve(Series(f"stability, {name}", 11 + index), x[beyond], stable[beyond], "asymptotic")
        name = f"pruned to φ = {', '.join(map(str, PRUNED_FRACTIONS))} (upwards)"
        for index, phi in enumerate(PRUNED_FRACTIONS):
            level = float(theory.overlap(phi).overlap)
            panel.curve(Series(name, GREY - index), [x.min(), x.max()], level, "guide")
        yield panel


def _edge(loads: ArrayLike, learner: str) -> Any:
    edge = theory.franz_parisi_edge(loads, learner)
    return np.array([edge.p_min, edge.p_stable]).tolist()


def _solutions(load: float, learner: str) -> Any:
    edge = float(theory.franz_parisi_edge(load, learner).p_min)
    spacing = np.cos(np.linspace(0, np.pi / 2, 30)) ** 2  # fine at both ends, where the potential plunges
    overlaps = 0.995 - (0.995 - max(edge + 0.01, 0.01)) * spacing
    solution = theory.franz_parisi(load, overlaps, learner=learner)
    kind = np.where(solution.stable, "asymptotic", "unstable")
    columns = {"p": overlaps, "entropy": solution.entropy, "rate": solution.rate, "kind": kind}
    return pd.DataFrame(columns).to_dict("list")
