"""Showing things. Streamlit reads labels and messages as Markdown, which no escape makes inert.

So words from a bot or a user go only through `show`, into tables and charts, or into the options
of a select box.
"""

import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from typing import Any, TypeAlias

import streamlit as st
from attrs import asdict
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from botsim_core import Nouns, capital, cause_label, outcome_label
from botsim_web.pages.client import Refusal
from botsim_web.wording import plain

Data: TypeAlias = dict[str, Any]

OUTCOMES = {
    "passed": "#2b9a66",
    "failed": "#d5382f",
    "warned": "#e5a013",
    "inconclusive": "#8a94a6",
    "error": "#8250c8",
}
VERDICTS = {0: "Passed", 1: "Failed", 3: "Inconclusive"}


@cache
def _parts(file: str) -> Any:
    loader = PackageLoader("botsim_web.pages", ".")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["title_of"] = title_of
    environment.filters["with_hits"] = with_hits
    environment.filters["plain"] = plain
    environment.filters["cause"] = lambda cause: capital(cause_label(cause))
    environment.filters["outcome"] = outcome_label
    return environment.get_template(f"{file}.html").module


def show(part: str, *data: Any, **named: Any) -> None:
    """Draw a macro of `parts.html` or, as `FILE.MACRO`, of another template."""
    file, _, macro = part.rpartition(".")
    st.html(str(getattr(_parts(file or "parts"), macro)(*data, **named)))


def note(text: str, tone: str = "info") -> None:
    show("note", text, tone)


def scroll_to(style: str) -> None:
    """Bring what has this CSS class into view, if it is not. On a phone it lies far below."""
    # The comment makes the script a new one at each drawing, so that it runs again.
    st.html(
        "<script class='bs-address'>setTimeout(() => "
        f"document.querySelector('.{style}')?.scrollIntoView({{block: 'nearest'}}), 300)"
        f" // {time.time()}</script>",
        unsafe_allow_javascript=True,
    )


def nouns_of(data: Data) -> dict[str, str]:
    """Return the platform's words for a bot's parts, safe for labels: an upload may set them."""
    usual = {part: noun for part, noun in asdict(Nouns()).items() if noun and isinstance(noun, str)}
    own = data["nouns"]
    return {
        part: own[part] if re.fullmatch(r"[A-Za-z][A-Za-z -]{0,29}", own[part]) else noun
        for part, noun in usual.items()
    }


@contextmanager
def refusals() -> Iterator[None]:
    """Show a refusal where it happened, and draw the rest of the page."""
    try:
        yield
    except Refusal as refusal:
        note(str(refusal), "error")


def table(rows: Sequence[Mapping[str, Any]], shares: Iterable[str] = (), **options: Any) -> Any:
    """The columns `shares` hold fractions. They are rounded here, as the grid would cut them."""
    percents = {name: st.column_config.NumberColumn(format="%.1f%%") for name in shares}
    shown = [{**row, **{name: _per_hundred(row[name]) for name in percents}} for row in rows]
    options["column_config"] = options.get("column_config", {}) | percents
    return st.dataframe(shown, hide_index=True, placeholder="–", **options)


def with_hits(text: str, words: Sequence[str]) -> Markup:
    """Return a text as HTML, with the words that were searched for marked."""
    if not words:
        return escape(text)
    pattern = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    parts = re.split(f"({pattern})", text, flags=re.IGNORECASE)
    mark = Markup("<mark>{}</mark>")
    return Markup().join(mark.format(part) if n % 2 else part for n, part in enumerate(parts))


def title_of(name: str) -> str:
    return name.replace("_", " ").capitalize()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _per_hundred(share: float | None) -> float | None:
    """Round as the report does, except that only all of them is 100%, and only none 0%."""
    if share is None:
        return None
    rounded = round(100 * share, 1)
    return min(max(rounded, 0.1), 99.9) if 0 < share < 1 else rounded


def percent(count: int, total: int) -> str:
    return f"{_per_hundred(count / total):.1f}%" if total else "–"


def upload_labels(project: Data, kind: str) -> dict[str, str]:
    """Return by their ids, the newest first, what a bot's uploads of one kind are called."""
    own = [upload for upload in project["uploads"] if upload["kind"] == kind]
    return {
        upload["id"]: f"{upload['name']} · no. {len(own) - place} · {when(upload['created_at'])}"
        for place, upload in enumerate(own)
    }


def when(moment: str) -> str:
    return f"{datetime.fromisoformat(moment):%d %b %Y, %H:%M} UTC"


def lines_of(text: str) -> list[str]:
    return list(dict.fromkeys(line.strip() for line in text.splitlines() if line.strip()))
