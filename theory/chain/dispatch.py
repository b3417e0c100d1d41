"""The one way from steps to theory: a closed form where one holds, and otherwise the populations."""

import math
from collections.abc import Iterable

from theory import domain
from theory.chain import closed_forms
from theory.chain.capacities import capacity_of
from theory.chain.coverage import ERROR_VARIES, require_covered
from theory.chain.finite_size import estimated_success
from theory.chain.observables import NO_SOLUTION, Errors, Solution
from theory.chain.question import question
from theory.chain.solutions import solution_of
from theory.chain.steps import FirstInseparable, Step
from theory.chain.task import PLAIN, Task
from theory.dense import Success
from theory.errors import Inseparable, NoTheory
from theory.records import Capacity, Value


def predict(
    steps: Iterable[Step],
    observable: str,
    load: float,
    task: Task = PLAIN,
    required_margin: float = 0.0,
    *,
    size: int | None = None,
    precision: float = 1e-3,
) -> Value:
    """One observable after a protocol.

    Parameters
    ----------
    steps, load, task, required_margin, precision
        As in `solve`.
    observable
        A value of `Solution`, or ``"success"``; or the ``"rate"`` or ``"threshold"`` that a step measures.
    size
        N. Only success and thresholds depend on it, and they need it.

    Returns
    -------
    Value
        Never NaN.

    Raises
    ------
    NoTheory
        If there is no prediction; as `Inseparable`, if there are no weights at this load.
    ConvergenceError
        If the precision is out of reach.

    Examples
    --------
    >>> from theory.chain import Prune, Train
    >>> round(predict([Train("logistic", ridge=0.1), Prune(0.4)], "error", load=3).value, 2)
    0.27
    """
    asked = question(steps, task, required_margin)
    if asked.steps != (FirstInseparable(),):  # which has no load
        load = float(domain.load(load))
    precision = float(domain.precision(precision))
    if size is not None:
        size = int(domain.size(size))
    elif observable in ("success", "threshold"):
        raise ValueError(f"{observable} needs a size")
    if size is not None and observable == "success":
        chance = success(asked.steps, load, size, task, required_margin)
        return Value(chance.success, kind=chance.kind)
    if known := closed_forms.observable(asked, observable, load, size):
        return known
    if observable not in Errors._fields:
        require_covered(asked)
        raise NoTheory(f"{observable} is not covered")
    found = solution_of(asked, load, precision, (observable,))
    if found is NO_SOLUTION:
        raise Inseparable(f"the last fit has no solution at alpha = {load:g}")
    if math.isnan(value := getattr(found, observable)):
        raise NoTheory(_why_missing(observable, task))
    return Value(float(value), getattr(found.numerical_error, observable))


def solve(
    steps: Iterable[Step],
    load: float,
    task: Task = PLAIN,
    required_margin: float = 0.0,
    *,
    precision: float = 1e-3,
) -> Solution:
    """Margin, overlap, error, silent share and generalisation after a protocol, as N → ∞.

    Parameters
    ----------
    steps
        The protocol.
    load
        α = P/N.
    task
        What is to be learnt.
    required_margin
        κ. A field at or below κ|w|₂ is an error, and a Gibbs sample has none.
    precision
        The largest numerical error of the margin, and half that of the other values. For margins above 3
        it grows in proportion, and with correlated inputs the margin has the error of the other values.

    Returns
    -------
    Solution

    Raises
    ------
    NoTheory
        If the chain does not apply; as `Inseparable`, if a fit before the last step has no solution.
    ConvergenceError
        If the precision is out of reach.

    Examples
    --------
    >>> from theory.chain import Prune, Train
    >>> round(solve([Train(), Prune(0.5), Train()], load=1).margin, 3)
    0.321
    """
    asked, load = question(steps, task, required_margin), float(domain.load(load))
    precision = float(domain.precision(precision))
    return solution_of(asked, load, precision)


def success(
    steps: Iterable[Step], load: float, size: int, task: Task = PLAIN, required_margin: float = 0.0
) -> Success:
    """The chance that a protocol succeeds with N inputs.

    Parameters
    ----------
    steps, load, task, required_margin
        As in `solve`.
    size
        N.

    Returns
    -------
    Success
        Exact where Cover's count holds, and otherwise an estimate.

    Raises
    ------
    NoTheory
        As in `solve`; if the last learner makes errors; and if a teacher's labels have a finite capacity,
        since that transition is much wider.

    Examples
    --------
    >>> from theory.chain import Train
    >>> round(success([Train("l1")], load=2, size=50).success, 6)
    0.5
    """
    asked = question(steps, task, required_margin)
    load, size = float(domain.load(load)), int(domain.size(size))
    return closed_forms.success(asked, load, size) or estimated_success(asked, load, size)


def capacity(
    steps: Iterable[Step],
    task: Task = PLAIN,
    required_margin: float = 0.0,
    tolerance: float = 0.0,
    *,
    size: int | None = None,
    precision: float = 2e-3,
) -> Capacity:
    """The load up to which a protocol succeeds.

    No fit may stop the protocol, and the fields of the last weights must exceed the required margin.

    Parameters
    ----------
    steps, task, required_margin
        As in `solve`.
    tolerance
        The share of errors allowed. With none allowed, the limit is 0 for weights that change after their
        fit, for descent, and for a loss with a penalty.
    size
        N, for the load at which half of the instances succeed. Where that is not known, the limit N → ∞
        stands in, and `kind` says so.
    precision
        The largest numerical error. For capacities above 4 it grows in proportion.

    Returns
    -------
    Capacity

    Raises
    ------
    NoTheory
        If the chain does not apply, or the protocol succeeds at every load.
    ConvergenceError
        If the precision is out of reach.

    Examples
    --------
    >>> from theory.chain import Prune, Train
    >>> round(capacity([Train("hebb"), Prune(0.5), Train()]).capacity, 2)
    1.24
    """
    asked = question(steps, task, required_margin)
    size = None if size is None else int(domain.size(size))
    tolerance, precision = float(domain.tolerance(tolerance)), float(domain.precision(precision))
    found = capacity_of(asked, size, tolerance, precision)
    if size and not tolerance and found.kind == "asymptotic" and not found.capacity:
        raise NoTheory("the limit is 0, and the approach to it is not covered")
    return found


def _why_missing(observable: str, task: Task) -> str:
    if observable == "margin":
        return "the least field has no limit once the weights make errors or change after their fit"
    if observable == "error":
        return ERROR_VARIES if task.dominated else "the error jumps at this load, where separability ends"
    return "there is no fit to compare with" if observable == "overlap" else f"{observable} needs a teacher"
