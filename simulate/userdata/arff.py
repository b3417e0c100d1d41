"""Weka's ARFF files. SciPy's reader is not used, because it cuts long rows and refuses valid names."""

import re

import numpy as np

from simulate.userdata.dataset import check_size
from simulate.userdata.text_table import TextTable

QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
COMMENT = re.compile(rf"({QUOTED})|%.*")
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)", re.IGNORECASE)
FIELD = re.compile(rf"(?:^|\t*,\t*|\t+) *((?:{QUOTED})?[^,\t]*)")
WEIGHT = re.compile(r"\{[^{}]*\}$")


def arff_table(text: str) -> TextTable:
    """The attributes' names and the rows below ``@data``, each of which must have one field for each."""
    rows: list[list[str]] = []
    names, places, in_data = [], [], False
    for number, whole_line in enumerate(text.split("\n"), 1):
        line = COMMENT.sub(r"\1", whole_line).strip()
        if not in_data:
            if attribute := ATTRIBUTE.match(line):
                names.append(_unquoted(attribute[1]))
            in_data = line.lower() == "@data"
        elif line:
            places.append(f"line {number}, data row {len(rows) + 1}")
            rows.append(_fields(line, len(names), places[-1]))
            check_size(len(rows), len(names))
    if not rows:
        raise ValueError("this ARFF file has no rows below @data")
    return TextTable(np.array(rows, object), names, places, [])


def _fields(line: str, count: int, place: str) -> list[str]:
    if line.startswith("{"):
        raise ValueError(f"{place} is sparse, and only ARFF with full rows is read")
    if weight := WEIGHT.search(line):
        raise ValueError(
            f"{place} has the instance weight {weight[0]}, which cannot be used here: remove the weights, "
            "or give them to PrunedPerceptron.fit as sample_weight"
        )
    fields = [_unquoted(field.strip()) for field in FIELD.findall(line)]
    if len(fields) == count + 1 and not fields[-1]:  # a comma ends the row
        fields.pop()
    if len(fields) != count:
        raise ValueError(f"{place} has {len(fields)} fields for {count} attributes")
    return fields


def _unquoted(field: str) -> str:
    if field.startswith(("'", '"')) and field.endswith(field[0]):
        return re.sub(r"\\(.)", r"\1", field[1:-1])
    return field
