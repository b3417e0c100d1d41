"""The cache of compiled code saves time, and nothing that happens to it changes a result."""

import errno
import importlib
import os
import runpy
import shutil
import subprocess
import sys

import numba
import pytest

from simulate.common import compiling
from simulate.common.compiling import cached

SOURCES = {
    "__init__": "",
    "constants": "FACTOR = 2\n",
    "kernel": "import numba\nfrom .constants import FACTOR\nscale = numba.njit(lambda x: FACTOR * x)\n",
    "entry": "from simulate.common.compiling import cached\nfrom kernels.kernel import scale\n"
    "@cached()\ndef entry(x):\n    return scale(x)\n",
    "unrelated": "",
}


@pytest.fixture
def package(tmp_path, monkeypatch):
    (tmp_path / "kernels").mkdir()
    for name, source in SOURCES.items():
        (tmp_path / "kernels" / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    yield tmp_path / "kernels"
    forget()


def forget():
    for name in [name for name in sys.modules if name.partition(".")[0] == "kernels"]:
        del sys.modules[name]


def loaded():
    """The function as a new process would find it."""
    forget()
    importlib.reload(compiling)
    return importlib.import_module("kernels.entry").entry


def result_and_hits():
    entry = loaded()
    return entry(3), entry.stats.cache_hits.total()


def files(package, suffix):
    found = list((package.parent / "cache").rglob(f"*.{suffix}"))
    assert found
    return found


def disk_full(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_function_compiles_where_it_cannot_be_cached():
    nowhere = eval("lambda x: 2 * x")  # it has no file to be cached beside
    with pytest.raises(RuntimeError, match="cannot cache"):
        numba.njit(cache=True)(nowhere)
    assert cached()(nowhere)(3) == 6


def test_a_script_that_is_no_module_compiles(package):
    assert runpy.run_path(str(package / "entry.py"))["entry"](3) == 6


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("kernel", SOURCES["kernel"].replace("* x", "+ x"), (5, 0)),
        ("constants", "FACTOR = 3\n", (9, 0)),
        ("unrelated", "FACTOR = 3\n", (6, 1)),
    ],
    ids=["kernel", "constant", "unrelated"],
)
def test_an_upgrade_replaces_the_code_that_it_touches(package, name, source, expected):
    assert result_and_hits() == (6, 0)
    (package / f"{name}.py").write_text(source)
    assert result_and_hits() == expected


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[:-90] + bytes(50) + data[-40:]],
    ids=["empty", "cut", "zeroed"],
)
def test_a_damaged_file_is_replaced(package, suffix, damage):
    result_and_hits()
    for path in files(package, suffix):
        path.write_bytes(damage(path.read_bytes()))
    assert [result_and_hits(), result_and_hits()] == [(6, 0), (6, 1)]


def test_a_failed_write_spoils_nothing_and_revives_no_old_code(package, monkeypatch):
    result_and_hits()
    (package / "constants.py").write_text("FACTOR = 3\n")
    replace = os.replace
    monkeypatch.setattr(  # the disk fills after the new index is written
        os, "replace", lambda old, new: disk_full() if str(new).endswith(".nbc") else replace(old, new)
    )
    assert [result_and_hits(), result_and_hits()] == [(9, 0), (9, 0)]


def test_the_cache_folder_may_be_lost_after_the_import(package):
    entry, folder = loaded(), package.parent / "cache"
    assert entry(0.5) == 1
    shutil.rmtree(folder)
    folder.touch()
    assert entry(3) == 6


def test_each_signature_has_files_of_its_own(package):
    """Workers that save at the same moment could otherwise give one file name to two versions."""
    entry = loaded()
    assert (entry(3), entry(0.25)) == (6, 0.5)
    assert len(files(package, "nbi")) == len(files(package, "nbc")) == 2


def test_with_nowhere_to_write_each_process_compiles(package, monkeypatch):
    monkeypatch.setattr(os, "makedirs", lambda *_, **__: disk_full())
    assert [result_and_hits(), result_and_hits()] == [(6, 0), (6, 0)]


def test_a_disabled_compiler_is_named():
    program = "from simulate.solver import max_margin; max_margin([[1.0]])"
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    ended = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert "ValueError: the solvers need numba's compiler, which NUMBA_DISABLE_JIT" in ended.stderr
