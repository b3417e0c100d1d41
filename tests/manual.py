"""Running the programs on a page of a manual."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def commands(page):
    """Each Python block, and each shell line that starts with our command or with `python examples/`."""
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            yield sys.executable, "-c", text
        else:
            lines = text.replace("\\\n", "").splitlines()
            ours = [line for line in lines if line.startswith(("sparse-perceptron ", "python examples/"))]
            yield from (("sh", "-c", line) for line in ours)


def assert_runs(page, folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command in commands(page):
        result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, f"{command[-1]}\n{result.stderr}"
