"""Notes: the remarks on an estimate, as one text."""

from collections.abc import Mapping


def as_note(*remarks: str) -> str:
    """The remarks that are not empty, each once."""
    return "; ".join(dict.fromkeys(filter(None, remarks)))


def applying(remarks: Mapping[str, object]) -> str:
    """The note of those remarks whose condition holds."""
    return as_note(*(remark for remark, applies in remarks.items() if applies))
