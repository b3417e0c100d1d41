"""The predictions for one model."""

import hashlib
import logging
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

import theory
from compare.predictions.memory import Memory
from compare.predictions.predicted import Predicted, read, withheld
from compare.predictions.translation import ENSEMBLES, translated, translated_task
from compare.variants import Variant
from simulate import Study, steps_of, task_of
from simulate.common import Floats
from simulate.store import Identity, read_covariances
from theory import chain
from theory.chain.steps import Steps

WEAK_RIDGE = "the theory is for a vanishing ridge, which a weak one nears only logarithmically"
NOT_GAUSSIAN = "real inputs are not Gaussian, and only their capacity is near that of Gaussian ones"


class Predictor:
    """Predicts a model's observables at the realised load P/N and kept fraction k/N.

    Parameters
    ----------
    model
        A run's description.
    folder
        The run, which holds the covariances of the user's inputs.
    covariances
        Those by size, if there is no run.
    """

    def __init__(
        self, model: Identity, folder: Path | None = None, covariances: Mapping[int, Floats] | None = None
    ) -> None:
        self.model, self.memory = model, Memory()
        self._covariances = read_covariances(folder, model) if folder else covariances or {}
        self._translations: dict[tuple[Variant, float], Steps] = {}
        self._digests: dict[str, str] = {}

    @classmethod
    def of(cls, study: Study) -> "Predictor":
        """For a study that has not been run. This loads its plug-ins."""
        model = study.build()
        return cls(model.identity, covariances=model.matrices(model.grids))

    def at_load(
        self, variant: Variant, observable: str, size: int, load: float, phi: float, **effort: float
    ) -> Predicted:
        """An observable. ``effort`` is as in `capacity`.

        The size matters only to success, to thresholds, and to a covariance of the user's.
        """
        size = size if observable in ("success", "threshold") or self.model.covariances else 0

        def predict(protocol: Steps, task: chain.Task) -> Predicted:
            if self.model.data:
                raise chain.NoTheory(NOT_GAUSSIAN)
            margin = variant.required_margin
            found = chain.predict(protocol, observable, load, task, margin, size=size or None, **effort)
            return read(found, "value")

        return self._answer(variant, phi, size, (observable, float(load), *effort.items()), predict)

    def capacity(
        self, variant: Variant, phi: float, size: int | None = None, tolerance: float = 0.0, **effort: float
    ) -> Predicted:
        """The 50% load at a size or in the limit, or the load at which the mean error reaches a tolerance.

        ``effort`` may hold the chain's ``precision``.
        """

        def predict(protocol: Steps, task: chain.Task) -> Predicted:
            if self.model.data and not size:
                raise chain.NoTheory("it would be for many independent copies of the table")
            if self.model.data and (tolerance or variant.required_margin):
                raise chain.NoTheory(f"{NOT_GAUSSIAN}: margins and errors are not")
            if self.model.data and not task.full_rank:
                raise chain.NoTheory("the table's columns are linearly dependent, so it has fewer inputs")
            found = chain.capacity(protocol, task, variant.required_margin, tolerance, size=size, **effort)
            return read(found, "capacity")

        question = "capacity", float(tolerance), *effort.items()
        return self._answer(variant, phi, int(size or 0), question, predict)

    def density(self, variant: Variant, load: float, phi: float, edges: Sequence[float]) -> Floats | None:
        """The share of all N weights in each bin, over its width, without those that are zero."""

        def predict() -> list[float] | None:
            try:
                task, steps = self.task(variant), self._translated(variant, phi)
                return [*chain.weight_density(steps, load, edges, task, variant.required_margin).density]
            except (chain.NoTheory, theory.ConvergenceError):
                return None

        question = self._digest(variant), variant, phi, load, [*edges]
        found = None if self.model.data else self.memory.recall(question, predict)
        return None if found is None else np.array(found)

    def spread(self, variant: Variant, size: int) -> float:
        """The standard deviation of one trial about an exact mean, or NaN if it is not known."""
        with suppress(chain.NoTheory):
            if (steps := self._translated(variant, 1.0)) == (chain.FirstInseparable(),):
                return chain.predict(steps, "threshold", 1.0, self.task(variant, size), size=size).spread
        return math.nan

    def task(self, variant: Variant, size: int = 0) -> chain.Task:
        """The variant's task. A covariance is that at this size, or else at the largest one that is known.

        Raises
        ------
        theory.chain.NoTheory
            If the theory does not describe the variant's results.
        """
        model, covariance = self.model, None
        if not (description := model.protocols[variant.protocol]).comparable:
            raise chain.NoTheory(f"these results are of an earlier version, in which {description.outdated}")
        if model.patterns not in ENSEMBLES and not model.data:
            raise chain.NoTheory("the patterns are the user's own")
        if model.data or model.covariance:
            size = size if size in model.covariances else max(self._covariances, default=0)
            if (covariance := self._covariances.get(size)) is None:
                raise chain.NoTheory("the run does not hold the covariance, as it does up to N = 1024")
        return translated_task(task_of(model, dict(variant.parameters)), covariance)

    def _answer(
        self,
        variant: Variant,
        phi: float,
        size: int,
        question: Any,
        predict: Callable[[Steps, chain.Task], Predicted],
    ) -> Predicted:
        def compute() -> Predicted:
            try:
                task, steps = self.task(variant, size), self._translated(variant, phi)
                found = predict(steps, task)
            except chain.Inseparable:
                return withheld("as N → ∞ there are no weights at this load")
            except chain.NoTheory as reason:
                return withheld(reason)
            except theory.ConvergenceError as error:
                logging.getLogger(__name__).warning("A prediction is left out: %s", error)
                return withheld(error)
            if self.model.data:
                return found._replace(
                    kind="estimate", note="the theory is for Gaussian inputs of this covariance"
                )
            if chain.Train("logistic") in steps:
                return found._replace(kind="estimate", note=WEAK_RIDGE)
            if self.model.covariance and not size and found.theory_error:
                return found._replace(kind="estimate")  # the largest matrix stands in for a limit
            is_gaussian = self.model.patterns == "gaussian"  # nothing is exact for other inputs
            return found if is_gaussian or found.kind != "exact" else found._replace(kind="asymptotic")

        key = self._digest(variant), variant, float(phi), size, question
        return Predicted(*self.memory.recall(key, compute))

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
            parts = (
                model.model_dump(exclude={"seed", "protocols", "code"}),
                model.protocols[variant.protocol].model_dump(include={"steps", "outdated"}),
                sorted((place, code.tables, code.makes_errors) for place, code in model.code.items()),
                sorted(self._covariances),
            )
            self._digests[variant.protocol] = hashlib.sha256(repr(parts).encode()).hexdigest()
        return self._digests[variant.protocol]
