"""Reading format 1, which knew twelve protocols by name and gave every row the same nine fields."""

from typing import Any

from pydantic import JsonValue

VALUES = ["errors", "margin", "overlap", "value", "control"]
SETTINGS = {"iterative": ("rounds", "rounds", 8), "rare-event": ("p", "overlaps", None)}  # name, key, default

TRAIN: JsonValue = {"train": True}
PRUNE: JsonValue = {"prune": True}
UNCHANGED, RETRAINED = ("success", "error", "margin", "overlap"), ("success", "margin", "overlap")
PROTOCOLS: dict[str, tuple[list[JsonValue], tuple[str, ...]]] = {
    "dense": ([TRAIN], ("success", "margin")),
    "magnitude": ([TRAIN, PRUNE], UNCHANGED),
    "magnitude-retrain": ([TRAIN, PRUNE, TRAIN], RETRAINED),
    "random": ([TRAIN, {"prune": "random"}], UNCHANGED),
    "random-retrain": ([TRAIN, {"prune": "random"}, TRAIN], RETRAINED),
    "iterative": ([TRAIN, {"repeat": [PRUNE, TRAIN]}], RETRAINED),
    "rule": ([TRAIN, {"prune": "rule"}], UNCHANGED),
    "rule-retrain": ([TRAIN, {"prune": "rule"}, TRAIN], RETRAINED),
    "random-direction": ([TRAIN, PRUNE, {"random-direction": True}], UNCHANGED),
    "rare-event": ([TRAIN, {"rare-event": True}], ("rate",)),
    "first-inseparable": ([{"first-inseparable": True}], ("threshold",)),
    "fewest-weights": ([TRAIN, {"fewest-weights": True}], ("threshold",)),
}


def record(stored: dict[str, Any]) -> dict[str, Any]:
    """A record with the keys of format 2."""
    model = dict(stored["model"])
    hashes = {place: model.pop(f"{place}_code", None) for place in ("patterns", "learner", "rule")}
    model["code"] = {
        place: {"name": model[place], "fingerprints": [each]} for place, each in hashes.items() if each
    }
    model["protocols"] = {name: _description(name) for grid in stored["grids"] for name in grid["protocols"]}
    grids = []
    for grid in stored["grids"]:
        unused = {key for name, (_, key, _) in SETTINGS.items() if name not in grid["protocols"]}
        grids.append({key: value for key, value in grid.items() if key not in unused})
    return stored | {"model": model, "grids": grids}


def line(stored: Any) -> Any:
    """A line with the keys of format 2."""
    names = sorted(SETTINGS[protocol][0] for protocol in SETTINGS.keys() & stored["results"].keys())
    results: dict[str, list[tuple[Any, ...]]] = {}
    for protocol, rows in stored["results"].items():
        name, _, default = SETTINGS.get(protocol, (None, None, None))
        results[protocol] = []
        for patterns, kept, setting, outcome, *values in rows:
            parameters = [setting if each == name and setting != default else None for each in names]
            results[protocol].append((patterns, kept, outcome, *parameters, *values))
    return stored | {"parameters": names, "values": VALUES, "results": results}


def _description(name: str) -> dict[str, Any]:
    steps, observables = PROTOCOLS[name]
    parameters: dict[str, Any] = {}
    if name in SETTINGS:
        parameters[SETTINGS[name][0]] = {"key": SETTINGS[name][1], "default": SETTINGS[name][2]}
    if "success" in observables:
        parameters["required_margin"] = {"key": "margins", "default": 0.0}
    return {
        "steps": steps,
        "loaded": name != "first-inseparable",
        "pruned": "overlap" in observables,
        "parameters": parameters,
        "observables": observables,
        "rank": [*PROTOCOLS].index(name),
    }
