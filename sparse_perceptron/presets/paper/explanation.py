"""Why pruning costs what it does, told with one run's numbers. Whatever the run lacks is left unsaid."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from compare.analysis import Analysis, largest, nearest
from compare.naming import size_name
from compare.samples import sound
from compare.variants import Variant
from sparse_perceptron.presets.wording import capacity_of

UNCHANGED, RETRAINED, BLIND = (
    Variant(name, (("required_margin", 0.0),))
    for name in ("magnitude", "magnitude-retrain", "random-retrain")
)


def explanation(analysis: Analysis) -> Iterator[str]:
    """It takes the φ nearest to the analysis's, and a load that only retraining copes with, if it can."""
    errors = UNCHANGED.rows(sound(analysis.measured("error")))
    errors = nearest(errors[(errors["phi"] < 1) & (errors["estimate"] > 0)], "phi", analysis.phi)
    repaired = errors.merge(_repaired(analysis)[["n", "kept", "patterns"]].drop_duplicates())
    errors = largest(repaired if len(repaired) else errors)
    if errors.empty:
        return
    phi, size = errors.iloc[0][["phi", "n"]]
    best = {variant: rows[rows["phi"] == phi] for variant, rows in analysis.best_capacities()}
    limits = {variant: rows.iloc[0] for variant, rows in best.items() if len(rows)}
    between = [limits[variant]["capacity"] for variant in (UNCHANGED, RETRAINED) if variant in limits]
    cell = nearest(errors, "alpha", float(np.mean(between or errors["alpha"].max()))).iloc[0]
    rows = UNCHANGED.rows(analysis.run.rows)
    rows = rows[(rows[["n", "kept", "patterns"]] == cell[["n", "kept", "patterns"]]).all(axis=1)]
    sentences = [
        f"Why, at φ = {phi:g} and {size_name(size)}: the largest {phi:.0%} of the weights hold "
        f"{(rows['overlap'] ** 2).mean():.0%} of the squared norm, so pruning turns the vector by only "
        f"{np.degrees(np.arccos(rows['overlap'].clip(upper=1))).mean():.0f}°.",
        f"At α = {_load(cell):.3g} the unchanged weights get {100 * cell['estimate']:.2g}% of the patterns "
        f"wrong. But that is {rows['errors'].mean():.1f} of {cell['patterns']}, and one error is enough: "
        f"{rows['success'].mean():.0%} of the trials store them all.",
        *_repair(analysis, phi, size, cell["alpha"]),
    ]
    if RETRAINED in limits and BLIND in limits:
        ours, blind = (
            f"{capacity_of(row.to_dict())} ({size_name(row['n'])})"
            for row in (limits[RETRAINED], limits[BLIND])
        )
        sentences.append(
            f"Retraining works up to α = {ours}, because the mask was chosen with the patterns in view. "
            f"A random mask of the same size works up to {blind}."
        )
    yield " ".join(sentences)


def _repaired(analysis: Analysis) -> pd.DataFrame:
    """The grid points at which retraining mostly succeeds."""
    return RETRAINED.rows(sound(analysis.measured("success"))).query("estimate > 0.5")


def _repair(analysis: Analysis, phi: float, size: int, load: float) -> Iterator[str]:
    """What retraining does at that load, or at the nearest one where it mostly succeeds."""
    success = _repaired(analysis)
    success = success[success["phi"] == phi]
    if success.empty:
        return
    cell = nearest(nearest(success, "n", size), "alpha", load).iloc[0]
    same = cell["n"] == size and cell["alpha"] == load
    place = "there" if same else f"at α = {_load(cell):.3g} and {size_name(cell['n'])}"
    text = f"Retraining the kept weights repairs that: {place}, {cell['estimate']:.0%} do"
    margins = RETRAINED.rows(sound(analysis.measured("margin")))
    margins = margins[(margins[["n", "phi", "alpha"]] == cell[["n", "phi", "alpha"]]).all(axis=1)]
    yield text + (f", with a mean margin of {margins['estimate'].iloc[0]:.2f}." if len(margins) else ".")


def _load(cell: "pd.Series[float]") -> float:
    return cell["patterns"] / cell["n"]
