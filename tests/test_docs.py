"""The examples in the manual run, and its links lead somewhere."""

import re

import pytest
from manual import PAGES, ROOT, assert_runs, commands

LISTING = re.compile(r"`(examples/[\w.-]+)`:\n\n```(?:python|toml)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    assert_runs(page, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_to_files(page):
    links = re.findall(
        r"\]\((?!https?:)([\w./-]+\.\w+|[\w./-]+/)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8")
    )
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("page", [page for page in PAGES if LISTING.search(page.read_text(encoding="utf-8"))])
def test_a_listing_is_its_file(page):
    for name, listing in LISTING.findall(page.read_text(encoding="utf-8")):
        assert listing in (ROOT / name).read_text(encoding="utf-8"), name
