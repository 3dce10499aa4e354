"""A choice that a question names in its words, and that its entity does not know."""

import re
from collections.abc import Iterator
from functools import cached_property

from botsim_checks.text.prose import GAP, lower_words, prose
from botsim_checks.text.reading import WordsCheck, excerpt
from botsim_core import NO_INPUT, NO_MATCH, Entity, Finding, Question, quote

_CLAUSE = re.compile(r"[^.!?:;()\n]+")
_JOINT = re.compile(r",? (?:or|and|oder|ou|o) |, ")
# Model-written: what ends a list without being a choice, or stands beside one.
_NO_CHOICE = frozenset(
    """other others another something anything else more both neither none either all etc so not no
    please say type you i we it if just maybe even any what which""".split()
)
_FILLERS = frozenset("a an the some our your my in by for with to".split())
_STEM = 4


def _stems(text: str) -> set[str]:
    return {w.removesuffix("s")[:_STEM] for w in lower_words(text) if w not in _FILLERS}


class StatedChoice(WordsCheck):
    """A list counts as the entity's when at least two of its items, and most, are values of it."""

    cause = "stated_choice"

    @cached_property
    def _said(self) -> set[str]:
        """An intent may take what the entity does not."""
        return {word.removesuffix("s")[:_STEM] for word in self.bot.phrase_words}

    def findings(self) -> Iterator[Finding]:
        design = self.bot.design
        entities = {e.id: e for e in design.entities if e.values and not e.open and not e.patterns}
        questions = {q.id: q for node in design.nodes for q in node.questions}
        askers = [(question, question.element) for question in questions.values()]
        askers += [
            (questions[route.source], route.element)
            for route in design.transitions
            if route.source in questions and route.event in (NO_MATCH, NO_INPUT)
        ]
        heard = {route.source for route in design.transitions if route.intent}
        with_intents = {
            question.id
            for node in design.nodes
            for question in node.questions
            if not question.exclusive and heard & {node.id, *node.shares, *node.inherits}
        }
        known: dict[str, set[str]] = {}
        found: dict[tuple[str, str], Finding] = {}
        for question, sender in askers:
            if (entity := entities.get(question.entity)) and not entity.learnt:
                if entity.id not in known:
                    texts = (text for entry in entity.values for text in entry.wordings)
                    known[entity.id] = set().union(*map(_stems, texts))
                others = self._said if question.id in with_intents else set()
                for finding in self._lacking(question, sender, entity, known[entity.id], others):
                    found.setdefault((entity.id, finding.subject), finding)
        return iter(found.values())

    def _lacking(
        self, question: Question, sender: str, entity: Entity, known: set[str], others: set[str]
    ) -> Iterator[Finding]:
        for message in self.bot.sent.get(sender, ()):
            # A button that nothing takes is another check's.
            buttons = set().union(*map(_stems, (*message.say.buttons, *question.choices)))
            for text in message.say.texts:
                for item in _strangers(text, known):
                    if not _stems(item) & (others | buttons):
                        yield self.finding(
                            [message],
                            item.lower(),
                            f"The question for {quote(question.slot)} offers {quote(item)}, which "
                            f"the entity {quote(entity.id)} does not know: {excerpt(text, item)}.",
                            f"Add {quote(item)} to {quote(entity.id)}, or take it "
                            "out of the question.",
                        )


def _strangers(text: str, known: set[str]) -> Iterator[str]:
    """Yield the short items of a list of values that are not values themselves."""
    for clause in _CLAUSE.findall(prose(text)):
        items = [item.strip(" \"'") for item in _JOINT.split(clause)]
        listed = [at for at, item in enumerate(items) if _stems(item) & known]
        last = list(_JOINT.finditer(clause))[-1:]
        # The list ends with the item after its "or".
        if len(listed) < 2 or last[0][0] == ", ":
            continue
        rest = [item for at, item in enumerate(items) if at > listed[0] and at not in listed]
        for item in rest if len(rest) < len(listed) else ():
            words = [word for word in lower_words(item) if word not in _FILLERS]
            if 0 < len(words) <= 2 and _NO_CHOICE.isdisjoint(words) and GAP not in item:
                yield item
