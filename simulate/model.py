"""The model of a study: all that determines a trial's results, apart from where on the grid it is."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from pydantic import BaseModel

from simulate.fingerprint import fingerprint
from simulate.learners import LEARNERS, Learner, classifier
from simulate.patterns import ENSEMBLES, Ensemble
from simulate.plugins import load_plugin, one_line, plugin_name, with_arguments
from simulate.pruning import Rule
from simulate.streams import stream_checksum

RULES: dict[str, Rule] = {}
"""Named rules for the ``rule`` protocols. Magnitude and random masks have protocols of their own."""


class Identity(BaseModel, frozen=True):
    """A model in words, as a run stores it. None stands for a setting that no row depends on."""

    seed: int
    patterns: str
    learner: str
    rule: str | None = None
    sweeps: int | None = None
    particles: int | None = None
    patterns_code: str | None = None
    learner_code: str | None = None
    rule_code: str | None = None
    random_stream: str

    @property
    def has_plugins(self) -> bool:
        return any(":" in name for name in (self.patterns, self.learner, self.rule or ""))

    def joined(self, other: "Identity") -> "Identity":
        """The model that both describe. If there is none, a ValueError says how they differ."""
        mine, theirs = self.model_dump(exclude_none=True), other.model_dump(exclude_none=True)
        for key, value in mine.items():
            if theirs.get(key, value) == value:
                continue
            if key.endswith("_code"):
                raise ValueError(f"the code of {mine[key.removesuffix('_code')]} has changed")
            if key == "random_stream":
                raise ValueError("it was made with a version of NumPy that draws other random numbers")
            raise ValueError(f"its {key} is {value}, not {theirs[key]}")
        return Identity(**mine | theirs)


@dataclass(frozen=True)
class Model:
    """A model ready to run."""

    identity: Identity
    ensemble: Ensemble
    learner: Learner
    rule: Rule | None


def build_model(
    seed: int,
    patterns: Any,
    learner: Any,
    rule: Any = None,
    sweeps: int | None = None,
    particles: int | None = None,
) -> Model:
    """Look up the built-in parts and load the plug-ins."""
    words: dict[str, Any] = {}

    def resolve(role: str, choice: Any, built_in: Mapping[str, Any]) -> Any:
        words[role] = plugin_name(choice)
        if words[role] in built_in:
            return built_in[choice]
        plugin = load_plugin(choice) if isinstance(choice, str) else choice
        words[f"{role}_code"] = fingerprint(plugin)
        return _adapted(role, plugin)

    ensemble, train = resolve("patterns", patterns, ENSEMBLES), resolve("learner", learner, LEARNERS)
    importance = None if rule is None else resolve("rule", rule, RULES)
    if sweeps is not None:
        train = partial(train, sweeps=sweeps)
    identity = Identity(
        seed=seed, sweeps=sweeps, particles=particles, random_stream=stream_checksum(), **words
    )
    return Model(identity, ensemble, train, importance)


def _adapted(role: str, plugin: Any) -> Any:
    if role == "patterns":
        return with_arguments(plugin, "a pattern ensemble", ("rng", "size"), 2)
    if role == "rule":
        return with_arguments(plugin, "a pruning rule", ("weights", "patterns", "rng"), 1)
    if not hasattr(plugin, "fit"):
        return with_arguments(plugin, "a learner", ("patterns", "rng"), 1)
    try:
        learner = partial(classifier, plugin() if isinstance(plugin, type) else plugin)
        rng = np.random.default_rng(0)  # a trial fit, so that a classifier with no coef_ is refused now
        learner(1 + rng.random((20, 5)), rng).reshape(5)
    except Exception as error:
        raise ValueError(f"the learner fails as a linear classifier, with {one_line(error)}") from error
    return learner
