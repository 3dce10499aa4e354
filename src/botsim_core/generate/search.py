"""Searching the design for conversations that reach each part of it.

The search never lists all paths. It keeps a state only if something about it is new: the place,
or the value of a slot that some condition reads. It stops when that no longer finds anything, and
what it has missed is aimed at one by one.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator

from botsim_core.api.design import Assign, Expr, If, Node, Question, Term, Transition
from botsim_core.api.element import Element
from botsim_core.design.graph import Graph, closure
from botsim_core.design.index import Index
from botsim_core.design.operators import slots_read
from botsim_core.generate.frontier import Frontier
from botsim_core.generate.moves import Move, Moves
from botsim_core.generate.search_nodes import Expander, SearchNode, Target
from botsim_core.generate.starting_points import StartingPoints
from botsim_core.generate.targeted_search import TargetedSearch, open_routes
from botsim_core.io.collector import collector_paused
from botsim_core.symbolic.executor import SymbolicExecutor

# Paths to walk in one round: a base, and more for each node and transition.
_BASE, _PER_PART = 2500, 10
# A round ends once this many paths in a row have found nothing.
_PATIENCE = 1500
# After this many targeted searches in a row have failed, the next ones are brief.
_IN_VAIN = 20
# How often one round takes each branch.
_BRANCH_LIMIT = 12
# How often an intent that is in scope at many places is tried, once its routes there are covered.
_SHARED_TRIES = 6


class Search:
    """Finds the best `SearchNode` for each target."""

    def __init__(self, graph: Graph, executor: SymbolicExecutor, moves: Moves) -> None:
        self.index = graph.index
        self.graph = graph
        self.executor = executor
        self.moves = moves
        self.best: dict[Target, SearchNode] = {}
        # How many of those targets are elements of the design.
        self._elements = 0
        # How often a target was reached for the first time, or more surely than before.
        self._finds = 0
        # By group of open routes: the points from which it was last aimed at.
        self._tried: dict[Hashable, object] = {}
        self._in_scope: dict[Hashable, list[tuple[str, Transition]]] = {}
        # The best point at which each question is open.
        self.asked: dict[str, SearchNode] = {}
        self._inputs = _slot_inputs(self.index)
        self.tested = self._slots_behind(t.condition for t in self.index.design.transitions)
        self.tested |= self._slots_behind(
            t for own in moves.solver.replies.values() for t, _ in own
        )
        self.tested |= self._slots_behind(Expr("slot", slot) for slot in self._inputs[""])
        self.budget = _BASE + _PER_PART * (len(self.index.nodes) + len(self.index.transitions))
        self._passed = StartingPoints(self.tested)
        # The points from which a user makes the first request.
        self.beginnings: list[SearchNode] = []
        # What users who greet can reach, once the search goes on with those who do not.
        self._greeted: set[Target] = set()

    @collector_paused()
    def explore(self) -> None:
        """Users begin with the greeting, and skip it only for what it puts out of reach."""
        starts = [
            SearchNode(path, uncertainty=1 if path.guessed else 0) for path in self.executor.start()
        ]
        self.beginnings = list(self._after_greeting(starts)) or starts
        if self.beginnings is starts:
            self._search(starts)
            return
        for point in starts:
            self.best.update(dict.fromkeys(point.targets(), point))
        self._search(self.beginnings)
        self._search_ungreeted(starts)

    def _after_greeting(self, starts: list[SearchNode]) -> Iterator[SearchNode]:
        """One phrase serves, as probes try the others. A broken greeting would hide all else."""
        expander = Expander(self.executor, self.moves, self.budget, _BRANCH_LIMIT)
        for move in self.moves.requests(self.index.design.greeting or "", None)[:1]:
            for start in (start for start in starts if start.goes_on):
                points = expander.follow(start, move._replace(acts=move.acts[:1]))
                yield from (point for point in points if point.goes_on and not point.path.problem)

    def _search(self, starts: list[SearchNode]) -> None:
        """Search by place, aim at what was missed, then search by the values at each place."""
        for point in starts:
            self._record(point)
        frontier = Frontier()
        self._round(frontier, starts, self.budget * 2)
        self._search_open_routes(frontier)
        self._round(frontier, frontier.by_values(self.tested), self.budget)

    def _search_ungreeted(self, starts: list[SearchNode]) -> None:
        self._greeted = {target for target, point in self.best.items() if not point.uncertainty}
        known = self._elements
        self._round(Frontier(self.tested), starts, self.budget * 2, every_place=False)
        # What lies further on can differ only by the slots that the greeting sets.
        before, after = (set(p[0].values(self.tested)) for p in (starts, self.beginnings))
        greeting_sets = {slot for slot, _ in before ^ after}
        for routes in open_routes(self.moves, self.best, self._passed.nodes).values():
            targeted = TargetedSearch(self.graph, self.executor, self.moves, routes)
            if (slots := self._slots_behind(targeted.conditions)) & greeting_sets:
                for point in targeted.run(starts, slots):
                    self._record(point)
        if self._elements > known:
            self._tried.clear()
            self._search_open_routes(Frontier())

    def _slots_behind(self, terms: Iterable[Term]) -> set[str]:
        """Return the slots that these terms read, and those that flow into them."""
        read = (slot for term in terms for slot in slots_read(term))
        return closure(read, lambda slot: self._inputs[slot])

    def _round(
        self, frontier: Frontier, starts: list[SearchNode], budget: int, *, every_place: bool = True
    ) -> int:
        """Search outwards until that stops finding anything. Return what is left of the budget.

        With `every_place`, it goes on for as long as there is a place where it has not been.
        """
        expander = Expander(self.executor, self.moves, budget, _BRANCH_LIMIT)
        tries: Counter[Hashable] = Counter()
        finds, found_at = self._finds, 0
        for point, visits in frontier.points(starts):
            is_tired = expander.spent - found_at > _PATIENCE and (visits or not every_place)
            if is_tired or expander.left <= 0:
                break
            for move in self._moves(point, tries, passing=visits > 0 and not frontier.slots):
                for new in expander.follow(point, move):
                    self._record(new)
                    frontier.add(new)
            if self._finds > finds:
                finds, found_at = self._finds, expander.spent
        return expander.left

    def _moves(
        self, point: SearchNode, tries: Counter[Hashable], *, passing: bool
    ) -> Iterator[Move | None]:
        """A user who is only `passing` on behalf of another caller says each intent in one way."""
        state = point.state
        node, question = self.index.nodes[state.node], state.question
        yield self.moves.answer(state, point.depth)
        # After a miss that changed nothing, a request goes as it would have gone before.
        is_unchanged = state.misses[1] and not point.path.writes
        for intent, first in () if is_unchanged else self._routes_at(node, question):
            if first.source not in (node.id, question and question.id):
                tries[first.id] += 1
                if tries[first.id] > _SHARED_TRIES:
                    continue
            yield from self.moves.requests(intent, question)[: 1 if passing else None]
        yield from self.moves.misses(state)

    def _routes_at(self, node: Node, question: Question | None) -> list[tuple[str, Transition]]:
        """Return each intent in scope, with the nearest route that takes it."""
        if (key := (node.id, question and question.id)) not in self._in_scope:
            scope = self.index.scope(node, question)
            self._in_scope[key] = [
                (intent, next(h.intents[intent][0] for h in scope if intent in h.intents))
                for intent in self.index.intents_at(node, question)
            ]
        return self._in_scope[key]

    def _search_open_routes(self, frontier: Frontier) -> None:
        """Aim at the routes that are left. What one opens up is searched in turn."""
        budget, tries, in_vain = self.budget * 4, Counter[Hashable](), 0
        while budget > 0:
            known = self._elements
            for group, routes in open_routes(self.moves, self.best, self._passed.nodes).items():
                if budget <= 0 or tries[group] == 2:
                    continue
                targeted = TargetedSearch(self.graph, self.executor, self.moves, routes)
                slots = self._slots_behind(targeted.conditions)
                bases = self._passed.near(targeted.nodes, slots)
                near = targeted.nearest(bases), len(routes)
                if self._tried.get(group) == near:
                    continue
                self._tried[group] = near
                tries[group] += 1
                points = targeted.run(bases, slots, brief=in_vain >= _IN_VAIN)
                novel = [point for point in points if self._record(point)]
                in_vain = in_vain + 1 if len(targeted.wanted) == len(routes) else 0
                budget = self._round(frontier, novel, budget - targeted.cost)
            if self._elements == known:
                return

    def _record(self, point: SearchNode) -> bool:
        """Tell whether the point is the first to reach some element. Finer targets open no way."""
        known, rank = self._elements + len(self.asked), point.rank
        if self._greeted and not self._improves_on_greeted(point):
            return False
        for target in point.targets():
            if target in self._greeted:
                continue
            if (other := self.best.get(target)) is None or rank < other.rank:
                self.best[target] = point
                self._finds += other is None or point.uncertainty < other.uncertainty
                if other is None and isinstance(target, Element):
                    self._elements += 1
        question = point.state.question
        if question and question.element in self._greeted:
            question = None
        if question and (question.id not in self.asked or rank < self.asked[question.id].rank):
            self.asked[question.id] = point
        if point.goes_on:
            self._passed.add(point)
        return self._elements + len(self.asked) > known

    def _improves_on_greeted(self, point: SearchNode) -> bool:
        """Tell whether this turn reaches an element that users who greet do not reach as surely."""
        elements = (t for t in point.targets() if isinstance(t, Element) and t not in self._greeted)
        return any(
            e not in self.best or point.uncertainty < self.best[e].uncertainty for e in elements
        )


def _slot_inputs(index: Index) -> dict[str, set[str]]:
    """Return the slots that flow into each slot. Under "" are those that shape a message."""
    inputs: dict[str, set[str]] = defaultdict(set)
    constants: dict[str, set[Term]] = defaultdict(set)
    for _, action in index.each_action():
        if isinstance(action, Assign):
            inputs[action.slot] |= slots_read(action.value)
            if not isinstance(action.value, Expr | None):
                constants[action.slot].add(action.value)
        elif isinstance(action, If):
            inputs[""] |= slots_read(action.condition)
    cited = {slot for _, term in index.shown_terms() for slot in slots_read(term)}
    inputs[""] |= {slot for slot in cited if len(constants[slot]) > 1}
    return inputs
