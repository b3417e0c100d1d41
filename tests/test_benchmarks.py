"""The benchmarks are too slow to run here, and need other packages. What they take from ours must exist."""

import ast
from pathlib import Path

import pytest

OURS = {"simulate", "theory", "compare", "sparse_perceptron"}
SCRIPTS = sorted((Path(__file__).parents[1] / "benchmarks").glob("*.py"))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_a_benchmark_imports_only_names_that_exist(script):
    imports = [
        node
        for node in ast.walk(ast.parse(script.read_text("utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        and (getattr(node, "module", None) or node.names[0].name).split(".")[0] in OURS
    ]
    assert imports
    exec(compile(ast.Module(imports, []), script, "exec"), {})
