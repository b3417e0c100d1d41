"""The bytes of a file that may be compressed, or alone in an archive."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any

MOST_BYTES = 256_000_000
DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


@contextmanager
def reading_as(kind: str) -> Iterator[None]:
    """Report any failure of a library as bad input: the file is damaged, or its reader is not installed."""
    try:
        yield
    except Exception as error:
        raise ValueError(f"this cannot be read as {kind}: {' '.join(str(error).split())}") from error


def check_bytes(count: int) -> None:
    """Refuse a file that holds more than `MOST_BYTES`."""
    if count > MOST_BYTES:
        raise ValueError(f"unpacked, the file exceeds the limit of {MOST_BYTES // 10**6} MB")


def unpacked(path: Path) -> tuple[bytes, str]:
    """The file's content, and the suffix that is left after those of compression and archiving."""
    with path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    check_bytes(len(content))
    name = PurePath(path.name.lower())
    if name.suffix == ".tgz":
        name = name.with_suffix(".tar.gz")
    if name.suffix in DECOMPRESSORS:
        with reading_as(f"a {name.suffix} file"), DECOMPRESSORS[name.suffix](io.BytesIO(content)) as file:
            content, name = file.read(MOST_BYTES + 1), PurePath(name.stem)
        check_bytes(len(content))
    if name.suffix == ".zip":
        with reading_as("a zip archive"), zipfile.ZipFile(io.BytesIO(content)) as zipped:
            member = _only_file(each.filename for each in zipped.infolist() if not each.is_dir())
            content, name = zipped.open(member).read(MOST_BYTES + 1), PurePath(member)
    elif name.suffix == ".tar":
        with reading_as("a tar archive"), tarfile.open(fileobj=io.BytesIO(content), mode="r:") as tar:
            member = _only_file(each.name for each in tar if not each.isdir())
            content, name = (tar.extractfile(member) or io.BytesIO()).read(MOST_BYTES + 1), PurePath(member)
    check_bytes(len(content))
    return content, name.suffix.lower()


def _only_file(members: Iterable[str]) -> str:
    """The archive's one file, apart from hidden ones such as the ._name and .DS_Store that macOS adds."""
    names = [name for name in members if not PurePath(name).name.startswith(".")]
    if len(names) != 1:
        raise ValueError(f"it holds {len(names)} files, not one; unpack it and name the table")
    return names[0]
