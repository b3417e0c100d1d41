"""How close do the protocols come to the best mask, and does any beat it?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from compare.analysis import Analysis
from compare.figures.capacity import headline
from compare.figures.panel import CAPACITY_LABEL, Panel, Series
from compare.figures.series import colour_of
from compare.intervals import total_error
from sparse_perceptron.digest import with_error
from sparse_perceptron.output import as_markdown
from sparse_perceptron.presets import Analyses, Illustration, Section
from theory.ceiling import best_mask

SEARCH = "search"
BEST = Series("best mask (estimate)")


def searched(analysis: Analysis) -> pd.DataFrame:
    """The search's 50% load at each size, with the ``ceiling`` of that size."""
    rows = analysis.capacities.query("protocol == @SEARCH and n < inf").dropna(subset="capacity")
    return rows.assign(ceiling=best_mask(rows["phi"], size=rows["n"]).capacity)


def findings(analyses: Analyses) -> list[str]:
    """The search beside the ceiling of its own size."""
    rows = searched(analyses["main"])
    if rows.empty:
        return ["The search has too few trials to be set beside the ceiling."]
    excess = (rows["capacity"] - rows["ceiling"]) / total_error(rows)
    cells = {
        "φ": rows["phi"],
        "N": rows["n"].astype(int),
        "search": [*map(with_error, rows["capacity"], total_error(rows))],
        "ceiling at this N": rows["ceiling"].map("{:.3f}".format),
        "%": (100 * rows["capacity"] / rows["ceiling"]).round().astype(int),
    }
    return [
        "The ceiling is the load at which the typical number of separating masks falls to one. It is an "
        "estimate, and the search gives a lower bound, so a search above it would refute it. "
        f"{(excess > 3).sum()} of {len(rows)} of the search's 50% loads are above it by more than 3 errors.",
        as_markdown(pd.DataFrame(cells)),
    ]


def against_size(analyses: Analyses) -> Iterator[Panel]:
    """For each φ, the search and the ceiling against 1/N."""
    main = analyses["main"]
    for phi, rows in searched(main).groupby("phi"):
        panel = Panel(f"φ = {phi:g}", "1000 / N", CAPACITY_LABEL)
        series = Series(SEARCH, colour_of(main.run.model, SEARCH))
        panel.points(series, 1000 / rows["n"], rows, "capacity", "open")
        sizes = np.geomspace(rows["n"].min(), 20 * rows["n"].max(), 12).round(-1)
        panel.curve(BEST, 1000 / sizes, best_mask(rows["phi"].iloc[0], size=sizes).capacity, "estimate")
        yield panel


PROTOCOLS = Illustration(
    lambda analyses: headline(analyses["main"]), "Every protocol's capacity, under the ceiling."
)
SECTION = Section(
    "The ceiling",
    findings,
    {
        "protocols": PROTOCOLS,
        "search": Illustration(against_size, "The best masks that the search finds, as the size grows."),
    },
)
