"""A protocol on a task, reduced to the steps that matter."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from theory import domain
from theory.chain.steps import (
    GIBBS,
    MAX_MARGIN,
    RECONSTRUCT,
    WHITENED,
    Descend,
    Grow,
    Initialise,
    Noise,
    OtherFit,
    OtherStep,
    Prune,
    RandomDirection,
    Source,
    Step,
    Steps,
    Train,
)
from theory.chain.task import PLAIN, Task
from theory.errors import Inseparable


@dataclass(frozen=True)
class Question:
    """A protocol on a task, with the margin that counts as success."""

    steps: Steps
    task: Task = PLAIN
    required_margin: float = 0.0

    @property
    def directions(self) -> int:
        """About how many directions the steps add to the history. Descent soon stops adding any."""
        fits = sum(isinstance(step, Train) for step in self.steps)
        return max(fits + sum(min(step.epochs, 10) for step in self.steps if isinstance(step, Descend)), 1)

    @property
    def group(self) -> int:
        """The least number of neighbours that is a whole number of groups in every cut."""
        return math.lcm(*(step.group for step in self.steps if isinstance(step, Prune) and step.group))

    @property
    def any_solution(self) -> Train:
        """The fit that is simplest to solve, among those that find a solution whenever there is one."""
        return MAX_MARGIN if self.task.isotropic else WHITENED

    def stopped(self, taken: int, load: float) -> Inseparable:
        """The error for a protocol that ends early, after this many steps."""
        return Inseparable(f"step {taken} of {len(self.steps)} is a fit with no solution at alpha = {load:g}")


def question(protocol: Iterable[Step], task: Task, required_margin: float) -> Question:
    """The question, without the steps that change nothing."""
    steps: list[Step] = []
    support = 1.0  # NaN once it is not known, so that every later cut is taken as real
    for step in protocol:
        if not isinstance(step, Step):
            raise ValueError(f"a step must be one of theory.chain, such as Train or Prune, got {step!r}")
        if isinstance(step, Prune) and step.rule == "wanda" and task.isotropic:
            step = replace(step, rule="magnitude")
        if not _changes_nothing(step, steps, support):
            steps.append(step)
            support = _support_after(step, support)
    if not steps:
        steps.append(OtherStep("there are no weights: the protocol has no fit"))
    return Question(tuple(steps), task, float(domain.required_margin(required_margin)))


def _changes_nothing(step: Step, earlier: list[Step], support: float) -> bool:
    match step:
        case Prune(keep=keep, group=int()):
            return keep == 1
        case Prune(keep=keep) | OtherStep(keep=float(keep)):
            return keep >= support
        case Grow(keep):
            return keep <= support
        case Noise(strength):
            return strength == 0
        case Train("reconstruct"):
            return _is_uncut(earlier)
        case Train() | OtherFit():
            return earlier[-1:] == [step]
        case RandomDirection():
            return len(earlier) == 1
    return False


def _is_uncut(steps: list[Step]) -> bool:
    """Whether there are weights, and nothing has been cut since they were trained or drawn."""
    for step in reversed(steps):
        if isinstance(step, Prune | OtherStep):
            return False
        if isinstance(step, Source | OtherFit):
            return True
    return False


def _support_after(step: Step, support: float) -> float:
    match step:
        case Prune(keep=keep, group=int()):
            return keep if support == 1 else math.nan
        case Prune(keep=keep) | Grow(keep) | OtherStep(keep=float(keep)):
            return keep
        case OtherStep() | RandomDirection():
            return math.nan
    return support


def for_success(asked: Question) -> Question:
    """A simpler question with the same chance of success.

    Where a fit's weights go unused, all that matters is whether it stops the protocol. One that may make
    errors never does, and is left out. Any other only asks whether a solution exists.
    """
    steps: list[Step] = []
    for place, step in enumerate(asked.steps):
        if not isinstance(step, Train | OtherFit):
            steps.append(step)
        elif _is_overwritten(asked.steps[place + 1 :]):
            if not step.makes_errors:
                steps.append(asked.any_solution)
        elif place == len(asked.steps) - 1 and _succeeds_if_possible(step, asked.required_margin):
            steps.append(MAX_MARGIN if asked.required_margin else asked.any_solution)
        else:
            steps.append(step)
    return replace(asked, steps=tuple(steps))


def is_random_mask(step: Step) -> bool:
    """Whether the step chooses a support without looking at the weights."""
    return isinstance(step, Prune) and step.rule == "random"


def _is_overwritten(later: Steps) -> bool:
    """Whether these steps replace the weights before they read them."""
    following = next((step for step in later if not is_random_mask(step)), None)
    return isinstance(following, Train | OtherFit | Initialise) and RECONSTRUCT not in later


def _succeeds_if_possible(fit: Train | OtherFit, required_margin: float) -> bool:
    aims = fit.aims if isinstance(fit, OtherFit) else fit == GIBBS
    return not fit.makes_errors and (aims or not required_margin)
