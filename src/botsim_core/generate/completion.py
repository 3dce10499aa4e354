"""Carrying a planned conversation on to its end."""

import heapq
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import count

from botsim_core.api.element import Kind
from botsim_core.generate.moves import Move
from botsim_core.generate.search import Search
from botsim_core.generate.search_nodes import Expander, SearchNode

# Paths that one conversation may walk. Once searches in vain have used up the run's reserve, it
# gets the least, and some for each link that lies between it and an end.
_MOST, _LEAST, _PER_LINK = 400, 20, 2
# The reserve at first, and what each search that finds an end adds to it.
_RESERVE, _EARNED = 8000, 20
_BRANCH_LIMIT = 2
# A user who was asked something answers it, unless that leads nowhere.
_DETOUR = 1000
_FAR = 500


class PlanCompleter:
    """Completes plans from one shared budget, or each would search far where ends are few."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self._reserve = _RESERVE
        self._known: dict[SearchNode, tuple[SearchNode, bool]] = {}
        # By place, the searches in a row that have run out of paths.
        self._failures: Counter[Hashable] = Counter()

    def complete(self, point: SearchNode) -> tuple[SearchNode, bool]:
        """Go on to a designed end, else to a place of rest, else to the fault that is in the way.

        The flag tells that every way on leads back to a question already answered.
        """
        if point not in self._known:
            budget = self._budget(point)
            # Where a yes leads too far to follow, the shortest way out will do.
            for contrary in (_DETOUR, 0):
                expander = Expander(self.search.executor, self.search.moves, budget, _BRANCH_LIMIT)
                self._known[point] = _complete(self.search, point, expander, contrary)
                if _is_end(self.search, self._known[point][0]):
                    self._reserve = max(self._reserve, 0) + _EARNED
                    del self._failures[point.place]
                    break
                self._reserve -= expander.spent
                if expander.left > 0:
                    break
                self._failures[point.place] += 1
        return self._known[point]

    def _budget(self, point: SearchNode) -> int:
        if self._reserve >= _MOST:
            return _MOST
        if self._failures[point.place] > 1:
            return 1
        far = self.search.graph.distance_to_end.get(Kind.NODE.of(point.state.node), 0)
        return min(_LEAST + _PER_LINK * far, _MOST)


def _complete(
    search: Search, point: SearchNode, expander: Expander, contrary: int
) -> tuple[SearchNode, bool]:
    """Search best first, by uncertainty and then the way left. A move is made in its turn.

    `contrary` is what it costs to decline an offer.
    """
    is_contrary = search.moves.plausibility.is_contrary
    order = count()
    heap: list[tuple[int, int, int, SearchNode, Move | None]] = [(0, 0, next(order), point, None)]
    seen: set[Hashable] = set()
    resting: SearchNode | None = None
    broken: SearchNode | None = None
    answerable = True
    while heap and expander.left > 0:
        uncertainty, cost, _, here, move = heapq.heappop(heap)
        for new in expander.follow(here, move):
            far = search.graph.distance_to_end.get(Kind.NODE.of(new.state.node), _FAR)
            left = cost // _DETOUR * _DETOUR + (0 if _is_end(search, new) else far + 1)
            if move and move.stimulus.intent is None:
                left += contrary * is_contrary(here.path, move.stimulus, new.path)
            left += _DETOUR * new.path.unusual
            risk = new.uncertainty + 1 if new.path.problem else new.uncertainty
            heapq.heappush(heap, (risk, left, next(order), new, None))
        if move is not None:
            continue
        if _is_end(search, here):
            return (resting if resting and resting.uncertainty < here.uncertainty else here), False
        key = (here.place, here.callers, frozenset(here.values(search.tested)))
        if not here.goes_on:
            broken = broken or here
        elif key not in seen:
            seen.add(key)
            if here.state.question is None:
                resting = resting or here
            if answer := search.moves.answer(here.state, here.depth):
                heapq.heappush(heap, (uncertainty, 0, next(order), here, answer))
            answerable &= answer is not None or not here.state.asking
            for left, request in _requests(search, here):
                left += contrary * is_contrary(here.path, request.stimulus, None)
                heapq.heappush(heap, (uncertainty, left, next(order), here, request))
    exhausted = not heap and not expander.skipped_paths
    return resting or broken or point, not (resting or broken) and exhausted and answerable


def _is_end(search: Search, point: SearchNode) -> bool:
    state, index = point.state, search.index
    at_rest = state.node == index.design.start or index.nodes[state.node].final
    return point.path.problem is None and (state.ended or (at_rest and not state.asking))


def _requests(search: Search, point: SearchNode) -> Iterator[tuple[int, Move]]:
    """Yield the intents that this place itself takes, each with the way left after it."""
    index, question = search.index, point.state.question
    node = index.nodes[point.state.node]
    if question is not None and question.exclusive:
        return
    for source in (*([question.id] if question else []), node.id, *node.shares):
        for intent, routes in (
            index.handlers[source].intents.items() if source in index.handlers else ()
        ):
            ways = (search.graph.distance_to_end.get(t.element, _FAR) for t in routes)
            left = min(ways) + (_DETOUR if question else 0)
            yield from ((left, move) for move in search.moves.requests(intent, question)[:1])
