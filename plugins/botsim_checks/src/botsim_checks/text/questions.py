"""What the checks of stated figures need: a question's words, and the way that a number takes."""

import operator
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from attrs import evolve

from botsim_checks.findings import distinct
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
    flatten,
    slots_read,
)

_COMPARISONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_SPELT = "zero one two three four five six seven eight nine ten eleven twelve".split()
# A whole number, in figures or in an English word.
COUNT = rf"\d{{1,6}}|{'|'.join(_SPELT)}"


def count_of(text: str) -> int:
    return int(text) if text.isdigit() else _SPELT.index(text.lower())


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


class FigureCheck(WordsCheck):
    """Holds a figure that a message states against what the bot accepts."""

    def findings(self) -> Iterator[Finding]:
        return iter(distinct(self.contradictions()))

    def contradictions(self) -> Iterator[Finding]:
        """Yield what is wrong. Of those alike in element and subject, the first counts."""
        raise NotImplementedError

    @cached_property
    def _routes(self) -> dict[str, list[Transition]]:
        routes: dict[str, list[Transition]] = defaultdict(list)
        for route in self.bot.design.transitions:
            routes[route.source].append(route)
        return routes

    def contradicted(
        self, message: Message, text: str, stated: object, but: str, also: str = ""
    ) -> Finding:
        """`also` is the element that says otherwise."""
        problem = f"The message {excerpt(text)} states {stated}, but {but}."
        fix = "Correct the figures in the message, or what the bot accepts."
        finding = self.finding([message], str(stated), problem, fix)
        return evolve(finding, also=(*finding.also, also)) if also else finding

    def asking(self, node: Node, question: Question) -> Iterator[Message]:
        """Yield a question's prompts, and then its retries."""
        yield from self.bot.sent.get(question.element, ())
        for source in (question.id, node.id) if len(node.questions) == 1 else (question.id,):
            for route in self._routes[source]:
                if route.event in (NO_MATCH, NO_INPUT):
                    yield from self.bot.sent.get(route.element, ())

    def tests(self, node: Node) -> list[Transition]:
        return [route for route in self._routes[node.id] if not route.intent and not route.event]

    def asks_again(self, route: Transition, slot: str) -> bool:
        target = self.bot.senders.get(Kind.NODE.of(route.target or ""), (None, ()))[1]
        return Assign(slot=slot) in flatten((*route.actions, *target))

    def way(self, node: Node, slot: str, number: int) -> tuple[Transition, ...] | None:
        """Return the routes that a number takes, unless more than the number has a say."""
        taken = []
        for route in self.tests(node):
            holds = _value(route.condition, slot, number)
            if holds is None and slot in slots_read(route.condition):
                return None
            if holds:
                taken.append(route)
                if not route.stays or self.asks_again(route, slot):
                    break
        return tuple(taken)
