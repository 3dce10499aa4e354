"""Sheets of users' words, with intents or without."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from botsim_core.api.errors import BotsimError
from botsim_core.io.files import read_text
from botsim_core.io.tables import MissingColumns, Row, check_rows, read_table
from botsim_core.text.words import normalise, quote

UTTERANCE_TEXT = ("text", "utterance", "phrase", "message", "query")
_INTENT = ("intent", "intent name", "expected intent", "label", "category")
_LANGUAGE = ("language", "language code", "locale", "lang")
# What the bot itself chose is no label, so that column is known only to be passed over.
_LOGGED = ("logged intent", "detected intent", "predicted intent", "matched intent")
_OPTIONAL = (_LANGUAGE, _LOGGED, "guess", "guess is right", "count")
_YES, _NO = ("yes", "y", "x", "ok", "true", "1", "✓", "✔"), ("no", "n", "false", "0")
# What a sheet that BotSIM writes has before a text that a spreadsheet would take for a formula.
_ESCAPE = re.compile(r"^'(?=\s*[=+\-@])")


class UtteranceRow(NamedTuple):
    """`intent` is a person's label, and `guess` BotSIM's. `rest` holds the unread cells."""

    where: str
    text: str
    intent: str = ""
    guess: str = ""
    language: str = ""
    times: int = 1
    rest: tuple[str, ...] = ()
    rejected: bool = False


def read_utterances(path: Path) -> Iterator[tuple[str, str, str]]:
    """Yield the place, the intent and the text of each row of a sheet of users' words."""
    for where, row in read_table(path, (_INTENT, UTTERANCE_TEXT)):
        yield where, row["intent"], " ".join(row["text"].split())


def count_utterances(path: Path) -> int:
    """Return how many rows a sheet of users' words has, with an intent or without."""
    return len(utterance_rows(path))


def utterance_rows(path: Path) -> list[UtteranceRow]:
    """Read a sheet in which any row, or all, may lack an intent."""
    try:
        rows = read_table(path, (_INTENT, UTTERANCE_TEXT), _OPTIONAL, blanks=["intent"])
    except MissingColumns:
        rows = _without_intents(path)
    else:
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            places = {where for where, _ in rows}
            rows += (row for row in _without_intents(path) if row[0] not in places)
    if not rows:
        raise BotsimError(f"{path} holds no utterances.")
    return [_row(where, cells) for where, cells in rows if not cells["text"].startswith("```")]


def _without_intents(path: Path) -> list[Row]:
    if path.suffix.lower() == ".txt":
        check_rows(path, len(lines := read_text(path).splitlines()))
        cells = {n: re.split("[,;\t|]", line) for n, line in enumerate(lines, 1) if line.strip()}
        titles = (normalise(cell) for cell in next(iter(cells.values()), ()))
        if set(titles).isdisjoint(UTTERANCE_TEXT):
            is_table = all(len(own) > 1 for own in cells.values())
            return [
                (f"{path}, line {n}", {"text": lines[n - 1], "rest": "\t".join(own) * is_table})
                for n, own in cells.items()
            ]
    return read_table(path, [UTTERANCE_TEXT], (_INTENT, *_OPTIONAL), rest="rest")


def _row(where: str, cells: dict[str, str]) -> UtteranceRow:
    text, intent, guess = (
        _ESCAPE.sub("", cells.get(key, "")) for key in ("text", "intent", "guess")
    )
    if (mark := normalise(cells.get("guess is right", ""))) not in ("", *_YES, *_NO):
        raise BotsimError(
            f'{where}: "guess is right" holds {quote(mark)}. Write yes there, or leave it empty '
            'and name the right intent under "intent".'
        )
    if mark in _YES and intent and normalise(intent) != normalise(guess):
        raise BotsimError(
            f"{where}: the guess {quote(guess)} is marked as right, but the intent is "
            f"{quote(intent)}. Empty one of the two cells."
        )
    times = 1
    # A count only ranks the messages, so one that cannot be read is worth no refusal.
    with suppress(ValueError, OverflowError):
        times = min(max(int(float(cells.get("count", ""))), 1), 10**9)
    return UtteranceRow(
        where,
        " ".join(text.split()),
        guess if mark in _YES else intent,
        guess,
        cells.get("language", ""),
        times,
        tuple(cells.get("rest", "").split("\t")),
        rejected=bool(guess) and mark in _NO,
    )
