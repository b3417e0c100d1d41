"""Every prediction by name, tabulated over a grid of inputs."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from theory.bayes_optimal import bayes
from theory.binary_weights import binary, binary_capacity
from theory.capacities import capacity
from theory.ceiling import mask_entropy
from theory.dense import cover, gardner, max_margin
from theory.masks import overlap
from theory.potential.boundaries import franz_parisi_edge, franz_parisi_load
from theory.potential.huang_kabashima import binary_potential
from theory.potential.observables import franz_parisi
from theory.records import Capacity, Prediction
from theory.retraining import fewest_weights, retrained
from theory.unchanged import independent_rate, pruned_error, pruned_success

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 100_000

# column → the parameter of the functions that it fills
PARAMETERS = {"alpha": "load", "phi": "kept_fraction", "p": "overlap", "x": "coupling", "n": "size"}


@dataclass(frozen=True)
class Quantity:
    """A prediction that `table` knows.

    Attributes
    ----------
    description
        One line for a list of the quantities.
    function
        Takes the inputs by keyword, under their physical names, and returns a record.
    required
        The inputs that must be given.
    optional
        The other inputs, each with the default to show in the table, or None to show none.
    """

    description: str
    function: Callable[..., Prediction]
    required: tuple[str, ...]
    optional: Mapping[str, object] = field(default_factory=dict)

    @property
    def inputs(self) -> tuple[str, ...]:
        """All the inputs, the required ones first."""
        return (*self.required, *self.optional)


def table(quantity: str, **inputs: Any) -> pd.DataFrame:
    """Tabulate a prediction over the product of its inputs.

    Parameters
    ----------
    quantity
        A key of `QUANTITIES`.
    **inputs
        Among alpha, phi, p, x, n, rounds, tolerance, learner, protocol, mask, required_margin, positive,
        output_rate, teacher_density and label_noise; each a value or a list. None counts as not given.

    Returns
    -------
    pandas.DataFrame
        One row per combination: the inputs, the outputs and `kind`. A value that does not exist is NaN.

    Raises
    ------
    ValueError
        For an unknown quantity, a missing, unused or out-of-range input, or more than 100,000 rows.
    """
    import pandas as pd

    if quantity not in QUANTITIES:
        raise ValueError(f"unknown quantity {quantity!r}; choose from {', '.join(QUANTITIES)}")
    axes = _axes(quantity, {name: value for name, value in inputs.items() if value is not None})
    points = (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))
    return pd.DataFrame([_row(QUANTITIES[quantity], point) for point in points])


def _axes(name: str, given: dict[str, Any]) -> dict[str, list[Any]]:
    quantity = QUANTITIES[name]
    if missing := [key for key in quantity.required if key not in given]:
        raise ValueError(f"{name} needs {' and '.join(missing)}")
    if unused := [key for key in given if key not in quantity.inputs]:
        takes = ", ".join(quantity.inputs) or "no input"
        raise ValueError(f"{name} does not use {' or '.join(unused)}; it takes {takes}")
    values = {**quantity.optional, **given}
    axes = {key: np.ravel(values[key]).tolist() for key in quantity.inputs if values[key] is not None}
    if empty := [key for key in axes if not axes[key]]:
        raise ValueError(f"no value given for {' and '.join(empty)}")
    if (rows := math.prod(map(len, axes.values()))) > MAX_ROWS:
        raise ValueError(f"the table would have {rows:,} rows; the limit is {MAX_ROWS:,}")
    return axes


def _row(quantity: Quantity, point: dict[str, Any]) -> dict[str, Any]:
    outputs = asdict(quantity.function(**{PARAMETERS.get(key, key): point[key] for key in point}))
    kind = outputs.pop("kind")
    counts: dict[str, int] = {key: int(point[key]) for key in ("n", "rounds") if key in point}
    return {**point, **counts, **{key: outputs[key] for key in outputs if key not in point}, "kind": kind}


def _capacity(protocol: str, **options: Any) -> Capacity:
    result = capacity(protocol, **options)
    if protocol != "dense" and "kept_fraction" not in options:
        raise ValueError(f"capacity needs phi for the protocol {protocol!r}")
    return result


def _mask_entropy(
    load: float, kept_fraction: float, required_margin: float = 0, **options: Any
) -> Prediction:
    return mask_entropy(load, kept_fraction, required_margin, **options)


@dataclass(frozen=True)
class _BinaryRow(Prediction):
    alpha: float
    q: float
    entropy: float


def _binary(load: float | None = None) -> _BinaryRow:
    load = binary_capacity().capacity if load is None else load
    return _BinaryRow(load, **asdict(binary(load)))


_MASK = {"mask": "magnitude"}
_GIBBS = {"learner": "gibbs"}

QUANTITIES = {
    "overlap": Quantity("Threshold, kept mass and overlap of a pruned vector", overlap, ("phi",), _MASK),
    "gardner": Quantity("Overlap, entropy and largest margin of the dense perceptron", gardner, ("alpha",)),
    "max-margin": Quantity(
        "Largest margin and silent share with fixed signs or biased labels",
        max_margin,
        ("alpha",),
        {"positive": False, "output_rate": 0.5},
    ),
    "cover": Quantity("Probability that the patterns are separable at finite N", cover, ("n", "alpha")),
    "pruned-error": Quantity(
        "Error fraction with unchanged weights",
        pruned_error,
        ("alpha", "phi"),
        {"learner": "max-margin", **_MASK},
    ),
    "pruned-success": Quantity(
        "Probability of no error with unchanged weights at finite N",
        pruned_success,
        ("n", "alpha", "phi"),
        _MASK,
    ),
    "retrained": Quantity(
        "Margin and overlap after retraining", retrained, ("alpha", "phi"), {"rounds": 1, **_MASK}
    ),
    "capacity": Quantity(
        "Capacity of a protocol",
        _capacity,
        ("protocol",),
        dict.fromkeys(
            ["phi", "n", "tolerance", "rounds", "learner", "required_margin", "positive", "output_rate"]
        ),
    ),
    "mask-entropy": Quantity(
        "Logarithm of the number of masks that separate, over N",
        _mask_entropy,
        ("alpha", "phi"),
        dict.fromkeys(["n", "required_margin", "positive"]),
    ),
    "bayes": Quantity(
        "Least generalisation error of any learner",
        bayes,
        ("alpha",),
        {"teacher_density": 1.0, "label_noise": 0.0},
    ),
    "fewest-weights": Quantity(
        "Smallest kept fraction that retraining can rescue", fewest_weights, ("alpha",)
    ),
    "franz-parisi": Quantity(
        "Franz-Parisi entropy and order parameters at one of p, phi or x",
        franz_parisi,
        ("alpha",),
        {"p": None, "phi": None, "x": None, **_GIBBS},
    ),
    "franz-parisi-edge": Quantity(
        "Overlaps above which solutions exist and are stable", franz_parisi_edge, ("alpha",), _GIBBS
    ),
    "franz-parisi-load": Quantity(
        "Loads up to which solutions exist and are stable at the pruned overlap",
        franz_parisi_load,
        ("phi",),
        _GIBBS,
    ),
    "independent-rate": Quantity(
        "Franz-Parisi rate if patterns failed independently", independent_rate, ("alpha", "p"), _GIBBS
    ),
    "binary": Quantity(
        "Entropy with weights ±1; without alpha, at the capacity", _binary, (), {"alpha": None}
    ),
    "binary-capacity": Quantity("Capacity with weights ±1", binary_capacity, ()),
    "binary-potential": Quantity("Franz-Parisi entropy with weights ±1", binary_potential, ("alpha", "p")),
}
