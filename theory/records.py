"""What a prediction is, and how a function of numbers becomes a function of arrays."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Literal, TypeVar

import numpy as np

from theory import domain
from theory.errors import ConvergenceError
from theory.gaussian import Array, Floats

Kind = Literal["exact", "asymptotic", "estimate"]
KINDS: tuple[Kind, ...] = ("exact", "asymptotic", "estimate")


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """The base of every result.

    Attributes
    ----------
    kind
        ``"exact"`` at finite N, ``"asymptotic"`` for a limit N → ∞, or ``"estimate"`` for a heuristic or a
        replica-unstable value. An array result carries the weakest kind among its points.
    """

    kind: Kind = "asymptotic"


@dataclass(frozen=True)
class Capacity(Prediction):
    """Patterns stored per input, counting the pruned inputs too, and the numerical error of that value."""

    capacity: Floats
    numerical_error: Floats = 0.0


@dataclass(frozen=True)
class Value(Prediction):
    """One observable and its numerical error; and, if it is known, the standard deviation of one trial."""

    value: float
    numerical_error: float = 0.0
    spread: float = math.nan


Record = TypeVar("Record", bound=Prediction)


def broadcast(point: Callable[..., Record], **inputs: Array) -> Record:
    """Evaluate `point` at every element of the broadcast inputs, and gather each field into an array.

    It gets them in order. Their names are for the message if it does not converge.
    """
    grid = np.broadcast(*inputs.values())
    if grid.size == 0:
        raise ValueError("an input is empty")
    records = []
    for values in grid:
        named = dict(zip(inputs, map(float, values), strict=True))
        try:
            records.append(point(*named.values()))
        except ConvergenceError as error:
            raise ConvergenceError(f"{domain.at_fault(named)}: {error}") from error
    columns: dict[str, Any] = {"kind": max((record.kind for record in records), key=KINDS.index)}
    for name in {field.name for field in fields(records[0])} - {"kind"}:
        column = np.reshape([getattr(record, name) for record in records], grid.shape)
        columns[name] = column if grid.shape else column.item()
    return type(records[0])(**columns)
