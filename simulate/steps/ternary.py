"""Weights of −1, 0 and +1."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from pydantic import Field

from simulate.common.arrays import Floats
from simulate.common.component import Axis
from simulate.common.keys import Real
from simulate.steps.transform import Reweighting


class Ternary(Reweighting, frozen=True):
    """Replace each kept weight by its sign, or by 0 if it is under ``cut`` times the root mean square."""

    kind, main = "ternary", "cut"

    cut: Annotated[Real, Field(ge=0, le=100), Axis("cuts")] = 0.0

    @property
    def function(self) -> Callable[[Floats], Floats]:
        return self._signs

    def _signs(self, weights: Floats) -> Floats:
        return np.where(np.abs(weights) >= self.cut, np.sign(weights), 0.0)
