"""What a run is, in words: all that determines a trial's results, apart from where on the grid it is."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, JsonValue

Part = TypeVar("Part", "Description", "Code")

SETTINGS = {
    **{key: key for key in ("seed", "patterns", "covariance", "learner", "rule", "sweeps", "particles")},
    **{key: key for key in ("random_stream", "sampler_stream")},
    "data": "table's digest",
    "rows": "table's length",
    "learner_keys": "learner's setting",
}
"""The fields in which two runs of one model agree, and what messages call them."""


class Stored(BaseModel, frozen=True, extra="forbid"):
    """A part of a record. An unknown key is refused, since it may change the meaning of the rows."""


class Parameter(Stored, frozen=True):
    """An axis of a protocol: its key in the grid, its value where the grid has none, and if it is a count."""

    key: str
    default: int | float | None = None
    whole: bool = False


class Description(Stored, frozen=True):
    """A protocol.

    Attributes
    ----------
    steps
        As a study file spells them, with ``{"axis": column}`` for a list.
    loaded, pruned
        Whether it varies with the load α, and with the kept fraction φ.
    always_errs
        Whether its weights make errors at any load once N is large, so that only a tolerance has a limit.
    parameters
        What else it varies with, by the name of its column.
    observables
        What it measures.
    rank
        Its place in tables.
    outdated, comparable
        Why today's steps would give other results than the stored ones, if they would; and whether they would
        still give the same distribution, so that the predictions apply.
    """

    steps: tuple[dict[str, JsonValue], ...]
    loaded: bool = True
    pruned: bool = False
    always_errs: bool = False
    parameters: dict[str, Parameter] = {}
    observables: tuple[str, ...]
    rank: int
    outdated: str = ""
    comparable: bool = True

    def joined(self, other: "Description", name: str) -> "Description":
        if self.steps != other.steps or self._axes != other._axes:
            raise ValueError(f"its protocol {name} has other steps or other lists")
        if self.outdated != other.outdated:
            reason = self.outdated or other.outdated
            raise ValueError(f"its protocol {name} has results of an earlier version, in which {reason}")
        parameters = {
            name: each if not each.whole else other.parameters[name] for name, each in self.parameters.items()
        }
        return self.model_copy(
            update={
                "parameters": parameters,
                "observables": tuple(dict.fromkeys(self.observables + other.observables)),
                "always_errs": self.always_errs or other.always_errs,
            }
        )

    @property
    def _axes(self) -> dict[str, tuple[str, float | None]]:
        return {name: (each.key, each.default) for name, each in self.parameters.items()}


class Code(Stored, frozen=True):
    """A plug-in.

    Attributes
    ----------
    fingerprints
        Hashes of sources that are known to give the same results.
    probes
        What it gave in a few fixed trials.
    accepted
        Whether the user vouched for one of those sources.
    tables
        If it treats each weight alone: for each value of its keywords, its curves. A curve is the scale of an
        input, some weights, and the function's values there.
    makes_errors
        Whether it is a learner that runs at any load.
    """

    name: str
    fingerprints: tuple[str, ...]
    probes: dict[str, float] = {}
    accepted: bool = False
    tables: dict[str, tuple[tuple[float, tuple[float, ...], tuple[float, ...]], ...]] = {}
    makes_errors: bool = False

    def joined(self, other: "Code", place: str) -> "Code":
        if self.name != other.name:
            raise ValueError(f"its {place} is {self.name}, not {other.name}")
        shared = self.probes.keys() & other.probes.keys()
        if not all(is_same_result(self.probes[key], other.probes[key]) for key in shared):
            raise ValueError(f"the results of {self.name} have changed")
        if not shared and set(self.fingerprints).isdisjoint(other.fingerprints):
            raise ValueError(
                f"the code of {self.name} has changed, and its results cannot be checked "
                "(if they are the same, run once with --accept-changed-code)"
            )
        return Code(
            name=self.name,
            fingerprints=tuple(sorted({*self.fingerprints, *other.fingerprints})),
            probes=other.probes | self.probes,
            accepted=self.accepted or other.accepted,
            tables=other.tables | self.tables,
            makes_errors=self.makes_errors or other.makes_errors,
        )


class Identity(Stored, frozen=True):
    """A model as a run stores it. None stands for a setting that no row depends on.

    Attributes
    ----------
    seed, patterns, covariance, learner, rule, sweeps, particles
        As in the study, with each plug-in and file by its name.
    data, rows
        The digest of the user's table, and how many distinct rows it has.
    covariances
        The digest of the user's or the table's covariance at each size.
    learner_keys
        The parameters that the study gives its learner.
    task, swept
        The study's keys for the task, where they differ from the plain one; and those that are axes.
    protocols
        Each protocol's description.
    code
        Each plug-in, by where it is used.
    random_stream, sampler_stream
        Checksums of NumPy's random numbers.
    """

    seed: int
    patterns: str
    data: str = ""
    rows: int = 0
    covariance: str = ""
    covariances: dict[int, Annotated[str, Field(pattern="^[0-9a-f]{16}$")]] = {}
    learner: str
    learner_keys: dict[str, JsonValue] = {}
    rule: str | None = None
    sweeps: int | None = None
    particles: int | None = None
    task: dict[str, bool | float | str] = {}
    swept: tuple[str, ...] = ()
    protocols: dict[str, Description]
    code: dict[str, Code] = {}
    random_stream: str
    sampler_stream: str | None = None

    def __hash__(self) -> int:
        return hash((self.seed, self.patterns, self.learner))

    def __repr_args__(self) -> Iterable[tuple[str, Any]]:
        shown = self.model_dump(exclude_defaults=True, include={*SETTINGS, "task", "swept"} - {"data"})
        return [
            *((key, value) for key, value in shown.items() if "stream" not in key),
            ("protocols", [*self.protocols]),
        ]

    @property
    def has_own_parts(self) -> bool:
        """Whether it needs code or data of the user's, which a run does not hold."""
        return bool(self.code or self.data or self.covariance)

    def joined(self, other: "Identity") -> "Identity":
        """The model that both describe. If there is none, a ValueError says how they differ."""
        mine, theirs = (each.model_dump(exclude_none=True, include={*SETTINGS}) for each in (self, other))
        for key, value in mine.items():
            if theirs.get(key, value) != value and key.endswith("_stream"):
                raise ValueError("it was made with a version of NumPy that draws other random numbers")
            _require_same(SETTINGS[key], value, theirs.get(key, value))
        for key in (*self.task, *other.task, *self.swept, *other.swept):
            values = (
                "a list" if key in each.swept else each.task.get(key, "unset") for each in (self, other)
            )
            _require_same(key, *values)
        for size in self.covariances.keys() & other.covariances.keys():
            _require_same(f"covariance's digest at N={size}", self.covariances[size], other.covariances[size])
        return Identity(
            **mine | theirs,
            task=self.task,
            swept=self.swept,
            covariances=self.covariances | other.covariances,
            protocols=in_table_order(_united(self.protocols, other.protocols)),
            code=_united(self.code, other.code),
        )


def in_table_order(protocols: Mapping[str, Description]) -> dict[str, Description]:
    """The built-in protocols first, and then the user's by name."""
    return dict(sorted(protocols.items(), key=lambda item: (item[1].rank, item[0])))


def is_same_result(one: float, other: float) -> bool:
    """Whether two results differ by no more than rounding does."""
    return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-7)


def common(models: Iterable[Identity]) -> Identity:
    """The model that all describe. Two versions of a plug-in may be linked only by a third model."""
    joint, *waiting = models
    joint = joint.joined(joint)  # which puts the protocols of a lone model in order
    while waiting:
        refused = []
        for model in waiting:
            try:
                joint = joint.joined(model)
            except ValueError:
                refused.append(model)
        if len(refused) == len(waiting):
            joint.joined(refused[0])  # raises, with the difference
        waiting = refused
    return joint


def _require_same(key: str, mine: Any, theirs: Any) -> None:
    if mine != theirs:
        raise ValueError(f"its {key} is {_shown(mine)}, not {_shown(theirs)}")


def _shown(value: Any) -> Any:
    return "unset" if value in ("", {}) else value


def _united(mine: Mapping[str, Part], theirs: Mapping[str, Part]) -> dict[str, Part]:
    return {
        **theirs,
        **{key: part.joined(theirs[key], key) if key in theirs else part for key, part in mine.items()},
    }
