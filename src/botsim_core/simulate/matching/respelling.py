"""Other ways in which a message may rightly write the user's own value."""

import re
from decimal import Decimal

from botsim_core.api.language import Language
from botsim_core.design.operators import as_number
from botsim_core.simulate.matching.other_values import MASKED
from botsim_core.text.crashes import tells_of_crash
from botsim_core.text.english import ENGLISH
from botsim_core.text.english.wording import NUMBER_WORDS
from botsim_core.text.phrasing import is_negative
from botsim_core.text.words import LETTER, UNSPACED, normalise, words

_SPELT = {str(number): word for number, word in enumerate(NUMBER_WORDS)}
_NOT_A_DIGIT = re.compile(r"[^\d.-]")
_LETTERS = re.compile(rf"(?:(?!\d){LETTER}|[{UNSPACED}])+")
_NUMERO = re.compile(r"\bno\. ?(?=\d)", re.IGNORECASE)
# As many as in "US dollars".
_UNIT_WORDS = 2
# How many digits of a code are shown after words such as "ending in".
_LAST_DIGITS = range(2, 5)
# A little over half a cent.
_ROUNDING = Decimal("0.006")


def is_same_figure(due: str, given: str, language: Language) -> bool:
    """Tell whether `given` is the number `due`, in any format and with at most a unit."""
    read = language.readers.get("number")
    numbers = read(given) if read and as_number(due) is not None else ()
    plain = [f"{given[: n.start]}{n.value}{given[n.end :]}" for n in numbers]
    return any(_is_same_figure(due, spelt, language) for spelt in plain or [given])


def _is_same_figure(due: str, given: str, language: Language) -> bool:
    figure = _NOT_A_DIGIT.sub("", _NUMERO.sub("", given))
    if as_number(due) is None or as_number(figure) is None:
        return False
    # A float would take two long codes for one.
    equal = abs(Decimal(due) - Decimal(figure)) < _ROUNDING
    bare = equal and len(_LETTERS.findall(given)) <= _UNIT_WORDS
    return bare and not denies(due, given, language)


def may_be_spelt_out(due: str, given: str, language: Language) -> bool:
    """Tell whether `given` may be the number `due` in words that the language cannot read."""
    if language.is_english or as_number(due) is None or any(map(str.isdigit, given)):
        return False
    read = language.readers.get("number")
    return read is None or not list(read(given))


def denies(value: str, given: str, language: Language) -> bool:
    """Tell whether the words in a value's place add a negation or a failure to it."""
    given = _NUMERO.sub("", given)
    tests = (is_negative, tells_of_crash)
    return any(tells(given, language) and not tells(value, language) for tells in tests)


def is_respelt(due: str, given: str, language: Language = ENGLISH) -> bool:
    """Tell whether `given` is `due` as a word, grouped differently, or partly masked."""
    due, given = normalise(due), normalise(given)
    # The marks in an email address are part of it.
    if words(given) == _SPELT.get(due) or ("@" not in due and _ungrouped(given) == _ungrouped(due)):
        return True
    if not language.is_english and _is_its_end(due, given):
        return True
    shown = MASKED.split(given)
    return len(shown) == 2 and any(shown) and due.startswith(shown[0]) and due.endswith(shown[1])


def _is_its_end(due: str, given: str) -> bool:
    """Words that stand with the last digits of a code are taken to say that it ends so."""
    shown = "".join(filter(str.isdecimal, given))
    is_part = len(shown) in _LAST_DIGITS and len(shown) + 1 < len(due.lstrip("0"))
    return is_part and due.isdecimal() and due.endswith(shown) and any(map(str.isalpha, given))


def _ungrouped(text: str) -> str:
    return words(text).replace(" ", "")
