"""A run's task and steps in the theory's own terms. What is not known here gets no prediction."""

from collections.abc import Iterable, Mapping
from typing import Any

from simulate import learners, steps
from simulate.common import Floats
from theory import chain, domain
from theory.chain.steps import Steps

ENSEMBLES = ("gaussian", "binary")
SOLVED = domain.LEARNERS  # those whose fields have a closed form
SAME_KEYS = {
    *("inhibitory", "threshold", "output_rate", "teacher_density", "label_noise"),
    *("input_spread", "input_correlation"),
}
HARD = (learners.MaxMargin, learners.LP, learners.L1)
LOSSES = (learners.Square, learners.Logistic, learners.Hinge, learners.SquaredHinge, learners.Hebb)


def translated_task(keys: Mapping[str, Any], covariance: Floats | None = None) -> chain.Task:
    """±1 and 0/1 inputs share the Gaussian limits, by a universality that runs test."""
    if unknown := keys.keys() - SAME_KEYS - {"signs", "input_rate"}:
        raise chain.NoTheory(f"the setting {unknown.pop()} is not covered")
    same = {key: value for key, value in keys.items() if key in SAME_KEYS}
    return chain.Task(positive="signs" in keys, covariance=covariance, **same)


def translated(applied: Iterable[steps.Step], required_margin: float) -> Steps:
    """Each step's counterpart. It goes by the exact class, so that a subclass inherits no curve."""
    return tuple(_step(step, required_margin) for step in applied)


def _step(step: steps.Step, required_margin: float) -> chain.Step:
    if isinstance(step, steps.Reweighting) and step.is_its_function:
        if step.function is None:
            return chain.OtherStep("the user's step is not declared entrywise")
        return chain.Transform(step.function, scaled=getattr(step.function, "reads_scales", False))
    match step if type(step).__module__.startswith(steps.__name__) else None:
        case steps.Train(learner=learner):
            return _fit(learner, required_margin)
        case steps.Prune() as cut:
            return _cut(cut)
        case steps.Grow(keep=float(keep)):
            return chain.Grow(keep)
        case steps.Noise(strength=strength):
            return chain.Noise(strength)
        case steps.Initialise():
            return chain.Initialise()
        case steps.Rewind():
            return chain.Rewind()
        case steps.RandomDirection():
            return chain.RandomDirection()
        case steps.RareEvent(p=overlap):
            return chain.RareEvent(overlap)
        case steps.FirstInseparable():
            return chain.FirstInseparable()
        case steps.FewestWeights():
            return chain.FewestWeights()
        case steps.Search(keep=keep):
            return chain.OtherStep("the step search is not covered", keep)
    return chain.OtherStep(f"the step {step.kind} is not covered")


def _fit(learner: learners.Learner, required_margin: float) -> chain.Step:
    aims, exact = learner.aim == required_margin, type(learner)
    if learner.aim and not aims:
        raise chain.NoTheory("a learner trains to another margin than the required one")
    if exact in HARD or exact is learners.Reconstruct or (exact is learners.Gibbs and aims):
        return chain.Train(learner.kind)
    if isinstance(learner, learners.Loss) and exact in LOSSES:
        return chain.Train(learner.kind, learner.ridge, learner.lasso)
    if isinstance(learner, learners.Descent) and exact is learners.Descent:
        return chain.Descend(learner.epochs, learner.rate)
    rotates = exact in (learners.Gibbs, learners.Perceptron)
    return chain.OtherFit(learner.name, learner.makes_errors, rotates, aims)


def _cut(step: steps.Prune) -> chain.Step:
    assert step.keep is not None
    if step.rule == "surgeon":
        return chain.OtherStep("the rule surgeon is not covered", step.keep)
    if isinstance(step.rule, str):
        return chain.Prune(step.keep, step.rule, step.group)
    if step.rule.entrywise is None:
        return chain.OtherStep("the function of the step prune is not declared entrywise", step.keep)
    if not step.rescale:
        return chain.OtherStep("with rescale = false, a rule depends on the learner's scale", step.keep)
    return chain.Prune(step.keep, step.rule.entrywise, step.group, step.rule.entrywise.reads_scales)
