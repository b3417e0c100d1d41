"""A plug-in as a study names it, and as a trial calls it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from pydantic import PlainValidator

from simulate.common.arrays import Floats
from simulate.common.keys import known_name
from simulate.plugins.arguments import Offers, Role, Wiring, wiring
from simulate.plugins.entrywise import Tabulated
from simulate.plugins.loading import name_of


@dataclass(frozen=True, eq=False)
class Plugin:
    """The user's code in one role. Naming it executes nothing.

    Attributes
    ----------
    source
        ``"file.py:name"``, ``"module:name"``, or the object itself.
    role
        What it is for.
    keywords
        What its step passes to it.
    code
        The function to call, once it is loaded.
    entrywise
        In a stored run, the table of what it does to one weight, if it treats each alone.
    makes_errors
        Whether it is a learner that need not store every pattern.
    """

    source: Any
    role: Role
    keywords: Mapping[str, Any] = field(default_factory=dict)
    code: Any = None
    entrywise: Tabulated | None = None
    makes_errors: bool = False
    _wiring: Wiring = field(default=Wiring((), {}), repr=False)

    @property
    def name(self) -> str:
        """What tables and messages call it."""
        return name_of(self.source)

    @property
    def by_position(self) -> dict[str, str]:
        """The arguments after the first that go to a parameter of another name, with that name."""
        pairs = self._wiring.by_keyword.items()
        return {argument: name for argument, name in pairs if argument not in (name, self.role.in_order[0])}

    def holding(self, code: Any) -> "Plugin":
        """The plug-in ready to be called. A ValueError says if the code does not fit its role."""
        try:
            if self.role.adapt and hasattr(code, "fit"):
                function = self.role.adapt(code, {**self.keywords})
                return replace(
                    self, code=function, _wiring=wiring(function, self.role, ()), makes_errors=True
                )
            wires = wiring(code, self.role, self.keywords)
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from error
        return replace(self, code=partial(code, **self.keywords), _wiring=wires)

    def takes(self, argument: str) -> bool:
        """Whether the function has a parameter for this argument."""
        return argument in self._wiring.positional or argument in self._wiring.by_keyword

    def needs(self, argument: str) -> bool:
        """Whether it has one without a default."""
        return self.takes(argument) and argument not in self._wiring.optional

    def __call__(self, offers: Offers) -> Any:
        """Call it with those of the arguments that it asks for."""
        positional, by_keyword, _ = self._wiring
        named = {name: offers[argument]() for argument, name in by_keyword.items() if argument in offers}
        return self.code(*(offers[argument]() for argument in positional), **named)

    @property
    def _key(self) -> tuple[object, ...]:
        source = self.source if isinstance(self.source, str) else id(self.source)
        return source, repr(self.keywords), self.makes_errors

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Plugin) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


def plugin_or(*names: str) -> PlainValidator:
    """Validates a parameter that is a plug-in or one of these names."""
    choices = [*names, "file.py:function"]
    return PlainValidator(
        lambda given: given if isinstance(given, Plugin) else known_name(given, choices, "name")
    )


def finite_vector(answer: Any, size: int, source: str) -> Floats:
    """A plug-in's answer as that many finite numbers."""
    vector = np.asarray(answer, dtype=float)
    if vector.size != size or not np.isfinite(vector).all():
        raise ValueError(
            f"{source} must return {size} finite numbers, not {np.array2string(vector, threshold=6)}"
        )
    return vector.ravel()
