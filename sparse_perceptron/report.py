"""The Markdown report of a preset."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import pandas as pd

from compare.csv_text import as_csv
from simulate.common import replacing
from simulate.store import summary
from sparse_perceptron import presets
from sparse_perceptron.digest import digest
from sparse_perceptron.output import as_markdown

LIMITS = {"capacities": "Capacities", "rates": "Franz-Parisi rates"}
CONVENTIONS = (
    "Bars are 95% intervals, and are often smaller than the symbols. Points of one size share their trials, "
    "so they are correlated. A protocol has the same colour in every figure. The tables say why a value is "
    "in doubt or withheld. Each figure has a PDF and a CSV file of the same name."
)


def write_report(
    folder: Path, preset: str, verdict: str, analyses: presets.Analyses, figures: Sequence[str]
) -> Path:
    """Write ``report.md``, and the full tables that it draws on."""
    question = presets.load(preset)
    tables = {
        name: _stacked({study: table(analysis) for study, analysis in analyses.items()})
        for name, table in question.tables.items()
    }
    (folder / "tables").mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        _write(folder / "tables" / f"{name}.csv", as_csv(table.round(7)))
    versions = analyses["main"].run.records[-1].versions
    sections = [
        f"# {question.title}: the {preset} preset",
        f"Written by `sparse-perceptron reproduce --preset {preset}`.",
        "## Verdict",
        verdict,
        "## Figures",
        CONVENTIONS,
        *_shown(question.figures, figures),
    ]
    for section in question.sections:
        sections += [f"## {section.title}", *section.findings(analyses), *_shown(section.figures, figures)]
    sections += [
        *(part for name in LIMITS if name in tables for part in _limits(name, tables[name])),
        "## Runs",
        "\n".join(
            f"- `{study}`: {' '.join(summary(analysis.run).splitlines())}"
            for study, analysis in analyses.items()
        ),
        "Versions: " + ", ".join(f"{name} {version}" for name, version in versions.items()) + ".",
    ]
    return _write(folder / "report.md", "\n\n".join(sections) + "\n")


def _shown(figures: Mapping[str, presets.Illustration], drawn: Sequence[str]) -> list[str]:
    """Those of the figures that had something to show, each above its caption."""
    return [f"![{name}]({name}.png)\n\n{figures[name].caption}" for name in figures if name in drawn]


def _stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The studies' tables as one. A parameter that only some have stays beside the other parameters."""
    columns = ["study"]
    for table in tables.values():
        for before, name in pairwise(["study", *table.columns]):
            if name not in columns:
                columns.insert(columns.index(before) + 1, name)
    return pd.concat(tables, names=["study"]).reset_index("study").reset_index(drop=True)[columns]


def _limits(name: str, table: pd.DataFrame) -> list[str]:
    """The section on a table's extrapolated rows, if it has any."""
    limits = table.dropna(subset="chi2").drop(columns=["n", "theory_error"], errors="ignore")
    if limits.empty:
        return []
    shown, notes = digest(limits)
    source = f"Every size, and the details of each fit, are in tables/{name}.csv."
    return [f"## {LIMITS[name]} as N → ∞", as_markdown(shown, [*notes, source])]


def _write(path: Path, text: str) -> Path:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
    return path
