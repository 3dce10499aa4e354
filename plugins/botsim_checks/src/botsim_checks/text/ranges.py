"""A range that a message states, held against what the bot accepts and says elsewhere."""

import operator
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from botsim_checks.text.reading import WordsCheck, excerpt
from botsim_checks.text.wordings import Message
from botsim_core import (
    NO_INPUT,
    NO_MATCH,
    Assign,
    Expr,
    Finding,
    Kind,
    Node,
    Question,
    Term,
    Transition,
    find_pattern,
    flatten,
    slots_read,
)

_NUMBER = r"(?:de )?[$€£]?(-?\d{1,6})(?![\d:%]|[.,]\d| ?[ap]\.?m\b)"
_RANGE = re.compile(
    rf"\b(?:between|tussen|zwischen|entre|tra|fra) {_NUMBER} (?:and|en|und|y|et|e) {_NUMBER}"
    rf"|(?<![\w:.,/-]){_NUMBER}(?: (?:to|through|tot|t/m|bis|a|al|à) | ?[-\u2013] ?){_NUMBER}"
    r"(?![-/\w]| (?:business |working )?(?:digit|character|letter))",
    re.IGNORECASE,
)
_IN_NAME = re.compile(r"(?<![\d.])(\d{1,4})[ _-]?(?:to|and|through)[ _-]?(\d{1,4})(?!\d)")
_DIGITS = re.compile(
    r"(?i)(?<!to )(?<!or )(?<![\w-])(\d{1,2}|three|four|five|six|nine|ten)[ -]digit"
)
_SPELT = {"three": 3, "four": 4, "five": 5, "six": 6, "nine": 9, "ten": 10}
_COMPARISONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_FAR = 10**7
_FIX = "Correct the figures in the message, or what the bot accepts."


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


def _lengths(messages: Iterable[Message]) -> Iterator[tuple[Message, str, int]]:
    """Yield each wording that states just one number of digits."""
    for message in messages:
        for text in message.say.texts:
            if len(found := {_SPELT.get(n.lower()) or int(n) for n in _DIGITS.findall(text)}) == 1:
                yield message, text, found.pop()


def _value(term: Term, slot: str, number: int) -> float | None:
    """Work a condition out for one answer. None means that more than the answer has a say."""
    if not isinstance(term, Expr):
        if isinstance(term, str):
            return float(term) if re.fullmatch(r"-?\d+(\.\d+)?", term) else None
        return term
    if term.op in ("slot", "just_filled", "answered"):
        own = term.args[:1] in ((), (slot,))
        return None if not own else number if term.op == "slot" else True
    values = [_value(argument, slot, number) for argument in term.args]
    if term.op in ("eq", "ne") and Expr("slot", slot) in term.args and None in term.args:
        return term.op == "ne"
    if term.op in ("and", "or"):
        decides = term.op == "or"
        if any(value is not None and bool(value) == decides for value in values):
            return decides
        return None if None in values else not decides
    if None in values:
        return None
    if term.op in _COMPARISONS and len(values) == 2:
        return bool(_COMPARISONS[term.op](*values))
    return {"not": not values[0], "number": values[0]}.get(term.op) if values else None


class StatedRange(WordsCheck):
    cause = "stated_range"

    @cached_property
    def _routes(self) -> dict[str, list[Transition]]:
        routes: dict[str, list[Transition]] = defaultdict(list)
        for route in self.bot.design.transitions:
            routes[route.source].append(route)
        return routes

    def findings(self) -> Iterator[Finding]:
        found: dict[tuple[str, str], Finding] = {}
        asked = (
            finding
            for node in self.bot.design.nodes
            for question in node.questions
            for finding in self._of_question(node, question)
        )
        for finding in (*self._against_names(), *asked):
            found.setdefault((finding.element, finding.subject), finding)
        return iter(found.values())

    def _found(self, message: Message, text: str, stated: object, but: str) -> Finding:
        problem = f"The message {excerpt(text)} states {stated}, but {but}."
        return self.finding([message], str(stated), problem, _FIX)

    def _against_names(self) -> Iterator[Finding]:
        """Only a message with a place of its own has a name of its own."""
        for message, text, stated in _stated(m for m in self.bot.messages if m.say.place):
            if found := _IN_NAME.search(message.place.element):
                named = Range(int(found[1]), int(found[2]))
                if named != stated and (named.low == stated.low or named.high == stated.high):
                    yield self._found(message, text, stated, f"its name says {named}")

    def _of_question(self, node: Node, question: Question) -> Iterator[Finding]:
        sent = self.bot.sent
        prompts = sent.get(question.element, [])
        sources = (question.id, node.id) if len(node.questions) == 1 else (question.id,)
        handlers = (route for source in sources for route in self._routes[source])
        retries = [
            message
            for route in handlers
            if route.event in (NO_MATCH, NO_INPUT)
            for message in sent.get(route.element, ())
        ]
        stated = list(_stated([*prompts, *retries]))
        for message, text, other in stated[1:]:
            first = stated[0][2]
            if other != first and (other.low == first.low or other.high == first.high):
                yield self._found(message, text, other, f"{question.slot} is asked for as {first}")
                return
        for message, text, span in stated[:1]:
            if but := self._against_listed(question, message, span):
                yield self._found(message, text, span, but)
                return
        for message, text, span in stated[:1] or _stated(self._refusals(node, question)):
            if but := self._against_routes(node, question.slot, span):
                yield self._found(message, text, span, but)
                return
        yield from self._of_lengths(question, list(_lengths([*prompts, *retries])))

    @cached_property
    def _entities(self) -> dict[str, tuple[list[str], tuple[str, ...]]]:
        closed = (entity for entity in self.bot.design.entities if not entity.open)
        return {e.id: ([entry.value for entry in e.values], e.patterns) for e in closed}

    def _against_listed(self, question: Question, message: Message, span: Range) -> str:
        lists = {
            "its buttons go": message.say.buttons,
            f"the entity {question.entity} goes": self._entities.get(question.entity, ((),))[0],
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

    def _of_lengths(
        self, question: Question, stated: list[tuple[Message, str, int]]
    ) -> Iterator[Finding]:
        patterns = self._entities.get(question.entity, ((), ()))[1]
        taken = [
            size
            for size in range(1, 21 if stated else 0)
            if any(find_pattern(f"^(?:{p})$", ("1234567890" * 2)[:size]) for p in patterns)
        ]
        for message, text, size in stated:
            if len(taken) == 1 and size != taken[0]:
                but = f"the entity {question.entity} takes {taken[0]}"
            elif not taken and size != stated[0][2]:
                but = f"{question.slot} is asked for with {stated[0][2]}"
            else:
                continue
            yield self._found(message, text, f"{size} digits", but)
            return

    def _tests(self, node: Node) -> list[Transition]:
        return [route for route in self._routes[node.id] if not route.intent and not route.event]

    def _refusals(self, node: Node, question: Question) -> Iterator[Message]:
        """Yield what the bot says on the routes that test the answer."""
        for route in self._tests(node):
            if question.slot in slots_read(route.condition) and self._asks_again(
                route, question.slot
            ):
                yield from self.bot.sent.get(route.element, ())

    def _asks_again(self, route: Transition, slot: str) -> bool:
        target = self.bot.senders.get(Kind.NODE.of(route.target or ""), (None, ()))[1]
        return Assign(slot=slot) in flatten((*route.actions, *target))

    def _against_routes(self, node: Node, slot: str, span: Range) -> str:
        """Compare the way that each end of the range takes with the way of numbers far outside."""
        routes = self._tests(node)

        def way(number: int) -> tuple[Transition, ...] | None:
            taken = []
            for route in routes:
                holds = _value(route.condition, slot, number)
                if holds is None and slot in slots_read(route.condition):
                    return None
                if holds:
                    taken.append(route)
                    if not route.stays or self._asks_again(route, slot):
                        break
            return tuple(taken)

        inside = way((span.low + span.high) // 2)
        for end, step in ((span.low, -1), (span.high, 1)):
            far, at, beyond = way(step * _FAR), way(end), way(end + step)
            if far is None or at is None or beyond is None or inside in (None, far):
                continue
            # A way that only very low or only very high numbers take may be a score's own.
            refuses = far == way(-step * _FAR) or any(self._asks_again(r, slot) for r in far[-1:])
            if at == far and (refuses or not far):
                return f"the conditions on {slot} refuse {end}"
            if beyond != far and beyond == at and refuses:
                return f"the conditions on {slot} also accept {end + step}"
        return ""
