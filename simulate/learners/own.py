"""The user's own function or classifier as a learner."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from simulate.common.keys import Margin
from simulate.learners.classifiers import as_function
from simulate.learners.learner import Learner
from simulate.plugins import Plugin, Role, plugin_or
from simulate.tasks import Problem

LEARNER = Role(
    "a learner",
    ("patterns", "rng"),
    by_name=("weights", "size"),
    insisting=("positive", "threshold", "required_margin"),
    adapt=as_function,
)


class OwnLearner(Learner, frozen=True):
    """It respects the constraints that it has a parameter for, and continues if it asks for the weights."""

    kind = "plug-in"

    plugin: Annotated[Plugin, plugin_or()]
    required_margin: Margin = 0.0

    @property
    def name(self) -> str:
        return self.plugin.name

    @property
    def makes_errors(self) -> bool:  # type: ignore[override]
        return self.plugin.makes_errors

    @property
    def continues(self) -> bool:  # type: ignore[override]
        return self.plugin.takes("weights")

    @property
    def aim(self) -> float:
        return self.required_margin if self.plugin.takes("required_margin") else 0.0

    def learn(self, problem: Problem, rng: np.random.Generator, hints: dict[Any, Any]) -> Any:
        offers: dict[str, Callable[[], Any]] = {
            "patterns": problem.patterns.copy,
            "rng": lambda: rng,
            "weights": lambda: problem.weights,
            "size": lambda: problem.size,
        }
        # Where a constraint is not in force, the function's own default for it stands.
        if problem.positive or self.plugin.needs("positive"):
            offers["positive"] = lambda: problem.positive
        if problem.threshold is not None:
            offers["threshold"] = problem.threshold.copy
        elif self.plugin.needs("threshold"):
            offers["threshold"] = lambda: None
        if self.aim or self.plugin.needs("required_margin"):
            offers["required_margin"] = lambda: self.aim
        return self.plugin(offers)

    def check(self, constraints: frozenset[str]) -> None:
        for constraint, parameter in (("signs", "positive"), ("threshold", "threshold")):
            if constraint in constraints and not self.plugin.takes(parameter):
                raise ValueError(
                    f"the learner {self.name} cannot respect {constraint}: it has no parameter {parameter}"
                )
