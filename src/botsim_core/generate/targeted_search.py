"""A search aimed at the routes that the broad search left untaken."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import count, islice

from botsim_core.api.design import NO_INPUT, NO_MATCH, Expr, Node, Term, Transition
from botsim_core.api.element import Kind
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.design.operators import ORDERINGS, slots_read
from botsim_core.generate.moves import Move, Moves
from botsim_core.generate.search_nodes import Expander, SearchNode, Target
from botsim_core.symbolic.executor import SymbolicExecutor
from botsim_core.symbolic.state import State

# Paths to walk for one group of routes, since the last success, and in a brief search.
_BUDGET, _BRIEF = 300, 40
_BRANCH_LIMIT = 8
# To weigh this many moves costs as much as to walk one path.
_MOVES = 40
# States to keep at one place: enough for a counter to run up.
_STATES = 12
# About as many starting points as the budget suffices for.
_NEAREST = 40
# Elements to measure the distance from. More would make large designs quadratic.
_HORIZON = 1500
# In links: the way from beyond the horizon, and what it costs to bring no new value, or to stay.
_FAR, _NO_NEW_VALUE, _STAYING = 60, 30, 3


def open_routes(
    moves: Moves, best: Mapping[Target, SearchNode], waited: Iterable[str]
) -> dict[Hashable, list[Transition]]:
    """Group the routes that are not surely taken by their source and by the slots that they test.

    One whose source was not reached must wait for the route that leads there, and a handler of
    nonsense or silence until the bot has `waited` at a node where it is in force.
    """
    index = moves.index
    reached = [node for node in index.design.nodes if node.element in best]
    waiting = [node for node in reached if not _moves_on(index, node, True)]
    hearing = {
        source
        for node in waiting
        for source in (node.id, *node.shares, *node.inherits, *(q.id for q in node.questions))
    }
    handlers = {route.id for node in waited for route in _miss_handlers(moves, index.nodes[node])}
    passed = {source for node in reached for source in (node.id, *node.shares)}
    mocked = (mock.slots for replies in moves.solver.replies.values() for _, mock in replies)
    settable = index.set_slots.union(*mocked)
    result: dict[Hashable, list[Transition]] = defaultdict(list)
    for route in index.design.transitions:
        point = best.get(route.element)
        if route.implicit or (point is not None and not point.uncertainty):
            continue
        intent = index.intents.get(route.intent or "")
        said = bool(intent and intent.utterances) and route.source in hearing
        plain = route.intent is None and route.event is None and route.source in passed
        if (said or plain or route.id in handlers) and not _needs_other(route.condition, settable):
            result[route.source, frozenset(slots_read(route.condition))].append(route)
    return result


def _needs_other(condition: Term, slots: frozenset[str]) -> bool:
    """Tell whether a condition holds only with a value in a slot that is none of these."""
    match condition:
        case Expr("and", parts):
            return any(_needs_other(part, slots) for part in parts)
        case Expr(op, (Expr("slot", (slot,)), str() | int() | float())):
            return slot not in slots and (op == "eq" or op in ORDERINGS)
    return False


def _moves_on(index: Index, node: Node, condition: Term) -> bool:
    return any(t.condition == condition and not t.stays for t in index.routes(node))


def _miss_handlers(moves: Moves, node: Node) -> Iterator[Transition]:
    """Yield the handlers that nonsense or silence can set off at a node: none nearer takes all."""
    index = moves.index
    is_form = node.questions and _moves_on(index, node, Expr("answered"))
    for question in node.questions if is_form else (None, *node.questions):
        sources = (question.id, node.id) if question else (node.id, *node.shares, *node.inherits)
        for event in (NO_INPUT, NO_MATCH) if moves.nonsense(question) else (NO_INPUT,):
            own = (index.handlers[s].events.get(event, []) for s in sources if s in index.handlers)
            yield from _in_a_row(list(own))


def _in_a_row(scope: list[list[Transition]]) -> Iterator[Transition]:
    """Yield the handlers that can answer the first miss, the second, and so on until one leaves."""
    most = max((t.attempt or 0 for own in scope for t in own), default=0)
    for attempt in range(1, most + 2):
        for handler in (t for own in scope for n in (attempt, None) for t in own if t.attempt == n):
            yield handler
            if handler.condition is True:
                if not handler.stays:
                    return
                break


class TargetedSearch:
    """Makes first the moves that lead nearest, from states that differ in what the routes test."""

    def __init__(
        self, graph: Graph, executor: SymbolicExecutor, moves: Moves, routes: list[Transition]
    ) -> None:
        self.index = graph.index
        self.graph = graph
        self.moves = moves
        self.expander = Expander(executor, moves, _BUDGET, _BRANCH_LIMIT)
        self._moves_rated = 0
        self.wanted = {route.element for route in routes}
        layers = graph.leading_to(self.wanted)
        found = ((element, depth) for depth, layer in layers for element in layer)
        self.distance: dict[str, int] = dict(islice(found, _HORIZON))
        self.nodes = Kind.NODE.names(self.distance)
        self._node_distance = {node: self.distance[Kind.NODE.of(node)] for node in self.nodes}
        # Whether a route is taken hangs on its own condition, and on what stands before it.
        self.conditions: list[Term] = [route.condition for route in routes]
        source = routes[0].source
        if node := self.index.asked_at.get(source) or self.index.nodes.get(source):
            self.conditions += (route.condition for route in self.index.routes(node))
            self.conditions += (Expr("slot", question.slot) for question in node.questions)
        self._read = slots_read(routes[0].condition) or slots_read(Expr("and", *self.conditions))

    @property
    def cost(self) -> int:
        """In paths. Weighing moves counts only here, or many intents would end it at once."""
        return self.expander.spent + self._moves_rated // _MOVES

    def nearest(self, bases: Iterable[SearchNode]) -> list[SearchNode]:
        """Return the points with which a search begins. From the same, it goes the same way."""
        return heapq.nsmallest(
            _NEAREST, bases, key=lambda p: self._estimate(p.state) + _FAR * p.uncertainty
        )

    def run(
        self, bases: Iterable[SearchNode], slots: set[str], *, brief: bool = False
    ) -> Iterator[SearchNode]:
        """Yield each point that is come to. `slots` are all that flow into the conditions."""
        order, expander = count(), self.expander
        expander.budget = _BRIEF if brief else _BUDGET
        heap: list[tuple[int, int, SearchNode, Move | None]] = []
        seen: set[Hashable] = set()
        kept: Counter[Hashable] = Counter()

        def offer(point: SearchNode) -> None:
            """A new value that the routes themselves test, such as a counter's, goes first."""
            place = (point.place, point.callers, point.uncertainty)
            values = frozenset(point.values(slots))
            if (key := (place, values)) not in seen:
                news = {(place, None), *((place, v) for v in values if v[0] in self._read)}
                cost = self._estimate(point.state) + _FAR * point.uncertainty
                if news <= seen:
                    cost += _NO_NEW_VALUE
                seen.update(news, [key])
                heapq.heappush(heap, (cost, next(order), point, None))

        for point in bases:
            offer(point)
        while heap and self.wanted and expander.left > 0:
            cost, _, point, move = heapq.heappop(heap)
            if move is None and kept[point.place] < _STATES:
                kept[point.place] += 1
                cost -= self._estimate(point.state)
                options = list(self._options(point))
                self._moves_rated += len(options)
                for left, option in options:
                    heapq.heappush(heap, (cost + left, next(order), point, option))
            for new in expander.follow(point, move):
                yield new
                if not new.uncertainty and not self.wanted.isdisjoint(new.path.trail):
                    self.wanted.difference_update(new.path.trail)
                    expander.budget = expander.spent + _BUDGET
                if new.goes_on:
                    offer(new)

    def _estimate(self, state: State, element: str = "") -> int:
        """Estimate the way to go, straight there or back through a caller."""
        element = element or Kind.NODE.of(state.node)
        nearest = _FAR
        for frame in state.stack:
            nearest = min(nearest, self._node_distance.get(frame.node, _FAR))
        back = self.graph.distance_to_end.get(element, _FAR) + nearest
        return min(self.distance.get(element, back), back)

    def _options(self, point: SearchNode) -> Iterator[tuple[int, Move]]:
        """Yield each move that the user has, after an estimate of the way that it leaves."""
        state = point.state
        node, here = self.index.nodes[state.node], self._estimate(state)
        scope = self.index.scope(node, state.question)

        def after(route: Transition) -> int:
            if (element := route.element) in self.wanted:
                return 0
            return here + _STAYING if route.stays else self._estimate(state, element)

        def by(routes: Iterable[Transition]) -> int:
            return min(map(after, routes), default=here + _STAYING)

        if answer := self.moves.answer(state, point.depth):
            yield here, answer
        for intent in self.index.intents_at(node, state.question):
            left = by(route for handlers in scope for route in handlers.intents.get(intent, ()))
            for number, move in enumerate(self.moves.requests(intent, state.question)):
                yield left + min(number, 2), move
        for move in self.moves.misses(state):
            yield by(t for h in scope for t in h.events.get(move.stimulus.kind, ())), move
