"""Faults to plant in a copy of a bot, one at a time."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from attrs import evolve

from botsim_clara.folder import CONFIG
from botsim_clara.parser.design import FALLBACK, Description
from botsim_clara.parser.edits import with_replies, with_starters, with_value, without_member
from botsim_clara.parser.entries import Entry, Member, Reply, wording
from botsim_clara.parser.knowledge import CITATION
from botsim_clara.parser.mutants.replies import ReplyMutations
from botsim_core import Mutant, quote, read_text

_MISHEARD = ("intent_missed", "intent_confused", "wrong_route", "wrong_message")
_OTHER_WORDS = "The weather station is closed for repairs."
_PLACEHOLDER = re.compile(r"(?<!\{)\{(\w+)\}")


def _rewrite(file: str, edit: Callable[[str], str], copy: Path) -> None:
    path = copy / file if copy.is_dir() else copy
    path.write_text(edit(read_text(path)), encoding="utf-8", errors="backslashreplace")


class Mutants:
    """Lists the mutants of every entry that Clara loads."""

    def __init__(self, description: Description) -> None:
        self.bot, self.routes = description.bot, description.routes
        self.entries = [
            e for e in description.entries.values() if e.kind != "feeling" and not e.lost
        ]
        self.mutations = ReplyMutations(self.bot)

    def __iter__(self) -> Iterator[Mutant]:
        for number, entry in enumerate(self.entries):
            yield from self._of_starters(entry)
            yield from self._of_words(entry, self.entries[number + 1 :] + self.entries[:number])
            for change in self.mutations.of(entry) if entry.kind == "convo" else ():
                edit = partial(with_replies, entry=entry, replies=change.replies)
                mutant = self._mutant(entry, change.operator, change.what, edit, _MISHEARD)
                elements = (e for reader in change.readers for e in self._elements(reader))
                elements_all = tuple(dict.fromkeys((*mutant.elements, *elements)))
                yield evolve(mutant, elements=elements_all, equivalent=change.equivalent)
        for members in self.bot.classes.values():
            yield from map(self._without_member, members)
        yield from self._of_fallback()

    def _elements(self, entry: Entry) -> list[str]:
        return [f"intent:{entry.id}", *(f"transition:{t.id}" for t in self.routes[entry.id])]

    def _mutant(
        self,
        entry: Entry,
        operator: str,
        what: str,
        edit: Callable[[str], str],
        causes: tuple[str, ...],
    ) -> Mutant:
        """A story's reply is also that of each node that has it as its target."""
        sharing = [entry, *(other for other in self.entries if other.target == entry.id)]
        return Mutant(
            operator=operator,
            description=f"{entry.place}: {what}",
            plant=partial(_rewrite, entry.place.file, edit),
            elements=tuple(element for each in sharing for element in self._elements(each)),
            causes=causes,
        )

    def _of_starters(self, entry: Entry) -> Iterator[Mutant]:
        def mutant(operator: str, what: str, starters: Sequence[str]) -> Mutant:
            edit = partial(with_starters, entry=entry, starters=starters)
            return self._mutant(entry, operator, what, edit, _MISHEARD)

        written = entry.written
        # SHOWRESPONSE needs a first starter, so one that matches nothing is left.
        yield mutant("route_removed", "no starter leads to it", [""])
        for at, text in enumerate(written):
            others = [*written[:at], *written[at + 1 :]]
            if CITATION.search(text):
                misspelt = CITATION.sub(r"%{\1_}", text)
                yield mutant("class_misspelt", f"{quote(text)} cites no class", [*others, misspelt])
            elif others:
                removed = mutant("phrase_removed", f"the starter {quote(text)} is gone", others)
                yield evolve(removed, phrases=True)

    def _of_words(self, entry: Entry, others: Sequence[Entry]) -> Iterator[Mutant]:
        def mutant(operator: str, what: str, reword: Callable[[str], str], *causes: str) -> Mutant:
            replies = [evolve(reply, text=reword(reply.text)) for reply in entry.replies]
            edit = partial(with_replies, entry=entry, replies=replies)
            return self._mutant(entry, operator, what, edit, causes)

        if not entry.replies:
            return
        yield mutant("message_changed", "it says other words", lambda _: _OTHER_WORDS, *_MISHEARD)
        yield mutant("message_removed", "its replies are empty", lambda _: "", "silent")
        own = {wording(reply.text) for reply in entry.replies}
        foreign = (r.text for other in others for r in other.replies if _can_replace(r, own))
        if text := next(foreign, None):
            what = f"it gives another entry's reply, {quote(text, 60)}"
            yield mutant("route_redirected", what, lambda _: text, *_MISHEARD)
        names = {name for reply in entry.replies for name in _PLACEHOLDER.findall(reply.text)}
        for name in sorted(names & self.bot.variables.keys()):
            edits = {
                "placeholder_misspelt": (f"{{{name}_}}", "crash"),
                "placeholder_unfilled": (f"{{{{{name}}}}}", "unfilled_placeholder"),
            }
            if other := self._unlike(name):
                edits["placeholder_swapped"] = f"{{{other}}}", "wrong_message"
            for operator, (new, cause) in edits.items():
                reword = partial(re.sub, rf"(?<!\{{)\{{{name}\}}", new)
                yield mutant(operator, f"{{{name}}} is {new}", reword, cause)

    def _unlike(self, name: str) -> str | None:
        """Return a variable that never has a value of this one's."""
        own: list[Any] = self.bot.values(name)
        others = (other for other in self.bot.variables if other.isidentifier())
        return next((o for o in others if all(v not in own for v in self.bot.values(o))), None)

    def _without_member(self, member: Member) -> Mutant:
        users = [e for e in self.entries if any(s.member == member for s in e.starters)]
        elements = [f"entity:{member.group}", *(x for e in users for x in self._elements(e))]
        return Mutant(
            operator="entity_value_removed",
            description=f"{member.place}: the phrase {quote(member.text)} is gone",
            plant=partial(_rewrite, member.place.file, partial(without_member, member=member)),
            elements=tuple(elements),
            causes=(*_MISHEARD, "entity_missed"),
            equivalent="" if users else "no starter cites this class",
        )

    def _of_fallback(self) -> Iterator[Mutant]:
        if CONFIG not in self.bot.folder.settings:
            return
        changes = {"fallback_changed": _OTHER_WORDS, "fallback_removed": ""}
        for operator, text in changes.items():
            yield Mutant(
                operator=operator,
                description=f"{CONFIG}: null_response is {quote(text)}",
                plant=partial(
                    _rewrite, CONFIG, partial(with_value, pointer=(), null_response=text)
                ),
                elements=(f"transition:{FALLBACK}",),
                causes=("wrong_message",) if text else ("silent",),
            )


def _can_replace(reply: Reply, own: set[str]) -> bool:
    """The text is another, and can stand in a file of any format."""
    return wording(reply.text) not in own and not re.search(r"[\n\\|]|; |Q: |^\s*$", reply.text)
