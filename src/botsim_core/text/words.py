"""Comparing what bots and users write."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Any

# Scripts that put no spaces between words, or glue particles to them.
UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# A letter or digit of any other script. The vowel signs of India's scripts are none to `\w`.
LETTER = rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0970-\u0dff])"
_FOLDED = str.maketrans(
    # Turkish has a dotless i, and Arabic its own marks for figures.
    "\u2018\u2019\u201c\u201d\u0131\u066a\u066b\u066c",
    "''\"\"i%.,",
    # These only steer the direction of writing, or where a line may break.
    "\u00ad\u061c\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff",
)
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_WORD = r"(?:(?<!{first})-(?=\d))?{first}{next}*(?:(?:'|(?<=\d)[.,:](?=\d)){first}{next}*)*"
_ASCII_WORD = re.compile(_WORD.format(first=r"\w", next=r"\w"))
# Hebrew and Arabic are mostly written without their vowels. The rest only shape a letter or emoji.
_OPTIONAL = re.compile("[\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u0652\u200d\ufe00-\ufe0f]")
_NAME_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_UNSPACED = re.compile(f"[{UNSPACED}]")
# Greek asks with a semicolon.
QUESTION_MARK = "[?\uff1f\u061f\u037e]|(?<=[\u0386-\u03ce]);"
_CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
NAMED = 5


@lru_cache(maxsize=16384)
def normalise(text: str) -> str:
    """Fold letter case, quotation marks, white space and the digits of other scripts."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_FOLDED).replace("\u0130", "i")
        text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)
        # A capital I with a dot keeps that dot when it is put in lower case.
        text = text.replace("i\u0307", "i")
    return " ".join(text.casefold().split())


@cache
def _word_of_any_script() -> Callable[[str], list[str]]:
    """Only `regex` knows combining marks. It is slower to load and to run."""
    import regex

    letter = r"\p{L}\p{N}_"
    word = _WORD.format(first=f"[{letter}]", next=rf"[{letter}\p{{Mn}}\p{{Mc}}]")
    return regex.compile(word).findall


@lru_cache(maxsize=16384)
def words(text: str) -> str:
    """Normalise and drop punctuation. A text with no word in it, such as an emoji, is kept."""
    plain = normalise(text)
    if plain.isascii():
        return " ".join(_ASCII_WORD.findall(plain)) or plain
    return " ".join(_word_of_any_script()(_OPTIONAL.sub("", plain))) or plain


def name_words(name: str) -> str:
    """Return a name such as `orderId` or `order_id` as words, in its own letter case."""
    return " ".join(_NAME_BREAK.sub(" ", name).split())


def is_unspaced(text: str) -> bool:
    """Tell whether `text` has letters of a script in which no space ends a word."""
    return not text.isascii() and _UNSPACED.search(text) is not None


def has_words(text: str, part: str) -> bool:
    """Tell whether the `words` of `part` stand in `text`, as whole words where spaces tell that."""
    text, part = words(text), words(part)
    if f" {part} " in f" {text} ":
        return True
    return is_unspaced(text) and wordings_pattern([part]).search(text) is not None


def has_question_mark(text: str) -> bool:
    """Tell whether `text` has the question mark of any script."""
    return "?" in text or (not text.isascii() and re.search(QUESTION_MARK, text) is not None)


@lru_cache(maxsize=16384)
def signs(text: str) -> frozenset[str]:
    """Return the currency and per cent signs, which `words` drops though they carry meaning."""
    return frozenset(c for c in normalise(text) if c == "%" or unicodedata.category(c) == "Sc")


def wordings_pattern(wordings: list[str]) -> re.Pattern[str]:
    """Compile a search for any of `wordings` as whole words, longest first, in any case."""
    ordered = sorted({w.strip() for w in wordings if w.strip()}, key=lambda w: (-len(w), w))
    choices = "|".join(r"\s+".join(map(re.escape, w.split())) for w in ordered) or "(?!)"
    before, after = f"(?<!{LETTER})", f"(?!{LETTER})"
    if is_unspaced(choices):
        before, after = f"(?:{before}|(?=[{UNSPACED}]))", f"(?:{after}|(?<=[{UNSPACED}]))"
    return re.compile(f"{before}(?:{choices}){after}", re.IGNORECASE)


def show(value: Any) -> str:
    """Write a slot's value as bots do."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def plural(noun: str) -> str:
    """Return the plural of a regular noun."""
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def capital(text: str) -> str:
    """Begin a sentence with `text`, and leave the names in it as they are."""
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    """Write a number with a regular noun, as in "1 error" or "2 errors"."""
    return f"{count} {noun if count == 1 else plural(noun)}"


def printable(text: str) -> str:
    """Spell out control characters, so that a terminal or a file format cannot act on them."""
    return text if text.isprintable() else _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def readable(path: str) -> str:
    """Dialogflow names a file in another script by the percent codes of its bytes."""

    def decoded(codes: re.Match[str]) -> str:
        try:
            return printable(bytes.fromhex(codes[0].replace("%", "")).decode())
        except UnicodeDecodeError:
            return codes[0]

    return re.sub(r"(?:%[89a-fA-F][0-9a-fA-F])+", decoded, path)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def quote(text: str, limit: int = 160) -> str:
    """Quote a text on one line, for a message to the user."""
    return f'"{shorten(" ".join(text.split()), limit)}"'


def some(names: Iterable[str], joint: str = ", ") -> str:
    """List the first five different items, and count the others."""
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - NAMED} more" if len(distinct) > NAMED else ""
    return joint.join(distinct[:NAMED]) + more


def listing(texts: Iterable[str]) -> str:
    """Quote the first few texts, and count the others."""
    return some(map(quote, texts))
