"""The points that a search has passed, kept so that a targeted search can start from them."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from itertools import islice

from botsim_core.generate.search_nodes import SearchNode

# Points to keep for each slot that differ in its value, and at each node that differ in the place.
_DISTINCT = 12
# Points to keep at each node whatever they hold, and the nearest nodes that give all of those.
_ANY, _NEAREST_NODES = 60, 4
# The nodes that give any, or each search would begin by weighing the whole design.
_NODES = 30


class StartingPoints:
    def __init__(self, slots: Collection[str]) -> None:
        self._distinct: dict[str, dict[Hashable, SearchNode]] = defaultdict(dict)
        self._any: dict[str, list[SearchNode]] = defaultdict(list)
        self._with_value: dict[str, dict[str, SearchNode]] = defaultdict(dict)
        # By node and slot: for each constant, a point whose turn has just set the slot to it.
        self._just_set: dict[tuple[str, str], dict[Hashable, SearchNode]] = defaultdict(dict)
        # The slots for which more points are wanted.
        self._with_room = set(slots)

    @property
    def nodes(self) -> Collection[str]:
        """The nodes at which the bot has waited."""
        return self._any.keys()

    def add(self, point: SearchNode) -> None:
        node = point.state.node
        if len(self._any[node]) < _ANY:
            self._any[node].append(point)
        if len(here := self._distinct[node]) < _DISTINCT:
            here.setdefault((point.place, point.callers, point.uncertainty), point)
        for write in point.path.writes:
            if write.changes and write.held and write.held.literal:
                self._just_set[node, write.slot].setdefault(write.held.value, point)
        for slot, value in point.values(self._with_room):
            self._with_value[slot].setdefault(value, point)
            if len(self._with_value[slot]) == _DISTINCT:
                self._with_room.remove(slot)

    def near(self, nodes: Iterable[str], slots: Collection[str]) -> list[SearchNode]:
        """Return points at the first of these nodes, after those with a value of these slots."""
        nodes = list(islice(filter(self._any.__contains__, nodes), _NODES))
        slots = sorted(slots)
        setting = (self._just_set.get((node, slot), {}) for node in nodes for slot in slots)
        points = [point for own in setting for point in own.values()]
        points += (point for slot in slots for point in self._with_value[slot].values())
        points += (point for node in nodes for point in self._distinct[node].values())
        points += (point for node in nodes[:_NEAREST_NODES] for point in self._any[node])
        return list(dict.fromkeys(points))
