"""Judging the user's code by what it does: before a run goes on, it must give back some stored results."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from simulate.common.outcome import NO_VERDICT
from simulate.runner.probes import Prober, Results, agree, results_in
from simulate.store.identity import Identity
from simulate.store.lines import read_lines, trial_files
from simulate.store.records import common_model, read_records

RECOMPUTED = 3  # stored results for each protocol, size and outcome, if the code's text has changed; else one


def checked_identity(prober: Prober, folder: Path, accept_changed_code: bool = False) -> Identity:
    """The model's identity with its probes, linked to the code in the folder if that does the same.

    Raises
    ------
    ValueError
        If a plug-in does not repeat, or does not give the folder's results.
    """
    identity = _with_probes(prober)
    records = read_records(folder) if identity.code and folder.is_dir() else ()
    if not records:
        return identity

    stored = common_model(folder, records)
    changed = {
        place
        for place in identity.code.keys() & stored.code.keys()
        if set(identity.code[place].fingerprints).isdisjoint(stored.code[place].fingerprints)
    }
    try:
        stored.joined(_linked(identity, stored, changed, accept_changed_code))  # for any other difference
        samples, unsampled = _samples(prober, folder, RECOMPUTED if changed else 1)
        checked = _recomputed(prober, samples)
    except ValueError as error:
        raise ValueError(f"{folder} holds a different study: {error}. Use another folder") from error
    if not accept_changed_code:
        unchecked = {
            place for place in changed - checked if any(_bears_on(place, name) for name in unsampled)
        }
        changed -= unchecked  # which stays unlinked, so that the folder refuses it
    return _linked(identity, stored, changed, accept_changed_code)


def _with_probes(prober: Prober) -> Identity:
    identity = prober.model.identity
    code = dict(identity.code)
    for protocol in identity.protocols:
        places = prober.places(protocol)
        probes = prober.probes(protocol) if places else {}
        for place in places:
            code[place] = code[place].model_copy(update={"probes": code[place].probes | probes})
    return identity.model_copy(update={"code": code})


def _samples(prober: Prober, folder: Path, most: int) -> tuple[dict[tuple[int, int], Results], set[str]]:
    """Stored results to recompute, by size and trial; and the protocols whose results cannot be."""
    checkable = {
        name for name in prober.model.protocols if prober.places(name) and not prober.is_chaotic(name)
    }
    samples: dict[tuple[int, int], Results] = {}
    taken: Counter[tuple[str, int, int]] = Counter()
    unsampled = set()
    for line in (line for path in trial_files(folder) for _, line, _ in read_lines(path)):
        for name, rows in line["results"].items():
            for outcome in {row[2] for row in rows} - {*NO_VERDICT}:
                kind = name, line["n"], outcome
                if name not in checkable:
                    unsampled.add(name)
                elif taken[kind] < most:
                    taken[kind] += 1
                    ours = [each for each in results_in(line, name).items() if each[1]["outcome"] == outcome]
                    cell, found = ours[len(ours) * taken[kind] // (most + 1)]  # spread over the grid
                    samples.setdefault((line["n"], line["trial"]), {})[cell] = found
    return samples, unsampled


def _recomputed(prober: Prober, samples: Mapping[tuple[int, int], Results]) -> set[str]:
    """The places whose code gave those results again. A ValueError says if some did not."""
    checked = set()
    for (size, trial), stored in samples.items():
        for line in prober.measured(size, [(trial, sorted(stored, key=lambda cell: cell.patterns))]):
            again = results_in(line)
            for cell, old in stored.items():
                if not agree(old, again.get(cell, {})):
                    raise ValueError(
                        f"the results of {prober.names(cell.protocol)} have changed, "
                        f"as trial {trial} of {cell.protocol} at N={size} shows"
                    )
                checked |= prober.places(cell.protocol)
    return checked


def _linked(identity: Identity, stored: Identity, places: set[str], accepted: bool) -> Identity:
    """The identity, in which the code at these places counts as the stored code."""
    code = dict(identity.code)
    for place in places:
        fingerprints = code[place].fingerprints + stored.code[place].fingerprints
        code[place] = code[place].model_copy(update={"fingerprints": fingerprints, "accepted": accepted})
    return identity.model_copy(update={"code": code})


def _bears_on(place: str, protocol: str) -> bool:
    return not place.startswith("plug-in") or place.endswith(f" of {protocol}")
