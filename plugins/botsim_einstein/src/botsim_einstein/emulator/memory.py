"""A conversation's variables: how they are set, tested and merged into messages."""

import operator
import re
from collections.abc import Callable
from typing import Any

from botsim_core.emulation import as_text, fill_placeholders
from botsim_einstein.export import Export
from botsim_einstein.metadata import Tag

_FIELD = r"\{!([^{}]*)\}"
_NUMBER = re.compile(r"(?:[A-Z]{3} )?(-?[0-9]+(?:\.[0-9]+)?)")
_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "GreaterThan": operator.gt,
    "GreaterThanOrEqualTo": operator.ge,
    "LessThan": operator.lt,
    "LessThanOrEqualTo": operator.le,
}


def _comparable(value: Any) -> float | str:
    number = _NUMBER.fullmatch(as_text(value))
    return float(number[1]) if number else as_text(value).casefold()


def _field_of(record: Any, path: list[str]) -> Any:
    for name in path:
        fields = record if isinstance(record, dict) else {}
        record = next((v for key, v in fields.items() if key.lower() == name.lower()), None)
    return record


def declared_names(export: Export) -> dict[str, str]:
    """Return the name under which each variable is kept, by each way to write it in lower case."""
    bot, names = export.bot.tag, {}
    for kind in ("contextVariables", "pageContextVariables"):
        for name in bot.words(f"{kind}/developerName"):
            names[name.lower()] = names[f"$context.{name.lower()}"] = f"$Context.{name}"
    own = export.version.tag.words("conversationVariables/developerName")
    return names | {name.lower(): name for name in own}


class Memory:
    """Holds only variables that have a value."""

    def __init__(self, names: dict[str, str]) -> None:
        self._names = names
        self.values: dict[str, Any] = {}
        self.last_input: str | None = None

    def key(self, name: str, kind: str = "") -> str:
        name = f"$Context.{name}" if kind.endswith("ContextVariable") else name
        return self._names.get(name.lower(), name)

    def get(self, name: str, kind: str = "") -> Any:
        if name.lower() == "_lastcustomerinput":
            return self.last_input
        return self.values.get(self.key(name, kind))

    def set(self, name: str, value: Any, kind: str = "") -> None:
        if value is None:
            self.values.pop(self.key(name, kind), None)
        else:
            self.values[self.key(name, kind)] = value

    def merge(self, text: str) -> str:
        """Fill in the merge fields. One that has no value, or is a formula, leaves nothing."""

        def value(field: str) -> Any:
            name, *path = field.split(".")
            if name.startswith("$") and "context" in name.lower() and path:
                return _field_of(self.get(path[0], "ContextVariable"), path[1:])
            return _field_of(self.get(name), path)

        return fill_placeholders(text, value, _FIELD, missing="")

    def holds(self, rule: Tag) -> bool:
        results = [self._test(test) for test in rule.each("botStepConditions")]
        either = rule.word("conditionLogicType").lower() == "or"
        return any(results) if either and results else all(results)

    def _test(self, test: Tag) -> bool:
        kind = test.word("operatorType")
        left = self.get(test.word("leftOperandName"), test.word("leftOperandType"))
        if kind in ("IsSet", "IsNotSet"):
            return (left is not None) == (kind == "IsSet")
        right = self.merge(test.word("rightOperandValue")) or None
        if other := test.word("rightOperandName"):
            right = self.get(other, test.word("rightOperandType"))
        if kind in ("Equals", "Equal", "NotEquals"):
            return (_comparable(left) == _comparable(right)) != (kind == "NotEquals")
        if left is None or right is None:
            return False
        if kind == "Contains":
            return as_text(right).casefold() in as_text(left).casefold()
        one, two = _comparable(left), _comparable(right)
        return kind in _ORDERINGS and type(one) is type(two) and _ORDERINGS[kind](one, two)
