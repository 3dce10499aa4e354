"""Links between the pages lead somewhere, and the index leads to every page."""

import re

import pytest
from manual import PAGES, ROOT, anchors, name_of, prose


def links(page):
    """The file and the anchor of each relative link."""
    for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        if "://" not in target:
            name, _, anchor = target.partition("#")
            yield (page.parent / name).resolve() if name else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_each_link_resolves(page):
    for path, anchor in links(page):
        assert path.exists(), path
        assert not anchor or anchor in anchors(path), f"{name_of(path)}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_no_heading_is_repeated(page):
    """GitHub and the site would give the second one different anchors."""
    found = anchors(page)
    assert {anchor for anchor in found if found.count(anchor) > 1} == set()


def test_the_index_links_every_page():
    index = ROOT / "docs/index.md"
    assert set(ROOT.glob("docs/**/*.md")) - {path for path, _ in links(index)} == {index}


def test_the_readme_links_the_index():
    assert ROOT / "docs/index.md" in {path for path, _ in links(ROOT / "README.md")}
