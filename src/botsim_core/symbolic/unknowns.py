"""Values that the design does not fix, and what a conversation has shown about them."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple, TypeAlias

from attrs import frozen

from botsim_core.design.index import Index
from botsim_core.design.operators import ORDERINGS, as_number, compare, whole
from botsim_core.text.words import normalise, show

Origin: TypeAlias = Literal["design", "user", "call"]


@frozen(cache_hash=True)
class Unknown:
    """A webhook's result, an answer not yet chosen, or the value of an opaque expression."""

    origin: Origin
    # The call, or the question.
    source: str
    # Which use of that source in the conversation.
    count: int
    # The slot, then any members of it.
    path: tuple[str, ...] = ()
    # It certainly has a value.
    present: bool = False


class SlotValue(NamedTuple):
    """What a slot holds. `text` is the user's own wording of it."""

    value: Any
    origin: Origin = "design"
    text: str = ""
    # False for a value taken from a trace, which a message may spell in another way.
    exact: bool = True
    # The design spells this very value out, so there are only so many.
    literal: bool = False
    # The element whose action set the slot to it.
    setter: str = ""


class Fact(NamedTuple):
    """`unknown <op> other` is `truth`."""

    op: str
    other: Any
    truth: bool


Facts: TypeAlias = tuple[Fact, ...]


def is_settled(facts: Sequence[Fact]) -> bool:
    """Tell whether the value is known. The fact that says so is kept last."""
    return bool(facts) and facts[-1].op == "eq" and facts[-1].truth


def with_fact(known: Facts, fact: Fact) -> Facts:
    return (*known[:-1], fact, known[-1]) if is_settled(known) else (*known, fact)


def outcomes(
    known: Facts, op: str, other: Any, possible: Callable[[Facts], bool]
) -> dict[bool, Facts]:
    """Return each result that a test can have, with all that is known then."""
    both = Fact(op, other, True), Fact(op, other, False)
    for fact in both:
        if fact in known:
            return {fact.truth: known}
    return {fact.truth: facts for fact in both if possible(facts := with_fact(known, fact))}


def holds(index: Index, op: str, left: Any, right: Any) -> bool | None:
    """`compare`, with the one comparison that needs the design."""
    if op != "in_entity":
        return compare(op, left, right)
    vocabulary, text = index.vocabulary(str(right)), show(left)
    listed = normalise(text) in vocabulary.meanings or any(
        entry.value == text for entry in vocabulary.entity.values
    )
    if listed or vocabulary.matches_whole(text):
        return True
    return False if vocabulary.closed or left is None else None


def satisfies(index: Index, value: Any, facts: Iterable[Fact]) -> bool:
    return all(holds(index, fact.op, value, fact.other) is fact.truth for fact in facts)


def boundaries(facts: Sequence[Fact]) -> list[Any]:
    """Return the values at and beside each constant in `facts`, where a wrong operator shows."""
    values: list[Any] = [f.other for f in facts if f.op in ("eq", "contains")]
    numbers = [n for f in facts if (n := as_number(f.other)) is not None]
    for number in numbers:
        step = 1 if number.is_integer() else 0.01
        values += [whole(number), whole(number + step), whole(number - step)]
    for fact in facts:
        if show(fact.other).lower() in ("true", "false"):
            other = show(fact.other).lower() != "true"
            values.append(other if isinstance(fact.other, bool) else show(other))
    return values


def between(facts: Sequence[Fact]) -> list[Any]:
    numbers = sorted({n for f in facts if (n := as_number(f.other)) is not None})
    return [whole((low + high) / 2) for low, high in pairwise(numbers)]


def is_possible(index: Index, unknown: Unknown, facts: Sequence[Fact]) -> bool:
    """Tell whether any value at all could fit `facts`. When in doubt, one could."""
    simple = [
        f for f in facts if f.op == "eq" or (f.op in ORDERINGS and as_number(f.other) is not None)
    ]
    # The two commonest cases, which a long chain of routes on one slot would make quadratic.
    if fixed := [fact.other for fact in simple if fact.op == "eq" and fact.truth]:
        return satisfies(index, fixed[0], simple) and not (fixed[0] is None and unknown.present)
    if all(fact.op == "eq" for fact in simple):
        return True
    values = [*boundaries(simple), *between(simple), "\0 any other value", 0, None]
    return any(
        satisfies(index, value, simple)
        for value in values
        if value is not None or not unknown.present
    )
