"""Patterns from .npy and .npz files."""

import numpy as np
import pytest

from simulate.userdata import read_patterns, unpacking

INPUTS = np.array([[1.5, -2], [0.25, 3], [-3, 4]])
SIGNS = np.array([1, -1, 1])
TABLE = np.column_stack([INPUTS, SIGNS])


def saved(folder, content):
    if isinstance(content, dict):
        np.savez_compressed(folder / "data.npz", **content)
        return folder / "data.npz"
    np.save(folder / "data.npy", content)
    return folder / "data.npy"


@pytest.mark.parametrize(
    ("content", "label"),
    [
        (TABLE, None),
        (TABLE[:, [2, 0, 1]], "1"),
        ({"table": TABLE}, None),
        ({"X": INPUTS, "y": np.array(["b", "a", "b"])}, None),
        ({"y": SIGNS[:, None] > 0, "X": INPUTS}, None),
        ({"X": INPUTS, "kind": SIGNS, "ids": np.arange(3)}, "kind"),
    ],
)
def test_every_layout_gives_the_same_patterns(tmp_path, content, label):
    data = read_patterns(saved(tmp_path, content), label)
    assert np.array_equal(data.inputs, INPUTS)
    assert np.array_equal(data.signs, SIGNS)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TABLE.astype(object), "pickles"),
        ({"X": INPUTS, "y": SIGNS.astype(object)}, "pickles"),
        (SIGNS, "two-dimensional"),
        (np.zeros((2, 2, 2)), "two-dimensional"),
        (TABLE * 1j, "real numbers"),
        (np.where(TABLE == 3, np.nan, TABLE), "row 2, column 2"),
        (INPUTS, "row 3.*third class"),
        ({"X": INPUTS, "y": SIGNS[:2]}, "P labels"),
        ({"X": INPUTS, "kind": SIGNS, "ids": np.arange(3)}, "--label"),
    ],
)
def test_a_fault_is_named(tmp_path, content, cause):
    with pytest.raises(ValueError, match=cause):
        read_patterns(saved(tmp_path, content))


@pytest.mark.parametrize("content", [TABLE, {"table": TABLE}])
@pytest.mark.parametrize("end", [0, -10])
def test_a_cut_file_is_refused(tmp_path, content, end):
    path = saved(tmp_path, content)
    path.write_bytes(path.read_bytes()[:end])
    with pytest.raises(ValueError, match="cannot be read as a complete NumPy file"):
        read_patterns(path)


def test_the_size_limit_applies_to_unpacked_arrays(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "MOST_BYTES", 10_000)
    with pytest.raises(ValueError, match="unpacked"):
        read_patterns(saved(tmp_path, {"table": np.zeros((100, 100))}))
