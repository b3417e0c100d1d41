"""The example notebook runs, and what it shows is short."""

import json

import nbformat
from manual import ROOT
from nbclient import NotebookClient
from traitlets.config import Config


def test_the_notebook_goes_from_a_rule_in_a_cell_to_a_figure(tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "notebook.ipynb", as_version=4)
    local = Config(KernelManager={"transport": "ipc", "ip": str(tmp_path / "kernel")})  # no network socket
    NotebookClient(notebook, config=local, resources={"metadata": {"path": tmp_path}}).execute()
    assert (tmp_path / "typical.pdf").read_bytes().startswith(b"%PDF")

    outputs = {cell.source.split()[-1]: cell.outputs for cell in notebook.cells if cell.cell_type == "code"}
    *progress, run = outputs["run"]
    assert {each.output_type for each in progress} == {"display_data"}
    assert "starting" not in json.dumps(progress)  # each line was rewritten as its trials came in
    assert len(run.data["text/plain"]) < 400 > len(outputs["study"][0].data["text/plain"])
    assert "image/png" in outputs["figure"][-1].data
