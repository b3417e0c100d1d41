"""What every learner has in common."""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np

from simulate.common.arrays import Floats, Indices
from simulate.common.component import Component
from simulate.common.outcome import Outcome
from simulate.plugins import finite_vector
from simulate.tasks import Problem
from simulate.trial import State, Trial

WIDEST_SCALE = 1e30  # weights beyond this or its inverse are scaled to about 1, so that squares stay finite


class Fit(NamedTuple):
    """How training ended, and if it gave any, all N weights with their threshold.

    ``margin`` is given if the weights are known to store every pattern.
    """

    outcome: Outcome
    weights: Floats | None = None
    threshold: float = 0.0
    margin: float | None = None


class Learner(Component, frozen=True):
    """A way to train. A subclass declares its parameters as fields, and implements `learn`.

    Attributes
    ----------
    makes_errors : bool
        If true, it runs at any load. If false, it is called only on patterns that are certified separable,
        and weights that make an error there are a learner failure.
    continues : bool
        Whether it starts from the current weights, which it finds in ``problem.weights``.
    has_scale : bool
        Whether the length of its weights means something to a learner that continues from them.
    is_certain : bool
        Whether it stores all patterns that can be stored, so that there is no ``error`` to report.
    respects : frozenset of str
        Those of ``"signs"`` and ``"threshold"`` that it can handle. Other tasks are refused.

    Examples
    --------
    >>> class Ridge(Learner):
    ...     makes_errors = True
    ...     penalty: float = 1.0
    ...
    ...     def learn(self, problem, rng, hints):
    ...         x = problem.patterns
    ...         return np.linalg.solve(x.T @ x + self.penalty * np.eye(x.shape[1]), x.sum(axis=0))
    >>> Ridge(penalty=3).learn(Problem(np.eye(2)), None, {})
    array([0.25, 0.25])
    """

    makes_errors: ClassVar[bool] = False
    continues: ClassVar[bool] = False
    has_scale: ClassVar[bool] = False
    is_certain: ClassVar[bool] = False
    respects: ClassVar[frozenset[str]] = frozenset()

    @property
    def name(self) -> str:
        """What tables and messages call it."""
        return self.kind

    @property
    def aim(self) -> float:
        """The margin that it sets out to exceed."""
        return 0.0

    @property
    def always_errs(self) -> bool:
        """Whether it is to be expected to make errors at any load, once N is large enough."""
        return self.makes_errors

    def learn(self, problem: Problem, rng: np.random.Generator, hints: dict[Any, Any]) -> Any:
        """Find weights for a problem.

        Parameters
        ----------
        problem
            The patterns on the kept inputs, with the constraints. Do not write to its arrays.
        rng
            The source of all random numbers.
        hints
            Lasts for the trial, and may hold what saves time without changing any answer.

        Returns
        -------
        object
            One weight per column, or a record with ``weights`` and ``threshold``, or None after failing.
        """
        raise NotImplementedError

    def fit(self, state: State, trial: Trial) -> Fit:
        """Train on the state's support, and check the answer."""
        task, support = trial.task, state.support
        if not self.makes_errors:
            best = self.best(trial, support)
            if best.margin is None or math.isinf(best.margin):  # there, the threshold alone is the answer
                return best
            if best.margin <= self.aim:
                return Fit(Outcome.INSEPARABLE)

        problem = task.problem(support)
        if self.continues and state.weights is not None:
            weights = task.gathered(support, state.weights * state.unit)
            problem = problem._replace(weights=weights, theta=state.threshold * state.unit)
        rng = trial.rng(f"learner {trial.count} {state.name}")
        answer = self.learn(problem, rng, trial.lasting.setdefault(self, {}))
        return self._checked(answer, trial, support)

    def _checked(self, answer: Any, trial: Trial, support: Indices) -> Fit:
        task, learnt = trial.task, getattr(answer, "weights", answer)
        if learnt is None:
            return Fit(Outcome.LEARNER_FAILURE)
        learnt = finite_vector(learnt, len(support), "the learner")
        if task.signs is not None and learnt.min() < 0:
            return Fit(Outcome.LEARNER_FAILURE)
        threshold = float(getattr(answer, "threshold", 0.0)) if task.threshold else 0.0
        largest = float(np.abs(learnt).max())
        if largest and not 1 / WIDEST_SCALE < largest < WIDEST_SCALE:
            learnt, threshold = learnt / largest, threshold / largest

        weights = task.spread(support, learnt)
        outcome = Outcome.MEASURED if getattr(answer, "mixed", True) else Outcome.UNMIXED
        if self.makes_errors:
            return Fit(outcome, weights, threshold)
        errors, margin = task.score(weights, threshold, self.aim)
        if errors:
            return Fit(Outcome.LEARNER_FAILURE, weights, threshold)
        return Fit(outcome, weights, threshold, margin)

    @staticmethod
    def best(trial: Trial, support: Indices) -> Fit:
        """The weights of largest margin, or the solver's verdict."""
        solution = trial.solve(support)
        if solution.weights is None:
            return Fit(Outcome.UNDECIDED if solution.separable is None else Outcome.INSEPARABLE)
        weights = trial.task.spread(support, solution.weights)
        return Fit(Outcome.MEASURED, weights, solution.threshold, solution.margin)

    def check(self, constraints: frozenset[str]) -> None:
        if ignored := sorted(constraints & {"signs", "threshold"} - self.respects):
            raise ValueError(f"the learner {self.name} cannot respect {' or '.join(ignored)}")
