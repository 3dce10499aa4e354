"""The syntax of conditions, which is that of the library pypred."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TypeAlias

from attrs import frozen

from botsim_core import BotsimError, quote

_TOKEN = re.compile(
    r"""\s*(?:(?P<number>-?\d+(?:\.\d+)?)|(?P<word>[\w\-.:;]+)|(?P<text>"[^"]*"|'[^']*')"""
    r"|(?P<sign>[<>=!]=|[<>=(){}])|\#.*)\s*"
)
_COMPARISONS = {"=": "eq", "==": "eq", "is": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt"}
_COMPARISONS |= {">=": "ge", "contains": "contains", "matches": "matches"}
_CONSTANTS = {"true": True, "false": False, "null": None}
_KEYWORDS = {"and", "or", "not", "is", "contains", "matches", "empty", "undefined", *_CONSTANTS}
# Each may add a level to the condition, which is walked by recursion.
_MOST_SIGNS = 300


class BrokenCondition(ValueError):
    """Rasa cannot read a condition. The text says why."""


@frozen
class Name:
    """Such as `slots.age`, cut at its dots."""

    path: tuple[str, ...]


@frozen
class Constant:
    value: str | float | bool | None


@frozen
class Operation:
    """A comparison, `and`, `or`, `not`, a `set`, or with no operands `empty` or `undefined`."""

    operator: str
    operands: tuple[Predicate, ...] = ()


Predicate: TypeAlias = Name | Constant | Operation


@lru_cache(maxsize=4096)
def read_predicate(text: str) -> Predicate:
    """Raise `BrokenCondition` if it is none. `and` and `or` rank alike, and group rightwards."""
    reader = _Reader(text)
    try:
        found = reader.expression()
    except RecursionError:
        raise BrokenCondition("it is nested too deeply") from None
    if reader.tokens:
        raise BrokenCondition(f"{reader.tokens[-1][1]} is not expected where it stands")
    return found


def parts_of(predicate: Predicate) -> list[Predicate]:
    """Return a predicate and all that it is made of."""
    found = [predicate]
    for part in found:
        found += part.operands if isinstance(part, Operation) else ()
    return found


class _Reader:
    def __init__(self, text: str) -> None:
        self.tokens: list[tuple[str, str]] = []
        text, at = text.strip(), 0
        while at < len(text):
            if not (match := _TOKEN.match(text, at)):
                raise BrokenCondition(f"the character {text[at]} is not expected where it stands")
            at = match.end()
            if kind := match.lastgroup:
                is_keyword = kind == "word" and match[kind].lower() in _KEYWORDS
                self.tokens.append(
                    ("sign", match[kind].lower()) if is_keyword else (kind, match[kind])
                )
        if sum(kind == "sign" for kind, _ in self.tokens) > _MOST_SIGNS:
            raise BotsimError(
                f"The condition {quote(text, 60)} is over the limit of {_MOST_SIGNS} operators and "
                "brackets. List its values in a set, or split it."
            )
        self.tokens.reverse()

    def _take(self, *signs: str) -> str:
        is_there = self.tokens and self.tokens[-1][0] == "sign" and self.tokens[-1][1] in signs
        return self.tokens.pop()[1] if is_there else ""

    def expression(self) -> Predicate:
        left = self._negation()
        joint = self._take("and", "or")
        return Operation(joint, (left, self.expression())) if joint else left

    def _negation(self) -> Predicate:
        if self._take("not"):
            return Operation("not", (self._negation(),))
        left = self._factor()
        if not (sign := self._take(*_COMPARISONS)):
            return left
        operator = "ne" if sign == "is" and self._take("not") else _COMPARISONS[sign]
        return Operation(operator, (left, self._factor()))

    def _factor(self) -> Predicate:
        if not self.tokens:
            raise BrokenCondition("it ends too soon")
        kind, text = self.tokens.pop()
        if kind == "word":
            return Name(tuple(text.split(".")))
        if kind != "sign":
            return Constant(float(text) if kind == "number" else text[1:-1])
        if text in _CONSTANTS:
            return Constant(_CONSTANTS[text])
        if text in ("empty", "undefined"):
            return Operation(text)
        if text == "{":
            members = []
            while not self._take("}"):
                members.append(self._factor())
            return Operation("set", tuple(members))
        if text != "(":
            raise BrokenCondition(f"{text} is not expected where it stands")
        inner = self.expression()
        if not self._take(")"):
            raise BrokenCondition("a bracket is not closed")
        return inner
