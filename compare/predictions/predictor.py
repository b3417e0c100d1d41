"""The predictions for one model."""

import hashlib
import logging
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

import theory
from compare.predictions.memory import Memory
from compare.predictions.predicted import Predicted, read, withheld
from compare.predictions.translation import task_of, translated
from compare.variants import Variant
from simulate import steps_of
from simulate.common import Floats
from simulate.store import Identity
from theory import chain
from theory.chain.description import Steps


class Predictor:
    """Predicts a model's observables at the realised load P/N and kept fraction k/N.

    With a run's folder, it keeps its answers there.
    """

    def __init__(self, model: Identity, folder: Path | None = None) -> None:
        self.model, self.memory = model, Memory(folder)
        self._translations: dict[tuple[Variant, float], Steps] = {}
        self._digests: dict[str, str] = {}

    def at_load(
        self, variant: Variant, observable: str, size: int, load: float, phi: float, **effort: float
    ) -> Predicted:
        """An observable. Only success and thresholds depend on the size. ``effort`` is as in `capacity`."""
        size = size if observable in ("success", "threshold") else 0

        def predict(protocol: Steps, task: chain.Task) -> Predicted:
            margin = variant.required_margin
            found = chain.predict(protocol, observable, load, task, margin, size=size or None, **effort)
            return read(found, "value")

        return self._answer(variant, phi, (observable, size, float(load), *effort.items()), predict)

    def capacity(
        self, variant: Variant, phi: float, size: int | None = None, tolerance: float = 0.0, **effort: float
    ) -> Predicted:
        """The 50% load at a size or in the limit, or the load at which the mean error reaches a tolerance.

        ``effort`` may hold the chain's ``precision``.
        """

        def predict(protocol: Steps, task: chain.Task) -> Predicted:
            found = chain.capacity(protocol, task, variant.required_margin, tolerance, size=size, **effort)
            return read(found, "capacity")

        question = "capacity", size and int(size), float(tolerance), *effort.items()
        return self._answer(variant, phi, question, predict)

    def density(self, variant: Variant, load: float, phi: float, edges: Sequence[float]) -> Floats | None:
        """The share of all N weights in each bin, over its width, without those that are zero."""

        def predict() -> list[float] | None:
            try:
                steps, task = self._translated(variant, phi), task_of(self.model)
                return [*chain.weight_density(steps, load, edges, task, variant.required_margin).density]
            except (chain.NoTheory, theory.ConvergenceError):
                return None

        found = self.memory.recall((self._digest(variant), variant, phi, load, [*edges]), predict)
        return None if found is None else np.array(found)

    def spread(self, variant: Variant, size: int) -> float:
        """The standard deviation of one trial about an exact mean, or NaN if it is not known."""
        with suppress(chain.NoTheory):
            if (steps := self._translated(variant, 1.0)) == (chain.FirstInseparable(),):
                return chain.predict(steps, "threshold", 1.0, task_of(self.model), size=size).spread
        return math.nan

    def _answer(
        self,
        variant: Variant,
        phi: float,
        question: Any,
        predict: Callable[[Steps, chain.Task], Predicted],
    ) -> Predicted:
        def compute() -> Predicted:
            try:
                task = task_of(self.model)
                found = predict(self._translated(variant, phi), task)
            except chain.Inseparable:
                return withheld("as N → ∞ there are no weights at this load")
            except chain.NoTheory as reason:
                return withheld(reason)
            except theory.ConvergenceError as error:
                logging.getLogger(__name__).warning("A prediction is left out: %s", error)
                return withheld(error)
            is_gaussian = self.model.patterns == "gaussian"  # nothing is exact for other inputs
            return found if is_gaussian or found.kind != "exact" else found._replace(kind="asymptotic")

        return Predicted(*self.memory.recall((self._digest(variant), variant, float(phi), question), compute))

    def _translated(self, variant: Variant, phi: float) -> Steps:
        if (variant, phi) not in self._translations:
            try:
                applied = steps_of(self.model, variant.protocol, float(phi), dict(variant.parameters))
            except ValueError as error:
                raise chain.NoTheory(
                    "the protocol has a step or a setting that this version lacks"
                ) from error
            self._translations[variant, phi] = translated(applied, variant.required_margin)
        return self._translations[variant, phi]

    def _digest(self, variant: Variant) -> str:
        """Of all in the model that bears on a protocol's predictions."""
        if variant.protocol not in self._digests:
            model = self.model
            tables = {place: code.table for place, code in model.code.items() if code.table}
            steps = model.protocols[variant.protocol].steps
            text = repr(
                (
                    model.patterns,
                    model.learner,
                    model.rule,
                    sorted(model.task.items()),
                    steps,
                    sorted(tables.items()),
                )
            )
            self._digests[variant.protocol] = hashlib.sha256(text.encode()).hexdigest()
        return self._digests[variant.protocol]
