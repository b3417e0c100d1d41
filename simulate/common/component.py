"""Components: the steps and learners that protocols are made of, each with its own typed parameters."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import BaseModel


@dataclass(frozen=True)
class Axis:
    """Gives a parameter a key of its own in the study, as in ``cut: Annotated[Real, Axis("cuts")] = 0.0``.

    Any parameter can be swept by a list in its step. One with this mark can also be swept from the top of the
    study, for all the steps that leave it open, and always has a column.

    Attributes
    ----------
    key
        The study's key. By default it is the parameter's name.
    """

    key: str = ""


class Component(BaseModel, frozen=True, extra="forbid", arbitrary_types_allowed=True):
    """A part of a protocol. Its fields are its parameters."""

    kind: ClassVar[str]
    """Its name in a study file and in messages: by default, that of the class."""
    settings: ClassVar[tuple[str, ...]] = ()
    """The parameters that come from the study unless the step gives them, as ``required_margin`` does."""
    is_chaotic: ClassVar[bool] = False
    """Whether it amplifies rounding, so that another processor gives another, equally valid, result."""

    def __hash__(self) -> int:
        return hash(
            (type(self), *(each for each in vars(self).values() if isinstance(each, int | float | str)))
        )

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if "kind" not in vars(cls):
            cls.kind = cls.__name__

    @classmethod
    def axes(cls) -> dict[str, str]:
        """The study's key for each parameter that is marked as an `Axis`."""
        return {
            name: mark.key or name
            for name, field in cls.model_fields.items()
            for mark in field.metadata
            if isinstance(mark, Axis)
        }

    def parts(self) -> Iterator["Component"]:
        """This component, and all those inside it."""
        yield self
        for _, value in self:
            for item in value if isinstance(value, tuple) else (value,):
                if isinstance(item, Component):
                    yield from item.parts()

    def check(self, constraints: frozenset[str]) -> None:
        """Raise a ValueError if this cannot work under these constraints: signs, threshold, teacher."""

    def check_size(self, size: int) -> None:
        """Raise a ValueError if this cannot work on that many inputs."""
