"""A protocol: its steps at any grid point, whether they make sense, and how a run describes them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from simulate.common.component import Component
from simulate.learners import Reconstruct
from simulate.protocols import PROTOCOLS
from simulate.steps import Grow, Initialise, Masking, Rewind, Step, Train
from simulate.steps.regrow import FIT
from simulate.store.identity import Description, Parameter
from simulate.study.axes import Axes
from simulate.study.own_code import Use
from simulate.study.reader import Reader
from simulate.study.written import Written

MOST_STEPS = 20_000  # once every repetition is written out
MARGIN = {"required_margin": Parameter(key="margins", default=0.0)}


@dataclass(frozen=True)
class Protocol:
    """Its steps as they were written, with what the `Reader` noted."""

    name: str
    written: tuple[Written, ...]
    axes: Axes
    uses: Mapping[str, Use]
    used: frozenset[str]

    @classmethod
    def read(cls, steps: Any, reader: Reader) -> "Protocol":
        """From the steps as a study or a stored run spells them."""
        written = reader.steps(steps)
        return cls(reader.axes.owner, written, reader.axes, reader.uses, frozenset(reader.used))

    def values(self, given: Mapping[str, float]) -> dict[str, Any]:
        """The value along every axis: the default where none is given, and whole where the list was."""
        values: dict[str, Any] = {}
        for name, parameter in (MARGIN | self.axes.parameters).items():
            value = given.get(name, parameter.default)
            if value is None:
                raise ValueError(f"the protocol {self.name} needs {parameter.key.rpartition('.')[2]}")
            values[name] = int(value) if parameter.whole and value == int(value) else value
        return values

    def steps(self, given: Mapping[str, float]) -> tuple[Step, ...]:
        """The steps with these values along the axes."""
        values = self.values(given)
        return tuple(step.made(values) for step in self.written)

    def described(self, versions: Iterable[Sequence[Step]], more: Sequence[str]) -> Description:
        """From its steps at each value of the axes, and the observables that the study adds."""
        errs = always_errs = pruned = False
        for steps in versions:
            applied = unrolled(steps, 0.5)
            check_order(applied)
            last = applied[-1]
            pruned |= applied != unrolled(steps, 0.25)
            errs |= not isinstance(last, Train) or not last.learner.is_certain
            always_errs |= not isinstance(last, Train) or last.learner.always_errs

        observables, parameters = last.measures, self.axes.parameters
        if not observables:
            shown = {"success": True, "error": errs, "margin": True, "overlap": len(applied) > 1}
            observables = (*(name for name in shown if shown[name]), "silent", *more)
            parameters = parameters | MARGIN
        return Description(
            steps=tuple({**step.spelt} for step in self.written),
            loaded=last.needs_load,
            pruned=pruned,
            always_errs=always_errs and not last.measures,
            parameters=parameters,
            observables=observables,
            rank=[*PROTOCOLS].index(self.name) if self.name in PROTOCOLS else 1000,
        )


def unrolled(steps: Iterable[Step], phi: float) -> tuple[Step, ...]:
    """The steps that are applied when the grid asks to keep this fraction of the weights."""
    applied = tuple(islice((part for step in steps for part in step.unrolled(phi)), MOST_STEPS + 1))
    if len(applied) > MOST_STEPS:
        raise ValueError(f"its rounds come to more than the limit of {MOST_STEPS:,} steps")
    return applied


def parts(steps: Iterable[Step]) -> Iterator[Component]:
    """Every step and learner, also those inside others."""
    return (part for step in steps for part in step.parts())


def check_order(applied: Sequence[Step]) -> None:
    """Raise a ValueError if a step lacks what it needs from the earlier ones, or if its work is lost."""
    *earlier, last = applied
    if ended := [step.kind for step in earlier if step.measures]:
        raise ValueError(f"{ended[0]} must be the last step")
    if not last.needs_load:
        if earlier:
            raise ValueError(f"{last.kind} must be the only step")
        return
    if not isinstance(applied[0], Train | Initialise):
        raise ValueError(f"the first step must be train or initialise, since {applied[0].kind} needs weights")
    if not any(isinstance(step, Train) for step in applied):
        raise ValueError("no step trains the weights")

    kinds = [type(step) for step in applied]
    if Rewind in kinds and Initialise not in kinds[: kinds.index(Rewind)]:
        raise ValueError("rewind needs an earlier initialise, whose weights it returns to")
    for before, step in zip([None, *earlier], applied, strict=True):
        if isinstance(step, Train) and isinstance(step.learner, Reconstruct) and not _is_cut(before):
            raise ValueError("reconstruct must come straight after a cut, whose fields it restores")
    _check_growth(applied)
    _check_nothing_is_lost(applied, Rewind in kinds)


def _check_growth(applied: Sequence[Step]) -> None:
    """Growth needs separable patterns, so it would silently stop a learner that is meant to make errors."""
    learner = None
    for step in applied:
        if (step is FIT or isinstance(step, Grow)) and learner and learner.always_errs:
            raise ValueError(
                f"growth follows the largest margin, and the learner {learner.name} before it is meant "
                "for loads without one: train with one that stores every pattern, such as max-margin"
            )
        if isinstance(step, Train):
            learner = step.learner


def _is_cut(step: Step | None) -> bool:
    return isinstance(step, Masking) and step.kind != "grow"


def _check_nothing_is_lost(applied: Sequence[Step], rewinds: bool) -> None:
    unread = None
    for step in applied:
        if step.reads_weights:
            unread = None
        elif unread is not None and isinstance(step, Train):
            raise ValueError(
                f"the step {unread.kind} has no effect, since the learner {step.learner.name} after it "
                "starts afresh. Put it after the training, or use a learner that continues, such as descent"
            )
        if step.only_reweights and not (rewinds and isinstance(step, Initialise)):
            unread = step
