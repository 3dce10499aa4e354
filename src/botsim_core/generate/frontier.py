"""The points from which a broad search may go on, and the order in which it does."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from itertools import count

from botsim_core.generate.search_nodes import SearchNode

# How many points are searched from at one place.
_STATES = 24


class Frontier:
    """Gives a point only if something about it is new at its place.

    That is its callers, or the value of one of the `slots`.
    """

    def __init__(self, slots: Collection[str] = ()) -> None:
        self.slots = slots
        self._seen: set[Hashable] = set()
        self._visits: dict[Hashable, int] = defaultdict(int)
        self._heap: list[tuple[int, int, int, int, SearchNode]] = []
        self._order = count()
        self._searched: list[SearchNode] = []
        self._passed_over: list[SearchNode] = []

    def add(self, point: SearchNode) -> None:
        if point.goes_on:
            rank = self._visits[point.place], point.uncertainty, point.cost, next(self._order)
            heapq.heappush(self._heap, (*rank, point))

    def points(self, starts: Iterable[SearchNode]) -> Iterator[tuple[SearchNode, int]]:
        """Yield the points that follow `starts`, each with the visits that its place has had.

        Places that have been searched less go first, so that depth is never starved. Then come
        the sure and the likely points.
        """
        self._passed_over += (entry[-1] for entry in self._heap)
        self._heap = []
        for point in starts:
            self.add(point)
        while self._heap:
            earlier, *_, point = heapq.heappop(self._heap)
            if earlier < (visits := self._visits[point.place]) < _STATES:
                self.add(point)
            elif visits >= _STATES or (features := self._features(point)) <= self._seen:
                self._passed_over.append(point)
            else:
                yield point, visits
                self._seen |= features
                self._visits[point.place] += 1
                self._searched.append(point)

    def by_values(self, slots: Collection[str]) -> list[SearchNode]:
        """Tell points apart by these slots from now on. Return those that were passed over."""
        self.slots = slots
        for point in self._searched:
            self._seen |= self._features(point)
        self._visits = defaultdict(int, dict.fromkeys(self._visits, 1))
        points, self._passed_over = [*self._passed_over, *(e[-1] for e in self._heap)], []
        self._heap = []
        return points

    def _features(self, point: SearchNode) -> set[Hashable]:
        values = dict(point.values(self.slots)) if self.slots else {}
        return {(point.place, f) for f in (point.callers, frozenset(values), *values.items())}
