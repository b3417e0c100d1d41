"""A file of numbers that a study names: ``"table.csv"``, or ``{ file = "table.csv", ignore = ["id"] }``."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel

from simulate import userdata
from simulate.common.arrays import Floats
from simulate.common.keys import LISTED, Whole, in_one_line, with_known_keys


class DataFile(BaseModel, frozen=True):
    """The file, with the options of `simulate.userdata.read_inputs`."""

    file: Path
    ignore: Annotated[tuple[str | Whole, ...], LISTED] = ()
    header: bool | None = None
    decimal: str | None = None
    row_labels: Whole | None = None
    transpose: bool = False

    @classmethod
    def found(cls, keys: Mapping[str, Any], folder: Path) -> "DataFile":
        """The file in the study's folder, or else in the working one."""
        with in_one_line():
            given = cls(**with_known_keys(keys, cls.model_fields))
        for path in (folder / given.file, given.file):
            if path.is_file():
                return given.model_copy(update={"file": path})
        raise ValueError(f"there is no file {given.file}")

    def read(self) -> Floats:
        """Its numbers. Where the reader asks for an option, the message says how a study spells it."""
        try:
            return userdata.read_inputs(self.file, **self.model_dump(exclude={"file"}))[0]
        except ValueError as error:
            if " --" not in str(error):
                raise
            example = f'{{ file = "{self.file.name}", row_labels = 1, ignore = ["id"] }}'
            raise ValueError(f"{error}. A study gives options beside the file, as in {example}") from error
