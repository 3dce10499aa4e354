"""Comparing what bots and users write."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

NUMBER_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen twenty""".split()
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_WORD = re.compile(r"(?:(?<!\w)-(?=\d))?\w+(?:(?:'|(?<=\d)[.,:](?=\d))\w+)*")
# Scripts that put no spaces between words, or glue particles to them.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_LETTER = rf"[^\W{_UNSPACED}]"
_NAMED = 5


@lru_cache(maxsize=16384)
def normalise(text: str) -> str:
    """Fold letter case, quotation marks and white space."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_QUOTES).casefold().split())


@lru_cache(maxsize=16384)
def words(text: str) -> str:
    """Normalise and drop punctuation. A text with no word in it, such as an emoji, is kept."""
    plain = normalise(text)
    return " ".join(_WORD.findall(plain)) or plain


@lru_cache(maxsize=16384)
def signs(text: str) -> frozenset[str]:
    """Return the currency and per cent signs, which `words` drops though they carry meaning."""
    return frozenset(c for c in normalise(text) if c == "%" or unicodedata.category(c) == "Sc")


def wordings_pattern(wordings: list[str]) -> re.Pattern[str]:
    """Compile a search for any of `wordings` as whole words, longest first, in any case."""
    ordered = sorted({w.strip() for w in wordings if w.strip()}, key=lambda w: (-len(w), w))
    choices = "|".join(r"\s+".join(map(re.escape, w.split())) for w in ordered) or "(?!)"
    return re.compile(f"(?<!{_LETTER})(?:{choices})(?!{_LETTER})", re.IGNORECASE)


def show(value: Any) -> str:
    """Write a slot's value as bots do."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def counted(count: int, noun: str) -> str:
    """Write a number with a regular noun, as in "1 error" or "2 errors"."""
    return f"{count} {noun}{'s' * (count != 1)}"


def printable(text: str) -> str:
    """Spell out control characters, so that a terminal or a file format cannot act on them."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def quote(text: str, limit: int = 160) -> str:
    """Quote a text on one line, for a message to the user."""
    return f'"{shorten(" ".join(text.split()), limit)}"'


def some(names: Iterable[str], joint: str = ", ") -> str:
    """Name the first few, each once, and count the others."""
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - _NAMED} more" if len(distinct) > _NAMED else ""
    return joint.join(distinct[:_NAMED]) + more


def listing(texts: Iterable[str]) -> str:
    """Quote the first few texts, and count the others."""
    return some(map(quote, texts))
