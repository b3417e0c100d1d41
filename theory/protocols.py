"""The built-in protocols by name. A name is only an alias for its steps."""

from collections.abc import Callable

import numpy as np

from theory import chain
from theory.chain import Grow, Prune, RandomDirection, Train, Transform
from theory.chain.steps import MAX_MARGIN, Step, Steps

DEFAULT_ROUNDS = 8
REGROWTH_CYCLES = 14


def _regrowth(keep: float) -> Steps:
    """Cycle j of K prunes to φ^(1 − (1 − j/K)³). From the fifth, it first grows back by three cycles."""
    cycles = REGROWTH_CYCLES
    levels = [keep ** (1 - (1 - done / cycles) ** 3) for done in range(cycles + 1)]
    steps: list[Step] = [Prune(levels[1])]
    for cycle in range(2, cycles + 1):
        steps.append(MAX_MARGIN)
        if cycle > 4:
            steps += [Grow(levels[cycle - 3]), MAX_MARGIN]
        steps.append(Prune(levels[cycle]))
    return tuple(steps)


PROTOCOLS: dict[str, Callable[[Train, float, int], Steps]] = {
    "dense": lambda fit, keep, rounds: (fit,),
    "magnitude": lambda fit, keep, rounds: (fit, Prune(keep)),
    "magnitude-retrain": lambda fit, keep, rounds: (fit, Prune(keep), fit),
    "random": lambda fit, keep, rounds: (fit, Prune(keep, "random")),
    "random-retrain": lambda fit, keep, rounds: (fit, Prune(keep, "random"), fit),
    "random-direction": lambda fit, keep, rounds: (fit, Prune(keep), RandomDirection()),
    "iterative": lambda fit, keep, rounds: chain.rounds(keep, rounds, fit.learner),
    "ternary": lambda fit, keep, rounds: (fit, Prune(keep), Transform(np.sign)),
    "regrow": lambda fit, keep, rounds: (fit, *_regrowth(keep), fit),
}
"""name → its steps, for a fit, the kept fraction φ and the number of rounds."""
