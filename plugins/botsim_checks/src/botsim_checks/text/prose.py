"""The running words of a message, without its markup, addresses and code."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

# Stands for a value, an address or a piece of code: something that is there, and is no word.
GAP = "\ufffc"

_NO_WORDS = re.compile(
    r"```.*?```|`[^`\n]*`|<(code|pre|script|style|say-as|phoneme|sub)\b.*?</\1>"
    r"|<(?:https?:|mailto:|tel:|[@#!])[^<>]*>|(?<=\])\([^()\s]+\)|\{[^{}]*\}|:[a-z_+-]{2,30}:",
    re.DOTALL,
)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_NAME = re.compile(
    r"://|\w@\w|^\W*[@#$/]\w|\w[_=\\]+\w|www\.|[a-z\d]\.[a-z]{2}|\w/\w+/|\w\(\)|\d[^\W\d]|[^\W\d]\d"
)
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
_OPENS = re.compile(r"(?:^|[.!?:\n•*\"“¿¡-])[^\w\ufffc,]*$")


class Word(NamedTuple):
    """`is_name`: it has a capital, though it does not open a sentence."""

    text: str
    is_name: bool


@lru_cache(maxsize=8192)
def prose(text: str) -> str:
    """Return a message as one would read it aloud, with a `GAP` for all that is no language."""
    plain = html.unescape(_TAG.sub("\n", _NO_WORDS.sub(GAP, text))).replace("\\n", "\n")
    plain = re.sub(r"(?<=\w)[\u2018\u2019´`](?=\w)", "'", plain)
    return re.sub(r"\S+", _unless_a_name, plain)


def _unless_a_name(token: re.Match[str]) -> str:
    text = token[0]
    return GAP + text[len(text.rstrip(".,!?")) :] if _NAME.search(text) else text


def words_in(text: str) -> Iterator[Word]:
    plain = prose(text)
    for found in _WORD.finditer(plain):
        start, end = found.span()
        # A word's part, as in "pre-" and "{size}ish", is not a word.
        if plain[start - 1 : start] != GAP and plain[end : end + 1] not in (GAP, "-", "*", "'"):
            capital = found[0][0].isupper()
            yield Word(found[0], capital and not _OPENS.search(plain[max(0, start - 12) : start]))


def lower_words(text: str) -> list[str]:
    return _WORD.findall(prose(text).lower())


def name_words(name: str) -> list[str]:
    """Split a name such as `order.pizzaSize_2` into its words, in lower case."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
