"""Conversations that prove a dead end or a loop, which only then is an error.

One depth-first search enters each node once or twice, with the values that its way there gave the
slots. It can miss a proof, but finds none that rests on something opaque in the same turn.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from botsim_core.api.design import NO_INPUT, NO_MATCH, Node, Transition
from botsim_core.api.element import EACH_TURN, OPENING, Kind
from botsim_core.lint.context import LintContext
from botsim_core.lint.formulas import Formula, first_to_hold, formula, join, slot_of
from botsim_core.lint.solving import Case
from botsim_core.lint.values import Open, Values

# A step of the search yields the steps that it leads to, so that depth costs no recursion.
Steps: TypeAlias = Iterator["Steps"]


class Cycle(NamedTuple):
    """A cycle to prove, when it goes round, and the slots that are asked for on it."""

    guard: Formula
    asked: tuple[str, ...]


class Proofs:
    """`cycles` are by a node of theirs. Each result holds the answers that prove it."""

    def __init__(self, context: LintContext, cycles: Mapping[str, Cycle] | None = None) -> None:
        self.context, self.index = context, context.index
        self.cycles = cycles or {}
        # The nodes at which a turn can stop with no question open, and those that it loops at.
        self.stops: dict[str, Case] = {}
        self.loops: dict[str, Case] = {}
        # The nodes whose routes a turn surely tries with all their questions answered.
        self.tried: set[str] = set()
        self._values = Values(context.solver)
        self._entered: set[tuple[str, bool]] = set()
        self._routed_intents: set[str] = set()
        design = context.design
        self._values.run(design.opening)
        self._values.run(design.each_turn, surely=False)
        stack = [self._enter(design.start, self._is_open(OPENING))]
        while stack:
            if (step := next(stack[-1], None)) is None:
                stack.pop()
            else:
                stack.append(step)

    def _is_open(self, element: str) -> bool:
        return element in self.context.sources.open_calls

    def _enter(self, name: str, call_dependent: bool) -> Steps:
        if name not in self.index.nodes or {(name, False), (name, call_dependent)} & self._entered:
            return
        self._entered.add((name, call_dependent))
        node = self.index.nodes[name]
        self._values.run(node.actions)
        yield self._routes(
            node, call_dependent or self._is_open(Kind.NODE.of(name)), answered=False
        )

    def _routes(self, node: Node, call_dependent: bool, *, answered: bool) -> Steps:
        """Try each route, and then stop at the node, if a turn can."""
        values, (routes, complete) = self._values, self.context.routes(node)
        asked = [question.slot for question in node.questions]
        is_filled = all(values.get(slot) not in (None, Open.UNKNOWN) for slot in asked)
        if is_filled and not call_dependent:
            self._try_cycle(node)
        failed: list[Formula] = []
        for route in routes:
            own = formula(route.condition, node)
            if route.stays:
                misses = values.choose(formula(route.condition, node, truth=False))[0] is not None
                if values.choose(own, just_answered=answered)[0] is not None:
                    values.run(route.actions, surely=not misses)
                    call_dependent |= self._is_open(route.element)
                continue
            guard = first_to_hold(own, failed)
            yield self._take(route, guard, call_dependent, just_answered=answered)
            if route.move == "call":
                # The called dialog may come back, with any values.
                call_dependent |= values.choose(own, just_answered=answered)[0] is not None
            else:
                failed.append(formula(route.condition, node, truth=False))
        case, sure = values.choose(join(failed), just_answered=answered)
        if case is None or not complete:
            return
        values.settle(case)
        is_filled = all(values.get(slot) not in (None, Open.UNKNOWN) for slot in asked)
        if is_filled and sure and not call_dependent and self._are_valid(case):
            self.stops.setdefault(node.id, case)
        if not answered:
            yield self._wait(node, [] if is_filled else asked)

    def _wait(self, node: Node, asked: list[str]) -> Steps:
        values, call_dependent = self._values, self._is_open(EACH_TURN)
        values.run(self.context.design.each_turn)
        questions = [question.id for question in node.questions if asked]
        if asked:
            with values.branch():
                values.answer(asked)
                yield self._routes(node, call_dependent, answered=True)
        for source in (*questions, node.id, *node.shares, *node.inherits):
            if source in self.index.handlers and source not in self._routed_intents:
                self._routed_intents.add(source)
                handlers = self.index.handlers[source]
                for rivals in (*handlers.intents.values(), *handlers.events.values()):
                    yield from self._hear(node, rivals, call_dependent)

    def _hear(self, node: Node, rivals: Iterable[Transition], call_dependent: bool) -> Steps:
        failed: list[Formula] = []
        for rival in (rival for rival in rivals if rival.id not in self.context.never_taken):
            own = formula(rival.condition, node)
            guard = first_to_hold(own, failed)
            yield self._take(
                rival, guard, call_dependent or rival.event not in (None, NO_MATCH, NO_INPUT)
            )
            if rival.intent is not None:
                failed.append(formula(rival.condition, node, truth=False))

    def _take(
        self,
        transition: Transition,
        guard: Formula,
        call_dependent: bool,
        *,
        just_answered: bool = False,
    ) -> Steps:
        case, sure = self._values.choose(guard, just_answered=just_answered)
        if case is None or transition.target is None:
            return
        with self._values.branch():
            self._values.settle(case)
            self._values.run(transition.actions)
            call_dependent |= (
                not sure or self._is_open(transition.element) or self._is_taken_again(transition)
            )
            yield self._enter(transition.target, call_dependent)

    def _is_taken_again(self, transition: Transition) -> bool:
        """The target may take a forwarded intent before it tries its routes."""
        target = self.index.nodes.get(transition.target or "")
        forwarded = transition.intent if transition.forwards_intent else None
        return bool(target and forwarded and self.index.takes(target, None, forwarded))

    def _try_cycle(self, node: Node) -> None:
        self.tried.add(node.id)
        if cycle := self.cycles.get(node.id):
            with self._values.branch():
                self._values.answer(cycle.asked)
                case, sure = self._values.choose(cycle.guard)
            if case is not None and sure and self._are_valid(case):
                self.loops.setdefault(node.id, case)

    def _are_valid(self, case: Case) -> bool:
        """The bot is sure to accept these answers: listed values, and numbers from 1."""
        sources = self.context.sources
        return all(
            (isinstance(value, int) and value >= 1)
            if sources.is_number(slot := slot_of(subject) or "")
            else sources.values(slot) is not None and value not in sources.constants.get(slot, ())
            for subject, value in case.items()
        )
