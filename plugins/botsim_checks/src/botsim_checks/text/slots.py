"""A message that shows another slot than its words call for."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from botsim_checks.text.prose import name_words
from botsim_checks.text.reading import WordsCheck, excerpt
from botsim_checks.text.wordings import Message, Wording
from botsim_core import Expr, Finding, quote, slots_read

_PAIRS = re.compile(
    r"\s*,?\s*(to|and|or|until|vs\.?|versus|nach|bis|naar|hasta|à)\s*", re.IGNORECASE
)
_LABEL = re.compile(r"((?:[^\W\d_]+[ -]){0,2}[^\W\d_]+)(?: ?:| is| as)\s*$")
_TOKEN = re.compile(r"\w+")
_ORIGINS = frozenset({"origin", "from", "source"})
_DESTINATIONS = frozenset({"destination", "dest", "to"})


def slots_shown(wording: Wording) -> list[str]:
    """Return the slot of each placeholder, or "" where it shows something worked out."""
    values = wording.message.say.values
    terms = (values.get(name, Expr("slot", name)) for name in wording.template.names)
    return [
        min(slots_read(term), default="")
        if isinstance(term, Expr) and term.op in ("slot", "said")
        else ""
        for term in terms
    ]


def _words(slot: str) -> frozenset[str]:
    return frozenset(name_words(slot.rpartition(".")[2]))


class WrongSlotShown(WordsCheck):
    cause = "wrong_slot_shown"

    @cached_property
    def _siblings(self) -> dict[str, set[str]]:
        """By slot, those that one form or request collects together with it."""
        design, siblings = self.bot.design, defaultdict[str, set[str]](set)
        groups = [{question.slot for question in node.questions} for node in design.nodes]
        for group in (*groups, *({*intent.slots} for intent in design.intents)):
            for slot in group:
                siblings[slot] |= group - {slot}
        return siblings

    def findings(self) -> Iterator[Finding]:
        found: dict[tuple[str, str, str], list[Wording]] = defaultdict(list)
        for wording in (w for own in self.bot.wordings.values() for w in own if w.template.names):
            if fault := next(self._faults(wording), None):
                found[fault].append(wording)
        for wording, fault in self._unlike_wordings():
            found[fault].append(wording)
        for (slot, problem, fix), wordings in found.items():
            said = excerpt(wordings[0].shown, f"{{{slot}}}")
            yield self.finding([w.message for w in wordings], slot, f"{problem}: {said}.", fix)

    def _unlike_wordings(self) -> Iterator[tuple[Wording, tuple[str, str, str]]]:
        """Two wordings of one message have different slots between the same words."""
        first: dict[tuple[Message, str, str], tuple[str, list[str]]] = {}
        for wording in (w for own in self.bot.wordings.values() for w in own if not w.is_button):
            slots = slots_shown(wording)
            around = [_TOKEN.findall(part.lower()) for part in wording.template.parts]
            for slot, (before, after) in zip(slots, pairwise(around), strict=True):
                if not slot or len(before) < 2:
                    continue
                setting = wording.message, " ".join(before[-2:]), "".join(after[:1])
                other, others = first.setdefault(setting, (slot, slots))
                if other in self._siblings.get(slot, ()) and other not in slots:
                    problem = (
                        f"One wording of a message shows {quote(slot)} where another shows "
                        f"{quote(other)}"
                    )
                    if slot not in others:
                        yield wording, (slot, problem, "Show the same value in both.")

    def _faults(self, wording: Wording) -> Iterator[tuple[str, str, str]]:
        parts, slots = wording.template.parts, slots_shown(wording)
        names = wording.template.names
        for at, (one, other) in enumerate(pairwise(slots), 1):
            if not one or not (joint := _PAIRS.fullmatch(parts[at])):
                continue
            if names[at - 1] == names[at]:
                problem = f"A message shows {quote(one)} on both sides of {quote(joint[1])}"
                yield one, problem, "Show the other value in one of the two places."
            swapped = _words(one) & _DESTINATIONS and _words(other) & _ORIGINS
            back = re.search(r"(?i)\b(return\w*|back|inbound|home)\b", wording.text)
            if swapped and parts[at - 1].lower().endswith("from ") and not back:
                yield (
                    one,
                    f"A message goes from {quote(one)} to {quote(other)}",
                    "Swap the two values.",
                )
        for before, slot in zip(parts, slots, strict=False):
            label = _LABEL.search(before[-60:])
            said = set(name_words(label[1])) if label and slot else set()
            for other in sorted(self._siblings.get(slot, ())) if said else ():
                own, theirs = _words(slot), _words(other)
                # The label has all of the other's name, and nothing that is this one's alone.
                if theirs - own and theirs <= said and not (own - theirs) & said:
                    twice = slots.count(slot) > 1 and other not in slots
                    if twice or (own & theirs and own - theirs):
                        problem = (
                            f"A message shows {quote(slot)} where its words speak of {quote(other)}"
                        )
                        yield slot, problem, f"Show {quote(other)} there, or change the words."
