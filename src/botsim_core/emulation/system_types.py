"""A finder for each system type."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from botsim_core.emulation import moments, names, quantities
from botsim_core.emulation.found import Found, longest, scan, whole_message

_YES = "yes|yeah|yep|yup|sure|ok|okay|true|correct|of course|sí|oui|ja|sim"
_NO = "no|nope|nah|false|incorrect|not (?:really|correct|true|ok|okay|now)|non|nein|não"
_STREET = (
    "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|way|court|ct|place|square|parkway"
)


def _written(pattern: str) -> Callable[[str], Iterable[Found]]:
    """Make a finder of values that are stored as the user wrote them."""
    return lambda text: scan(pattern, text, lambda match: match[0])


def _booleans(text: str) -> Iterable[Found]:
    return scan(
        rf"({_NO}|^아니\w*|^いいえ|^不)|{_YES}|^(?:네|예|はい|是)", text, lambda m: not m[1]
    )


def _phones(text: str) -> Iterable[Found]:
    def read(match: re.Match[str]) -> str | None:
        return match[0] if 7 <= sum(map(str.isdigit, match[0])) <= 15 else None

    return scan(r"\+?\(?\d(?:[ ().-]{0,2}\d)+", text, read)


_FINDERS: dict[str, Callable[[str], Iterable[Found]]] = {
    "text": whole_message,
    "boolean": _booleans,
    "number": quantities.numbers,
    "integer": quantities.integers,
    "ordinal": quantities.ordinals,
    "money": quantities.amounts,
    "percent": quantities.percentages,
    "digits": _written(r"\d+"),
    "phone": _phones,
    "zip": _written(r"\d{5}(?:-\d{4})?|[a-z]\d[a-z] ?\d[a-z]\d|[a-z]{1,2}\d[a-z\d]? \d[a-z]{2}"),
    "email": _written(r"[\w.%+'-]{1,64}@[a-z\d-]+(?:\.[a-z\d-]+)+"),
    "url": _written(r"(?<![@.])(?:https?://)?(?:[a-z\d-]+\.)+[a-z]{2,}(?![@.]\w)(?:[:/]\S*[\w/])?"),
    "address": _written(rf"\d+ (?:[\w.']+ ){{1,4}}(?:{_STREET})\b(?:,(?-i:(?: [A-Z\d]\w*)+))*"),
    "airport": _written("(?-i:[A-Z]{3})"),
    "date": moments.dates,
    "time": moments.times,
    "datetime": moments.datetimes,
    "date_range": lambda text: moments.ranges(text, moments.dates(text)),
    "time_range": lambda text: moments.ranges(text, moments.times(text)),
    "duration": moments.durations,
    **{kind: partial(names.listed, kind) for kind in ("color", "language")},
    **{kind: partial(names.places, kind) for kind in ("city", "state", "country")},
    **{kind: partial(names.people, kind) for kind in ("person", "first_name", "last_name")},
}


def find_system(kind: str, text: str, language: str) -> list[Found]:
    """Return the values of a system type. English forms are understood in every language."""
    found = longest(_FINDERS[kind](text)) if kind in _FINDERS else []
    if not found and language != "en" and kind in ("date", "time", "datetime"):
        return moments.foreign_moments(kind, text, language)
    return found
