"""How Dialogflow prints and compares parameter values."""

import json
import operator
from typing import Any

from botsim_core.emulation import as_number

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class SystemValue(dict[str, Any]):
    """An object that a stand-in made for a system entity. Dialogflow's may have more members."""


def tidy(number: float) -> int | float:
    return int(number) if float(number).is_integer() else round(number, 9)


def to_text(value: Any) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case list():
            return ", ".join(map(to_text, value))
        case float() if value.is_integer():
            return str(int(value))
        case dict():
            return _object_text(value)
    return json.dumps(value)


def _object_text(value: dict[str, Any]) -> str:
    def fields(separator: str, *keys: str) -> str:
        present = all(isinstance(value.get(key), int | float) for key in keys)
        return separator.join(to_text(value[key]).zfill(2) for key in keys) if present else ""

    day, clock = fields("-", "year", "month", "day"), fields(":", "hours", "minutes", "seconds")
    if day or clock:
        return f"{day} {clock}".strip()
    match value:
        case {"amount": amount, "currency": unit} | {"amount": amount, "unit": unit}:
            return f"{to_text(amount)} {to_text(unit)}"
        case {"startDate": start, "endDate": end} | {"startTime": start, "endTime": end}:
            return f"{to_text(start)}/{to_text(end)}"
        case {"original": original}:
            return to_text(value.get("name", original))
    return json.dumps(value, ensure_ascii=False)


def is_true(value: Any) -> bool:
    return value is True or (isinstance(value, str) and value.lower() == "true")


def compare(sign: str, left: Any, right: Any) -> bool:
    """Where Google's behaviour is not known, the comparison means what its author evidently did.

    So equality ignores letter case, "null" is no value, and figures in text compare as numbers.
    """
    if sign == "!=":
        return not compare("=", left, right)
    if left is None or right is None:
        return sign == "=" and (left is right or right == "null")
    if sign == ":" and isinstance(left, list):
        return any(compare("=", item, right) for item in left)
    if sign == ":" and isinstance(left, str):
        return to_text(right).casefold() in left.casefold()
    if isinstance(left, list) and len(left) == 1 and not isinstance(right, list):
        left = left[0]
    one: Any = as_number(left)
    other: Any = as_number(right)
    if one is None or other is None:
        if sign in _ORDERINGS and not isinstance(left, str | dict):
            return False
        one, other = to_text(left).casefold(), to_text(right).casefold()
    return bool(_ORDERINGS.get(sign, operator.eq)(one, other))
