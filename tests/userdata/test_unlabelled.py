"""`read_inputs` gives every column of a table without labels, as it is."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

from simulate.userdata import read_inputs

INPUTS = np.array([[1.5, 0.1, 1], [0.25, 3.5, 0], [0.25, 3.5, 0], [-3.5, 0.4, 1.5]])
FRAME = pd.DataFrame(INPUTS, columns=["a", "b", "c"])
ROWS = FRAME.to_csv(index=False, header=False)
ARFF = "@relation r\n" + "".join(f"@attribute {name} real\n" for name in "abc") + "@data\n" + ROWS
NAMED = {
    "header.csv": lambda path: FRAME.to_csv(path, index=False),
    "index.csv.gz": FRAME.to_csv,
    "title.csv": lambda path: path.write_text("My data\n" + FRAME.to_csv(index=False, sep=";", decimal=",")),
    "savetxt.txt": lambda path: np.savetxt(path, INPUTS, header="a b c"),
    "r.txt": lambda path: FRAME.set_axis([*"pqrs"]).to_csv(path, sep=" ", index_label=False),
    "data.arff": lambda path: path.write_text(ARFF),
    "data.parquet": FRAME.to_parquet,
    "data.xlsx": FRAME.to_excel,
}
UNNAMED = {
    "bare.csv": lambda path: path.write_text(ROWS),
    "numbered.csv": lambda path: pd.DataFrame(INPUTS).to_csv(path, index=False),
    "numbered with index.csv": pd.DataFrame(INPUTS).to_csv,
    "wavelengths.csv": FRAME.set_axis([400, 410, 420], axis=1).to_csv,
    "data.npy": lambda path: np.save(path, INPUTS),
    "data.npz": lambda path: np.savez(path, X=INPUTS, y=[0, 1, 2, 3]),
    "data.mat": lambda path: savemat(path, {"patches": INPUTS}),
}


@pytest.mark.parametrize("name", NAMED | UNNAMED)
def test_every_format_gives_the_same_inputs(tmp_path, name):
    (NAMED | UNNAMED)[name](tmp_path / name)
    inputs, names = read_inputs(tmp_path / name)
    assert inputs.tolist() == INPUTS.tolist()
    assert (names == ("a", "b", "c")) == (name in NAMED)


@pytest.mark.parametrize("source", [INPUTS, INPUTS.tolist(), FRAME, sparse.csr_array(INPUTS)])
def test_objects_in_memory_are_copied(source):
    inputs, names = read_inputs(source)
    assert (inputs.tolist(), len(names)) == (INPUTS.tolist(), 3)
    assert not np.shares_memory(inputs, INPUTS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b,label\n" + ROWS, "without labels.*column 'label'"),
        (ROWS.replace("1.5", "oops"), "line 1, column 1: 'oops' is not"),
        (ROWS.replace("1.5", ""), "line 1, column 1: the value is missing"),
        ("a,b,c\n", "no patterns"),
    ],
)
def test_a_fault_is_named(tmp_path, text, cause):
    (tmp_path / "data.csv").write_text(text)
    with pytest.raises(ValueError, match=f"data.csv: .*{cause}"):
        read_inputs(str(tmp_path / "data.csv"))


def test_the_readers_do_not_import_the_study():
    code = "import sys; from simulate.userdata import constant_columns, read_inputs; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"simulate.steps", "simulate.study", "simulate.tasks", "sklearn"} & {*modules}
