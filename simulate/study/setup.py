"""The keys of a study that say what is done in a trial, wherever on the grid it is."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, ValidationInfo, field_validator

from simulate.common.keys import Whole, known_name, plain, with_known_keys
from simulate.learners import LEARNERS, Gibbs
from simulate.observables import BUILT_IN
from simulate.plugins.loading import is_own, name_of
from simulate.protocols import PROTOCOLS
from simulate.sampling import DEFAULT_PARTICLES, DEFAULT_SWEEPS
from simulate.steps import RareEvent
from simulate.study.axes import COLUMNS, read_value
from simulate.study.data_file import DataFile
from simulate.tasks import RandomTasks
from simulate.tasks.ensembles import ENSEMBLES

DEEPEST = 8  # repeats within repeats
TOO_DEEP = f"the steps are nested too deeply; the limit is {DEEPEST} levels of repeat"
TAKEN = COLUMNS | RandomTasks.model_fields.keys() | {"rounds", "p", "cut", "cycles", "effort"}


class Setup(BaseModel, frozen=True, extra="allow", arbitrary_types_allowed=True):
    """`simulate.Study` describes the keys. Those of the task are among the extra ones."""

    seed: Annotated[Whole, Field(ge=0, lt=2**64)] = 0
    patterns: Any = "gaussian"
    covariance: Any = None
    learner: Any = "max-margin"
    rule: Any = None
    sweeps: Any = DEFAULT_SWEEPS
    particles: Any = DEFAULT_PARTICLES
    protocol: Mapping[str, Any] = {}
    observables: Mapping[str, Any] = {}

    @field_validator("patterns", "covariance")
    @classmethod
    def _name_code_or_data(cls, given: Any, info: ValidationInfo) -> Any:
        folder = info.context or Path()
        if isinstance(given, Mapping):
            return DataFile.found(given, folder)
        if np.isscalar(given) and not isinstance(given, str):
            raise ValueError(f"a file or a function is needed, not {given!r}")
        if not isinstance(given, str | Path):
            return given
        is_file = (folder / given).is_file()
        if is_own(str(given)) and not is_file:
            return located(given, info.context)
        if is_file or isinstance(given, Path) or Path(given).suffix or info.field_name == "covariance":
            return DataFile.found({"file": given}, folder)
        return known_name(given, [*ENSEMBLES, "file.py:function", "table.csv"], "name")

    @field_validator("learner", "rule")
    @classmethod
    def _name_or_code(cls, given: Any, info: ValidationInfo) -> Any:
        if isinstance(given, str) and not is_own(given):
            return known_name(
                given, [*(LEARNERS if info.field_name == "learner" else ()), "file.py:function"], "name"
            )
        if info.field_name == "rule" and given is not None and not is_own(given):
            raise ValueError(f"a function is needed, not {given!r}")
        return located(given, info.context)

    @field_validator("protocol", mode="before")
    @classmethod
    def _own_protocols(cls, given: Any, info: ValidationInfo) -> dict[str, Any]:
        if not isinstance(given, Mapping) or "steps" in given:
            raise ValueError(
                "this defines protocols: start each with [protocol.NAME]. To choose some, use protocols"
            )
        protocols: dict[str, Any] = {}
        for name, steps in given.items():
            if not plain(name) or plain(name) in {*PROTOCOLS, *map(plain, protocols)}:
                raise ValueError(f"the name {name!r} is taken: choose another")
            listed = with_known_keys(steps, ["steps"]).get("steps") if isinstance(steps, Mapping) else steps
            protocols[name] = located(listed, info.context)
        return protocols

    @field_validator("observables", mode="before")
    @classmethod
    def _named_observables(cls, given: Any, info: ValidationInfo) -> dict[str, Any]:
        if isinstance(given, Mapping):
            pairs = [*given.items()]
        else:
            pairs = [(None, each) for each in (given if isinstance(given, list | tuple) else [given])]
        named: dict[str, Any] = {}
        for name, choice in pairs:
            if not is_own(choice):
                built_in = known_name(choice, [*BUILT_IN, "file.py:function"], "name")
                named[built_in] = built_in
                continue
            name = name or name_of(choice).rpartition(":")[2]
            if name in named or name in TAKEN:
                raise ValueError(
                    f'the name {name!r} is taken: give another, as in {{ mine = "my.py:function" }}'
                )
            named[name] = located(choice, info.context)
        return named

    @property
    def task(self) -> dict[str, Any]:
        """The keys of the task that were given, each as a value or a `Sweep`."""
        given = self.model_extra or {}
        return {
            key: read_value(RandomTasks, key, given[key]) for key in RandomTasks.model_fields if key in given
        }

    @property
    def settings(self) -> dict[str, Any]:
        """What a step may leave to the study."""
        return {
            "learner": self.learner,
            "rule": self.rule,
            "sweeps": read_value(Gibbs, "sweeps", self.sweeps),
            "particles": read_value(RareEvent, "particles", self.particles),
        }

    @property
    def own_observables(self) -> dict[str, Any]:
        """The user's functions among the observables."""
        return {name: choice for name, choice in self.observables.items() if name not in BUILT_IN}

    @property
    def is_self_contained(self) -> bool:
        """Whether it can be checked without executing the user's code or reading the user's data."""
        keys = [self.patterns, self.covariance, self.learner, self.rule, self.protocol, self.observables]
        return _is_plain(keys)


def located(given: Any, folder: Path | None, depth: int = 0) -> Any:
    """A value with the whole path of each plug-in file in it that lies in the study's folder."""
    if depth > DEEPEST:
        raise ValueError(TOO_DEEP)
    if isinstance(given, Mapping):
        return {key: located(each, folder, depth + (plain(key) == "repeat")) for key, each in given.items()}
    if isinstance(given, list | tuple):
        return [located(value, folder, depth) for value in given]
    if isinstance(given, str) and folder and (file := given.rpartition(":")[0]).endswith(".py"):
        return str(folder / given) if (folder / file).is_file() else given
    return given


def _is_plain(given: Any) -> bool:
    if isinstance(given, Mapping | list):
        return all(map(_is_plain, given.values() if isinstance(given, Mapping) else given))
    return not is_own(given) and isinstance(given, str | int | float | np.number | None)
