"""Other formats, compression, transposed tables and objects in memory give the patterns of a plain table."""

import bz2
import gzip
import io
import json
import lzma
import sys
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file
from stored_runs import command

from simulate import PrunedPerceptron, prune, read_patterns
from simulate.userdata import unpacking

INPUTS = np.array([[1.5, 0, 2], [0.25, 3, 0], [-3, 4, 1], [0, 0, -7]])
SIGNS = np.array([1, -1, -1, 1])
TABLE = np.column_stack([INPUTS, SIGNS])
FRAME = pd.DataFrame(INPUTS, columns=["a", "b", "c"]).assign(label=["yes", "no", "no", "yes"])
CSV = FRAME.to_csv(index=False)
ROWS = CSV.partition("\n")[2]
ARFF = "% remark\n@RELATION r\n@attribute a real\n@attribute 'b b' {0.0,3.0,4.0}\n@attribute c numeric\n"
ARFF += "@attribute label {yes,no}\n@data\n"


def octave(name, values):
    rows = "".join(" " + " ".join(map(str, row)) + "\n" for row in values)
    return f"# name: {name}\n# type: matrix\n# rows: {len(values)}\n# columns: {len(values[0])}\n{rows}\n\n"


def text(content):
    return lambda path: path.write_text(content)


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def tarred(members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, member in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(member)
            archive.addfile(entry, io.BytesIO(member.encode()))
    return content.getvalue()


def matlab(variables, **options):
    return lambda path: savemat(path, variables, **options)


def workbook(path):
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        pd.DataFrame().to_excel(book, sheet_name="blank")
        FRAME.to_excel(book, sheet_name="data", startrow=2, startcol=1)
        book.sheets["data"]["A1"] = "My data"


QUOTED_ARFF = """@relation "my data" % remark
@attribute "leaf area" numeric % in cm²
@attribute 'it\\'s 5%' numeric
@attribute größe numeric
@attribute class{'bénin, léger',"malin"}
@DATA % rows follow
1.5, 0, 2, "malin" % it's checked
'0.25',3,0,'bénin, léger'
% a remark
-3\t4\t1\t"bénin, léger"
0,0,-7,malin
"""
WRITERS = {
    "quoted.arff": lambda path: path.write_text(QUOTED_ARFF, encoding="utf-8"),
    "mac.zip": lambda path: path.write_bytes(
        zipped({"d/": "", "d/data.csv": CSV, "d/.DS_Store": "x", "__MACOSX/d/._data.csv": "x"})
    ),
    "mac.tgz": lambda path: path.write_bytes(tarred({"._data.csv": "x", "data.csv": CSV})),
    "xy.mat": matlab({"X": INPUTS, "y": SIGNS[:, None], "note": "text", "count": 4}),
    "version-4.mat": matlab({"D": TABLE}, format="4"),
    "sparse.mat": matlab({"X": sparse.csc_array(INPUTS), "y": SIGNS > 0}, do_compression=True),
    "cells.mat": matlab({"X": INPUTS, "y": np.array([*"baab"], object), "names": np.array([*"abc"], object)}),
    "struct.mat": matlab({"data": {"X": INPUTS, "y": SIGNS}}),
    "ascii.mat": lambda path: np.savetxt(path, TABLE),
    "data.parquet": lambda path: FRAME.set_axis([7, 3, 9, 1]).astype({"label": "category"}).to_parquet(path),
    "data.feather": FRAME.astype({"a": "float32"}).to_feather,
    "data.xlsx": workbook,
    **{f"data.csv.{kind}": lambda path: FRAME.to_csv(path) for kind in ("gz", "bz2", "xz", "zip")},
    "savetxt.gz": lambda path: np.savetxt(path, TABLE, header="a b c y", footer="the end"),
    "data.arff": text(ARFF + ROWS),
    "data.arff.gz": lambda path: path.write_bytes(gzip.compress((ARFF + ROWS).encode())),
    "octave.txt": text("# Created by Octave\n" + octave("D", TABLE)),
    "octave.mat": text(octave("X", INPUTS) + "# name: n\n# type: scalar\n4\n\n" + octave("y", [SIGNS])),
    "logical.txt": text(
        octave("X", INPUTS) + "# name: y\n# type: bool matrix\n# ndims: 2\n 4 1\n 1\n 0\n 0\n 1\n"
    ),
    "from-0.svm": lambda path: dump_svmlight_file(INPUTS, SIGNS, str(path), comment="remark"),
    "from-1": lambda path: dump_svmlight_file(INPUTS, SIGNS, str(path), zero_based=False),
    "sparse.npz": lambda path: sparse.save_npz(path, sparse.csr_array(TABLE)),
    "bytes.npz": lambda path: np.savez(path, X=INPUTS, y=FRAME["label"].to_numpy("S")),
}
GENES = FRAME.set_axis(["s1", "s2", "s3", "s4"]).T
TRANSPOSED = {
    "genes.csv": lambda path: GENES.to_csv(path, index_label="gene"),
    "numbered.csv": lambda path: FRAME.T.to_csv(path),
    "genes.xlsx": GENES.to_excel,
    "genes.parquet": pd.DataFrame(TABLE.T, [*"abcy"], [*"pqrs"]).to_parquet,
    "genes.mat": matlab({"X": INPUTS.T, "y": SIGNS}),
    "r.txt": text("Liver\n" + GENES.to_csv(sep="\t", index_label=False)),
    "unnamed samples.csv": lambda path: GENES.to_csv(path, header=False),
    "bare.txt": lambda path: np.savetxt(path, TABLE.T),
    "table.npy": lambda path: np.save(path, TABLE.T),
    "arrays.npz": lambda path: np.savez(path, X=INPUTS.T, y=SIGNS),
}


@pytest.mark.parametrize("name", WRITERS | TRANSPOSED)
def test_every_format_gives_the_same_patterns(tmp_path, name):
    (WRITERS | TRANSPOSED)[name](tmp_path / name)
    data = read_patterns(tmp_path / name, transpose=name in TRANSPOSED)
    assert (data.inputs.tolist(), data.signs.tolist()) == (INPUTS.tolist(), SIGNS.tolist())


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.csv.gz", gzip.compress(CSV.encode())[:-12], "cut.csv.gz: .*Compressed file ended"),
        ("plain.csv.gz", CSV.encode(), "plain.csv.gz: .*Not a gzipped file"),
        ("plain.csv.bz2", CSV.encode(), "plain.csv.bz2: .*Invalid data"),
        ("large.csv.bz2", bz2.compress(CSV.encode() * 1000), "unpacked"),
        ("large.csv.xz", lzma.compress(CSV.encode() * 1000), "unpacked"),
        ("gap.arff", (ARFF + ROWS.replace("0.25", "?")).encode(), "row 2, column 'a': the value is missing"),
        ("sparse.arff", (ARFF + "{0 1.5, 3 yes}\n").encode(), "ARFF with full rows"),
        ("long.arff", (ARFF + ROWS.replace("0.25", "1,0.25")).encode(), "data row 2 has 5 fields for 4"),
        ("short.arff", (ARFF + ROWS.replace("0.25,", "")).encode(), "data row 2 has 3 fields for 4"),
        ("heavy.arff", (ARFF + ROWS.replace("no", "no,{9}")).encode(), r"data row 2 has the instance weight"),
        ("data.csv.zst", b"\x28\xb5\x2f\xfd", "Zstandard: unpack it first"),
        ("cut.tar.gz", tarred({"data.csv": CSV})[:-20], "cannot be read as a .gz file"),
        ("plain.tar.gz", gzip.compress(CSV.encode()), "cannot be read as a tar archive"),
        ("two.zip", zipped({"a.csv": CSV, "b.csv": CSV}), "holds 2 files"),
        ("hdf5.mat", b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(400), "-v7"),
        ("cut.parquet", FRAME.to_parquet()[:-9], "cannot be read as a Parquet file"),
        ("gap.parquet", FRAME.replace(4, np.nan).to_parquet(), "column 'b': the value is missing"),
        ("text.xlsx", CSV.encode(), "cannot be read as an Excel workbook"),
        ("wide.svm", b"1 1:1 2000000000:1\n-1 1:2\n", "the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named(tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr(unpacking, "MOST_BYTES", 10_000)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        read_patterns(tmp_path / name)


def test_arff_names_and_classes_lose_their_quotes(tmp_path):
    WRITERS["quoted.arff"](tmp_path / "data.arff")
    data = read_patterns(tmp_path / "data.arff")
    assert (data.features, data.classes) == (("leaf area", "it's 5%", "größe"), ("bénin, léger", "malin"))


def test_a_missing_engine_is_named(tmp_path, monkeypatch):
    workbook(tmp_path / "data.xlsx")
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(ValueError, match=r"Excel workbook.*pip.*install.*openpyxl"):
        read_patterns(tmp_path / "data.xlsx")


def test_other_arrays_can_be_left_out(tmp_path):
    savemat(tmp_path / "split.mat", {"X": INPUTS, "y": SIGNS, "Xtest": INPUTS[:2], "ytest": SIGNS[:2]})
    with pytest.raises(ValueError, match=r"Xtest \(2, 3\).*--ignore"):
        read_patterns(tmp_path / "split.mat")
    data = read_patterns(tmp_path / "split.mat", ignore="Xtest")
    assert (data.inputs.tolist(), data.signs.tolist()) == (INPUTS.tolist(), SIGNS.tolist())


def test_an_arrow_table_names_its_features():
    path = prune(pa.table(FRAME[["a", "b", "c"]]), SIGNS)
    assert path.ranking.equals(prune(FRAME[["a", "b", "c"]], SIGNS).ranking)


@pytest.mark.parametrize("labels", [SIGNS[:, None], FRAME[["label"]], pa.table({"y": SIGNS})])
def test_labels_may_stand_in_a_column(labels):
    assert prune(INPUTS, labels).weights.equals(prune(INPUTS, SIGNS).weights)


@pytest.mark.parametrize("data", [(pd.DataFrame(INPUTS), SIGNS), (INPUTS, pd.Series(SIGNS))])
def test_sample_weights_in_another_order_are_refused(data):
    weights = pd.Series([1.0, 2, 3, 4])
    with pytest.raises(ValueError, match=r"indexes of .* and sample_weight differ"):
        PrunedPerceptron().fit(*data, weights[::-1])
    by_position = PrunedPerceptron().fit(INPUTS, SIGNS, weights.to_numpy()).coef_
    assert PrunedPerceptron().fit(*data, weights).coef_ == pytest.approx(by_position)


def test_sixty_thousand_genes_are_pruned(tmp_path, capsys):
    rows = [f"g{gene},{gene % 3},{gene % 3},{gene % 3},{gene % 3}" for gene in range(59_999)]
    (tmp_path / "genes.csv").write_text("\n".join(["gene,p,q,r,s", *rows, "hit,9,8,-9,-8", "kind,x,x,o,o"]))
    _, out, err = command(
        capsys, "prune", tmp_path / "genes.csv", "--transpose", "--phi", "2e-5", "--format", "json"
    )
    assert "4 patterns of 60000 features" in err
    assert {(row["features"], row["separable"]) for row in json.loads(out)} == {("hit", True)}


@pytest.mark.parametrize("train", [prune, PrunedPerceptron().fit], ids=["prune", "fit"])
@pytest.mark.parametrize(
    ("inputs", "labels", "cause"),
    [
        (np.ma.masked_equal(INPUTS, 4), SIGNS, "row 3, column 2: the value is missing"),
        (INPUTS, np.ma.masked_equal(SIGNS, -1), "row 2: the label is missing"),
        (pd.DataFrame(INPUTS), pd.Series(SIGNS)[::-1], "indexes .* differ"),
        (FRAME.assign(label=SIGNS), pd.Series(SIGNS, name="label"), "labels are among the inputs"),
    ],
)
def test_what_numpy_would_drop_is_refused(train, inputs, labels, cause):
    with pytest.raises(ValueError, match=cause):
        train(inputs, labels)


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.coo_array, np.ma.masked_invalid])
def test_sparse_and_unmasked_inputs_give_the_dense_result(kind):
    assert prune(kind(INPUTS), SIGNS).weights.equals(prune(INPUTS, SIGNS).weights)
    model = PrunedPerceptron(1).fit(kind(INPUTS), SIGNS)
    assert model.predict(kind(INPUTS)).tolist() == SIGNS.tolist()


def test_row_labels_in_a_frame_are_warned_of():
    with pytest.warns(UserWarning, match="'rownames' labels the rows"):
        prune(pd.DataFrame(INPUTS, columns=["rownames", "b", "c"]), SIGNS)
