"""The steps that a protocol is described by.

A pattern x, multiplied by its label y, has the field u = x·w/√N + θy. N is the full size, also after pruning.
Weights with errors go on to the next step, and success is judged at the end. Only a fit that must separate
the patterns, and cannot, stops a protocol. Under fixed signs, any step that gives a weight the wrong sign
clips it to 0. Every random choice is drawn afresh.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from numpy.typing import ArrayLike

from theory import domain
from theory.errors import NoTheory

Entrywise: TypeAlias = Callable[..., ArrayLike]
HARD_LEARNERS = ("max-margin", "lp", "l1", "gibbs", "whitened")
LOSSES = ("square", "logistic", "hinge", "squared-hinge", "hebb")
LEARNERS = (*HARD_LEARNERS, *LOSSES, "reconstruct")
RULES = ("magnitude", "random", "wanda")


@dataclass(frozen=True)
class Train:
    """Fit the weights afresh on the support, which at first is every input.

    Attributes
    ----------
    learner
        One that must separate the patterns:

        - ``"max-margin"``, ``"l1"``, ``"lp"``: the largest least field at a fixed |w|₂, |w|₁ or |w|∞.
        - ``"whitened"``: the same at a fixed wᵀCw, for the inputs' covariance C.
        - ``"gibbs"``, as the first step only: a uniform draw among the weights above the required margin.

        Or one that may make errors. It minimises Σ ℓ(u) + ridge |w|²/2 + lasso |w|₁:

        - ``"square"``: ℓ = (1 − u)²/2.
        - ``"logistic"``: ℓ = ln(1 + e⁻ᵘ).
        - ``"hinge"``, ``"squared-hinge"``: ℓ = (1 − u)₊ and (1 − u)₊²/2.
        - ``"hebb"``: ℓ = −u. Its threshold is 0.
        - ``"reconstruct"``: ℓ = (u − u₀)²/2 with no penalty, where u₀ is the field before the cut.
    ridge, lasso
        The penalties of a loss. A ridge of 0 means a vanishing one, which picks the solution of least norm.
    """

    learner: str = "max-margin"
    ridge: float = 0.0
    lasso: float = 0.0

    def __post_init__(self) -> None:
        if self.learner not in LEARNERS:
            raise NoTheory(f"no theory for the learner {self.learner!r}; choose from {', '.join(LEARNERS)}")
        domain.at_least_zero("ridge", self.ridge)
        domain.at_least_zero("lasso", self.lasso)
        if self.penalised and self.learner not in LOSSES:
            raise ValueError(f"the learner {self.learner} takes no ridge or lasso")

    @property
    def makes_errors(self) -> bool:
        """Whether it gives weights at any load, with or without errors."""
        return self.learner not in HARD_LEARNERS

    @property
    def penalised(self) -> bool:
        """Whether it has a ridge or a lasso."""
        return bool(self.ridge or self.lasso)

    @property
    def euclidean(self) -> bool:
        """Whether it measures the weights by a quadratic norm alone, and not by |w|₁ or |w|∞."""
        return self.learner not in ("lp", "l1") and not self.lasso

    @property
    def tends_to_max_margin(self) -> bool:
        """Whether it is a loss whose minimum, on separable patterns, is the max-margin direction."""
        return self.learner in ("logistic", "hinge", "squared-hinge") and not self.penalised


@dataclass(frozen=True)
class Prune:
    """Shrink the support to its weights of highest score. The threshold stays as it is.

    Attributes
    ----------
    keep
        The size of the new support, as a fraction of N. A support that is no larger stays whole.
    rule
        ``"magnitude"``, ``"random"``, ``"wanda"`` (|w| times the input's deviation), or an entrywise function
        from weights to scores. It gets the support's weights, scaled so that the whole vector has unit mean
        square over N. Ties are broken at random. A function whose value at one weight depends on the others
        is refused with `NoTheory`.
    group
        If given, each run of this many neighbours is ranked alone, and keeps ``keep * group`` weights.
    scaled
        Whether the function is called as ``rule(weights, scales)``, with each input's standard deviation.
    """

    keep: float
    rule: str | Entrywise = "magnitude"
    group: int | None = None
    scaled: bool = False

    def __post_init__(self) -> None:
        domain.kept_fraction(self.keep)
        if not callable(self.rule) and self.rule not in RULES:
            raise NoTheory(f"no theory for the rule {self.rule!r}; give {', '.join(RULES)} or a function")
        if self.group is not None:
            object.__setattr__(self, "group", int(domain.counts("group", self.group, 10**9)))


@dataclass(frozen=True)
class Transform:
    """Replace the support's weights by a function of them, rescaled to the norm that they had.

    Attributes
    ----------
    function
        An entrywise function, such as `numpy.sign`. It gets the same argument as a rule of `Prune`.
    scaled
        As in `Prune`.
    """

    function: Entrywise
    scaled: bool = False

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise ValueError(f"a transform must be a function, got {self.function!r}")


@dataclass(frozen=True)
class Noise:
    """Add normal noise to the support's weights, of `strength` times their root mean square."""

    strength: float

    def __post_init__(self) -> None:
        domain.at_least_zero("the strength of the noise", self.strength)


@dataclass(frozen=True)
class Grow:
    """Straight after a max-margin fit, add at the value 0 the absent weights of largest gradient |Xᵀλ|.

    Attributes
    ----------
    keep
        The size of the new support, as a fraction of N, which is always reached. With fixed signs the rank
        is by the gradient along the allowed sign.
    """

    keep: float

    def __post_init__(self) -> None:
        domain.kept_fraction(self.keep)


@dataclass(frozen=True)
class Initialise:
    """Draw standard normal weights on the support, with the allowed signs, and set the threshold to 0."""


@dataclass(frozen=True)
class Descend:
    """Gradient descent on the logistic loss, from the current weights, or from zero if there are none.

    With r = 1/(1 + eᵘ), an epoch adds rate · Xᵀr/√N to the support's weights, and rate · Σ ry/N to θ.
    The weights of a learner that must separate enter at unit mean square, and those of a loss as they are.
    """

    epochs: int
    rate: float

    def __post_init__(self) -> None:
        epochs = 0 if self.epochs == 0 else int(domain.counts("epochs", self.epochs, 10**9))
        object.__setattr__(self, "epochs", epochs)
        domain.numbers("the rate", self.rate, lambda rate: rate > 0, "positive and finite")


@dataclass(frozen=True)
class Rewind:
    """Return the support's weights and the threshold to the values of the last `Initialise`."""


# The steps below have no population theory. They get a prediction only where a closed form holds.


@dataclass(frozen=True)
class OtherFit:
    """Training afresh by a learner that the chain does not describe.

    Attributes
    ----------
    name
        For messages.
    makes_errors
        If false, it finds a solution whenever there is one, and otherwise stops the protocol.
    rotates
        Whether it commutes with rotations of the inputs.
    aims
        Whether it reaches the required margin whenever that is possible.
    """

    name: str
    makes_errors: bool = False
    rotates: bool = False
    aims: bool = False


@dataclass(frozen=True)
class OtherStep:
    """Any other step.

    Attributes
    ----------
    reason
        Why it has no theory.
    keep
        If it only prunes, the size of its support as a fraction of N. It then leaves a smaller one alone.
    """

    reason: str
    keep: float | None = None


@dataclass(frozen=True)
class RandomDirection:
    """Replace the weights by a uniformly random direction that has their overlap with the first fit."""


@dataclass(frozen=True)
class RareEvent:
    """Measure the ``rate``: (1/N) ln of the chance that a direction at this overlap is a solution."""

    overlap: float


@dataclass(frozen=True)
class FirstInseparable:
    """Measure the ``threshold``: the least number of patterns that no weights separate."""


@dataclass(frozen=True)
class FewestWeights:
    """Measure the ``threshold``: how few of the largest weights still separate, once they are retrained."""


Source: TypeAlias = Train | Descend | Initialise | Rewind  # a step that gives weights, and does not edit them
PopulationStep: TypeAlias = Source | Prune | Transform | Noise | Grow
Step: TypeAlias = (
    PopulationStep | OtherFit | OtherStep | RandomDirection | RareEvent | FirstInseparable | FewestWeights
)
Steps: TypeAlias = tuple[Step, ...]
MAX_MARGIN, GIBBS, WHITENED = Train("max-margin"), Train("gibbs"), Train("whitened")
RECONSTRUCT = Train("reconstruct")


def rounds(keep: float, count: int = 1, learner: str = "max-margin") -> Steps:
    """The steps of pruning by magnitude in rounds: a fit, then pruning to φ^(j/K) and a fit for each j.

    Parameters
    ----------
    keep
        φ, the final support as a fraction of N.
    count
        K, the number of rounds.
    learner
        The learner of every fit.

    Returns
    -------
    tuple of steps
    """
    fit, count = Train(learner), int(domain.rounds(count))
    return retrained_after_each([keep ** (j / count) for j in range(1, count + 1)], fit)


def retrained_after_each(keeps: list[float], fit: Train = MAX_MARGIN) -> Steps:
    """A fit, and then for each kept fraction a cut by magnitude and a fit."""
    steps: list[Step] = [fit]
    for keep in keeps:
        steps += [Prune(keep), fit]
    return tuple(steps)
