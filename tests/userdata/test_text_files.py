"""Text tables as people save them give the clean result, or a message with the cause."""

import numpy as np
import pandas as pd
import pytest

from simulate.userdata import dataset, read_patterns, unpacking

INPUTS = [[1.5, -2], [0.25, 1200.5], [-3, 4], [7, 0.001]]
SIGNS = [1, -1, -1, 1]
BODY = "1.5,-2,yes\n0.25,1200.5,no\n-3,4,no\n7,1e-3,yes\n"
CLEAN = "a,b,label\n" + BODY
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def prefixed(cells, text=CLEAN):
    return "".join(f"{cell},{line}\n" for cell, line in zip(cells, text.splitlines(), strict=True))


@pytest.fixture
def read(tmp_path):
    def read(content, *arguments, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_patterns(path, *arguments, **options)

    return read


SAME = {
    "clean": CLEAN,
    "headerless": BODY,
    "bom and crlf": "\ufeff" + BODY.replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "decimal commas": SEMICOLONS,
    "thousands": SEMICOLONS.replace("1200", "1.200"),
    "quoted": '"' + SEMICOLONS.replace(";", '","').replace("\n", '"\n"')[:-1],
    "separator hint": "sep=;\n" + SEMICOLONS,
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "empty columns": prefixed([""] * 5).replace("\n", ",,\n"),
    "title": "My data,,\nYear,2024\n\n" + CLEAN,
    "title without header": "My data\n" + BODY,
    "savetxt header": "# " + CLEAN.replace(",", " "),
    "pandas index": prefixed(["", 7, 3, 0, 1]),
    "named index": prefixed(["ID", 1, 2, 3, 4]),
    "R row names": "a,b,label\n" + prefixed("1234", BODY),
    "numbers as names": "400,410,Class\n" + BODY,
    "letter case": CLEAN.replace("yes", "YES", 1),
    "numeric labels": CLEAN.replace("yes", "10", 1).replace("yes", "10.0").replace("no", "9"),
    "signs as labels": CLEAN.replace("yes", "+1").replace("no", "-1"),
    "labels that differ in case": CLEAN.replace("yes", "m").replace("no", "M"),
    "typographic minus": CLEAN.replace("-", "−"),
    "null as a class": CLEAN.replace("no", "null"),
    "units": "a,b,label\nkg,m/s,\n" + BODY,
    "comments everywhere": '# one, "two\n%three\n' + CLEAN.replace("-3,4", "#9,9,no\n-3,4") + "# end\n",
    "remark above numbers": "# pond readings\n" + BODY.replace(",", " "),
    "remarks after rows": CLEAN.replace(",", " ").replace("no", "no # checked"),
    "marks in names": "% fat,# of visits,label\n" + BODY.replace("no", "C#"),
    "marks in row names": prefixed(["", "#1 hit", "#2", "%x", "plain"]),
    "a name of two lines": '"fat\n%",b,label\n' + BODY,
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_every_form_gives_the_same_patterns(read, text):
    data = read(text)
    assert data.inputs.tolist() == INPUTS
    assert data.signs.tolist() == SIGNS


REFUSED = {
    "line 3, column 'a': the value is missing": CLEAN.replace("0.25", ""),
    "line 1, column 1: the value is missing": BODY.replace("1.5,-2", "NA,NA"),
    "line 1, column 2: 'oops' is not": BODY.replace("-2", "oops"),
    "'2024_01' is not": CLEAN.replace("1200.5", "2024_01"),
    "line 3, column 'b': 'inf' is not": CLEAN.replace("1200.5", "inf"),
    "line 2, column 'name': 'p' is not a number.*--ignore": prefixed(["name", *"pqrs"]),
    "line 6, column 'label': 'maybe' is a third class": CLEAN + "1,2,maybe\n",
    "line 1 .*--header.*'maybe' is a third class": "1,2,maybe\n" + BODY,
    "line 6, column 'label': the label is missing": CLEAN + "1,2,\n",
    "line 1.*column 3: the label is missing": "1,2\n" + BODY,
    "line 3, column 'a': the value is": CLEAN.replace("0.25", "#N/A"),
    "line 3, column 'a': '#REF!' is not": CLEAN.replace("0.25", "#REF!"),
    "line 2, column 'a': the value is missing": CLEAN.replace("1.5,-2", ","),
    "line 7, column 'b': 'x' is not": '# c\n"a\na",b,label\n\n' + BODY.replace(",4,", ",x,"),
    "line 2, column 'label': the label is missing": CLEAN.replace("yes", "NULL").replace("no", "1"),
    "only comments": "# nothing\n",
    "only one class": CLEAN.replace("no", "yes"),
    "line 6 has 4 fields": CLEAN + "1,2,5,no\n",
    "line 2 has 3 fields where the header": "a,label\n" + BODY,
    "line 3: .*quote left open": CLEAN.replace("no", '"no', 1),
    "'1,200' may hold decimals or thousands": 'a,y\n"1,200",0\n5,1\n',
    "'1.200' may hold decimals or thousands": "a;y\n1.200;0\n5;1\n",
    "'2.5' is not a finite number with decimal mark ','": "a;y\n1,5;0\n2.5;1\n",
    "column 1 counts the rows": prefixed(range(12), BODY * 3),
    "not UTF-8": CLEAN.encode("utf-16"),
    "empty": "\n",
    "no patterns": "a,b,label\n",
    "several columns": "1\n2\n",
}


@pytest.mark.parametrize(("cause", "content"), REFUSED.items(), ids=REFUSED)
def test_a_fault_is_named(read, cause, content):
    with pytest.raises(ValueError, match=cause):
        read(content)


def test_names_classes_and_skipped_lines_are_reported(read):
    data = read("My data\n" + prefixed(["", 0, 1, 2, 3]))
    assert (data.features, data.classes) == (("a", "b"), ("no", "yes"))
    assert all(word in " ".join(data.notes) for word in ("Line 1 is skipped", "index", "column 'label'"))


@pytest.mark.parametrize(("label", "first_line"), [("kind", 0), ("KIND", 0), ("1", 0), (1, 0), (1, 1)])
def test_the_label_is_chosen_by_name_or_number(read, label, first_line):
    lines = ["kind,a,b", "y,1.5,-2", "n,0.25,1200.5", "n,-3,4", "y,7,.001"]
    data = read("\n".join(lines[first_line:]), label)
    assert (data.inputs.tolist(), data.signs.tolist()) == (INPUTS, SIGNS)


@pytest.mark.parametrize(("label", "cause"), [("kind", "no column 'kind'.*a, a, label"), ("a", "1 and 2")])
def test_a_label_must_name_one_column(read, label, cause):
    with pytest.raises(ValueError, match=cause):
        read("a,a,label\n" + BODY, label)


@pytest.mark.parametrize(
    "top",
    [
        "# a b y",
        "#   a    b   y",
        "#a b y",
        "% a b y",
        "# a, b, y",
        "# Taken in May\n# a b y\n#",
        "# a b y\n# 1 2 no",
    ],
)
@pytest.mark.parametrize("separator", [" ", ",", "\t"])
def test_a_comment_may_name_the_columns(read, top, separator):
    data = read(top + "\n" + BODY.replace(",", separator))
    assert (data.features, data.inputs.tolist()) == (("a", "b"), INPUTS)


def test_options_settle_what_is_ambiguous(read):
    assert read("a;y\n1,200;0\n5;1\n", decimal=",").inputs[0, 0] == 1.2
    assert read("a;y\n1,200;0\n5;1\n", decimal=".").inputs[0, 0] == 1200
    assert read("1,2,maybe\n" + BODY, header=True).inputs.tolist() == INPUTS
    assert read(prefixed(["name", *"pqrs"]), ignore=["name"]).inputs.tolist() == INPUTS


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("label_name", ["outcome", 3])
def test_a_frame_with_default_column_names_survives_pandas(read, index, label_name):
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((12, 3)))
    frame[2] = frame[2] > 0
    frame[label_name] = [0, 1] * 6
    assert np.array_equal(read(frame.to_csv(index=index)).inputs, frame.iloc[:, :3].to_numpy(float))


@pytest.mark.parametrize(
    ("module", "limit"), [(unpacking, "MOST_BYTES"), (dataset, "MOST_NUMBERS"), (dataset, "MOST_FEATURES")]
)
def test_size_limits(read, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(ValueError, match="the limit"):
        read(CLEAN)


@pytest.mark.parametrize("name", ["class", "Target", "label", "y", "class_id", "true label"])
def test_a_column_named_as_labels_is_not_trained_on(read, name):
    text = f"{name},age,smoker\n0,1.5,1\n1,2.5,1\n1,0.5,0\n0,3.5,0\n"
    with pytest.raises(ValueError, match=f"--label '?{name}'? or --label smoker"):
        read(text)
    assert read(text, name).features == ("age", "smoker")
    assert read(text, "smoker").features == (name, "age")
    assert read(text, ignore=name).features == ("age",)


@pytest.mark.parametrize("text", ["x,y,kind\n1,2,a\n3,4,b\n5,6,a\n", "x,y,label\n0,0,a\n0,1,b\n1,1,a\n"])
def test_a_coordinate_named_y_is_a_feature(read, text):
    assert read(text).features == ("x", "y")


@pytest.mark.parametrize("form", ["{kind},{a},{b}", "{a},{kind},{b}", "s{row},{kind},{a},{b}"])
def test_a_class_in_the_first_row_names_no_column(read, form):
    rows = enumerate(zip(["pos", "neg", "neg", "pos"], INPUTS, strict=True))
    text = "\n".join(form.format(row=row, kind=kind, a=a, b=b) for row, (kind, (a, b)) in rows)
    column, ignore = form.split(",").index("{kind}") + 1, [1] if "row" in form else []
    with pytest.raises(ValueError, match=f"line 1, column {column}: 'pos' is not.*--label {column} "):
        read(text, ignore=ignore)
    with pytest.raises(ValueError, match=f"no header.*--label {column}"):
        read(text, "pos", ignore=ignore)
    data = read(text, column, ignore=ignore)
    assert (data.inputs.tolist(), data.signs.tolist()) == (INPUTS, SIGNS)


def test_a_heading_may_also_be_a_class(read):
    assert read(CLEAN.replace("label", "yes"), "yes").inputs.tolist() == INPUTS
