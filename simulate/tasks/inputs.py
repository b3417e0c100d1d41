"""Where a study's inputs come from, and one trial's draw of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from simulate.common.arrays import Floats, Indices
from simulate.common.streams import Streams
from simulate.tasks.covariance import Covariance, chain_root, deviations
from simulate.tasks.ensembles import ENSEMBLES, Ensemble, InputSequence, gaussian, sparse
from simulate.tasks.table import InputTable

FRESH_PATTERNS = 2000


class Draw(NamedTuple):
    """One trial's inputs.

    Attributes
    ----------
    first
        The first so many rows.
    fresh
        Rows to test on, given how many were trained on. None for Gaussian inputs, which need no test.
    whitened
        For weights w, the vector v whose products with others of its kind are the covariances of the fields.
    mean
        The mean of every input.
    is_symmetric
        Whether x and −x are equally likely, so that a random label changes nothing.
    """

    first: Callable[[int], Floats]
    fresh: Callable[[int], Floats] | None
    whitened: Callable[[Floats], Floats]
    mean: float = 0.0
    is_symmetric: bool = False


@dataclass(frozen=True)
class InputSource:
    """An ensemble by its name or as the user's function, or the user's table; and perhaps a covariance."""

    source: str | Ensemble | InputTable
    covariance: Covariance | None = None

    @property
    def own_matrix(self) -> Covariance | InputTable | None:
        """What gives the covariance at a size, if the study's keys do not."""
        return self.source if isinstance(self.source, InputTable) else self.covariance

    def drawn(self, size: int, rng: Streams, rate: float | None, spread: float, correlation: float) -> Draw:
        """The inputs of the trial that has these streams, under the task's keys for them."""
        source = self.source
        if isinstance(source, InputTable):
            return _from_table(*source.drawn(rng("patterns"), size))

        ensemble = ENSEMBLES[source] if isinstance(source, str) else source
        if rate:
            ensemble = partial(sparse, rate=rate)
        root = self.covariance.root(size) if self.covariance else None
        if correlation:
            root = chain_root(correlation, size)
        scales = rng("deviations").permutation(deviations(spread, size)) if spread else None

        def coloured(rows: Floats) -> Floats:
            rows = rows if root is None else rows @ root
            return rows if scales is None else rows * scales

        def whitened(weights: Floats) -> Floats:
            weights = weights if scales is None else weights * scales
            return weights if root is None else root @ weights

        def sequence(purpose: str) -> InputSequence:
            return InputSequence(ensemble, partial(rng, purpose), size, coloured)

        training = sequence(f"patterns {source}" if isinstance(source, str) else "patterns")
        testing = sequence("fresh patterns")
        return Draw(
            training.first,
            None if ensemble is gaussian else lambda _: testing.first(FRESH_PATTERNS),
            whitened,
            mean=math.sqrt(rate / (1 - rate)) if rate else 0.0,
            is_symmetric=isinstance(source, str) and not rate,
        )


def _from_table(rows: Floats, order: Indices) -> Draw:
    def first(count: int) -> Floats:
        if count > len(order):
            raise ValueError(f"the table has {len(order)} distinct rows, and {count} are needed")
        return rows[order[:count]]

    def fresh(count: int) -> Floats:
        return rows[order[count:][-FRESH_PATTERNS:]]

    return Draw(first, fresh, lambda weights: rows @ weights / math.sqrt(len(rows)))
