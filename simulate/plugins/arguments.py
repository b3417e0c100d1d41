"""Which argument goes to which parameter of a plug-in."""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import partial
from inspect import Parameter
from typing import Any, NamedTuple

from simulate.common.keys import known_name

VOCABULARY = (
    *("weights", "patterns", "rng", "dense", "scales", "k", "task", "size"),
    *("threshold", "positive", "required_margin"),
)
"""A parameter with one of these names gets that argument or nothing, whatever the plug-in is for."""

Offers = Mapping[str, Callable[[], Any]]
"""The arguments that a plug-in may ask for, each as the function that makes it."""


class Role(NamedTuple):
    """What a plug-in is for, and what it can be given.

    Attributes
    ----------
    title
        What messages call it.
    in_order
        The arguments that fill, in this order, required parameters whose names are the user's own.
    by_name
        The arguments that go only to a parameter of their name, unless that has a default other than None.
    insisting
        Likewise, but whatever the default is.
    least
        How many arguments it must take.
    adapt
        Makes a function of the user's object and its step's keywords.
    """

    title: str
    in_order: tuple[str, ...] = ()
    by_name: tuple[str, ...] = ()
    insisting: tuple[str, ...] = ()
    least: int = 1
    adapt: Callable[[Any, dict[str, Any]], Callable[..., Any]] | None = None

    @property
    def refusal(self) -> str:
        others = ", ".join(self.by_name + self.insisting)
        asks = f", and may ask for {others}" if others else ""
        return f"{self.title} must be a function of ({', '.join(self.in_order)}){asks}"


class Wiring(NamedTuple):
    """The arguments that go by position, the parameter of each that goes by keyword, and the optional."""

    positional: tuple[str, ...]
    by_keyword: dict[str, str]
    optional: frozenset[str] = frozenset()


def wiring(function: Any, role: Role, keywords: Collection[str]) -> Wiring:
    """Match the parameters that the step's ``keywords`` leave. A ValueError says what does not fit."""
    if not callable(function):
        raise ValueError(role.refusal)
    try:  # a partial that took the name of its function has not taken its signature
        declared = inspect.signature(function, follow_wrapped=not isinstance(function, partial)).parameters
    except ValueError:  # compiled, with no signature to read
        return Wiring(role.in_order[: role.least], {})
    kinds = {parameter.kind for parameter in declared.values()}
    named = [each for each in declared.values() if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    for keyword in keywords:
        if keyword not in declared and Parameter.VAR_KEYWORD not in kinds:
            meant = known_name(keyword, [each.name for each in named], "keyword")
            raise ValueError(f"unknown keyword {keyword!r}; did you mean {meant!r}?")

    parameters = [each for each in named if each.name not in keywords]
    arguments = _matched(parameters, role)
    if len(arguments) < role.least:
        if arguments or Parameter.VAR_POSITIONAL not in kinds:
            raise ValueError(role.refusal)
        return Wiring(role.in_order[: role.least], {})

    wired = [(arguments[each.name], each) for each in parameters if each.name in arguments]
    return Wiring(
        tuple(argument for argument, each in wired if each.kind is each.POSITIONAL_ONLY),
        {argument: each.name for argument, each in wired if each.kind is not each.POSITIONAL_ONLY},
        frozenset(argument for argument, each in wired if each.default is not each.empty),
    )


def _matched(parameters: list[Parameter], role: Role) -> dict[str, str]:
    """The argument of each parameter that gets one."""
    arguments = {
        each.name: each.name
        for each in parameters
        if each.name in role.in_order + role.insisting
        or (each.name in role.by_name and (each.default is each.empty or each.default is None))
    }
    left = [name for name in role.in_order if name not in arguments]
    for each in parameters:
        is_needed = each.default is each.empty or len(arguments) < role.least
        if each.name in arguments or not is_needed:
            continue
        if left and each.name not in VOCABULARY and each.kind is not each.KEYWORD_ONLY:
            arguments[each.name] = left.pop(0)
        elif each.default is each.empty:
            raise ValueError(f"nothing gives its parameter {each.name}: {role.refusal}")
    return arguments
