"""The largest load that a protocol stores, by its name; and the limits that no protocol passes."""

import numpy as np
from numpy.typing import ArrayLike

from theory import chain, domain
from theory.ceiling import best_mask, best_mask_bound
from theory.potential.boundaries import existence_load
from theory.protocols import DEFAULT_ROUNDS, PROTOCOLS
from theory.quadrature import QUADRATURE_ERROR
from theory.records import Capacity, broadcast

# The capacities that no list of steps describes, with the options that each has a theory for.
LIMITS = {
    "elimination": ("a required margin", "fixed signs", "an output rate"),
    "best-mask": ("a size", "a required margin", "fixed signs"),
    "best-mask-bound": ("a size", "a required margin", "fixed signs"),
    "franz-parisi": ("the gibbs learner",),
}


def capacity(
    protocol: str,
    kept_fraction: ArrayLike = 1.0,
    *,
    size: ArrayLike | None = None,
    tolerance: ArrayLike = 0.0,
    rounds: ArrayLike | None = None,
    learner: str = "max-margin",
    required_margin: ArrayLike = 0.0,
    positive: bool = False,
    output_rate: ArrayLike = 0.5,
) -> Capacity:
    """Capacity of a pruning protocol.

    Parameters
    ----------
    protocol
        A built-in protocol, which stands for its steps in `chain.capacity`: ``"dense"``; ``"magnitude"``,
        ``"random"``, ``"random-direction"`` or ``"ternary"`` (not retrained); ``"random-retrain"``,
        ``"magnitude-retrain"``, ``"iterative"`` or ``"regrow"``. Or a limit: ``"elimination"`` (infinitely
        many rounds), ``"best-mask"`` (an estimate over all masks), ``"best-mask-bound"`` (a proven bound on
        it) or ``"franz-parisi"`` (some dense solution has the pruned vector's overlap).
    kept_fraction
        φ, in (0, 1].
    size, tolerance
        As in `chain.capacity`. With neither, weights that are not retrained have the capacity 0 for φ < 1.
    rounds
        K, for ``"iterative"``. The default is 8.
    learner
        That of every fit, as in `chain.Train`. The fits within the cycles of ``"regrow"`` are max-margin.
    required_margin
        κ ≥ 0, which every field must exceed.
    positive
        Whether the weights are held to w ≥ 0.
    output_rate
        The chance of a label +1, in (0, 1). Any value but ½ brings a free threshold.

    Returns
    -------
    Capacity

    Raises
    ------
    ValueError
        If an option is set that the protocol has no theory for.

    Examples
    --------
    >>> capacity("magnitude-retrain", [0.2, 0.5]).capacity.round(3)
    array([0.725, 1.535])
    """
    domain.choice("protocol", protocol, [*PROTOCOLS, *LIMITS])
    if rounds is not None and protocol != "iterative" and (domain.rounds(rounds) > 1).any():
        raise ValueError(f"the protocol {protocol!r} has no theory with rounds; only iterative has")
    fit, tolerances = chain.Train(learner), domain.tolerance(tolerance)
    margins, rates = domain.required_margin(required_margin), domain.output_rate(output_rate)
    chosen = {
        "a size": size is not None,
        "a tolerance": tolerances.any(),
        f"the {learner} learner": learner != "max-margin",
        "a required margin": margins.any(),
        "fixed signs": positive,
        "an output rate": (rates != 0.5).any(),
    }
    for option, is_chosen in chosen.items():
        if is_chosen and protocol in LIMITS and option not in LIMITS[protocol]:
            raise ValueError(f"the capacity {protocol!r} has no theory with {option}")

    def point(keep: float, n: float, tolerance: float, rounds: float, margin: float, rate: float) -> Capacity:
        task, size = chain.Task(positive, output_rate=rate), int(n) or None
        match protocol:
            case "elimination":
                return chain.limit_of_rounds(keep, task, margin)
            case "best-mask":
                return best_mask(keep, margin, positive, size)
            case "best-mask-bound":
                return best_mask_bound(keep, margin, positive, size)
            case "franz-parisi":
                return Capacity(existence_load(keep, learner), QUADRATURE_ERROR, kind="estimate")
        return chain.capacity(PROTOCOLS[protocol](fit, keep, int(rounds)), task, margin, tolerance, size=size)

    return broadcast(
        point,
        phi=domain.kept_fraction(kept_fraction),
        n=np.zeros(()) if size is None else domain.size(size),
        tolerance=tolerances,
        rounds=domain.rounds(rounds if rounds is not None else DEFAULT_ROUNDS),
        required_margin=margins,
        output_rate=rates,
    )
