"""The presets: questions that `reproduce` answers from start to finish.

A preset is one folder here, and is found by its ``main.toml``. Every TOML file in the folder is a study.
Its ``__init__.py`` defines ``PRESET``, which says how the runs become a verdict, figures and tables.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from simulate.common import known_name

if TYPE_CHECKING:
    import pandas as pd

    from compare.analysis import Analysis
    from compare.figures.panel import Panel

FOLDER = Path(__file__).parent

Analyses = Mapping[str, "Analysis"]
"""The analysis of each run by the name of its study, with ``main`` first."""


class Illustration(NamedTuple):
    """A figure of a report: the function that makes its panels, and its caption."""

    panels: Callable[[Analyses], Iterable[Panel]]
    caption: str


class Section(NamedTuple):
    """A further question of a report: its heading, its answer as paragraphs of Markdown, and its figures."""

    title: str
    findings: Callable[[Analyses], list[str]]
    figures: Mapping[str, Illustration]


@dataclass(frozen=True)
class Preset:
    """How the runs of a preset are reported.

    Attributes
    ----------
    title
        The heading of the report.
    verdict
        Returns the answer as paragraphs of Markdown.
    figures
        By file name, in the order of the report. One without panels is left out.
    tables
        By file name. Each function is applied to every run, and the results are stacked.
    prepared
        The tables of `Analysis` that the workers compute for every run before anything is drawn.
    supplied
        For a study by name, the keys that its file cannot hold, each with the function that makes its array.
    sections
        They follow the figures in the report, and are no part of the verdict.
    """

    title: str
    verdict: Callable[[Analyses], list[str]]
    figures: Mapping[str, Illustration]
    tables: Mapping[str, Callable[[Analysis], pd.DataFrame]]
    prepared: tuple[str, ...] = ()
    supplied: Mapping[str, Mapping[str, Callable[[], Any]]] = field(default_factory=dict)
    sections: tuple[Section, ...] = ()

    @property
    def illustrations(self) -> dict[str, Illustration]:
        """Every figure by its file name, with those of the sections."""
        groups = [self.figures, *(section.figures for section in self.sections)]
        return {name: figure for group in groups for name, figure in group.items()}


def names() -> list[str]:
    """The names of the presets."""
    return sorted(path.parent.name for path in FOLDER.glob("*/main.toml"))


def load(name: str) -> Preset:
    """The preset of that name."""
    preset: Preset = import_module(f"{__name__}.{known_name(name, names(), 'preset')}").PRESET
    return preset


def study_files(name: str) -> dict[str, Path]:
    """A preset's studies by name, with ``main`` first."""
    folder = FOLDER / known_name(name, names(), "preset")
    return {"main": folder / "main.toml"} | {path.stem: path for path in sorted(folder.glob("*.toml"))}
