"""A study: one setup, and the grids to measure it on."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from simulate.common.counts import rounded_count
from simulate.common.keys import in_one_line, known_name, seconds, with_known_keys
from simulate.protocols import PROTOCOLS
from simulate.steps import Prune
from simulate.store.grid import Grid, Point
from simulate.study.grid import GridKeys
from simulate.study.model import Model, build_model, descriptions
from simulate.study.protocol import parts
from simulate.study.setup import Setup

LARGEST_FILE = 1_000_000  # bytes


class Study(Setup, GridKeys, frozen=True):
    """What to simulate. The fields are the keys of a study file.

    Parameters
    ----------
    trials, sizes, alphas, phis, margins, protocols
        The grid. Each list may also be one value, or ``{"start": …, "stop": …, "step": …}``.
    precision, most_trials
        In place of ``alphas`` and ``trials``: the total error wanted on each capacity, and a limit to the
        trials at any size. Without ``sizes``, the run chooses them.
    tolerance, baseline
        With a precision: the error fraction that defines the capacity of weights that make errors, and a
        protocol whose difference from each other one is wanted to that precision too.
    budget
        How long one run may take: seconds, or text such as ``"20 min"``.
    rounds, overlaps, …
        Further axes: the values of any parameter that a step declares as one.
    seed
        With the task, the size and a trial's index, it fixes the trial's patterns.
    patterns, learner, rule
        A built-in name, ``"file.py:name"``, ``"module:name"``, or the function or classifier itself.
    signs, inhibitory, threshold, input_rate, output_rate, teacher_density, label_noise
        The task; see `simulate.tasks.RandomTasks`.
    protocol
        The user's own protocols: for each name, a list of steps. They are the default of ``protocols``.
    observables
        The user's own, as a list or by name, and ``"distribution"`` for histograms at every grid point.
    sweeps, particles
        The effort of the ``gibbs`` learner and of the ``rare-event`` protocol.
    also
        Further grids. Each takes the keys that it leaves out from the main one.
    """

    also: tuple[GridKeys, ...] = ()
    budget: Annotated[float, BeforeValidator(seconds)] | None = None

    def __hash__(self) -> int:
        return hash((self.seed, self.sizes, self.alphas))

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: dict[str, Any]) -> dict[str, Any]:
        keys = with_known_keys(given, cls.model_fields)
        own = [*keys["protocol"]] if isinstance(keys.get("protocol"), Mapping) else []
        keys = _with_protocol_names(({"protocols": own} if own else {}) | keys, own)
        if not isinstance(keys.setdefault("also", ()), list | tuple):
            raise ValueError("also is a list of grids: start each with [[also]]")
        keys["also"] = [
            _with_protocol_names(_inheriting(with_known_keys(dict(grid), GridKeys.model_fields), keys), own)
            if isinstance(grid, dict | Grid | GridKeys)
            else grid
            for grid in keys["also"]
        ]
        return keys

    @model_validator(mode="after")
    def _everything_is_measurable(self) -> Self:
        used = [part for name in self._names for part in parts(self.steps(name))]
        if (self.rule is not None) != any(isinstance(part, Prune) and part.rule == "rule" for part in used):
            raise ValueError("the key rule and the protocols rule or rule-retrain need each other")
        for grid in self.grids:
            least = min(grid.sizes)
            for part in (part for name in grid.protocols for part in parts(self.steps(name))):
                part.check_size(least)
            if self.teacher_density and not rounded_count(self.teacher_density, least):
                raise ValueError(
                    f"teacher_density: {self.teacher_density:g} leaves no weight at size {least}"
                )
        return self

    @property
    def grids(self) -> tuple[Grid, ...]:
        protocols = descriptions(self, self._names)
        return tuple(keys.grid(protocols) for keys in (self, *self.also))

    def points(self, size: int) -> Iterator[Point]:
        """The points of the main grid at one size."""
        return self.grids[0].points(size, descriptions(self, self.protocols))

    def with_trials(self, trials: int) -> "Study":
        """The same study with this many trials on every grid, or at most this many if it has a precision."""
        main, *also = (
            dict(grid) | {"most_trials" if grid.precision else "trials": trials}
            for grid in (self, *self.also)
        )
        with in_one_line():
            return Study.model_validate(main | {"also": also})

    def build(self) -> Model:
        """The model, with its plug-ins loaded."""
        return build_model(self, self._names)

    @property
    def _names(self) -> list[str]:
        return [*dict.fromkeys(name for grid in (self, *self.also) for name in grid.protocols)]


def load_study(path: str | Path) -> Study:
    """Read a study from a TOML file. Plug-in files are looked for beside it, then in the working folder."""
    path = Path(path)
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"{path} is too large for a study file; the limit is {LARGEST_FILE:,} bytes")
    try:
        with in_one_line():
            return Study.model_validate(
                tomllib.loads(path.read_text(encoding="utf-8-sig")), context=path.resolve().parent
            )
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise ValueError(f"{path} is not TOML in UTF-8: {error}") from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def _inheriting(own: dict[str, Any], main: dict[str, Any]) -> dict[str, Any]:
    """A further grid's keys. One that says in its own way how much to measure does not take the other way."""
    fixed, aimed = {"alphas", "trials"}, {"precision", "most_trials", "tolerance", "baseline"}
    barred = fixed if own.get("precision") else aimed if fixed & own.keys() else set()
    if "protocols" in own:
        barred = barred | {"baseline"}
    return {key: value for key, value in main.items() if key in GridKeys.model_fields.keys() - barred} | own


def _with_protocol_names(keys: dict[str, Any], own: list[str]) -> dict[str, Any]:
    given = keys.get("protocols")
    names = [given] if isinstance(given, str) else given
    if isinstance(names, Mapping):
        raise ValueError("protocols is a list of names: define one of your own under [protocol.NAME]")
    if not isinstance(names, Iterable):
        return keys
    return keys | {"protocols": [known_name(name, [*PROTOCOLS, *own], "protocol") for name in names]}
