"""Values that the design does not fix, and what a conversation has shown about them."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from attrs import frozen

from botsim_core.design.index import Index
from botsim_core.design.operators import ORDERINGS, compare
from botsim_core.text.words import normalise, show

Origin: TypeAlias = Literal["design", "user", "call"]
# Stands for every text that a condition does not name.
OTHER = "\0other"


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


def holds(index: Index, op: str, left: Any, right: Any) -> bool | None:
    """`compare`, with the one comparison that needs the design."""
    if left is OTHER:
        return False if op == "eq" or op in ORDERINGS else None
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
