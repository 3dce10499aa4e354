"""What lies next to a part of a design, and what reads a slot."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from botsim_core.api.design import Assign, Call, Node, Transition
from botsim_core.api.element import Element, Kind
from botsim_core.design.graph import Graph, closure
from botsim_core.design.operators import slots_read


class Neighbours:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.index = index = graph.index
        self._from: dict[str, list[Transition]] = defaultdict(list)
        self._into: dict[str | None, list[Transition]] = defaultdict(list)
        self._for: dict[str | None, list[Transition]] = defaultdict(list)
        for route in index.design.transitions:
            self._from[route.source].append(route)
            self._into[route.target].append(route)
            self._for[route.intent].append(route)
        self._users: dict[str, list[Node]] = defaultdict(list)
        for node in index.design.nodes:
            for source in (node.id, *(question.id for question in node.questions), *node.shares):
                self._users[source].append(node)

    def routes_from(self, source: str) -> list[Transition]:
        return self._from.get(source, [])

    def routes_into(self, node: Node) -> list[Transition]:
        return self._into.get(node.id, [])

    def routes_for(self, intent: str) -> list[Transition]:
        return self._for.get(intent, [])

    def routes_at(self, node: Node) -> list[Transition]:
        """Return the transitions of a node, its questions and its groups, and none it inherits."""
        sources = (node.id, *(question.id for question in node.questions), *node.shares)
        return [route for source in sources for route in self.routes_from(source)]

    def nodes_with(self, source: str) -> list[Node]:
        """Return the node that a source of transitions is or belongs to, or those that share it."""
        return self._users.get(source, [])

    def of_node(self, node: Node, *, shared: bool = True) -> Iterator[Element]:
        """Yield a node and all that it holds, with the groups that it shares unless told not to."""
        yield node.element
        yield from (question.element for question in node.questions)
        routes = self.routes_at(node)
        yield from (route.element for route in routes if shared or route.source not in node.shares)
        if node.subagent:
            yield from (way.element for way in node.subagent.handovers)
            yield from (Kind.TOOL.of(use.tool) for use in node.subagent.tools)
            owned = self.index.subagents.owner
            yield from (Element(element) for element, name in owned.items() if name == node.id)

    def callers(self, calls: Iterable[str]) -> set[Element]:
        wanted, actions = set(calls), self.index.each_action()
        return {owner for owner, a in actions if isinstance(a, Call) and a.call in wanted}

    def readers(self, slots: Iterable[str]) -> set[Element]:
        """Return what tests, shows or asks for these slots, or others that are made from them."""
        readers, derived = self._reads
        found = closure(slots, lambda slot: derived.get(slot, ()))
        return {element for slot in found for element in readers.get(slot, ())}

    @cached_property
    def _reads(self) -> tuple[dict[str, set[Element]], dict[str, set[str]]]:
        index = self.index
        readers: dict[str, set[Element]] = defaultdict(set)
        derived: dict[str, set[str]] = defaultdict(set)
        guards = ((kept.element, kept.guard) for kept in index.subagents.guards.values())
        for owner, term in (*index.terms(), *index.shown_terms(), *guards):
            for slot in slots_read(term):
                readers[slot].add(Element(owner))
        for question in index.questions.values():
            readers[question.slot].add(question.element)
        for _, action in index.each_action():
            if isinstance(action, Assign):
                for slot in slots_read(action.value):
                    derived[slot].add(action.slot)
        return readers, derived
