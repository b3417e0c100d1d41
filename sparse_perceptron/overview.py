"""The table of `compare.summary` as a reader wants it: three short columns for each φ, and each note once."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from sparse_perceptron.digest import with_error
from sparse_perceptron.output import FORMATS, as_latex, as_markdown, as_text

if TYPE_CHECKING:
    import pandas as pd

KINDS = {"exact": "exact", "estimate": "an estimate"}


def formatted(summary: pd.DataFrame, format: str) -> str:
    """A summary in one of the `FORMATS`. LaTeX takes a tabular for every three φ."""
    if format not in ("table", "markdown", "latex"):
        return FORMATS[format](summary)
    cells, notes = overview(summary)
    if format != "latex":
        return as_text(cells, notes) if format == "table" else as_markdown(cells, notes)
    starts = [place for place, name in enumerate(cells.columns) if name.startswith("φ")][::3]
    ends = [*starts[1:], len(cells.columns)]
    return as_latex(cells, notes, [[0, 1, *range(*span)] for span in zip(starts, ends, strict=True)])


def overview(summary: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The cells to show, under a row for the ceiling if all protocols have the same, and the notes."""
    import pandas as pd

    phis = [name.split()[1] for name in summary.columns if name.startswith("capacity ")]
    has_shares = bool(summary.filter(like="share ").notna().to_numpy().any())
    width = 3 if has_shares else 2
    header, top, body = ["protocol", "N"], ["best mask", "∞"], []
    for phi in phis:
        header += [f"φ = {phi}", "theory", "%"][:width]
        ceilings = summary[f"ceiling {phi}"].dropna().round(3).unique()
        top += ["", f"{ceilings[0]:.3f}", "100"] if len(ceilings) == 1 else ["", "", ""]
    remarks: dict[str, list[str]] = {}
    if has_shares and any(top[2:]):
        body.append(top)
        remarks[f"The theory is {KINDS['estimate']}"] = [top[0]]
    for row in summary.to_dict("records"):
        size = "∞" if math.isinf(row["n"]) else f"{row['n']:.0f}"
        body.append([row["protocol"], size, *(cell for phi in phis for cell in _cells(row, phi)[:width])])
        for remark, subject in _remarks(row, phis).items():
            remarks.setdefault(remark, []).append(subject)
    key = "In brackets, the error in the last digits: one standard error and any systematic error, combined."
    key += " The theory is asymptotic unless noted."
    if has_shares:
        key += " % is the share of the best mask's capacity as N → ∞."
    if any(cell.endswith("?") for row in body for cell in row[2:]):
        key += " ? marks a value that is in doubt or withheld."
    notes = [f"{remark} ({'; '.join(dict.fromkeys(subjects))})." for remark, subjects in remarks.items()]
    return pd.DataFrame(body, columns=header), [key, *notes]


def _cells(row: dict[Any, Any], phi: str) -> list[str]:
    capacity, theory, share = (row[f"{field} {phi}"] for field in ("capacity", "theory", "share"))
    is_unsure = row[f"doubtful {phi}"] is True or (math.isnan(capacity) and row[f"doubtful {phi}"] is False)
    return [
        (with_error(capacity, row[f"error {phi}"], most_places=3) or "") + ("?" if is_unsure else ""),
        "" if math.isnan(theory) else f"{theory:.3f}",
        "" if math.isnan(share) else f"{100 * share:.0f}",
    ]


def _remarks(row: dict[Any, Any], phis: list[str]) -> dict[str, str]:
    """The notes of a row and the kinds of its theory, each with the cells that it is about."""
    measured = [phi for phi in phis if isinstance(row[f"doubtful {phi}"], bool)]
    places: dict[str, list[str]] = {}
    for phi in measured:
        kind, note = row[f"kind {phi}"], row[f"note {phi}"]
        remarks = [f"the theory is {KINDS[kind]}"] if kind in KINDS else []
        if isinstance(note, str) and note:
            remarks += note.split("; ")
        for remark in remarks:
            places.setdefault(remark[0].upper() + remark[1:] if remark[0].isascii() else remark, []).append(
                phi
            )
    return {
        remark: row["protocol"] if where == measured else f"{row['protocol']} at φ = {', '.join(where)}"
        for remark, where in places.items()
    }
