"""What every step has in common."""

from collections.abc import Iterator
from typing import ClassVar

from simulate.common.component import Component
from simulate.common.counts import rounded_count
from simulate.common.keys import Fraction
from simulate.plugins import Role
from simulate.tasks import Task
from simulate.trial import State, Trial


class Step(Component, frozen=True):
    """One thing that a protocol does to a perceptron.

    A subclass declares its parameters as fields, and implements either `apply` or, if it is made of other
    steps, `unrolled`. A study names it as ``{ step = "my.py:Dropout", share = 0.2 }``.

    Attributes
    ----------
    main : str
        The parameter that a built-in step's name stands for, as ``cut`` does in ``{ ternary = 0.5 }``.
    role : Role or None
        What the main parameter is used as, if it may be the user's function.
    reads_weights, only_reweights : bool
        Whether its result depends on the weights that it is given, and whether it changes nothing else. A
        protocol in which the work of such a change is never read is refused.
    measures : tuple of str
        If it ends the protocol with readings of its own, the observables that they give.
    needs_load : bool
        False if it draws as many patterns as it needs.

    Examples
    --------
    >>> class Dropout(Step):
    ...     share: float = 0.1
    ...
    ...     def apply(self, state, trial):
    ...         stays = trial.rng("dropout").random(state.weights.size) >= self.share
    ...         return state.reweighted(trial.task, state.weights * stays)
    >>> Dropout(share=0.2)
    Dropout(share=0.2)
    """

    main: ClassVar[str] = ""
    role: ClassVar[Role | None] = None
    reads_weights: ClassVar[bool] = True
    only_reweights: ClassVar[bool] = False
    measures: ClassVar[tuple[str, ...]] = ()
    needs_load: ClassVar[bool] = True

    def apply(self, state: State, trial: Trial) -> State:
        """The next state, from one that has weights. ``trial.task`` is the task in hand.

        Change nothing that is passed in. Draw random numbers from ``trial.rng``, with a purpose that names
        the step and whatever should make them differ. The answer must not depend on what else has been run.
        """
        raise NotImplementedError

    def unrolled(self, phi: float) -> Iterator["Step"]:
        """The steps to apply, when the grid asks to keep this fraction of the weights."""
        yield self


class Masking(Step, frozen=True):
    """A step that ends with the fraction ``keep`` of the weights.

    A subclass gets the count from `kept`, and returns ``state.masked(trial.task, support, name)``.

    Attributes
    ----------
    keep
        By default, the grid's φ.
    """

    keep: Fraction | None = None

    def unrolled(self, phi: float) -> Iterator[Step]:
        yield self if self.keep else self.model_copy(update={"keep": phi})

    def check_size(self, size: int) -> None:
        if self.keep and not rounded_count(self.keep, size):
            raise ValueError(f"keep: {self.keep:g} keeps no weight at size {size}")

    def kept(self, task: Task) -> int:
        """The size of that support, with the protected weights."""
        assert self.keep is not None
        return max(rounded_count(self.keep, task.size), 1) + task.protected
