"""Showing things. Streamlit reads labels and messages as Markdown, which no escape makes inert.

So words from a bot or a user go only through `show`, into tables and charts, or into the options
of a select box.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from typing import Any, TypeAlias

import streamlit as st
from jinja2 import Environment, PackageLoader, StrictUndefined

from botsim_web.pages.client import Refusal

Data: TypeAlias = dict[str, Any]

OUTCOMES = {
    "passed": "#2b9a66",
    "failed": "#d5382f",
    "warned": "#e5a013",
    "inconclusive": "#8a94a6",
    "error": "#8250c8",
}
VERDICTS = {0: "Passed", 1: "Failed", 3: "Inconclusive"}
PERCENT = st.column_config.NumberColumn(format="percent", step=0.001)


@cache
def _parts() -> Any:
    loader = PackageLoader("botsim_web.pages", ".")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["title_of"] = title_of
    return environment.get_template("parts.html").module


def show(part: str, *data: Any, **named: Any) -> None:
    """Draw a macro of `parts.html`."""
    st.html(str(getattr(_parts(), part)(*data, **named)))


def note(text: str, tone: str = "info") -> None:
    show("note", text, tone)


@contextmanager
def refusals() -> Iterator[None]:
    """Show a refusal where it happened, and draw the rest of the page."""
    try:
        yield
    except Refusal as refusal:
        note(str(refusal), "error")


def table(rows: Sequence[Mapping[str, Any]], **options: Any) -> Any:
    return st.dataframe(list(rows), hide_index=True, placeholder="–", **options)


def title_of(name: str) -> str:
    return name.replace("_", " ").capitalize()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(count: int, total: int) -> str:
    """Only all of them is 100%, and only none 0%."""
    if not total:
        return "–"
    share = round(100 * count / total)
    return f"{min(max(share, 1), 99) if 0 < count < total else share}%"


def when(moment: str) -> str:
    return f"{datetime.fromisoformat(moment):%d %b %Y, %H:%M} UTC"


def lines_of(text: str) -> list[str]:
    return list(dict.fromkeys(line.strip() for line in text.splitlines() if line.strip()))
