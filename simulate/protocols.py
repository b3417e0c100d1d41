"""The built-in protocols, as a study file would spell their steps."""

from typing import Any

PROTOCOLS: dict[str, list[Any]] = {
    "dense": ["train"],
    "magnitude": ["train", "prune"],
    "magnitude-retrain": ["train", "prune", "train"],
    "random": ["train", {"prune": "random"}],
    "random-retrain": ["train", {"prune": "random"}, "train"],
    "iterative": ["train", {"repeat": ["prune", "train"]}],
    "ternary": ["train", "prune", "ternary"],
    "regrow": ["train", "regrow", "train"],
    "search": ["train", "search", "train"],
    "rule": ["train", {"prune": "rule"}],
    "rule-retrain": ["train", {"prune": "rule"}, "train"],
    "random-direction": ["train", "prune", "random-direction"],
    "rare-event": ["train", "rare-event"],
    "first-inseparable": ["first-inseparable"],
    "fewest-weights": ["train", "fewest-weights"],
}
TITLES = {
    "magnitude": "magnitude, unchanged",
    "magnitude-retrain": "magnitude, retrained",
    "random": "random, unchanged",
    "random-retrain": "random, retrained",
    "rule": "rule, unchanged",
    "rule-retrain": "rule, retrained",
    "iterative": "magnitude",  # which its number of rounds follows
}


def title_of(protocol: str) -> str:
    """What a figure calls a protocol."""
    return TITLES.get(protocol, protocol)
