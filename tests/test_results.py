"""The tables of the README and the Results page are those of the committed data.

After remaking the figures, ``python tests/test_results.py`` prints the tables to paste.
"""

from pathlib import Path

import pandas as pd
import pytest

from sparse_perceptron.digest import with_error
from sparse_perceptron.output import as_markdown
from sparse_perceptron.overview import overview

ROOT = Path(__file__).parents[1]
SUMMARY = pd.read_csv(ROOT / "figures" / "tables" / "summary.csv")
PRUNED = SUMMARY.query("study == 'main' and protocol != 'dense'")
PHIS = "0.2", "0.5", "0.8"
LEARNERS = {
    "l1": ("l1", "Gaussian"),
    "main": ("max-margin", "Gaussian"),
    "binary": ("max-margin", "±1"),
    "gibbs": ("gibbs", "Gaussian"),
    "lp": ("lp", "Gaussian"),
}


def capacities():
    return overview(PRUNED[[name for name in PRUNED if name.split()[-1] in ("protocol", "n", *PHIS)]])[0]


def shares():
    cells = overview(PRUNED.filter(regex=r"^(protocol|n|.* 0\.\d+)$"))[0].iloc[1:]
    return pd.concat([cells.iloc[:, :2], cells["%"].set_axis(cells.columns[2::3], axis=1)], axis=1)


def learners():
    rows = SUMMARY.query("protocol == 'magnitude, retrained' and n == inf").set_index("study")
    cells = [
        [
            *names,
            *(
                with_error(*rows.loc[study, [f"capacity {phi}", f"error {phi}"]], most_places=3)
                for phi in PHIS
            ),
        ]
        for study, names in LEARNERS.items()
    ]
    return pd.DataFrame(cells, columns=["learner", "patterns", *(f"φ = {phi}" for phi in PHIS)])


TABLES = [("README.md", capacities), ("docs/results.md", shares), ("docs/results.md", learners)]


@pytest.mark.parametrize(("page", "table"), TABLES)
def test_a_table_is_that_of_the_committed_data(page, table):
    assert as_markdown(table()) in (ROOT / page).read_text("utf-8")


def test_the_summary_is_that_of_the_committed_capacities():
    sizes = pd.read_csv(ROOT / "figures" / "tables" / "capacities.csv").query("phi == 0.5")
    found = SUMMARY.dropna(subset="capacity 0.5").rename(columns={"capacity 0.5": "capacity"})
    assert len(found.merge(sizes, on=["study", "n", "capacity"])) == len(found) > 0


if __name__ == "__main__":
    print("\n\n".join(f"{page}\n\n{as_markdown(table())}" for page, table in TABLES))
