"""The programs in the manual of commit 9998472 keep working. Never edit the folder that holds them."""

from pathlib import Path

import pytest
from manual import PAGES, assert_runs, commands

RELEASED = sorted(Path(__file__).with_name("manual").glob("*.txt"))
TODAY = {command for page in PAGES for command in commands(page)}  # which tests/test_docs.py runs


@pytest.mark.parametrize(
    "page", [page for page in RELEASED if not TODAY.issuperset(commands(page))], ids=lambda page: page.stem
)
def test_a_released_page_still_runs(page, tmp_path):
    assert_runs(page, tmp_path)
