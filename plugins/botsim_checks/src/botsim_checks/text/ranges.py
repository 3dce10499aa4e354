"""A range that a message states, held against what the bot accepts and says elsewhere."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from botsim_checks.text.questions import FigureCheck
from botsim_checks.text.wordings import Message
from botsim_core import Finding, Node, Question, quote, slots_read

_NUMBER = r"(?:de )?[$€£]?(-?\d{1,6})(?![\d:%]|[.,]\d| ?[ap]\.?m\b)"
_RANGE = re.compile(
    rf"\b(?:between|tussen|zwischen|entre|tra|fra) {_NUMBER} (?:and|en|und|y|et|e) {_NUMBER}"
    rf"|(?<![\w:.,/-]){_NUMBER}(?: (?:to|through|tot|t/m|bis|a|al|à) | ?[-\u2013] ?){_NUMBER}"
    r"(?![-/\w]| (?:business |working )?(?:digit|character|letter))",
    re.IGNORECASE,
)
_IN_NAME = re.compile(r"(?<![\d.])(\d{1,4})[ _-]?(?:to|and|through)[ _-]?(\d{1,4})(?!\d)")
_FAR = 10**7


class Range(NamedTuple):
    low: int
    high: int

    def __str__(self) -> str:
        return f"{self.low} to {self.high}"


def _ranges(text: str) -> set[Range]:
    pairs = ([int(end) for end in found.groups() if end] for found in _RANGE.finditer(text))
    return {Range(low, high) for low, high in pairs if low < high}


def _stated(messages: Iterable[Message]) -> Iterator[tuple[Message, str, Range]]:
    """Yield each wording that states just one range."""
    for message in messages:
        for text in message.say.texts:
            if len(ranges := _ranges(text)) == 1:
                yield message, text, ranges.pop()


class StatedRange(FigureCheck):
    cause = "stated_range"

    def contradictions(self) -> Iterator[Finding]:
        yield from self._against_names()
        for node in self.bot.design.nodes:
            for question in node.questions:
                yield from self._of_question(node, question)

    def _against_names(self) -> Iterator[Finding]:
        """Only a message with a place of its own has a name of its own."""
        for message, text, stated in _stated(m for m in self.bot.messages if m.say.place):
            if found := _IN_NAME.search(message.place.element):
                named = Range(int(found[1]), int(found[2]))
                if named != stated and (named.low == stated.low or named.high == stated.high):
                    yield self.contradicted(message, text, stated, f"its name says {named}")

    def _of_question(self, node: Node, question: Question) -> Iterator[Finding]:
        stated = list(_stated(self.asking(node, question)))
        for message, text, other in stated[1:]:
            first = stated[0][2]
            if other != first and (other.low == first.low or other.high == first.high):
                yield self.contradicted(
                    message, text, other, f"{quote(question.slot)} is asked for as {first}"
                )
                return
        for message, text, span in stated[:1]:
            if but := self._against_listed(question, message, span):
                yield self.contradicted(message, text, span, but)
                return
        for message, text, span in stated[:1] or _stated(self._refusals(node, question)):
            if but := self._against_routes(node, question.slot, span):
                yield self.contradicted(message, text, span, but)

    @cached_property
    def _values(self) -> dict[str, list[str]]:
        closed = (entity for entity in self.bot.design.entities if not entity.open)
        return {entity.id: [entry.value for entry in entity.values] for entity in closed}

    def _against_listed(self, question: Question, message: Message, span: Range) -> str:
        lists = {
            "its buttons go": message.say.buttons,
            f"the entity {quote(question.entity)} goes": self._values.get(question.entity, ()),
        }
        for name, texts in lists.items():
            if len(texts) > 2 and all(re.fullmatch(r"-?\d{1,6}", text) for text in texts):
                listed = Range(min(map(int, texts)), max(map(int, texts)))
                # An entity may serve other questions too, and so may hold more.
                narrower = listed.low > span.low or listed.high < span.high
                wider = listed != span and texts is message.say.buttons
                if wider or (narrower and texts is not message.say.buttons):
                    return f"{name} from {listed}"
        return ""

    def _refusals(self, node: Node, question: Question) -> Iterator[Message]:
        """Yield what the bot says on the routes that test the answer."""
        for route in self.tests(node):
            if question.slot in slots_read(route.condition) and self.asks_again(
                route, question.slot
            ):
                yield from self.bot.sent.get(route.element, ())

    def _against_routes(self, node: Node, slot: str, span: Range) -> str:
        """Compare the way that each end of the range takes with the way of numbers far outside."""
        way = partial(self.way, node, slot)
        inside = way((span.low + span.high) // 2)
        for end, step in ((span.low, -1), (span.high, 1)):
            far, at, beyond = way(step * _FAR), way(end), way(end + step)
            if far is None or at is None or beyond is None or inside in (None, far):
                continue
            # A way that only very low or only very high numbers take may be a score's own.
            refuses = far == way(-step * _FAR) or any(self.asks_again(r, slot) for r in far[-1:])
            if at == far and (refuses or not far):
                return f"the conditions on {quote(slot)} refuse {end}"
            if beyond != far and beyond == at and refuses:
                return f"the conditions on {quote(slot)} also accept {end + step}"
        return ""
