"""The capacity of pruning by magnitude in infinitely many rounds."""

import math

from theory import domain, one_round
from theory.chain.dispatch import capacity
from theory.chain.steps import Steps, retrained_after_each
from theory.chain.task import PLAIN, Task
from theory.records import Capacity

ROUNDS = (8, 16, 32)


def limit_of_rounds(
    keep: float, task: Task = PLAIN, required_margin: float = 0.0, *, precision: float = 2e-3
) -> Capacity:
    """The capacity when the smallest weight is removed and the rest retrained, one weight at a time.

    Max-margin capacities with K = 8, 16 and 32 rounds are extrapolated in 1/K. The rounds shrink toward
    the end, where the margin is small, so that 1/K describes them well. This takes ten seconds or more.

    Parameters
    ----------
    keep
        φ, the final support as a fraction of N.
    task, required_margin
        As in `solve`.
    precision
        The largest numerical error of each of the three capacities.

    Returns
    -------
    Capacity
        Its error adds their errors to a third of the change from the extrapolation of 8 and 16 rounds.
    """
    keep = float(domain.kept_fraction(keep))
    if task == PLAIN and one_round.is_mild(keep):  # too little is removed for the number of rounds to matter
        return capacity(_eased(keep, ROUNDS[0]), task, required_margin)
    few, some, many = (capacity(_eased(keep, k), task, required_margin, precision=precision) for k in ROUNDS)
    limit, rough = 2 * many.capacity - some.capacity, 2 * some.capacity - few.capacity
    sampling = math.hypot(2 * many.numerical_error, some.numerical_error)
    return Capacity(limit, sampling + abs(limit - rough) / 3)


def _eased(keep: float, count: int) -> Steps:
    """Round j of K keeps φ^(1 − (1 − j/K)²)."""
    return retrained_after_each([keep ** (1 - (1 - j / count) ** 2) for j in range(1, count + 1)])
