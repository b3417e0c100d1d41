"""Random tasks: the statistics of the inputs and labels, and the constraints on the weights."""

from collections.abc import Callable
from functools import partial
from statistics import NormalDist
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, StrictBool, model_validator

from simulate.common.arrays import Floats
from simulate.common.counts import rounded_count
from simulate.common.keys import Fraction, Real, one_of
from simulate.common.streams import Streams
from simulate.tasks.inputs import InputSource
from simulate.tasks.task import Task
from simulate.tasks.teacher import Teacher

Rate = Annotated[Real, Field(gt=0, lt=1)]


class RandomTasks(BaseModel, frozen=True, extra="forbid"):
    """The keys of a study that say which tasks its trials draw.

    Parameters
    ----------
    signs
        ``"positive"`` requires w ≥ 0. The default is ``"free"``.
    inhibitory
        The share of inputs whose weights must be ≤ 0, while the others are ≥ 0.
    threshold
        Whether there is a free threshold. It is never pruned, and counts in neither |w| nor k.
    input_rate
        Inputs are 0 or, with this chance, 1; they are scaled to unit variance. It implies a threshold.
    output_rate
        The chance of a +1 label. It implies a threshold.
    teacher_density
        Labels come from a Gaussian teacher with this share of non-zero weights, which obey the signs.
    label_noise
        The chance that a teacher's label is flipped.
    input_spread
        The inputs' deviations are in proportion to exp(input_spread z), with z at the N normal quantiles in
        a random order. Their mean variance is 1.
    input_correlation
        Inputs i and j have this correlation to the power |i − j|.
    """

    signs: Annotated[Literal["free", "positive"], one_of("free", "positive")] | None = None
    inhibitory: Annotated[Real, Field(ge=0, le=1)] = 0.0
    threshold: StrictBool | None = None
    input_rate: Rate | None = None
    output_rate: Rate | None = None
    teacher_density: Fraction | None = None
    label_noise: Annotated[Real, Field(ge=0, le=0.5)] = 0.0
    input_spread: Annotated[Real, Field(ge=0, le=3)] = 0.0
    input_correlation: Annotated[Real, Field(gt=-1, lt=1)] = 0.0

    @model_validator(mode="after")
    def _meaningful(self) -> Self:
        if self.inhibitory and self.signs == "free":
            raise ValueError('inhibitory fixes the sign of every weight, so signs cannot be "free"')
        if self.threshold is False and (self.input_rate or self.output_rate):
            rate = "input_rate" if self.input_rate else "output_rate"
            raise ValueError(f"{rate} needs a free threshold, so threshold cannot be false")
        if self.label_noise and not self.teacher_density:
            raise ValueError("label_noise needs teacher_density: random labels are noise already")
        if self.input_rate and (self.input_spread or self.input_correlation):
            raise ValueError("input_rate gives inputs of 0 or 1, which have no spread and no correlation")
        return self

    @property
    def constraints(self) -> frozenset[str]:
        """Which of ``signs``, ``threshold`` and ``teacher`` (one without noise) are in force."""
        present = {
            "signs": self.signs == "positive" or self.inhibitory,
            "threshold": self.threshold or self.input_rate or self.output_rate,
            "teacher": self.teacher_density and not self.label_noise,
        }
        return frozenset(name for name, there in present.items() if there)

    @property
    def task_keys(self) -> dict[str, Any]:
        """The keys that differ from the plain task, spelt one way whatever implied them."""
        keys = {name: getattr(self, name) for name in RandomTasks.model_fields} | {
            "signs": "signs" in self.constraints and "positive",
            "threshold": "threshold" in self.constraints,
            "output_rate": self.output_rate != 0.5 and self.output_rate,
        }
        return {name: value for name, value in keys.items() if value}

    def drawn(self, inputs: InputSource, size: int, rng: Streams) -> Callable[[int], Task]:
        """One trial's task as a function of the number of patterns. Fewer patterns are a prefix of more."""
        constraints, rate = self.constraints, self.output_rate or 0.5
        draw = inputs.drawn(size, rng, self.input_rate, self.input_spread, self.input_correlation)
        signs = self._signs(size, rng) if "signs" in constraints else None
        exchangeable = not (self.input_correlation or inputs.own_matrix)
        if draw.is_symmetric and "threshold" not in constraints and not self.teacher_density:
            return lambda count: Task(draw.first(count), signs=signs, exchangeable=exchangeable)

        teacher = None
        if self.teacher_density:
            weights = _teacher_weights(rounded_count(self.teacher_density, size), size, signs, rng("teacher"))
            teacher = Teacher(weights, NormalDist().inv_cdf(rate), self.label_noise, draw)

        def task(count: int) -> Task:
            rows, chance = draw.first(count), rng("labels").random(count)
            if teacher is None:
                labels = np.where(chance < rate, 1.0, -1.0)
            else:
                labels = teacher.labels(rows) * np.where(chance < self.label_noise, -1, 1)
            return Task(
                rows * labels[:, None],
                labels,
                "threshold" in constraints,
                signs,
                input_mean=draw.mean,
                teacher=teacher.weights if teacher else None,
                generalisation=partial(teacher.generalisation, count) if teacher else None,
                exchangeable=exchangeable,
            )

        return task

    def _signs(self, size: int, rng: Streams) -> Floats:
        return np.where(rng("signs").permutation(size) < rounded_count(self.inhibitory, size), -1.0, 1.0)


def _teacher_weights(active: int, size: int, signs: Floats | None, rng: np.random.Generator) -> Floats:
    weights = rng.standard_normal(size) * (rng.permutation(size) < active)
    if signs is not None:
        weights = np.abs(weights) * signs
    return np.asarray(weights / np.linalg.norm(weights))
