"""Conditions as formulas: tests of single values, joined by `and` and `or` alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from botsim_core.api.design import Expr, Node, Term
from botsim_core.design.operators import (
    COMPARISONS,
    MIRRORED,
    OPERATORS,
    ORDERINGS,
    as_number,
    compare,
    subterms,
)
from botsim_core.text.words import show

# Past this many earlier routes, it is left open whether they all fail.
MAX_EARLIER = 12
# The subject of a test between two values: below, at or above 0 as the first is to the second.
ORDER = "order"


class Test(NamedTuple):
    """`subject <op> other` is `truth`."""

    subject: Expr
    op: str
    other: Any
    truth: bool


class Joint(NamedTuple):
    """Holds when `every` one of its parts does, or else when any does."""

    every: bool
    parts: tuple[Formula, ...]


# None is opaque: it may hold or not, each time anew.
Formula: TypeAlias = Joint | Test | bool | None


def slot_of(subject: Expr) -> str | None:
    """Return the slot that an expression is, if it is nothing more."""
    return str(subject.args[0]) if subject.op == "slot" and subject.args else None


def is_opaque(term: Term) -> bool:
    return any(expression.op not in OPERATORS for expression in subterms(term))


def formula(
    term: Term, node: Node | None = None, *, truth: bool = True, steady: bool = False
) -> Formula:
    """Say that `term` has this truth. `node` is where it is tested, if that is known.

    With `steady`, an opaque expression has one value wherever it stands.
    """
    if not isinstance(term, Expr):
        return (show(term).lower() == "true") is truth
    op, args = term.op, term.args
    if op in ("and", "or"):
        parts = (formula(arg, node, truth=truth, steady=steady) for arg in args)
        return join(parts, every=(op == "and") is truth)
    if op == "not" and len(args) == 1:
        return formula(args[0], node, truth=not truth, steady=steady)
    if op == "answered" and node is not None:
        filled = (Test(Expr("slot", q.slot), "eq", None, not truth) for q in node.questions)
        return join(filled, every=truth)
    if is_opaque(term) and not steady:
        return None
    if op in COMPARISONS and len(args) == 2:
        return _comparison("eq" if op == "ne" else op, args[0], args[1], truth is (op != "ne"))
    return Test(term, "eq", True, truth)


def _comparison(op: str, left: Term, right: Term, truth: bool) -> Formula:
    if not isinstance(left, Expr) and op in MIRRORED:
        if not isinstance(right, Expr):
            result = compare(op, left, right)
            return None if result is None else result is truth
        op, left, right = MIRRORED[op], right, left
    is_simple = not isinstance(right, Expr) and (
        op not in ORDERINGS or as_number(right) is not None
    )
    if isinstance(left, Expr) and is_simple:
        return Test(left, op, right, truth)
    if op in MIRRORED:
        if repr(left) > repr(right):
            op, left, right = MIRRORED[op], right, left
        return Test(Expr(ORDER, left, right), op, 0, truth)
    return Test(Expr(op, left, right), "eq", True, truth)


def join(parts: Iterable[Formula], *, every: bool = True) -> Formula:
    kept: list[Formula] = []
    for part in parts:
        if part is (not every):
            return part
        if part is not every:
            kept.append(part)
    return Joint(every, tuple(kept)) if len(kept) > 1 else kept[0] if kept else every


def first_to_hold(own: Formula, failed: Sequence[Formula]) -> Formula:
    """Say that a route is taken. `failed` says of each route before it that it is not."""
    return join([own, *failed] if len(failed) <= MAX_EARLIER else [own, None])


def rewrite(whole: Formula, change: Callable[[Test | None], Formula]) -> Formula:
    """Replace each test and each opaque part, and simplify."""
    if isinstance(whole, Joint):
        return join((rewrite(part, change) for part in whole.parts), every=whole.every)
    return whole if isinstance(whole, bool) else change(whole)


def tests(whole: Formula) -> Iterator[Test]:
    if isinstance(whole, Test):
        yield whole
    elif isinstance(whole, Joint):
        for part in whole.parts:
            yield from tests(part)
