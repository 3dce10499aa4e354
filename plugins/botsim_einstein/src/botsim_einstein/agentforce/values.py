"""Whether a condition can hold, given the values that each variable can have."""

import operator
from collections.abc import Callable, Hashable, Iterator, Mapping
from enum import Enum
from itertools import islice, product
from typing import Any, TypeAlias

from botsim_core import Expr, Term, slots_read, subterms
from botsim_core.emulation import as_number

# Past this many tries, a condition counts as able to hold.
MAX_TRIES = 5000


class Unknown(Enum):
    ANY = "any"


ANY = Unknown.ANY
# The values that a variable can have. With `ANY` among them, it can have all.
Values: TypeAlias = Mapping[str, frozenset[Hashable]]

_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}


def typed(text: str, kind: str) -> str | bool | int | float:
    """Return a value that was written as text, as a variable of that type holds it."""
    if kind in ("boolean", "") and text.strip().lower() in ("true", "false"):
        return text.strip().lower() == "true"
    if kind == "number" and (number := as_number(text)) is not None:
        return int(number) if number.is_integer() else number
    return text


def as_data(term: Term) -> Any:
    """Return a literal, such as a variable's default, as plain data. Any other term gives None."""
    match term:
        case Expr("list", items):
            return [as_data(item) for item in items]
        case Expr("object", parts):
            return {str(k): as_data(v) for k, v in zip(parts[::2], parts[1::2], strict=False)}
    return None if isinstance(term, Expr) else term


def evaluate(term: Term, state: Mapping[str, Hashable]) -> Hashable:
    """Return a term's value, or `ANY`. A list or an object is a tuple, of which the size counts."""
    if not isinstance(term, Expr):
        return term
    if term.op == "slot":
        return state.get(str(term.args[0]), ANY)
    args = [evaluate(arg, state) for arg in term.args]
    match term.op, args:
        case ("and" | "or", _):
            settles = term.op == "or"
            if any(arg is not ANY and bool(arg) is settles for arg in args):
                return settles
            return ANY if ANY in args else not settles
        case ("list" | "object", _):
            return tuple(args)
        case _ if ANY in args:
            return ANY
        case ("not", [value]):
            return not value
        case ("length", [str() | tuple() as value]):
            return len(value) if not value or isinstance(value, str) else ANY
        case ("eq" | "ne", [left, right]):
            same = _equal(left, right)
            return same if same is ANY else same is (term.op == "eq")
        case (op, [left, right]) if op in _ORDERINGS:
            if left is None or right is None:
                return False
            numbers = as_number(left), as_number(right)
            return ANY if None in numbers else _ORDERINGS[op](*numbers)
    return ANY


def results(term: Term, values: Values) -> frozenset[Hashable]:
    """Return the values that an assignment of `term` can give."""
    match term:
        case Expr("slot", (str(name),)):
            return values.get(name, frozenset({ANY}))
        case Expr("if", (_, then, otherwise)):
            return results(then, values) | results(otherwise, values)
        case Expr("and" | "or"):
            # As in Python, these give one of their operands.
            return frozenset({ANY})
    return frozenset({evaluate(term, {})})


def can_hold(condition: Term, values: Values) -> bool:
    """Tell whether some values make it true. False is a proof, and True may be a guess."""
    names = sorted(slots_read(condition))
    options = [_candidates(name, condition, values) for name in names]
    for tried, chosen in enumerate(islice(product(*options), MAX_TRIES)):
        if evaluate(condition, dict(zip(names, chosen, strict=True))) or tried + 1 == MAX_TRIES:
            return True
    return False


def _candidates(name: str, condition: Term, values: Values) -> list[Hashable]:
    """A variable that can have any value gets one on each side of what it is compared with."""
    known = values.get(name, frozenset({ANY}))
    if ANY not in known:
        return list(known)
    own = Expr("slot", name)
    constants: list[Hashable] = []
    is_ordered = False
    for test in subterms(condition):
        if own in test.args and test.op not in ("and", "or", "not"):
            others = [arg for arg in test.args if arg != own]
            if test.op not in ("eq", "ne", *_ORDERINGS) or any(isinstance(o, Expr) for o in others):
                return [ANY]
            constants += others
            is_ordered |= test.op in _ORDERINGS
    numbers = sorted({n for constant in constants if (n := as_number(constant)) is not None})
    if numbers:
        constants += _around(sorted({*numbers, 0.0}))
    return list(dict.fromkeys([*constants, None, *(() if is_ordered and numbers else ("", "\0"))]))


def _around(numbers: list[float]) -> Iterator[float]:
    yield numbers[0] - 1
    for low, high in zip(numbers, [*numbers[1:], numbers[-1] + 2], strict=True):
        yield from (low, (low + high) / 2)


def _equal(left: Hashable, right: Hashable) -> Hashable:
    """Salesforce converts types loosely and does not say how, so a near miss proves nothing."""
    if isinstance(left, tuple) and isinstance(right, tuple) and left and right:
        return ANY
    if left == right:
        return True
    if isinstance(left, str) and isinstance(right, str):
        return False
    alike = (
        str(left).lower() == str(right).lower() or as_number(left) == as_number(right) is not None
    )
    return ANY if alike or (not left and not right) else False
