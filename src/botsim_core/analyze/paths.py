"""The ways through a design, from node to node, whatever the conditions."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice, pairwise, product
from typing import NamedTuple

import networkx as nx

from botsim_core.api.design import BotDesign, Transition
from botsim_core.api.element import Kind
from botsim_core.api.errors import BotsimError
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.io.records import name_hint

# The last step of a path on which the user's task ends.
END = "(end)"


class Routes(NamedTuple):
    """A group is a vertex of its own, so this grows with the design and not with its square."""

    # Each group, with its transitions that lead somewhere, and where.
    groups: dict[str, list[tuple[Transition, str]]]
    # Each node, with the groups by which its task goes on.
    direct: dict[str, list[str]]
    # Each node, with the groups by which a user changes the topic, or the bot resumes an old one.
    detours: dict[str, list[str]]
    # The nodes at which a task is done though the talk may go on, or that go back to the start.
    rests: list[str]


def routes_of(graph: Graph) -> Routes:
    """Read the graph from node to node. A `return` leads to each caller of its dialog."""
    index, design = graph.index, graph.index.design

    @cache
    def users(source: str) -> list[str]:
        return [node.name for node in graph.before(Kind.GROUP.of(source))]

    callers: dict[str, dict[str, None]] = defaultdict(dict)
    for t in design.transitions:
        if t.move == "call" and (called := index.nodes.get(t.target or "")):
            callers[called.dialog].update(dict.fromkeys(users(t.source)))
    groups: dict[str, list[tuple[Transition, str]]] = defaultdict(list)
    for t in design.transitions:
        dialogs = dict.fromkeys(index.nodes[name].dialog for name in users(t.source))
        target = index.nodes.get(t.target or "")
        targets = [END] if t.move == "end" else [target.id] if target else []
        elsewhere = target is not None and target.dialog not in dialogs
        resumes = t.implicit and t.condition is not True and elsewhere
        if t.move == "return":
            targets = [caller for dialog in dialogs for caller in callers[dialog]] or [END]
            resumes = targets != [END]
        for group in graph.before(t.element):
            is_resumed = resumes and group.kind is Kind.GROUP
            groups[Kind.RESUMED.of(t.source) if is_resumed else group] += [
                (t, to) for to in targets
            ]

    def present(kind: Kind, sources: list[str]) -> list[str]:
        return [group for group in map(kind.of, sources) if groups.get(group)]

    direct, detours = {}, {}
    for node in design.nodes:
        own = Kind.GROUP.names(graph.after(node.element))
        direct[node.id], detours[node.id] = present(Kind.GROUP, own), present(Kind.RESUMED, own)
        inherited = present(Kind.INHERITED, Kind.INHERITED.names(graph.after(node.element)))
        (direct if node.id == design.start else detours)[node.id] += inherited
    used = {
        group: groups[group] for scope in (*direct.values(), *detours.values()) for group in scope
    }
    homeward = {g for g, links in used.items() if any(to == design.start for _, to in links)}
    rests = [
        node.id
        for node in design.nodes
        if node.id != design.start and (node.final or homeward.intersection(direct[node.id]))
    ]
    return Routes(used, direct, detours, rests)


def find_paths(
    design: BotDesign,
    source: str | None = None,
    target: str | None = None,
    via: str | None = None,
    limit: int = 20,
) -> list[tuple[str, ...]]:
    """Return up to `limit` paths as node ids, shortest first.

    By default they lead from the start to the end of a task, which is named `(end)`. No
    leg passes a node twice, or changes the topic unless there is no other way.
    """
    routes = routes_of(Graph(Index(design)))
    stops = [source or design.start, *([via] if via else []), target or END]
    if unknown := [stop for stop in stops if stop not in routes.direct and stop != END]:
        raise BotsimError(
            f"The design has no node {unknown[0]!r}. {name_hint(unknown[0], routes.direct)}"
        )
    legs = product(*(_leg(routes, start, end, limit) for start, end in pairwise(stops)))
    paths = ((stops[0], *(node for leg in way for node in leg[1:])) for way in legs)
    return sorted(paths, key=len)[:limit]


def _leg(routes: Routes, start: str, end: str, limit: int) -> Iterator[tuple[str, ...]]:
    graph: nx.DiGraph[str | tuple[str]] = nx.DiGraph()
    graph.add_nodes_from([start, end])
    # An end in one step would count as shorter than one that passes a group.
    graph.add_edges_from([((END,), END), *((name, (END,)) for name in routes.rests)])
    graph.add_edges_from(((g,), to) for g, links in routes.groups.items() for _, to in links)
    for scopes in (routes.direct, routes.detours):
        graph.add_edges_from((name, (group,)) for name, scope in scopes.items() for group in scope)
        if nx.has_path(graph, start, end):
            # Two groups can join the same nodes, so some paths come more than once.
            found = islice(nx.shortest_simple_paths(graph, start, end), 5 * limit)
            paths = dict.fromkeys(tuple(v for v in path if isinstance(v, str)) for path in found)
            return islice(paths, limit)
    return iter(())
