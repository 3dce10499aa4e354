"""What the operators of an `Expr` mean on known values."""

import datetime
import math
import operator
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from botsim_core.api.design import Expr, Term
from botsim_core.text.patterns import find_pattern
from botsim_core.text.words import show

# The conditions of a route that asks for nothing in particular.
UNCONDITIONAL = (True, Expr("answered"))
ORDERINGS: dict[str, Callable[[float, float], bool]] = {
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}
COMPARISONS = frozenset({"eq", "ne", "contains", "matches", "in_entity", *ORDERINGS})
MIRRORED = {"eq": "eq", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
# How the left side may stand to the right where each comparison holds.
RELATIONS = {"lt": "<", "le": "<=", "eq": "=", "ne": "<>", "ge": ">=", "gt": ">"}
_SCALARS = (int, float, str)
_SIGNS = {"eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


class Parts(dict[str, float]):
    """A date, a time or a sum, as the planner reckons with it. It may have other parts too."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self.items()))


def as_number(value: Any) -> float | None:
    """Return the finite number that a value is or spells, or None. A boolean is no number."""
    return _finite(value) if isinstance(value, _SCALARS) and type(value) is not bool else None


@lru_cache(maxsize=4096)
def _finite(value: float | str) -> float | None:
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def whole(number: float) -> int | float:
    return int(number) if float(number).is_integer() else round(number, 9)


def compare(op: str, left: Any, right: Any) -> bool | None:
    """Compare two known values. None means that platforms disagree, so either result is right."""
    if left is None or right is None:
        return op == "eq" and left is right
    if isinstance(left, Parts) or isinstance(right, Parts):
        return _compare_parts(op, left, right)
    if op == "matches":
        return find_pattern(str(right), show(left)) is not None
    if op == "contains":
        if isinstance(left, list):
            return any(compare("eq", item, right) for item in left)
        return _unless_case(operator.contains, show(left), show(right))
    a, b = as_number(left), as_number(right)
    if op in ORDERINGS:
        return None if a is None or b is None else ORDERINGS[op](a, b)
    if a is not None and b is not None:
        return a == b
    return _unless_case(operator.eq, show(left), show(right))


def _compare_parts(op: str, left: Any, right: Any) -> bool | None:
    both = isinstance(left, Parts) and isinstance(right, Parts)
    if op == "eq":
        return both and bool(left == right)
    shared = [part for part in left if part in right] if both and op in ORDERINGS else []
    order: Any = ORDERINGS.get(op)
    return order([left[p] for p in shared], [right[p] for p in shared]) if shared else None


def _now() -> Parts:
    today = datetime.date.today()
    return Parts(year=today.year, month=today.month, day=today.day)


def _unless_case(test: Callable[[str, str], bool], left: str, right: str) -> bool | None:
    if test(left, right):
        return True
    return None if test(left.casefold(), right.casefold()) else False


def _member(value: Any, key: Any) -> Any:
    if isinstance(value, list):
        return value[int(key)] if 0 <= int(key) < len(value) else None
    if isinstance(value, Parts) and key not in value:
        raise ValueError("the platform may know more of it")
    return None if value is None else value.get(key)


def _scalar(value: Any) -> str:
    if isinstance(value, list | dict):
        raise TypeError("each platform writes lists and objects in its own way")
    return show(value)


def _interpolate(*values: Any) -> str:
    if None in values:
        raise TypeError("each platform writes a missing value in its own way")
    return "".join(map(_scalar, values))


# A function that raises on its arguments gives an unknown value.
FUNCTIONS: dict[str, Any] = {
    "add": lambda *values: whole(sum(map(float, values))),
    "subtract": lambda a, b: whole(float(a) - float(b)),
    "multiply": lambda *values: whole(math.prod(map(float, values))),
    "concat": lambda *values: "".join(map(_scalar, values)),
    "interpolate": _interpolate,
    "join": lambda separator, values: separator.join(map(_scalar, values)),
    "split": lambda text, separator: text.split(separator),
    "replace": lambda text, old, new: text.replace(old, new),
    "length": len,
    "lower": str.lower,
    "upper": str.upper,
    "number": lambda value: whole(float(value)),
    "list": lambda *values: list(values),
    "append": lambda values, *more: [*(values or []), *more],
    "remove": lambda values, *gone: [value for value in values if value not in gone],
    "object": lambda *pairs: dict(zip(pairs[::2], pairs[1::2], strict=True)),
    "member": _member,
    "today": _now,
}
# Every operator that has a meaning. Any other is opaque.
OPERATORS = frozenset(
    {*"slot said and or not if answered just_filled user_text".split(), *COMPARISONS, *FUNCTIONS}
)


def subterms(term: Term) -> Iterator[Expr]:
    """Yield every expression in `term`, outermost first."""
    if isinstance(term, Expr):
        yield term
        for arg in term.args:
            yield from subterms(arg)


def is_opaque(term: Term) -> bool:
    return any(expression.op not in OPERATORS for expression in subterms(term))


def slot_of(term: Term) -> str | None:
    """Return the slot that a term is, if it is nothing more."""
    return str(term.args[0]) if isinstance(term, Expr) and term.op == "slot" and term.args else None


def slots_read(term: Term) -> set[str]:
    """Return the slots that a condition or a value reads."""
    return {str(e.args[0]) for e in subterms(term) if e.op in ("slot", "said") and e.args}


def describe(term: Term) -> str:
    """Write a term for a person to read."""
    if not isinstance(term, Expr):
        return f'"{term}"' if isinstance(term, str) else show(term) or "null"
    if term.op in ("slot", "opaque", "likely") and term.args:
        return str(term.args[0])
    parts = [describe(arg) for arg in term.args]
    if term.op in _SIGNS:
        return f" {_SIGNS[term.op]} ".join(parts)
    if term.op in ("and", "or"):
        return f"({f' {term.op} '.join(parts)})"
    return f"{term.op}({', '.join(parts)})"
