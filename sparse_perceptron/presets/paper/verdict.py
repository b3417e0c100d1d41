"""Does capacity stay near 2 after pruning?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import theory
from compare.analysis import Analysis, nearest
from compare.bounds import ceiling
from compare.naming import size_name
from compare.predictions import ENSEMBLES, SOLVED
from compare.summary_table import ranked, summary_of
from compare.variants import Variant
from sparse_perceptron.overview import formatted
from sparse_perceptron.presets import Analyses
from sparse_perceptron.presets.paper.explanation import RETRAINED, UNCHANGED, explanation
from sparse_perceptron.presets.wording import STANDARD_ERRORS, agreement, capacity_of, is_tested, listed

NEAR = 1.8  # a capacity is near 2 if its 95% interval lies above this
TABLE_FRACTIONS = (0.2, 0.5, 0.8)
RATE_TOLERANCE = 0.005


def verdict(analyses: Analyses) -> list[str]:
    """The answer in three sentences and a table, and then its reasons and the tests of the theory."""
    main, every = analyses["main"], [*analyses.values()]
    return [
        answer(main),
        *_table(main),
        *explanation(main),
        agreement(every, pd.concat([analysis.estimates for analysis in every])),
        *_potential(every),
        *_paired(every),
    ]


def answer(analysis: Analysis) -> str:
    """A sentence each on retrained weights, on unchanged weights, and on the best mask."""
    return " ".join([_retrained(analysis), *_unchanged(analysis), *_best_mask(analysis)])


def _sound(analysis: Analysis) -> dict[Variant, pd.DataFrame]:
    """The capacities of the protocols that prune, apart from those in doubt."""
    found = {
        variant: rows[rows["capacity"].notna() & ~rows["doubtful"]]
        for variant, rows in ranked(analysis)
        if analysis.prunes(variant)
    }
    return {variant: rows for variant, rows in found.items() if len(rows)}


def _retrained(analysis: Analysis) -> str:
    rows = _sound(analysis).get(RETRAINED)
    if rows is None:
        return "This run is too small to tell whether capacity stays near 2 after pruning and retraining."
    near, reduced = rows[rows["low"] > NEAR], rows[rows["high"] < NEAR]
    if len(near):
        claim = f"stays near 2 (above {NEAR:g}) down to φ = {near['phi'].min():g}"
    elif len(reduced) == len(rows):
        claim = f"is not near 2 (above {NEAR:g}) at any φ up to {rows['phi'].max():g}"
    else:
        claim = f"is not shown to stay near 2 (above {NEAR:g})"
    for phi in rows.loc[(rows["low"] <= NEAR) & (rows["high"] >= NEAR), "phi"]:
        claim += f", is borderline at φ = {phi:g}"
    row = nearest(rows, "phi", analysis.phi).to_dict("records")[0]
    return (
        f"If the largest weights are kept and retrained, capacity {claim}, and is {capacity_of(row)} at "
        f"φ = {row['phi']:g} ({size_name(row['n'])})."
    )


def _unchanged(analysis: Analysis) -> Iterator[str]:
    if (rows := _sound(analysis).get(UNCHANGED)) is not None:
        row = nearest(rows, "phi", analysis.phi).to_dict("records")[0]
        falls = analysis.predictor.capacity(UNCHANGED, row["phi"]).theory == 0
        yield (
            f"Left unchanged, they store {capacity_of(row)} at φ = {row['phi']:g} and {size_name(row['n'])}"
            + (", and theory has that fall slowly to 0 as N grows." if falls else ".")
        )


def _best_mask(analysis: Analysis) -> Iterator[str]:
    found = [
        row | {"variant": variant}
        for variant, rows in _sound(analysis).items()
        for row in rows.to_dict("records")
    ]
    if not found:
        return
    top = nearest(pd.DataFrame(found), "phi", analysis.phi).sort_values("capacity").iloc[-1]
    (best,) = ceiling(analysis.predictor, top["variant"], [top["phi"]])
    if np.isfinite(best):
        yield (
            f"No mask at all is expected to store more than {best:.3f} at φ = {top['phi']:g} (an estimate), "
            f"and the best protocol here ({top['variant'].title}) reaches "
            f"{top['capacity'] / best:.0%} of that."
        )


def _table(analysis: Analysis) -> Iterator[str]:
    measured = analysis.capacities.query("phi < 1 and trials > 0")
    if len(measured):
        phis = {nearest(measured, "phi", phi)["phi"].iloc[0] for phi in TABLE_FRACTIONS}
        yield formatted(summary_of(analysis, sorted(phis)), "markdown")


def _potential(analyses: list[Analysis]) -> Iterator[str]:
    model, phi, load = analyses[0].run.model, analyses[0].phi, 1.5
    if model.patterns not in ENSEMBLES or model.learner not in SOLVED:
        return
    exists = float(theory.franz_parisi_load(phi).alpha_exists)
    rate = float(theory.franz_parisi(load, kept_fraction=phi).rate)
    text = (
        f"The Franz-Parisi criterion gives α = {exists:.3f} at φ = {phi:g} (an estimate), because it asks "
        "only whether some dense solution has the pruned vector's overlap. The pruned vector is one random "
        "direction at that overlap, and solutions are an exponentially small share of those: "
        f"exp({rate:.2f} N) at α = {load:g}, around a Gibbs solution."
    )
    asked = pd.concat([analysis.rates for analysis in analyses]).query("n == inf")
    if len(limits := asked.dropna(subset="residual")):
        gaps = (limits["estimate"] - limits["theory"]).abs()
        close = (gaps <= RATE_TOLERANCE) | (limits["residual"].abs() <= STANDARD_ERRORS)
        text += (
            f" {close.sum()} of {len(limits)} measured rates are within {RATE_TOLERANCE:g} or "
            f"{STANDARD_ERRORS} standard errors of theory (the largest gap is {gaps.max():.4f})."
        )
    if len(asked) > len(limits):
        text += f" At {len(asked) - len(limits)} more the limit is missing or in doubt; the rates say why."
    yield text


def _paired(analyses: list[Analysis]) -> Iterator[str]:
    lines = [f"{each.name}: {_differences(each.paired)}" for each in analyses if len(each.paired)]
    if lines:
        yield listed("Error fractions of the pruned vector and of a random direction at its overlap:", lines)


def _differences(paired: pd.DataFrame) -> str:
    tested = paired[~paired["doubtful"] & is_tested(paired)]
    if tested.empty:
        return "there are too few trials to tell."
    flagged = tested.loc[tested["differs"], "difference"]
    text = f"they differ at {len(flagged)} of {len(tested)} points"
    text += f", by up to {max(flagged, key=abs):+.3f} (pruned minus random)." if len(flagged) else "."
    if left := len(paired) - len(tested):
        text += f" Another {left} are in doubt or have too few trials."
    return text
