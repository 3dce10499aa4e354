"""The manual builds as a site, which shows what GitHub shows and fetches nothing."""

import re
import subprocess
import sys

import pytest
from manual import ROOT, anchors, name_of
from markdown_it import MarkdownIt

DOCS = ROOT / "docs"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The HTML of each page. A broken link, or a page that the nav lacks, stops the build."""
    folder = tmp_path_factory.mktemp("site")
    command = ["mkdocs", "build", "--strict", "--no-directory-urls", "--site-dir", folder]
    done = subprocess.run(
        [sys.executable, "-m", *command], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return {
        page: (folder / page.relative_to(DOCS).with_suffix(".html")).read_text(encoding="utf-8")
        for page in DOCS.rglob("*.md")
    }


def article(html):
    return re.search(r"<article.*</article>", html, re.S)[0]


def test_each_heading_has_the_anchor_that_github_gives_it(site):
    for page, html in site.items():
        assert re.findall(r'<h\d id="(.*?)"', article(html)) == anchors(page), name_of(page)


def test_lists_tables_and_code_are_the_same_as_on_github(site):
    """The site's Markdown needs a blank line before a list, and four spaces to nest a block."""

    def shape(html):
        return {tag: len(re.findall(rf"<{tag}\b", html)) for tag in ("li", "tr", "td", "pre")}

    github = MarkdownIt("commonmark").enable("table")
    here = {name_of(page): shape(article(html)) for page, html in site.items()}
    assert here == {name_of(p): shape(github.render(p.read_text(encoding="utf-8"))) for p in site}


def test_no_page_loads_anything_from_the_network(site):
    for page, html in site.items():
        loaded = re.findall(r'<(?:script|link|img|iframe)\b[^>]*?\b(?:src|href)="(.*?)"', html)
        assert loaded and not [url for url in loaded if "//" in url], name_of(page)
        # With a repository's address, the theme would ask its host for stars and releases.
        assert 'data-md-component="source"' not in html
