"""What the populations can predict. Everything else is refused here, with the reason."""

import numpy as np

from theory.chain.inputs import LARGEST_BLOCK, block_size
from theory.chain.question import Question, is_random_mask
from theory.chain.steps import (
    MAX_MARGIN,
    Descend,
    FewestWeights,
    FirstInseparable,
    Grow,
    Initialise,
    OtherFit,
    OtherStep,
    Prune,
    RandomDirection,
    RareEvent,
    Rewind,
    Source,
    Step,
    Steps,
    Train,
)
from theory.chain.task import Task
from theory.errors import NoTheory

MAX_STEPS, MAX_EPOCHS = 1024, 10_000
NOT_SELF_AVERAGING = "one direction holds over a quarter of the inputs' variance, so {} does not self-average"
ERROR_VARIES = NOT_SELF_AVERAGING.format("the error of weights that change after their fit")


def require_covered(asked: Question) -> None:
    """Raise `NoTheory` unless the populations describe this task and every step."""
    if len(asked.steps) > MAX_STEPS:
        raise NoTheory(f"the protocol has {len(asked.steps):,} steps; the limit is {MAX_STEPS:,}")
    if (epochs := sum(step.epochs for step in asked.steps if isinstance(step, Descend))) > MAX_EPOCHS:
        raise NoTheory(f"the protocol has {epochs:,} epochs; the limit is {MAX_EPOCHS:,}")
    for place, step in enumerate(asked.steps):
        if reason := _step_fault(step, asked.steps[:place]) or _input_fault(step, asked.task):
            raise NoTheory(reason)
    if all(map(is_random_mask, asked.steps)):
        raise NoTheory("there are no weights: the protocol has no fit")
    if reason := _task_fault(asked):
        raise NoTheory(reason)


def _step_fault(step: Step, earlier: Steps) -> str | None:
    sources = [each for each in earlier if isinstance(each, Source)]
    match step:
        case OtherStep(reason):
            return reason
        case OtherFit(name):
            return f"the learner {name} is not covered"
        case RandomDirection() | RareEvent() | FirstInseparable() | FewestWeights():
            return f"the step {type(step).__name__} is not covered with this task, learner and load"
        case Train("gibbs") if earlier:
            return "a Gibbs sample has a theory only as the first step, not as a refit"
        case Grow() if earlier[-1:] != (MAX_MARGIN,):
            return "growth is covered only straight after a max-margin fit"
        case Train("reconstruct") if not earlier or not isinstance(earlier[-1], Prune):
            return "reconstruct is covered only straight after a cut"
        case Rewind() if Initialise() not in earlier:
            return "there is nothing to rewind to: initialise first"
        case Prune(keep=keep, group=int(group)) if abs(keep * group - round(keep * group)) > 1e-6:
            return f"phi = {keep:g} of a group of {group} is not a whole number of weights"
        case Descend() if sources and _has_no_scale(sources[-1]):
            return "descent is covered only from a fit whose scale a ridge has fixed"
        case Initialise() | Descend():
            return None
        case Train(learner) if learner != "reconstruct":
            return None
    if not sources and not is_random_mask(step):
        return "there are no weights yet: only random pruning can come before the first fit"
    return None


def _has_no_scale(step: Step) -> bool:
    if not isinstance(step, Train):
        return False
    return step.tends_to_max_margin or (step.learner == "hebb" and not step.ridge)


def _input_fault(step: Step, task: Task) -> str | None:
    match step:
        case Train("gibbs") if not task.isotropic:
            return "a Gibbs sample is covered only for independent inputs of equal variance"
        case Train("hebb") | Descend() | Initialise():
            return NOT_SELF_AVERAGING.format("this training") if task.dominated else None
        case Train() if task.correlated and not step.euclidean:
            return f"{'a lasso' if step.lasso else step.learner} is not covered for correlated inputs"
        case Train() if task.correlated and task.positive:
            return "fixed signs are not covered for correlated inputs"
    return None


def _task_fault(asked: Question) -> str | None:
    task = asked.task
    if task.inhibitory and (task.correlated or task.covariance is not None):
        return "an inhibitory share is not covered with a correlation or a covariance matrix"
    if task.covariance is not None:
        if not np.diag(task.covariance).all():
            return "an input has no variance"
        if len(task.covariance) % asked.group:
            return f"{len(task.covariance)} inputs are not a whole number of groups of {asked.group}"
        if task.teacher_density is not None and task.dominated:
            return NOT_SELF_AVERAGING.format("a teacher's field")
    if (block := block_size(task, asked.group)) > LARGEST_BLOCK:
        return f"{block:,} inputs would have to be treated together; the limit is {LARGEST_BLOCK:,}"
    return None
