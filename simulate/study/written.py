"""Steps as they were written: with a `Swept` wherever the grid supplies a number."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import JsonValue, TypeAdapter, ValidationError

from simulate.study.axes import Swept

_JSON: TypeAdapter[JsonValue] = TypeAdapter(JsonValue)


@dataclass(frozen=True)
class Written:
    """A step, a learner or a plug-in that can be made for any grid point.

    Attributes
    ----------
    make, keys
        Its class or another maker, and the keywords for that.
    spelt
        The table that a run stores for it.
    """

    make: Callable[..., Any]
    keys: Mapping[str, Any]
    spelt: Mapping[str, JsonValue]

    def made(self, values: Mapping[str, float]) -> Any:
        """The thing itself, with these values along the axes."""
        return self.make(**self.keywords(values))

    def keywords(self, values: Mapping[str, float]) -> dict[str, Any]:
        """Its keys there."""
        return {name: _made(value, values) for name, value in self.keys.items()}


def spelt(keys: Mapping[str, Any]) -> dict[str, JsonValue]:
    """Keys as a run stores them, with ``{"axis": column}`` for a swept one."""
    stored = {}
    for name, value in keys.items():
        try:
            stored[name] = _JSON.validate_python(_spelt(value))
        except ValidationError as error:
            raise ValueError(
                f"{name}: a run can store only numbers, text and lists, not {type(value).__name__}. "
                "Bind it in Python, as functools.partial does"
            ) from error
    return stored


def unspelt(stored: Any) -> Any:
    """The inverse of `spelt`, for anything that holds its results."""
    if isinstance(stored, Mapping):
        if stored.keys() == {"axis"}:
            return Swept(stored["axis"])
        return {name: unspelt(value) for name, value in stored.items()}
    return [*map(unspelt, stored)] if isinstance(stored, list | tuple) else stored


def numbers_as_text(keywords: Mapping[str, Any]) -> str:
    """What tells a plug-in's table from those at the other values of a sweep."""
    numbers = {name: value for name, value in keywords.items() if isinstance(value, int | float)}
    return ", ".join(f"{name}={value:.12g}" for name, value in sorted(numbers.items()))


def _made(value: Any, values: Mapping[str, float]) -> Any:
    if isinstance(value, Swept):
        return values[value.name]
    if isinstance(value, tuple):
        return tuple(_made(each, values) for each in value)
    return value.made(values) if isinstance(value, Written) else value


def _spelt(value: Any) -> Any:
    if isinstance(value, Swept):
        return {"axis": value.name}
    if isinstance(value, tuple | list):
        return [*map(_spelt, value)]
    return {**value.spelt} if isinstance(value, Written) else value
