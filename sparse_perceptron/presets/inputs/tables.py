"""The results of each run, by criterion and by the kind of inputs."""

import pandas as pd

from compare.analysis import Analysis, largest
from compare.difference_table import differences, tested
from compare.variants import Variant
from sparse_perceptron.presets import Analyses

AXES = ("input_spread", "input_correlation")
PHI = 0.5  # at which the criteria are compared


def capacities_of(analysis: Analysis) -> pd.DataFrame:
    """The 50% loads at the largest size. A run with a single load has none."""
    if analysis.run.points["alpha"].nunique() == 1:
        return pd.DataFrame()
    return _named(analysis, largest(analysis.capacities.query("n < inf")))


def errors_of(analysis: Analysis) -> pd.DataFrame:
    """The training errors at the largest size, and whether the cut is ``repaired``."""
    if (rows := largest(analysis.means("error"))).empty:
        return pd.DataFrame()
    rows = analysis.judged(rows)
    return _named(analysis, rows).assign(repaired=rows["protocol"].str.endswith("-reconstruct"))


def leads(analyses: Analyses, criterion: str) -> pd.DataFrame:
    """A criterion's 50% load less that of each ``rival``, on the same trials, for each kind of ``inputs``."""
    parts, protocol = [], f"{criterion}-retrain"
    for analysis in analyses.values():
        if protocol in analysis.run.model.protocols:
            rivals = capacities_of(analysis).query("phi == @PHI and criterion != @criterion")
            gaps = differences(analysis.run, protocol).query("observable == 'capacity'")
            names = rivals[["variant", "n", "phi", "criterion", "inputs"]]
            parts.append(gaps.merge(names.rename(columns={"variant": "second", "criterion": "rival"})))
    gaps = pd.concat(parts).drop_duplicates(["rival", "inputs"])
    return tested([gaps.assign(residual=gaps["difference"] / gaps["stderr"])])  # as one family of tests


def _named(analysis: Analysis, rows: pd.DataFrame) -> pd.DataFrame:
    """With the columns ``criterion``, ``inputs`` and ``variant``."""
    model = analysis.run.model
    variants = [Variant.of(model, row) for row in rows.to_dict("records")]
    plain = "independent inputs"
    if model.data or model.covariance:
        plain = "patches" if model.data else "Gaussian inputs like the patches"
    settings = [
        ", ".join(f"{axis.removeprefix('input_')} {value:g}" for axis, value in each.parameters if value)
        for each in variants
    ]
    return rows.assign(
        criterion=rows["protocol"].str.removesuffix("-retrain").str.removesuffix("-reconstruct"),
        inputs=[setting or plain for setting in settings],
        variant=[each.name for each in variants],
    )
