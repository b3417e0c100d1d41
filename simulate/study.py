"""A study: one model, and the grids to measure it on."""

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError, ValidationInfo, field_validator, model_validator

from simulate.grid import Grid, Whole, known_name
from simulate.learners import LEARNERS
from simulate.model import RULES, Model, build_model
from simulate.patterns import ENSEMBLES
from simulate.sampling import DEFAULT_PARTICLES, DEFAULT_SWEEPS

LARGEST_FILE = 1_000_000  # bytes
BUILT_IN: dict[str, Collection[str]] = {"patterns": ENSEMBLES, "learner": LEARNERS, "rule": RULES}


class Study(Grid, frozen=True):
    """What to simulate. The fields are the keys of a study file.

    Parameters
    ----------
    trials, sizes, alphas, phis, protocols
        The grid. Each list may also be one value, or ``{"start": …, "stop": …, "step": …}``.
    rounds, overlaps
        The further axes of the ``iterative`` and ``rare-event`` protocols.
    seed
        With the ensemble, the size and a trial's index, it fixes the trial's patterns.
    patterns, learner, rule
        A built-in name, ``"file.py:name"``, ``"module:name"``, or the function or classifier itself.
    sweeps, particles
        The effort of the ``gibbs`` learner and of the ``rare-event`` protocol.
    also
        Further grids. Each takes the keys that it leaves out from the main one.
    """

    seed: Annotated[Whole, Field(ge=0, lt=2**64)] = 0
    patterns: Any = "gaussian"
    learner: Any = "max-margin"
    rule: Any = None
    sweeps: Annotated[Whole, Field(ge=4, le=1_000_000)] = DEFAULT_SWEEPS
    particles: Annotated[Whole, Field(ge=8, le=100_000)] = DEFAULT_PARTICLES
    also: tuple[Grid, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: dict[str, Any]) -> dict[str, Any]:
        keys = _with_known_keys(given, cls.model_fields)
        inherited = {key: value for key, value in keys.items() if key in Grid.model_fields}
        if not isinstance(keys.setdefault("also", ()), list | tuple):
            raise ValueError("also is a list of grids: start each with [[also]]")
        keys["also"] = [
            inherited | _with_known_keys(grid, Grid.model_fields) if isinstance(grid, dict) else grid
            for grid in keys["also"]
        ]
        return keys

    @field_validator("patterns", "learner", "rule")
    @classmethod
    def _name_or_plugin(cls, choice: Any, info: ValidationInfo) -> Any:
        if not isinstance(choice, str):
            if callable(choice) or hasattr(choice, "fit") or (choice is None and info.field_name == "rule"):
                return choice
            raise ValueError(f"a name or a function is needed, not {choice!r}")
        if ":" not in choice:
            return known_name(choice, [*BUILT_IN[str(info.field_name)], "file.py:function"], "name")
        beside_study = info.context and (info.context / choice.rpartition(":")[0]).is_file()
        return str(info.context / choice) if info.context and beside_study else choice

    @model_validator(mode="after")
    def _rule_and_its_protocols(self) -> Self:
        if (self.rule is not None) != self._uses("rule", "rule-retrain"):
            raise ValueError("the key rule and the protocols rule or rule-retrain need each other")
        return self

    @property
    def grids(self) -> tuple[Grid, ...]:
        return (Grid(**{key: getattr(self, key) for key in Grid.model_fields}), *self.also)

    def with_trials(self, trials: int) -> "Study":
        """The same study with this many trials on every grid."""
        also = [dict(grid) | {"trials": trials} for grid in self.also]
        return _validated(dict(self) | {"trials": trials, "also": also})

    def build(self) -> Model:
        """The model, with its plug-ins loaded."""
        sweeps = self.sweeps if self.learner == "gibbs" else None
        particles = self.particles if self._uses("rare-event") else None
        return build_model(self.seed, self.patterns, self.learner, self.rule, sweeps, particles)

    def _uses(self, *protocols: str) -> bool:
        return any(name in grid.protocols for name in protocols for grid in (self, *self.also))


def load_study(path: str | Path) -> Study:
    """Read a study from a TOML file. Plug-in files are looked for beside it, then in the working folder."""
    path = Path(path)
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"{path} is too large for a study file; the limit is {LARGEST_FILE:,} bytes")
    try:
        return _validated(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.resolve().parent)
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise ValueError(f"{path} is not TOML in UTF-8: {error}") from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def _with_known_keys(given: dict[str, Any], keys: Collection[str]) -> dict[str, Any]:
    known = {known_name(key, keys, "key"): value for key, value in given.items()}
    if len(known) < len(given):
        raise ValueError("a key is given twice, in different letter case")
    return known


def _validated(keys: dict[str, Any], folder: Path | None = None) -> Study:
    try:
        return Study.model_validate(keys, context=folder)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(part for part in first["loc"] if isinstance(part, str))
        if first["type"] == "missing":
            raise ValueError(f"the key {place} is missing") from error
        if first["type"] == "value_error":
            cause = str(first["ctx"]["error"])
        else:
            cause = f"{first['msg'].replace('Input should', 'must')}, not {first['input']!r}"
        raise ValueError(f"{place}: {cause}" if place else cause) from error
