"""Faults in the logic of one reply: its qualifiers, modifiers and contexts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import evolve

from botsim_clara.parser.bot import Bot
from botsim_clara.parser.entries import UNFIXED, Entry, Reply
from botsim_core import Comparisons

_TESTS = Comparisons("$lt", "$lte", "$gt", "$gte", {"$eq": "$gt", "val": "$gt"})
_EDITS = {"condition_negated": _TESTS.negated, "boundary_shifted": _TESTS.shifted}


class Mutation(NamedTuple):
    """An entry's replies, with one fault."""

    operator: str
    what: str
    replies: Sequence[Reply]
    # The other entries at which the fault shows.
    readers: Sequence[Entry] = ()
    equivalent: str = ""


class ReplyMutations:
    def __init__(self, bot: Bot) -> None:
        self.bot = bot

    def of(self, entry: Entry) -> Iterator[Mutation]:
        for at, reply in enumerate(entry.replies):
            for make in (self._qualifiers, self._modifiers, self._contexts):
                for mutation in make(reply):
                    replies = [*entry.replies[:at], *mutation.replies, *entry.replies[at + 1 :]]
                    what = f"in reply {at + 1}, {mutation.what}"
                    yield mutation._replace(what=what, replies=replies)

    def _qualifiers(self, reply: Reply) -> Iterator[Mutation]:
        def mutation(operator: str, what: str, new: Reply) -> Mutation:
            unfixed = any(q.name in UNFIXED for q in tests)
            same = all(new.qualifies(v) == reply.qualifies(v) for v in self.bot.settings)
            why = "it holds for the same of the values that the variables can have"
            return Mutation(operator, what, [new], equivalent=why if same and not unfixed else "")

        tests = reply.qualifiers or ()
        if tests:
            yield mutation("condition_removed", "any state will do", evolve(reply, qualifiers=None))
        for test in tests:
            for operator, wrong in _EDITS.items():
                if op := wrong(test.op):
                    changed = tuple(evolve(q, op=op) if q is test else q for q in tests)
                    what = f"{test.name} {test.op} {test.operand!r} uses {op}"
                    yield mutation(operator, what, evolve(reply, qualifiers=changed))

    def _modifiers(self, reply: Reply) -> Iterator[Mutation]:
        for modifier in filter(self.bot.applies, reply.modifiers):
            name = modifier.name
            readers = [
                entry
                for entry in self.bot.entries
                for other in entry.replies
                if f"{{{name}" in other.text or any(q.name == name for q in other.qualifiers or ())
            ]
            unread = "" if readers else f"no reply reads {name}"
            constant = "" if self.bot.values(name)[1:] else f"{name} never has another value"
            rest = tuple(m for m in reply.modifiers if m is not modifier)
            new = evolve(reply, modifiers=rest)
            what = f"{name} is not set"
            yield Mutation("assignment_removed", what, [new], readers, unread or constant)
            if isinstance(modifier.value, int):
                wrong = evolve(modifier, value=-modifier.value or 7)
                new = evolve(reply, modifiers=(*rest, wrong))
                what = f"{name} is set to {wrong.value}"
                yield Mutation("assignment_changed", what, [new], readers, unread)

    def _contexts(self, reply: Reply) -> Iterator[Mutation]:
        for name in sorted(reply.starts):
            readers = [e for e in self.bot.entries if any(name in r.requires for r in e.replies)]
            new = evolve(reply, tags=tuple(tag for tag in reply.tags if tag.name != name))
            unread = "" if readers else f"no reply requires {name}"
            what = f"the context {name} is not started"
            yield Mutation("context_not_started", what, [new], readers, unread)
        for name in sorted(reply.requires):
            tags = (evolve(t, name=f"{name}_") if t.name == name else t for t in reply.tags)
            what = f"the required context {name} is misspelt"
            yield Mutation("context_misspelt", what, [evolve(reply, tags=tuple(tags))])
