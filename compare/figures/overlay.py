"""Several runs in one figure. A protocol keeps its colour, and a run takes the marker or the panel."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import pandas as pd

from compare.figures.panel import Panel, titled
from compare.figures.series import FIRST_SHARED


def overlaid(runs: Mapping[str, Iterable[Panel]]) -> Iterator[Panel]:
    """Join the panels that have the same title and axes, with a marker for each run, by its label.

    Panels whose markers have a meaning already are put side by side instead, under the labels.
    """
    alike: dict[tuple[str, str, str], dict[str, Panel]] = {}
    for label, panels in runs.items():
        for panel in panels:
            if panel.parts:
                alike.setdefault((panel.title, panel.x_label, panel.y_label), {})[label] = panel
    for members in alike.values():
        if any(part["level"].iloc[0] for panel in members.values() for part in panel.parts):
            for label, panel in members.items():
                parts = [part.assign(run=label) for part in panel.parts]
                yield replace(panel, title=titled(label, panel.title), model="", parts=parts)
        else:
            yield replace(next(iter(members.values())), model="", parts=[*_joined(members)])


def _joined(members: Mapping[str, Panel]) -> Iterator[pd.DataFrame]:
    """A line of reference is drawn once if all runs have it, and else under the label of its run."""
    colours: dict[str, int] = {}
    for place, (label, panel) in enumerate(members.items()):
        for part in panel.parts:
            name, colour = part.iloc[0][["series", "colour"]]
            if colour >= 0:
                if name not in colours:  # the users' protocols of two runs may have drawn the same colour
                    free = (
                        each for each in (colour, *range(FIRST_SHARED, 99)) if each not in colours.values()
                    )
                    colours[name] = next(free)
                yield part.assign(colour=colours[name], level=label, run=label)
            elif not all(any(map(part.equals, other.parts)) for other in members.values()):
                yield part.assign(series=name and f"{name}, {label}", colour=colour - 10 * place)
            elif place == 0:
                yield part
