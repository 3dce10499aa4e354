"""Texts, values and route tests, as the design's messages and terms."""

from collections.abc import Sequence
from typing import Any

from botsim_core import Expr, Say, Term, escape_braces
from botsim_flowbot.markup import Citation, citations, split_citations
from botsim_flowbot.records import Mode, Route

_OPERATORS = {
    "equals": "eq",
    "includes": "contains",
    "greater_than": "gt",
    "at_least": "ge",
    "less_than": "lt",
    "at_most": "le",
    "in_entity": "in_entity",
    "matches": "matches",
}
NEGATIONS = {
    "not_equals": "equals",
    "excludes": "includes",
    "not_in_entity": "in_entity",
    "not_matches": "matches",
}


def _cited(citation: Citation) -> Expr:
    return Expr("said" if citation.verbatim else "slot", citation.slot)


def _template(text: str) -> str:
    return "".join(
        escape_braces(p) if isinstance(p, str) else str(p) for p in split_citations(text)
    )


def messages(texts: Sequence[str], mode: Mode, buttons: Sequence[str] = ()) -> tuple[Say, ...]:
    """Describe what a block says. Its buttons come with the last message."""
    groups = [[text] for text in texts] if mode == "all" else [list(texts)]
    return tuple(
        Say(
            texts=tuple(map(_template, group)),
            values={str(c)[1:-1]: _cited(c) for t in group for c in citations(t) if c.verbatim},
            buttons=tuple(buttons) if group is groups[-1] else (),
        )
        for group in groups
    )


def value_term(value: Any) -> Term:
    """A lone citation copies a slot, and any other text that has one is spliced together."""
    if not isinstance(value, str):
        constant: Term = value
        return constant
    parts = split_citations(value)
    if all(isinstance(part, str) for part in parts):
        return "".join(map(str, parts)) or None
    terms = [part if isinstance(part, str) else _cited(part) for part in parts]
    return terms[0] if len(terms) == 1 else Expr("concat", *terms)


def condition(route: Route, *, filled: bool) -> Term:
    """An empty slot passes no test but `empty`. With `filled`, it is known to have a value."""
    slot = Expr("slot", route.slot)
    if route.test in ("empty", "filled"):
        return Expr("eq" if route.test == "empty" else "ne", slot, None)
    operator = _OPERATORS[NEGATIONS.get(route.test, route.test)]
    literal = operator in ("matches", "in_entity")
    other = str(route.value) if literal else value_term(route.value)
    test = Expr(operator, slot, other)
    if route.test in NEGATIONS:
        test = Expr("ne", slot, other) if operator == "eq" else Expr("not", test)
    both_may_be_empty = operator == "eq" and not isinstance(other, str | int | float)
    guarded = not filled and (route.test in NEGATIONS or both_may_be_empty)
    return Expr("and", Expr("ne", slot, None), test) if guarded else test
