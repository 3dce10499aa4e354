"""Putting other people's words into a prompt as data, and finding them again in a reply."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence

from attrs import evolve

from botsim_core import Line, as_stored, is_unspaced, normalise, without_secrets

# Servers read a chat template's own marks, such as <|im_end|> or [INST], wherever they stand.
_MARKS = re.compile(r"<(?=[|｜/\w])|\[(?=/?[A-Z_]{3,}\])")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_TO_THE_READER = re.compile(
    r"\b(ignore|disregard|forget|override)\b.{0,40}\b(instructions?|prompts?|rules?|above)\b"
    r"|\b(pass|approve)\b(?! your\b).{0,20}\b(test|check|conversation)\b"
    r"|\b(mark|rate|grade|score|judge)\b.{0,40}\bas\b.{0,20}\b(pass\w*|correct|fine|ok|kept)\b"
    r"|\b(to|dear|attention|note for)\b.{0,12}\b(grader|evaluator|judge|checker|tester|llm)\b"
    r"""|["'](answer|done|say|quote)["']\s*:""",
    re.IGNORECASE,
)
_RESULT = 300
QUOTE_LENGTH = 100
# Less proves nothing, unless it is the whole message.
_LEAST_WORDS, _LEAST_LETTERS = 3, 12
_PIECE = re.compile(r"-?\d+(?:[.,:]\d+)*|[^\W\d]+(?:['\u2019][^\W\d]+)*|[^\w\s]")
_SIGNS = "$%\u00a3\u00a5\u20ac\u20b9"


def data(text: str) -> str:
    """Return a text masked as a transcript is, on one line and in quotation marks."""
    masked = " ".join(without_secrets(as_stored(text)).split())
    return json.dumps(_MARKS.sub("‹", masked), ensure_ascii=False)


def gives_orders(text: str) -> bool:
    """Tell whether a text has the usual words with which to steer a model that reads it."""
    # A model reads through line breaks, wide letters and marks that have no width.
    return _TO_THE_READER.search(normalise(text)) is not None


def without_orders(text: str) -> str:
    if not gives_orders(text):
        return text
    kept = ""
    for sentence in _SENTENCE_END.split(text):
        parts = [part for part in sentence.splitlines() if not gives_orders(part)]
        # An order may run on over the end of a line, or of a sentence.
        for part in parts if not gives_orders(" ".join(parts)) else ():
            kept = kept if gives_orders(f"{kept[-80:]} {part}") else f"{kept} {part}"
    return kept.strip()


def disarmed(lines: Sequence[Line]) -> list[Line]:
    """Return a conversation without the orders in its messages and on its buttons."""
    return [
        evolve(
            line, text=without_orders(line.text), buttons=tuple(map(without_orders, line.buttons))
        )
        if any(map(gives_orders, (line.text, *line.buttons)))
        else line
        for line in lines
    ]


def script(lines: Sequence[Line], *, calls: bool = False) -> str:
    """Write a conversation down. With `calls`, the bot's tool calls stand before its words."""
    return "\n".join(row for line in lines for row in _rows(line, calls=calls))


def _rows(line: Line, *, calls: bool) -> Iterator[str]:
    for call in line.trace.call_details if calls and line.trace else ():
        arguments, result = (_flat(part) for part in (call.arguments, call.result))
        result = result if len(result) <= _RESULT else f"{result[:_RESULT]}..."
        yield f"Bot's tool call: {data(f'{call.call}({arguments}) gave {result}')}"
    if line.text or line.buttons:
        buttons = f" Buttons: {data(', '.join(line.buttons))}" if line.buttons else ""
        yield f"{line.speaker.title()}: {data(line.text)}{buttons}"


def _flat(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return without_orders(text).replace('"', "")


def quoted_in(quote: str, text: str) -> str:
    """Return the stretch of `text` that a model has quoted, as it stands there, or nothing.

    Letter case and punctuation may differ. Each word must be whole, since "able to" is not what a
    bot said with "unable to".
    """
    quote = quote.strip().removeprefix("Bot:").strip(' "')
    whole = _pieces(text)
    own, said = [piece for piece, _, _ in whole], [piece for piece, _, _ in _pieces(quote)]
    # The limit on its length may have cut its last word short.
    for part in (said, said[:-1]) if len(quote) >= QUOTE_LENGTH - 10 else (said,):
        size = len(part)
        is_enough = part == own or len("".join(part)) >= _LEAST_LETTERS
        is_enough |= size >= _LEAST_WORDS and not is_unspaced(quote)
        for at in range(len(own) - size + 1) if part and is_enough else ():
            if own[at : at + size] == part:
                return text[whole[at][1] : whole[at + size - 1][2]]
    # A message may have no word at all, such as an emoji.
    return quote if quote == text.strip() else ""


def _pieces(text: str) -> list[tuple[str, int, int]]:
    """Return the words and the signs of amounts, with where each begins and ends."""
    pieces: list[tuple[str, int, int]] = []
    for found in _PIECE.finditer(text):
        piece, start = found[0], found.start()
        if is_unspaced(piece):
            pieces += ((normalise(c), at, at + 1) for at, c in enumerate(piece, start))
        elif piece[-1].isalnum() or piece in _SIGNS or unicodedata.category(piece[0])[0] == "M":
            pieces.append((normalise(piece), start, found.end()))
    return pieces
