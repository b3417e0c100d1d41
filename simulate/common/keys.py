"""Names, numbers and lists as people type them in a study."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from simulate.common.counts import inclusive_range


def plain(name: str) -> str:
    """A name in lower case, with hyphens for underscores and spaces."""
    return re.sub("[_ ]", "-", str(name).strip().lower())


def known_name(name: str, choices: Collection[str], what: str) -> str:
    """The choice that ``name`` spells, in any letter case and with underscores or spaces for hyphens."""
    spellings = {plain(choice): choice for choice in choices}
    if plain(name) in spellings:
        return spellings[plain(name)]
    if not choices:
        raise ValueError(f"unknown {what} {name!r}; there is none to give here")
    close = get_close_matches(plain(name), spellings, n=1)
    hint = f"did you mean {spellings[close[0]]!r}?" if close else f"choose from {', '.join(choices)}"
    raise ValueError(f"unknown {what} {name!r}; {hint}")


def with_known_keys(given: Mapping[str, Any], keys: Collection[str], what: str = "key") -> dict[str, Any]:
    known = {known_name(key, keys, what): value for key, value in given.items()}
    if len(known) < len(given):
        raise ValueError("a key is given twice, in different letter case")
    return known


def with_keys_respelt(given: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    """As `with_known_keys`, but any other key stays as it is."""
    spellings = {plain(key) for key in keys}
    return with_known_keys({key: given[key] for key in given if plain(key) in spellings}, keys) | {
        key: value for key, value in given.items() if plain(key) not in spellings
    }


def one_of(*choices: str) -> BeforeValidator:
    return BeforeValidator(lambda name: known_name(name, choices, "name"))


@contextmanager
def in_one_line(place: str = "") -> Iterator[None]:
    """Let a ValueError name this place, and turn pydantic's report into one for the first key at fault."""
    try:
        yield
    except ValueError as error:
        cause = _first_fault(error) if isinstance(error, ValidationError) else str(error)
        raise ValueError(f"{place}: {cause}" if place else cause) from error


def _first_fault(error: ValidationError) -> str:
    first = error.errors()[0]
    key = ".".join(part for part in first["loc"] if isinstance(part, str))
    if first["type"] == "missing":
        return f"the key {key} is missing"
    if first["type"] == "value_error":
        cause = str(first["ctx"]["error"])
    else:
        cause = f"{first['msg'].replace('Input should', 'must')}, not {first['input']!r}"
    return f"{key}: {cause}" if key else cause


def seconds(duration: Any) -> float:
    """A positive time, from a number of seconds or from text such as ``"1.5 h"``."""
    import pandas as pd

    try:
        number = pd.to_numeric(_plain_number(duration), errors="coerce") if np.isscalar(duration) else np.nan
        length = float(number) if np.isfinite(number) else pd.Timedelta(str(duration).lower()).total_seconds()
    except (ValueError, OverflowError):
        length = np.nan
    if not length > 0:
        raise ValueError(f'a budget is a positive time, such as 90 (seconds) or "20 min", not {duration!r}')
    return length


def _plain_number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"a number is needed, not {str(value).lower()}")
    return value


def listed(value: Any) -> Any:
    """A list, from one value, an array or a table with start, stop and step."""
    if isinstance(value, dict):
        bounds = {str(key).lower(): item for key, item in value.items()}
        if set(bounds) != {"start", "stop", "step"} or not {*map(type, bounds.values())} <= {int, float}:
            raise ValueError("a range needs exactly the numbers start, stop and step")
        return inclusive_range(**bounds)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    return [value] if isinstance(value, str | int | float) else value


def distinct(values: tuple[Any, ...]) -> tuple[Any, ...]:
    """Each value once, to twelve digits."""
    return tuple(
        dict.fromkeys(float(f"{value:.12g}") if isinstance(value, float) else value for value in values)
    )


Whole = Annotated[int, BeforeValidator(_plain_number)]
Real = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_plain_number)]
Fraction = Annotated[Real, Field(gt=0, le=1)]
Margin = Annotated[Real, Field(ge=0, le=100)]
LISTED, DISTINCT = BeforeValidator(listed), AfterValidator(distinct)
