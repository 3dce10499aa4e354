"""Other ways in which a message may rightly write the user's own value."""

import re
from decimal import Decimal

from botsim_core.design.operators import as_number
from botsim_core.simulate.matching.other_values import MASKED
from botsim_core.text.crashes import tells_of_crash
from botsim_core.text.phrasing import is_negative
from botsim_core.text.words import NUMBER_WORDS, normalise, words

_SPELT = {str(number): word for number, word in enumerate(NUMBER_WORDS)}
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
    shown = MASKED.split(given)
    return len(shown) == 2 and any(shown) and due.startswith(shown[0]) and due.endswith(shown[1])


def _ungrouped(text: str) -> str:
    return words(text).replace(" ", "")
