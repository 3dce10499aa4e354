"""The turns that a design leads to, for checks to read. No bot is talked to."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import cached_property

from botsim_core.api.design import Call, Node, Question, Transition
from botsim_core.api.element import EACH_TURN
from botsim_core.api.errors import BotsimError
from botsim_core.design.graph import Graph
from botsim_core.design.index import Message
from botsim_core.design.operators import slots_read
from botsim_core.lint.domain import SlotDomain
from botsim_core.lint.sources import SlotSources, is_internal
from botsim_core.symbolic.executor import SymbolicExecutor
from botsim_core.symbolic.solver import Solver
from botsim_core.symbolic.state import MISSES, Path, State, Stimulus
from botsim_core.symbolic.turn import Turn
from botsim_core.symbolic.unknowns import SlotValue, Unknown

# The steps and expressions to evaluate: a base, and more for each node and transition.
_BASE, _PER_PART = 20_000, 150
_BRANCH_LIMIT = 2


class DesignedTurn:
    """One way in which a design answers one message.

    Attributes:
        before: The turn that the user answers. A turn that begins a walk has none.
        heard: What the user did: `start`, `intent`, `answer`, `no_match` or `no_input`.
        intent: The intent that was taken.
        trail: The nodes entered, transitions taken and questions put, as elements.
        messages: The messages that have words, in order.
        offered: The messages that have buttons.
        cards: How many messages have no words.
        calls: The calls that were made, each after the element that made it.
        failed: One of those calls failed.
        sure: No step rests on a guess about a value from outside the design.
        problem: The fault that the design leads to, such as `loop`, or "" for none.
        node, question: Where the bot then waits, and what it asks. With no node, it has ended.
    """

    def __init__(self, walk: _Walk, before: DesignedTurn | None, heard: str, path: Path) -> None:
        self._walk, self._state = walk, path.state
        self.before, self.heard, self.intent = before, heard, path.intent
        self.trail: tuple[str, ...] = tuple(path.trail)
        self.messages: tuple[Message, ...] = tuple(d.message for d in path.said if d.message)
        self.offered: tuple[Message, ...] = tuple(path.offered)
        self.cards = path.cards
        self.calls: tuple[tuple[str, Call], ...] = tuple(
            (made.element, walk.index.calls[made.name]) for made in path.called
        )
        self.failed = any(path.state.calls.get(c.name, (None,))[-1] for c in path.called)
        self.sure = not path.guessed
        self.problem = path.problem.cause if path.problem else ""
        self.node: Node | None = None if path.state.ended else walk.index.nodes[path.state.node]
        self.question: Question | None = path.state.question

    def takes(self, intent: str) -> bool:
        """Tell whether a transition may take this intent as the user's next message."""
        return any(self._listener.may_take(route) for route in self._routes(intent))

    def _routes(self, intent: str) -> Iterator[Transition]:
        if self.node and not (self.question and self.question.exclusive):
            for handlers in self._walk.index.scope(self.node, self.question):
                yield from handlers.intents.get(intent, ())

    @cached_property
    def _listener(self) -> _Listener:
        return _Listener(self._walk, self._state)


def designed_turns(graph: Graph) -> list[DesignedTurn]:
    """Return the turns at each place where the bot waits, as the shortest way leaves it there.

    A route that many nodes share is tried at one of them. A node to which the graph leads, but no
    turn does, is entered with no slot set. The search has a budget in step with the design's size.
    """
    return [] if graph.index.design.loose else list(_Walk(graph).turns())


class _Walk:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.index = graph, (index := graph.index)
        self.sources = SlotSources(index)
        self.solver = Solver(index, SlotDomain(self.sources, filled=True))
        self._branches: Counter[Hashable] = Counter()
        self._tried: set[Hashable] = set()
        self._budget = _BASE + _PER_PART * (len(index.nodes) + len(index.transitions))

    def turns(self) -> Iterator[DesignedTurn]:
        index, passed = self.index, set[str]()
        read = {slot for _, term in index.terms() for slot in slots_read(term)}
        outside = {
            slot: SlotValue(Unknown("call", "", 0, (slot,)), "call")
            for slot in sorted(read - self.sources.written)
            if not is_internal(slot)
        }
        for node in (index.nodes[index.design.start], *index.design.nodes):
            is_first = node.id == index.design.start or not node.implicit
            if is_first and node.element in self.graph.reachable and node.element not in passed:
                for turn in self._turns_from(State(node.id, node.id, dict(outside))):
                    passed.update(turn.trail)
                    yield turn

    def _turns_from(self, first: State) -> Iterator[DesignedTurn]:
        executor = SymbolicExecutor(self.index, solver=self.solver)
        todo: deque[tuple[DesignedTurn | None, Stimulus]] = deque([(None, Stimulus("start"))])
        while todo and self._budget > 0:
            before, stimulus = todo.popleft()
            state = before._state if before else first
            # A pattern that cannot be used ends the search at that turn.
            with suppress(BotsimError):
                for path, _ in executor.paths(state, stimulus, self._is_wanted):
                    self._budget -= 1 + len(path.trail) + path.effort
                    if self._budget < 0:
                        return
                    if stimulus.intent and not path.intent:
                        continue
                    yield (turn := DesignedTurn(self, before, stimulus.kind, path))
                    place = (path.state.node, turn.question and turn.question.id, path.state.misses)
                    if turn.node and turn.problem in ("", "silent") and self._is_new(place):
                        todo += ((turn, each) for each in self._stimuli(turn, turn.node))

    def _is_wanted(self, branch: Hashable) -> bool:
        self._branches[branch] += 1
        return self._branches[branch] <= _BRANCH_LIMIT

    def _stimuli(self, turn: DesignedTurn, node: Node) -> Iterator[Stimulus]:
        state = turn._state
        if state.asking and self._is_new(state.asking[0].element):
            answers = (
                Unknown("user", q.id, len(self._tried), (q.slot,), True) for q in state.asking
            )
            yield Stimulus(
                "answer", fills=tuple((a.path[0], SlotValue(a, "user")) for a in answers)
            )
        hears = not (turn.question and turn.question.exclusive)
        for handlers in self.index.scope(node, turn.question):
            for name, routes in handlers.intents.items() if hears else ():
                fresh = [route for route in routes if route.element not in self._tried]
                self._budget -= len(fresh)
                if open_ := [route.element for route in fresh if turn._listener.may_take(route)]:
                    self._tried.update(open_)
                    slots = self.index.intents[name].slots if name in self.index.intents else ()
                    yield Stimulus("intent", name, may_fill=tuple(slots))
            for event, stimulus in MISSES.items():
                last = max(
                    (route.attempt or 1 for route in handlers.events.get(event, ())), default=0
                )
                made = state.misses[1] if state.misses[0] == event else 0
                if made < last and self._is_new((id(handlers), event, made)):
                    yield stimulus

    def _is_new(self, key: Hashable) -> bool:
        is_new = key not in self._tried
        self._tried.add(key)
        return is_new


class _Listener(Turn):
    """A turn that has begun, and whose message is yet to be heard."""

    def __init__(self, walk: _Walk, state: State) -> None:
        super().__init__(walk.index, Path(state.copy()), [], walk.solver, {}, "")
        self.sources = walk.sources
        self._run(self.index.steps[EACH_TURN])

    def may_take(self, route: Transition) -> bool:
        """The request itself, or something outside the design, may give what the route tests."""
        if route.condition is True:
            return True
        intent, read = self.index.intents.get(route.intent or ""), slots_read(route.condition)
        if (intent and not read.isdisjoint(intent.slots)) or not read <= self.sources.written:
            return True
        return self.reads_unknown(route.condition) or self.is_true(route.condition, route.id)
