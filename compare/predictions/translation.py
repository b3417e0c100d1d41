"""A run's task and steps in the theory's own terms. What is not known here gets no prediction."""

from collections.abc import Iterable

from simulate import steps
from simulate.store import Identity
from theory import chain, domain
from theory.chain.description import Steps

ENSEMBLES = ("gaussian", "binary")
SOLVED = domain.LEARNERS  # those whose fields have a closed form
ROTATING = (*SOLVED, "logistic", "perceptron")
TASK_KEYS = {
    "signs",
    "inhibitory",
    "threshold",
    "input_rate",
    "output_rate",
    "teacher_density",
    "label_noise",
}
LEARNERS = {"max-margin": (), "lp": (), "l1": (), "gibbs": ("sweeps", "required_margin")}
PARAMETERS = {
    steps.Train: {"learner"},
    steps.Prune: {"keep", "rule", "entrywise", "rescale"},
    steps.Grow: {"keep"},
    steps.RandomDirection: set(),
    steps.RareEvent: {"p", "particles"},
    steps.FirstInseparable: set(),
    steps.FewestWeights: set(),
}
"""The steps that are known, with the parameters that their predictions allow for."""
MAX_MARGIN = chain.Train("max-margin")


def task_of(model: Identity) -> chain.Task:
    """±1 and 0/1 inputs share the Gaussian limits, by a universality that runs test."""
    if model.patterns not in ENSEMBLES:
        raise chain.NoTheory("the patterns are the user's own")
    if unknown := model.task.keys() - TASK_KEYS:
        raise chain.NoTheory(f"the setting {unknown.pop()} is not covered")
    numbers = {key: float(value) for key, value in model.task.items() if key != "signs"}
    return chain.Task(
        positive="signs" in model.task,
        inhibitory=numbers.get("inhibitory", 0.0),
        threshold="threshold" in model.task,
        output_rate=numbers.get("output_rate", 0.5),
        teacher_density=numbers.get("teacher_density"),
        label_noise=numbers.get("label_noise", 0.0),
    )


def translated(applied: Iterable[steps.Step], required_margin: float) -> Steps:
    """Each step's counterpart."""
    return tuple(_counterpart(step, required_margin) for step in applied)


def _counterpart(step: steps.Step, required_margin: float) -> chain.Step:
    if not _is_known(step):
        raise chain.NoTheory(
            f"the step {step.kind} is not covered" + " with these parameters" * (type(step) in PARAMETERS)
        )
    match step:
        case steps.Train(learner=learner) if learner is not None:
            aims = learner.aim == required_margin
            if learner.aim and not aims:
                raise chain.NoTheory("a learner trains to another margin than the required one")
            covered = learner.kind in LEARNERS and learner.model_fields_set <= {*LEARNERS[learner.kind]}
            if covered and (aims or learner.kind != "gibbs"):
                return chain.Train(learner.kind)
            return chain.OtherFit(learner.name, rotates=learner.name in ROTATING, aims=aims)
        case steps.Prune(keep=float(keep), rule=str(rule)):
            return chain.Prune(keep, rule)
        case steps.Prune(keep=float(keep), rule=rule, rescale=True) if (
            not isinstance(rule, str) and rule.entrywise
        ):
            return chain.Prune(keep, rule.entrywise)
        case steps.Prune(keep=keep, rule=rule) if getattr(rule, "entrywise", None):
            return chain.OtherStep("with rescale = false, a rule depends on the learner's scale", keep)
        case steps.Prune(keep=keep):
            return chain.OtherStep("the function of the step prune is not declared entrywise", keep)
        case steps.Reweighting(function=function) if function is not None:
            return chain.Transform(function)
        case steps.Reweighting():
            return chain.OtherStep(f"the function of the step {step.kind} is not declared entrywise")
        case steps.Grow(keep=float(keep)):
            return chain.Grow(keep)
        case steps.RandomDirection():
            return chain.RandomDirection()
        case steps.RareEvent(p=overlap):
            return chain.RareEvent(overlap)
        case steps.FirstInseparable():
            return chain.FirstInseparable()
        case steps.FewestWeights():
            return chain.FewestWeights()
    return chain.OtherStep(f"the step {step.kind} is not covered")


def _is_known(step: steps.Step) -> bool:
    """A step that only replaces weights brings its own function, with all its parameters in it."""
    if isinstance(step, steps.Reweighting):
        return type(step).apply is steps.Reweighting.apply
    return type(step) in PARAMETERS and step.model_fields_set <= PARAMETERS[type(step)]
