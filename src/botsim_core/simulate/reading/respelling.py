"""Other ways in which a message may rightly write the user's own value."""

import re
from decimal import Decimal

from botsim_core.design.operators import as_number
from botsim_core.design.text import NUMBER_WORDS, normalise, words
from botsim_core.simulate.reading.phrasing import is_negative, tells_of_crash

_SPELT = {str(number): word for number, word in enumerate(NUMBER_WORDS)}
_MASK = re.compile(r"[*\u2022]{2,}(?:[ -][*\u2022]+)*[ -]?")
_NAMES = ("person", "first_name", "last_name")
_FIGURE = re.compile(r"[0-9]+")
_DAY = re.compile(r"[A-Z][a-z]+ ([1-9][0-9]?), [0-9]{4}")
_HOUR = re.compile(r"([1-9][0-9]?):[0-9]{2} [ap]m")
# A timestamp may be in another time zone, or run its parts together.
_STAMP = re.compile(r"[0-9]t[0-9]|[0-9]{5}|utc|gmt")
_NOT_A_DIGIT = re.compile(r"[^\d.-]")
_LETTERS = re.compile(r"[^\W\d]+")
_NUMERO = re.compile(r"\bno\. ?(?=\d)", re.IGNORECASE)
# As many as in "US dollars".
_UNIT_WORDS = 2
# A little over half a cent.
_ROUNDING = Decimal("0.006")


def is_same_figure(due: str, given: str) -> bool:
    """Tell whether `given` is the number `due`, in any format and with at most a unit."""
    figure = _NOT_A_DIGIT.sub("", _NUMERO.sub("", given))
    if as_number(due) is None or as_number(figure) is None:
        return False
    # A float would take two long codes for one.
    equal = abs(Decimal(due) - Decimal(figure)) < _ROUNDING
    return equal and len(_LETTERS.findall(given)) <= _UNIT_WORDS and not denies(due, given)


def denies(value: str, given: str) -> bool:
    """Tell whether the words in a value's place add a negation or a failure to it."""
    given = _NUMERO.sub("", given)
    return any(tells(given) and not tells(value) for tells in (is_negative, tells_of_crash))


def is_respelt(due: str, given: str) -> bool:
    """Tell whether `given` is `due` as a word, in other groups, or masked in part."""
    due, given = normalise(due), normalise(given)
    # The marks in an email address are part of it.
    if words(given) == _SPELT.get(due) or ("@" not in due and _ungrouped(given) == _ungrouped(due)):
        return True
    shown = _MASK.split(given)
    return len(shown) == 2 and any(shown) and due.startswith(shown[0]) and due.endswith(shown[1])


def _ungrouped(text: str) -> str:
    return words(text).replace(" ", "")


def is_lost(system: str, said: str, given: str, text: str) -> bool:
    """Tell whether a message lacks what every usual way of writing the user's value would keep.

    `given` stands in the value's place. Where it ends is not sure, so all of `text` is searched.
    """
    if system in _NAMES:
        return set(words(said).split()).isdisjoint(words(text).replace("'s", "").split())
    own, figures = _FIGURE.findall(said), {figure.lstrip("0") for figure in _FIGURE.findall(text)}
    stamped = system in ("date", "time") and _STAMP.search(given)
    if not own or not _FIGURE.search(given) or stamped:
        return False
    digits = "".join(_FIGURE.findall(text))
    if system == "phone":
        return "".join(own)[-4:] not in digits and not _MASK.search(given)
    if system == "money" and len(own) == 1:
        return own[0] not in digits
    if system == "date" and (day := _DAY.fullmatch(said)):
        return day[1] not in figures
    if system == "time" and (hour := _HOUR.fullmatch(said)):
        return figures.isdisjoint((hour[1], str((int(hour[1]) + 12) % 24).lstrip("0")))
    return False
