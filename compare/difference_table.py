"""Paired comparison of protocols: on the same trials, how much better is one than another?"""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from compare.agreement import FALSE_ALARMS, TOO_FEW, is_undecided, mean_p_value, proportion_p_value
from compare.curve import Curve, curves
from compare.samples import TIE_NOTE, flagged, joined, means, mishaps, observed
from compare.variants import Variant, by_variant
from simulate import Run, open_run
from simulate.capacity import Z95, difference, is_skewed, limit_of_difference
from simulate.common import known_name

COLUMNS = [
    *("first", "second", "observable", "n", "alpha", "phi", "required_margin", "tolerance", "trials"),
    *("difference", "low", "high", "stderr", "systematic", "p_value", "differs", "stored"),
    *("doubtful", "note"),
]


def differences(
    run: str | Path | Run, first: str | None = None, second: str | None = None, tolerance: float = 0.0
) -> pd.DataFrame:
    """The first protocol minus the second, in success, in each observable that they share, and in capacity.

    Parameters
    ----------
    run
        A run, or its folder.
    first, second
        Protocols. One that is left out stands for each of the others. A protocol with parameters counts once
        for each of their values. It is compared with itself along one axis at a time, and with another
        protocol at equal values of the axes that both have. Only equal required margins are compared.
    tolerance
        As for `capacities`.

    Returns
    -------
    pandas.DataFrame
        The ``difference`` with its 95% interval, from the ``trials`` that both have. Capacities are
        paired trial by trial too, and the row with ``n`` infinite is the limit of their difference.
        ``differs`` tests ``p_value`` at 1%, corrected for the number of rows. Where it is false only
        for want of trials, ``note`` says "too few trials".
    """
    run = open_run(run)
    every = [*curves(run.model, run.points, tolerance, run.precisions)]
    table = tested(
        part
        for one, other in pairs_of(run, first, second)
        for part in (*_at_points(run, one, other), *_in_capacity(run, one, other, every))
    )
    return table[COLUMNS].astype({"n": float})


def differences_in(run: Run, observable: str, pairs: Iterable[tuple[Variant, Variant]]) -> pd.DataFrame:
    """The rows of `differences` on one observable, tested as a family of their own.

    They also have the two means, and the first variant's protocol and axes.
    """
    return tested(
        part.assign(**one.columns) for one, other in pairs for part in _at_points(run, one, other, observable)
    )


def pairs_of(run: Run, first: str | None, second: str | None) -> Iterator[tuple[Variant, Variant]]:
    """The pairs of variants that `differences` compares."""
    first, second = (
        name and known_name(name, [*run.model.protocols], "protocol") for name in (first, second)
    )
    variants = [variant for variant, _ in by_variant(run.model, run.points)]
    for earlier, later in combinations(variants, 2):
        for one, other in ((later, earlier), (earlier, later)):
            if first in (None, one.protocol) and second in (None, other.protocol):
                if _is_comparable(one, other):
                    yield one, other
                break


def _is_comparable(one: Variant, other: Variant) -> bool:
    """Two protocols must agree along the axes that both have. Two variants of one differ along one axis."""
    ours, theirs = dict(one.parameters), dict(other.parameters)
    unequal = [name for name in ours.keys() & theirs.keys() if ours[name] != theirs[name]]
    allowed = 1 if one.protocol == other.protocol else 0
    return len(unequal) <= allowed and one.required_margin == other.required_margin


def tested(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Differences in one table, with ``differs``, and a note where the trials are too few to say."""
    found = [part for part in parts if len(part)]
    table = pd.concat(found, ignore_index=True) if found else pd.DataFrame()
    table = table.reindex(columns=table.columns.union([*COLUMNS, "residual", "first_mean", "second_mean"]))
    level = FALSE_ALARMS / max(table["p_value"].count(), 1)
    table["differs"] = table["p_value"] < level
    trials = table["trials"].astype(float)
    # Where only the signs are tested, even a unanimous result may fall short of the level.
    by_signs = (table["observable"] == "success") | np.isinf(table["residual"])
    undecided = is_undecided(table["residual"], trials, level) | (by_signs & (2 * 0.5**trials >= level))
    table["note"] = joined(table["note"], flagged({TOO_FEW: undecided & ~table["differs"]}))
    table["residual"] = table["residual"].replace([np.inf, -np.inf], np.nan)
    return table.astype({"trials": "Int64", "stored": "Int64", "doubtful": bool})


def _at_points(run: Run, one: Variant, other: Variant, only: str | None = None) -> Iterator[pd.DataFrame]:
    """The differences at each grid point, in every shared observable or ``only`` in one.

    A protocol that does not prune is compared with the other at each of its kept fractions.
    """
    ours, theirs = (run.model.protocols[each.protocol] for each in (one, other))
    keys = ["n", "patterns", "kept", "trial"] if ours.pruned and theirs.pruned else ["n", "patterns", "trial"]
    shared = [name for name in ours.observables if name in theirs.observables and only in (None, name)]
    left, right = (
        rows[[*keys, "alpha", "phi"]]
        .join(mishaps(rows))
        .assign(**{name: observed(rows, name) for name in shared})
        for rows in (one.rows(run.rows), other.rows(run.rows))
    )
    pairs = left.merge(right, on=keys, suffixes=("", " other"))
    if pairs.empty:
        return
    groups = pairs.assign(phi=pairs[["phi", "phi other"]].min(axis=1)).groupby(["n", "phi", "patterns"])
    point, places = groups.ngroup(), groups[["alpha"]].first().reset_index()
    ended = pd.DataFrame({flag: pairs[flag] | pairs[f"{flag} other"] for flag in ("lost", "unmixed")})
    for name in shared:
        gap = pairs[name] - pairs[f"{name} other"]
        table = means(gap, point, ended)
        wins, losses = ((sign * gap > 0).astype(int).groupby(point).sum() for sign in (1, -1))
        by_signs = proportion_p_value(wins, wins + losses, 0.5)  # for success, this is McNemar's test
        if name == "success":
            table = table.assign(**_of_proportions(wins, losses, table), p_value=by_signs)
            table["residual"] = (wins - losses) / np.sqrt((wins + losses).clip(1))
        else:
            error = table["stderr"].mask(table["tied"], 0)
            table["residual"] = (table["estimate"] / error).mask(table["estimate"] == 0, 0.0)
            table["p_value"] = np.where(
                table["tied"], by_signs, mean_p_value(table["residual"], table["trials"])
            )
            table["note"] = joined(table["note"], flagged({TIE_NOTE: table["tied"]}))
        table["first_mean"] = pairs[name].where(gap.notna()).groupby(point).mean()
        table["second_mean"] = table["first_mean"] - table["estimate"]
        table = places.join(table).rename(columns={"estimate": "difference"})
        yield table[table["trials"] > 0].assign(observable=name, **_names(one, other))


def _names(one: Variant, other: Variant) -> dict[str, Any]:
    return {"first": one.name, "second": other.name, "required_margin": one.required_margin}


def _of_proportions(wins: "pd.Series[Any]", losses: "pd.Series[Any]", table: pd.DataFrame) -> dict[str, Any]:
    """Bonett and Price's interval for paired proportions, where a lost pair may go either way."""

    def end(sign: int) -> tuple[Any, Any]:
        count = table["stored"] + 2
        won = (wins + 1 + table["lost"] * (sign > 0)) / count
        lost = (losses + 1 + table["lost"] * (sign < 0)) / count
        error = np.sqrt((won + lost - (won - lost) ** 2) / count)
        return (won - lost + sign * Z95 * error).clip(-1, 1), error

    (low, error), (high, _) = end(-1), end(1)
    return {"low": low, "high": high, "stderr": error}


def _in_capacity(run: Run, one: Variant, other: Variant, every: list[Curve]) -> Iterator[pd.DataFrame]:
    both_prune = all(run.model.protocols[each.protocol].pruned for each in (one, other))
    for ours in (curve for curve in every if curve.variant == one):
        for theirs in (curve for curve in every if curve.variant == other):
            if ours.phi == theirs.phi or not both_prune:
                yield _between(run, ours, theirs).assign(**_names(one, other))


def _between(run: Run, ours: Curve, theirs: Curve) -> pd.DataFrame:
    """The difference of two curves' capacities at each size that both have, and in the limit."""
    ones, others, table = ours.crossings(run), theirs.crossings(run), []
    for size in sorted(ones.keys() & others.keys()):
        gap = difference(ones[size], others[size])
        shared = np.intersect1d(ours.rows(run, size)["trial"], theirs.rows(run, size)["trial"])
        row = {name: getattr(gap, name) for name in ("low", "high", "stderr", "doubtful", "note")}
        table.append(
            row | {"n": size, "trials": len(shared), "estimate": gap.load, "residual": gap.load / gap.stderr}
        )
    if table and ours.has_limit(run) and theirs.has_limit(run):
        limit = limit_of_difference(ones, others, (ours.phi, theirs.phi), is_skewed(run.model))
        table.append(asdict(limit) | {"n": np.inf, "residual": limit.estimate / limit.error})
    return (
        pd.DataFrame(table)
        .rename(columns={"estimate": "difference"})
        .assign(
            observable="capacity",
            phi=min(ours.phi, theirs.phi),
            tolerance=max(ours.tolerance, theirs.tolerance),
            p_value=[2 * ndtr(-abs(row["residual"])) for row in table],
        )
    )
