"""Repeating a calculation on independent populations, more and larger until its error is small enough."""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from scipy.special import stdtrit

from theory.chain.question import Question
from theory.errors import ConvergenceError
from theory.gaussian import Array, Floats

Result = TypeVar("Result")
SMALLEST, LARGEST = 2**13, 2**17  # members of a population
MEMBERS_PER_FIT = 400
REPLICAS = (4, 5, 6, 8, 12, 16, 24)
BIAS = 0.1  # a finite population shifts a margin by up to about this much, times its fits per member


class Imprecise(Exception):
    """These replicas do not give the wanted precision. The argument is the error over the wanted one."""


def refined(attempt: Callable[[int, int], Result], asked: Question, subject: str) -> Result:
    """The first result of ``attempt(size, replicas)`` that is precise enough."""
    first = min(max(2 ** math.ceil(math.log2(MEMBERS_PER_FIT * asked.directions)), SMALLEST), LARGEST)
    reason = ""
    for size in sorted({first, min(4 * first, LARGEST), LARGEST}):
        for count in REPLICAS:
            try:
                return attempt(size, count)
            except Imprecise as error:
                reason = f"its numerical error is still {error.args[0]:.2g} times the precision asked"
                if error.args[0] * _half_width(REPLICAS[-1]) / _half_width(count) > 1.3:
                    break
            except ConvergenceError as error:
                reason = str(error)
                break
    raise ConvergenceError(f"{subject} did not converge: {reason}")


def bias(asked: Question, size: int) -> float:
    """The part of an error that replicas share, and so cannot show."""
    return BIAS * asked.directions / size


def mean_and_error(values: Array) -> tuple[Floats, Floats]:
    """The mean over the replicas in the first axis, and its 95% half-width."""
    return values.mean(axis=0), _half_width(len(values)) * values.std(axis=0, ddof=1)


def _half_width(count: int) -> float:
    return float(stdtrit(count - 1, 0.975) / np.sqrt(count))
