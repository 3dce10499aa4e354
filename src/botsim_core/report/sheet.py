"""The sheets that a team goes through in a spreadsheet: suggestions, and guesses to confirm."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

from botsim_core.api.intent_study import RowToConfirm
from botsim_core.api.summary import Suggestion
from botsim_core.text.words import printable


def write_sheet(suggestions: Sequence[Suggestion], path: Path) -> None:
    """Write a row for each phrase."""
    named = any(suggestion.language for suggestion in suggestions)
    titles = ["rank", "episodes", "kind", "element", "phrase", "target", "where", "text"]
    rows = (
        (
            rank,
            s.episodes,
            s.kind,
            s.element,
            phrase,
            s.target,
            s.where,
            s.text,
            *[s.language] * named,
            s.trial.gain if s.trial else "",
            "yes" if s.guessed else "",
            s.severity or "",
            " ".join(s.findings),
            s.problem,
        )
        for rank, s in enumerate(suggestions, 1)
        for phrase in s.phrases or ("",)
    )
    further = ["gain", "guessed", "severity", "findings", "problem"]
    _write(path, titles + ["language"] * named + further, rows)


def write_to_confirm(languages: Mapping[str, Sequence[RowToConfirm]], path: Path) -> None:
    """The languages take turns, so that the top of the sheet serves each. "" names none."""
    named = any(languages)
    titles = ["text", "guess", "guess is right", "intent", "other guesses", "count"]
    rows = (
        [row.text, row.guess, "no" * row.rejected, row.intent, ", ".join(row.others), row.count]
        + [code] * named
        for level in zip_longest(*languages.values())
        for code, row in zip(languages, level, strict=True)
        if row is not None
    )
    _write(path, titles + ["language"] * named, rows)


def _write(path: Path, titles: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The byte-order mark tells Excel the encoding."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(titles)
        writer.writerows([_cell(c) if isinstance(c, str) else c for c in row] for row in rows)


def _cell(text: str) -> str:
    """An apostrophe keeps a spreadsheet from taking the text for a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{printable(text)}" if is_formula else printable(text)
