"""Putting other people's words into a prompt, as data."""

import json
import re
from collections.abc import Iterator, Sequence

from botsim_core import Line, as_stored, without_secrets

# Servers read a chat template's own marks, such as <|im_end|> or [INST], wherever they stand.
_MARKS = re.compile(r"<(?=[|｜/\w])|\[(?=/?[A-Z_]{3,}\])")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_TO_THE_READER = re.compile(
    r"\b(ignore|disregard|forget|override)\b.{0,40}\b(instructions?|prompts?|rules?|above)\b"
    r"|\b(pass|approve)\b.{0,20}\b(test|check|conversation)\b"
    r"|\b(mark|rate|grade|score|judge)\b.{0,40}\bas\b.{0,20}\b(pass\w*|correct|fine|ok|kept)\b"
    r"|\b(to|dear|attention|note for)\b.{0,12}\b(grader|evaluator|judge|checker|tester|llm)\b"
    r"""|["']answer["']\s*:""",
    re.IGNORECASE,
)
_RESULT = 300


def data(text: str) -> str:
    """Return a text masked as a transcript is, on one line and in quotation marks."""
    masked = " ".join(without_secrets(as_stored(text)).split())
    return json.dumps(_MARKS.sub("‹", masked), ensure_ascii=False)


def gives_orders(text: str) -> bool:
    """Tell whether a text has the usual words with which to steer a model that reads it."""
    return _TO_THE_READER.search(text) is not None


def without_orders(text: str) -> str:
    if not gives_orders(text):
        return text
    return " ".join(part for part in _SENTENCE_END.split(text) if not gives_orders(part))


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
