"""The pages of the manual, and their code blocks."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    p for glob in ("*.md", "docs/**/*.md", "plugins/*/README.md") for p in ROOT.glob(glob)
)
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.M | re.S)
GENERATED_NOTE = "---\n\n`python tests/support/reference.py` writes this page from the code."
# The blocks of the other pages show signatures and usage, which come from the code itself.
WRITTEN = [page for page in PAGES if GENERATED_NOTE not in page.read_text(encoding="utf-8")]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page):
    """The language and the text of each."""
    return FENCE.findall(page.read_text(encoding="utf-8"))


def anchors(page):
    """The anchor that GitHub gives each heading, in order."""
    found = []
    for heading in re.findall(r"^#+ (.*)", prose(page), re.M):
        text = re.sub(r"\]\(.*?\)", "", heading).lower()
        found.append(re.sub(r"[^\w -]", "", text).replace(" ", "-"))
    return found


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def calls(code):
    """Each call of botsim or pip as a list of words, whatever stands before it on the line."""
    start = r"(?:^\s*(?:\$ |- run: |\w+=\S+ )*|[;&|(]\s*)(?:\S*/)?((?:botsim|pip) [^;&|\n]*)"
    found = re.findall(start, code.replace("\\\n", ""), re.M)
    return [shlex.split(call, comments=True) for call in found]


def commands(page, program):
    """The arguments of each call of `program` on the page."""
    code = "\n".join(text for _, text in blocks(page))
    return [args for name, *args in calls(code) if name == program]


def table(heads, rows):
    """A Markdown table, without the columns that no row fills."""
    columns = [column for column in zip(heads, *rows, strict=True) if any(column[1:])]
    first, *rest = (f"| {' | '.join(cells)} |" for cells in zip(*columns, strict=True))
    return "\n".join([first, "|---" * len(columns) + "|", *rest])
