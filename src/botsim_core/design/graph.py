"""The conversation graph: what can follow what, whatever the conditions."""

from collections.abc import Callable, Iterable
from functools import cached_property

import networkx as nx

from botsim_core.api.design import Transition
from botsim_core.api.element import Element, Kind
from botsim_core.design.index import Index

END = Kind.DESIGN.of("end")


class Graph:
    """Links elements: a node to its questions and groups, those to transitions, those to nodes.

    A group is a vertex of its own, so the graph grows with the design and not with its square.
    """

    def __init__(self, index: Index) -> None:
        self.index = index
        self.start = Kind.NODE.of(index.design.start)
        self.links: nx.DiGraph[str] = nx.DiGraph()
        self.links.add_nodes_from([self.start, END])
        for node in index.design.nodes:
            element = node.element
            self.links.add_edge(element, Kind.GROUP.of(node.id))
            self.links.add_edges_from((element, Kind.GROUP.of(q.id)) for q in node.questions)
            self.links.add_edges_from((element, Kind.GROUP.of(name)) for name in node.shares)
            self.links.add_edges_from((element, Kind.INHERITED.of(name)) for name in node.inherits)
        for transition in index.design.transitions:
            self._add(transition)

    def _add(self, transition: Transition) -> None:
        element = transition.element
        self.links.add_edge(Kind.GROUP.of(transition.source), element)
        if transition.intent is not None or transition.event is not None:
            self.links.add_edge(Kind.INHERITED.of(transition.source), element)
        if transition.move in ("end", "return"):
            self.links.add_edge(element, END)
        elif transition.target in self.index.nodes:
            self.links.add_edge(element, Kind.NODE.of(transition.target))

    @cached_property
    def reachable(self) -> set[str]:
        return {self.start} | nx.descendants(self.links, self.start)

    @cached_property
    def distance_to_end(self) -> dict[str, int]:
        """How many links lie between each element and a designed end."""
        ends = {END, self.start, *(n.element for n in self.index.design.nodes if n.final)}
        layers = nx.bfs_layers(self.links.reverse(copy=False), sorted(ends))
        return {element: depth for depth, layer in enumerate(layers) for element in layer}

    def within_task(self, sources: list[str]) -> list[str]:
        """Return what follows `sources` until the bot is back at its start or changes the topic."""
        start = self.start if self.start not in sources else ""
        view = nx.subgraph_view(
            self.links, filter_node=lambda e: e != start and Element(e).kind is not Kind.INHERITED
        )
        return [element for layer in nx.bfs_layers(view, sources) for element in layer]


def closure(starts: Iterable[str], following: Callable[[str], Iterable[str]]) -> set[str]:
    """Return `starts` and all that follows them, over links that are in no graph.

    `following` sees each element once, so it may keep notes on what it has seen.
    """
    found = set(starts)
    todo = list(found)
    while todo:
        for element in following(todo.pop()):
            if element not in found:
                found.add(element)
                todo.append(element)
    return found
