"""A conversation's slots: filling them, citing them and testing them."""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from botsim_core import find_pattern
from botsim_core.emulation import as_text
from botsim_flowbot.markup import Citation, split_citations
from botsim_flowbot.records import Route

_ORDERINGS = {
    "greater_than": operator.gt,
    "at_least": operator.ge,
    "less_than": operator.lt,
    "at_most": operator.le,
}


class Filled(NamedTuple):
    """A slot's normalised value, and the user's words for it if it came from the user."""

    value: Any
    words: str = ""


def spell(value: Any) -> str:
    return str(value) if isinstance(value, list) else as_text(value)


def _number(value: Any) -> float:
    """Return NaN, which no comparison accepts, for what is not a number."""
    try:
        number = float(spell(value))
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan


class Memory(dict[str, Filled]):
    """The slots that have a value."""

    def put(self, slot: str, filled: Filled) -> None:
        if filled.value is None:
            self.pop(slot, None)
        else:
            self[slot] = filled

    def cite(self, citation: Citation) -> Filled:
        filled = self.get(citation.slot, Filled(None))
        return Filled(filled.words, filled.words) if citation.verbatim and filled.words else filled

    def message(self, text: str) -> str:
        """Fill in a message. The citation of an empty slot stays, as the user would see it."""
        return "".join(
            spell(self.cite(part).value)
            if isinstance(part, Citation) and part.slot in self
            else str(part)
            for part in split_citations(text)
        )

    def splice(self, text: str, encode: Callable[[str], str] = str) -> str:
        """Fill in a value or an address, where an empty slot gives nothing."""
        return "".join(
            part if isinstance(part, str) else encode(spell(self.cite(part).value))
            for part in split_citations(text)
        )

    def evaluate(self, value: Any) -> Filled:
        if not isinstance(value, str):
            return Filled(value)
        match split_citations(value):
            case []:
                return Filled(None)
            case [Citation() as only]:
                return self.cite(only)
        return Filled(self.splice(value))

    def passes(self, route: Route, belongs: Callable[[str, str], bool]) -> bool:
        """Run a route's test. `belongs(entity, text)` tells whether a text is one of its values."""
        if route.test in ("empty", "filled") or route.slot not in self:
            return route.test == ("filled" if route.slot in self else "empty")
        text = spell(self[route.slot].value)
        if route.test.endswith("in_entity"):
            result = belongs(str(route.value), text)
        elif route.test.endswith("matches"):
            result = find_pattern(str(route.value), text) is not None
        elif (other := self.evaluate(route.value).value) is None:
            result = False
        elif route.test in _ORDERINGS:
            result = _ORDERINGS[route.test](_number(text), _number(other))
        elif route.test.endswith("equals"):
            result = _number(text) == _number(other) or text.casefold() == spell(other).casefold()
        else:
            result = spell(other).casefold() in text.casefold()
        return result != route.test.startswith(("not_", "excludes"))
