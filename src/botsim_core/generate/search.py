"""Searching the design for conversations that reach each part of it.

The search never lists all paths. It keeps a state only if something about it is new: the place,
or the value of a slot that some condition reads. What that misses is then pursued one by one.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import count

from botsim_core.design.graph import Graph, closure
from botsim_core.design.index import Index
from botsim_core.design.model import Assign, Expr, If, Term
from botsim_core.design.operators import slots_read
from botsim_core.design.walk import Walker
from botsim_core.generate.moves import Move, Moves
from botsim_core.generate.pursuit import Pursuit, open_routes
from botsim_core.generate.stops import Scout, Stop, Target

# Courses to walk in one round: a base, and more for each node and transition.
_BASE, _PER_PART = 2500, 10
# How often one round takes each turning, and how many states it keeps at one place.
_PATIENCE, _STATES = 12, 24
# How often an intent that is in scope at many places is tried, once its routes there are covered.
_SHARED_TRIES = 6
# Stops to remember at each node, and for each slot, from which a pursuit can start.
_BASES = 12


class Search:
    """Finds the best `Stop` for each target."""

    def __init__(self, graph: Graph, walker: Walker, moves: Moves) -> None:
        self.index = graph.index
        self.graph = graph
        self.walker = walker
        self.moves = moves
        self.best: dict[Target, Stop] = {}
        # How many of those targets are elements of the design.
        self._elements = 0
        # The best stop at which each question is open.
        self.asked: dict[str, Stop] = {}
        self._feeds = _feeders(self.index)
        self.tested = self._feeding(t.condition for t in self.index.design.transitions)
        self.tested |= self._feeding(Expr("slot", slot) for slot in self._feeds[""])
        self.budget = _BASE + _PER_PART * (len(self.index.nodes) + len(self.index.transitions))
        self._at_node: dict[str, dict[Hashable, Stop]] = defaultdict(dict)
        self._with_value: dict[str, dict[str, Stop]] = defaultdict(dict)
        # The stops from which a user makes the first request.
        self.beginnings: list[Stop] = []
        # What users who greet can reach, once the search goes on with those who do not.
        self._greeted: set[Target] = set()

    def explore(self) -> None:
        """Users begin with the greeting, and skip it only for what it puts out of reach."""
        starts = [Stop(path, doubts=path.guessed) for path in self.walker.start()]
        self.beginnings = list(self._after_greeting(starts)) or starts
        if self.beginnings is starts:
            self._search(starts)
            return
        for stop in starts:
            self.best.update(dict.fromkeys(stop.targets(), stop))
        self._search(self.beginnings)
        self._greeted = {target for target, stop in self.best.items() if not stop.doubts}
        known = self._elements
        self._round(starts, set(), self.tested, self.budget * 2)
        if self._elements > known:
            self._pursue(set())

    def _after_greeting(self, starts: list[Stop]) -> Iterator[Stop]:
        """One phrase serves, as probes try the others. A broken greeting would hide all else."""
        scout = Scout(self.walker, self.budget, _PATIENCE)
        for move in self.moves.requests(self.index.design.greeting or "", None)[:1]:
            for start in (start for start in starts if start.goes_on):
                stops = scout.follow(start, move._replace(acts=move.acts[:1]))
                yield from (stop for stop in stops if stop.goes_on and not stop.path.problem)

    def _search(self, starts: list[Stop]) -> None:
        """Search by place, pursue what was missed, then search by the values at each place."""
        for stop in starts:
            self._record(stop)
        seen: set[Hashable] = set()
        self._round(starts, seen, set(), self.budget * 2)
        self._pursue(seen)
        self._round(starts, set(), self.tested, self.budget)

    def _feeding(self, terms: Iterable[Term]) -> set[str]:
        """Return the slots that these terms read, and those that flow into them."""
        read = (slot for term in terms for slot in slots_read(term))
        return closure(read, lambda slot: self._feeds[slot])

    def _round(self, starts: list[Stop], seen: set[Hashable], slots: set[str], budget: int) -> int:
        """Search outwards, shallow and sure stops first. Return what is left of the budget."""
        scout, order = Scout(self.walker, budget, _PATIENCE), count()
        heap = sorted((0, stop.doubts, stop.depth, next(order), stop) for stop in starts)
        kept: Counter[Hashable] = Counter()
        tries: Counter[Hashable] = Counter()
        while heap and scout.left > 0:
            visits, *_, stop = heapq.heappop(heap)
            place = stop.place
            if visits < kept[place]:
                # Places that have been searched less go first, so that depth is never starved.
                heapq.heappush(heap, (kept[place], stop.doubts, stop.depth, next(order), stop))
                continue
            values = dict(stop.values(slots))
            features = {(place, f) for f in (stop.callers, frozenset(values), *values.items())}
            if features <= seen or kept[place] >= _STATES or not stop.goes_on:
                continue
            seen |= features
            kept[place] += 1
            for move in self._moves(stop, tries):
                for new in scout.follow(stop, move):
                    self._record(new)
                    heapq.heappush(heap, (kept[new.place], new.doubts, new.depth, next(order), new))
        return scout.left

    def _moves(self, stop: Stop, tries: Counter[Hashable]) -> Iterator[Move | None]:
        state = stop.state
        node, question = self.index.nodes[state.node], state.question
        yield self.moves.answer(state, stop.depth)
        for intent in self.index.intents_at(node, question):
            scope = self.index.scope(node, question)
            first = next(h.intents[intent][0] for h in scope if intent in h.intents)
            if first.source not in (node.id, question and question.id):
                tries[first.id] += 1
                if tries[first.id] > _SHARED_TRIES:
                    continue
            yield from self.moves.requests(intent, question)
        yield from self.moves.misses(state)

    def _pursue(self, seen: set[Hashable]) -> None:
        """Pursue the routes that are left. What one opens up is searched in turn."""
        budget, tried = self.budget * 4, Counter[Hashable]()
        while budget > 0:
            known = self._elements
            for group, routes in open_routes(self.index, self.best).items():
                if budget <= 0 or tried[group] == 2:
                    continue
                tried[group] += 1
                pursuit = Pursuit(self.graph, self.walker, self.moves, routes)
                slots = self._feeding(pursuit.conditions)
                # Of stops that are as near, those with a value that the routes test go first.
                bases = [s for slot in sorted(slots) for s in self._with_value[slot].values()]
                bases += [s for node in pursuit.nodes for s in self._at_node[node].values()]
                novel = [stop for stop in pursuit.run(bases, slots) if self._record(stop)]
                budget = self._round(novel, seen, set(), budget - pursuit.cost)
            if self._elements == known:
                return

    def _record(self, stop: Stop) -> bool:
        """Tell whether the stop is the first to reach some element. Finer targets open no way."""
        known, rank = self._elements + len(self.asked), stop.rank
        if self._greeted and not self._betters_greeted(stop):
            return False
        for target in stop.targets():
            if target in self._greeted:
                continue
            if (other := self.best.get(target)) is None or rank < other.rank:
                self.best[target] = stop
                self._elements += other is None and isinstance(target, str)
        question = stop.state.question
        if question and f"question:{question.id}" in self._greeted:
            question = None
        if question and (question.id not in self.asked or rank < self.asked[question.id].rank):
            self.asked[question.id] = stop
        if stop.goes_on:
            here = self._at_node[stop.state.node]
            if len(here) < _BASES:
                here.setdefault((stop.place, stop.callers, stop.doubts), stop)
            for slot, value in stop.values(self.tested):
                if len(self._with_value[slot]) < _BASES:
                    self._with_value[slot].setdefault(value, stop)
        return self._elements + len(self.asked) > known

    def _betters_greeted(self, stop: Stop) -> bool:
        """Tell whether this turn reaches an element that users who greet do not reach as surely."""
        elements = (t for t in stop.targets() if isinstance(t, str) and t not in self._greeted)
        return any(e not in self.best or stop.doubts < self.best[e].doubts for e in elements)


def _feeders(index: Index) -> dict[str, set[str]]:
    """Return the slots that flow into each slot. Under "" are those that shape a message."""
    feeds: dict[str, set[str]] = defaultdict(set)
    constants: dict[str, set[Term]] = defaultdict(set)
    for _, action in index.each_action():
        if isinstance(action, Assign):
            feeds[action.slot] |= slots_read(action.value)
            if not isinstance(action.value, Expr | None):
                constants[action.slot].add(action.value)
        elif isinstance(action, If):
            feeds[""] |= slots_read(action.condition)
    cited = {s for m in index.messages.values() for t in m.values.values() for s in slots_read(t)}
    feeds[""] |= {slot for slot in cited if len(constants[slot]) > 1}
    return feeds
