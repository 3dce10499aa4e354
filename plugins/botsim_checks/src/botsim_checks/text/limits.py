"""A limit that a message states, held against the condition that leads to it (English)."""

import re
from collections.abc import Iterator

from botsim_checks.text.questions import COUNT, FigureCheck, count_of
from botsim_checks.text.wordings import Message
from botsim_core import Finding, Kind, Node, Question, Transition, quote, slots_read

_NUMBER = rf"[$€£]?({COUNT})\b(?![.,:]\d|%)"
_UNIT = r"(?: \w+){0,2}"
# The number itself belongs to those above the limit, or to those below it.
_WITH_HIGHER = re.compile(
    rf"\b(?:at least|under|below|(?:less|fewer|younger) than|(?:minimum|shortest){_UNIT} (?:is|of))"
    rf" {_NUMBER}|(?<![\w.,]){_NUMBER}{_UNIT} or (?:more|older|over|above|higher)\b",
    re.IGNORECASE,
)
_WITH_LOWER = re.compile(
    rf"\b(?:at most|up to|over|above|(?:more|older) than|(?:maximum|longest){_UNIT} (?:is|of))"
    rf" {_NUMBER}|(?<![\w.,]){_NUMBER}{_UNIT} or (?:less|fewer|younger|under|below|lower)\b",
    re.IGNORECASE,
)
# Of an age, people say "over 18" for 18 too.
_AGE = re.compile(r"(?i)\bage|age\b|years? old")
# A test that turns further from the stated limit is about something else.
_NEAR = 2


class StatedLimit(FigureCheck):
    cause = "stated_limit"

    def contradictions(self) -> Iterator[Finding]:
        for node in self.bot.design.nodes if self.bot.language == "en" else ():
            tested = {slot for route in self.tests(node) for slot in slots_read(route.condition)}
            for question in (question for question in node.questions if {question.slot} == tested):
                for message, route in self._messages(node, question):
                    yield from self._of_message(node, question.slot, message, route)

    def _messages(
        self, node: Node, question: Question
    ) -> Iterator[tuple[Message, Transition | None]]:
        """Yield the question's own words, and the reply on each route that tests the answer."""
        yield from ((message, None) for message in self.asking(node, question))
        for route in self.tests(node):
            for sender in (route.element, Kind.NODE.of(route.target or "")):
                yield from ((message, route) for message in self.bot.sent.get(sender, ()))

    def _turns_at(self, node: Node, slot: str, number: int, route: Transition | None) -> bool:
        """Tell whether this number and the one below it part ways, one of them on `route`."""
        below, at = self.way(node, slot, number - 1), self.way(node, slot, number)
        if below is None or at is None or below == at:
            return False
        return route is None or (route in below) != (route in at)

    def _of_message(
        self, node: Node, slot: str, message: Message, route: Transition | None
    ) -> Iterator[Finding]:
        for text in message.say.texts:
            for limit in (*_WITH_HIGHER.finditer(text), *_WITH_LOWER.finditer(text)):
                number = count_of(limit[1] or limit[2])
                stated = number + (limit.re is _WITH_LOWER)
                near = range(stated - _NEAR, stated + _NEAR + 1)
                turns = [n for n in near if self._turns_at(node, slot, n, route)]
                loosely = number in turns and _AGE.search(f"{slot} {text}")
                if turns and stated not in turns and not loosely:
                    line = f"{turns[0] - 1} and {turns[0]}"
                    but = f"the conditions on {quote(slot)} draw the line between {line}"
                    yield self.contradicted(message, text, f'"{limit[0]}"', but, node.element)
