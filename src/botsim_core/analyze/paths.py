"""The ways through a design, from node to node."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Reversible, Sequence
from functools import cache
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple, TypeAlias

from botsim_core.analyze.prerequisites import Effect, Prerequisites
from botsim_core.api.design import BotDesign, Transition
from botsim_core.api.element import Kind
from botsim_core.api.errors import BotsimError
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.io.records import name_hint

# The last step of a path on which the user's task ends.
END = "(end)"
# So many beginnings of paths are followed in each attempt.
_STEPS = 3000
# A node, with the prerequisites that are met there.
_State: TypeAlias = tuple[str, frozenset[int]]


class Link(NamedTuple):
    """Where a transition leads, or None if it stays, and what it needs and does on the way."""

    transition: Transition | None
    to: str | None
    needs: frozenset[int] = frozenset()
    effect: Effect = Effect()


class Routes(NamedTuple):
    """Nodes share their groups, so this grows with the design and not with its square."""

    # Each group, with its transitions that lead somewhere or meet a prerequisite.
    groups: dict[str, list[Link]]
    # Each node, with the groups by which its task goes on.
    direct: dict[str, list[str]]
    # Each node, with the groups by which a user changes the topic, or the bot resumes an old one.
    detours: dict[str, list[str]]
    # The nodes at which a task is done though the talk may go on, or that go back to the start.
    rests: list[str]
    # Each node, with the prerequisites that its own actions meet.
    meets: dict[str, frozenset[int]]


def routes_of(graph: Graph) -> Routes:
    """Read the graph from node to node.

    An inherited route that has a prerequisite, such as a follow-up intent, goes on with the task
    of each node that meets it.
    """
    design, prerequisites = graph.index.design, Prerequisites(graph.index)
    effects = {node.id: prerequisites.effect(node.actions) for node in design.nodes}
    groups = _groups(graph, prerequisites, effects)

    def present(kind: Kind, sources: list[str]) -> list[str]:
        return [group for group in map(kind.of, sources) if groups.get(group)]

    @cache
    def part(group: str, need: int | None) -> list[str]:
        """Return the group of those links that have this prerequisite, or none at all."""
        own = [link for link in groups[group] if (need in link.needs or not link.needs)]
        own = [link for link in own if link.needs or need is None]
        name = group if len(own) == len(groups[group]) else f"{need} {group}"
        groups[name] = own
        return [name] if own else []

    direct, detours = {}, {}
    for node in design.nodes:
        own = Kind.GROUP.names(graph.after(node.element))
        direct[node.id], detours[node.id] = present(Kind.GROUP, own), present(Kind.RESUMED, own)
        needs = [*([None] if node.id == design.start else ()), *sorted(effects[node.id].meets)]
        for group in present(Kind.INHERITED, Kind.INHERITED.names(graph.after(node.element))):
            direct[node.id] += (name for need in needs for name in part(group, need))
            detours[node.id] += [] if group in direct[node.id] else [group]
    used = {
        group: groups[group] for scope in (*direct.values(), *detours.values()) for group in scope
    }
    homeward = {g for g, links in used.items() if any(link.to == design.start for link in links)}
    rests = [
        node.id
        for node in design.nodes
        if node.id != design.start and (node.final or homeward.intersection(direct[node.id]))
    ]
    return Routes(used, direct, detours, rests, {name: own.meets for name, own in effects.items()})


def _groups(
    graph: Graph, prerequisites: Prerequisites, effects: Mapping[str, Effect]
) -> dict[str, list[Link]]:
    """A `return` leads to each caller of its dialog."""
    index, design = graph.index, graph.index.design

    @cache
    def users(source: str) -> list[str]:
        return [node.name for node in graph.before(Kind.GROUP.of(source))]

    callers: dict[str, dict[str, None]] = defaultdict(dict)
    for t in design.transitions:
        if t.move == "call" and (called := index.nodes.get(t.target or "")):
            callers[called.dialog].update(dict.fromkeys(users(t.source)))
    groups: dict[str, list[Link]] = defaultdict(list)
    for t in design.transitions:
        dialogs = dict.fromkeys(index.nodes[name].dialog for name in users(t.source))
        target, effect = index.nodes.get(t.target or ""), prerequisites.effect(t.actions)
        targets: Sequence[str | None] = [END] if t.move == "end" else [target.id] if target else []
        elsewhere = target is not None and target.dialog not in dialogs
        resumes = t.implicit and t.condition is not True and elsewhere
        if t.move == "return":
            targets = [caller for dialog in dialogs for caller in callers[dialog]] or [END]
            resumes = targets != [END]
        elif target:
            effect = effect.then(effects[target.id])
        elif t.move == "goto" and effect.meets and not t.event:
            targets = [None]
        for group in graph.before(t.element):
            is_resumed = resumes and group.kind is Kind.GROUP
            groups[Kind.RESUMED.of(t.source) if is_resumed else group] += (
                Link(t, to, prerequisites.of(t), effect) for to in targets
            )
    return groups


def find_paths(
    design: BotDesign,
    source: str | None = None,
    target: str | None = None,
    via: str | None = None,
    limit: int = 20,
) -> list[tuple[str, ...]]:
    """Return up to `limit` paths as node ids, shortest first.

    By default they lead from the start to the end of a task, which is named `(end)`. A route that
    needs what only the design sets, such as an input context, comes after a part that sets it. No
    leg passes a node twice, or changes the topic, unless there is no other way.
    """
    routes = routes_of(Graph(Index(design)))
    stops = [source or design.start, *([via] if via else []), target or END]
    if unknown := [stop for stop in stops if stop not in routes.direct and stop != END]:
        raise BotsimError(
            f"The design has no node {unknown[0]!r}. {name_hint(unknown[0], routes.direct)}"
        )
    direct = _Network(routes, routes.direct)
    every = _Network(routes, {name: own + routes.detours[name] for name, own in direct.scopes})
    met = routes.meets.get(stops[0], frozenset())
    if stops[0] != design.start:
        # Nobody knows by which way the user came here.
        met = met.union(*(link.effect.meets for link in direct.links_towards([stops[0]], every)))
    wanted = direct.needs_of(stops[1:], every)
    attempts = [(net, again, wanted) for net in (direct, every) for again in (False, True)]
    # A webhook may meet a prerequisite too, so any way at all is better than none.
    for network, again, heeded in (*attempts, (direct, False, None), (every, False, None)):
        if paths := network.paths(stops, met, heeded, limit, again=again):
            return paths
    return []


class _Network:
    """The links that each node has in `scopes`. `scripts/paths.js` searches in the same way."""

    def __init__(self, routes: Routes, scopes: Mapping[str, list[str]]) -> None:
        self.scopes = scopes.items()
        self._groups = routes.groups | {END: [Link(None, END)]}
        rests = set(routes.rests)
        self._own = {name: [*own, *[END] * (name in rests)] for name, own in scopes.items()}
        self._users: dict[str, list[str]] = defaultdict(list)
        for name, own in self._own.items():
            for group in own:
                self._users[group].append(name)
        # By node, the links that end there, each with its group.
        self._into: dict[str, list[tuple[str, Link]]] = defaultdict(list)
        for group, users in self._users.items():
            for link in self._groups[group]:
                for name in [link.to] if link.to else users:
                    self._into[name].append((group, link))

    def _distances(self, goals: Iterable[str]) -> dict[str, int]:
        distances, passed = dict.fromkeys(goals, 0), set()
        for name in (queue := list(distances)):
            for group, link in self._into.get(name, ()):
                if link.to and group not in passed:
                    passed.add(group)
                    fresh = [user for user in self._users[group] if user not in distances]
                    distances |= dict.fromkeys(fresh, distances[name] + 1)
                    queue += fresh
        return distances

    def links_towards(self, goals: Iterable[str], every: "_Network") -> Iterator[Link]:
        """Yield the links of `every` that end at a node from which this leads to a goal."""
        return (link for name in self._distances(goals) for _, link in every._into.get(name, ()))

    def needs_of(self, goals: Sequence[str], every: "_Network") -> frozenset[int]:
        """Return the prerequisites of the ways to the goals, and of the ways to what meets them."""
        needs: frozenset[int] = frozenset()
        while True:
            into = every._into.items()
            meeting = (name for name, own in into if any(needs & k.effect.meets for _, k in own))
            links = self.links_towards([*goals, *meeting], every)
            if (more := needs.union(*(link.needs for link in links))) == needs:
                return needs
            needs = more

    def paths(
        self,
        stops: Sequence[str],
        met: frozenset[int],
        wanted: frozenset[int] | None,
        limit: int,
        *,
        again: bool,
    ) -> list[tuple[str, ...]]:
        """Search best first. With `again`, a node may come twice if more is met by then."""
        distances = [self._distances([stop]) for stop in stops]
        if any(stop not in distances[n] for n, stop in enumerate(stops[:-1], 1)):
            return []
        legs = [distances[n][stop] for n, stop in enumerate(stops[:-1], 1)]
        order, found, visits = count(), dict[tuple[str, ...], None](), Counter[object]()
        met = met & (wanted or frozenset())
        # The least length, the order, the nodes, the leg, what is met, and the leg's states.
        queue: list[tuple[int, int, tuple[str, ...], int, frozenset[int], tuple[_State, ...]]]
        queue = [(0, 0, (stops[0],), 1, met, ((stops[0], met),))]
        for _ in range(_STEPS):
            if not queue or len(found) == limit:
                break
            *_, path, leg, met, passed = heappop(queue)
            while leg < len(stops) and path[-1] == stops[leg]:
                leg, passed = leg + 1, passed[-1:]
            if leg == len(stops):
                found[path] = None
                continue
            visits[path[-1], leg, met] += 1
            if visits[path[-1], leg, met] > limit:
                continue
            for to, after in reversed(self._steps(path[-1], met, wanted)):
                stays = to == path[-1]
                earlier = [then for name, then in passed if name == to]
                is_new = not earlier or ((again or stays) and not any(after <= e for e in earlier))
                if to in distances[leg] and is_new:
                    longer = path if stays else (*path, to)
                    least = len(longer) + distances[leg][to] + sum(legs[leg:])
                    states = (*passed, (to, after))
                    heappush(queue, (least, -next(order), longer, leg, after, states))
        return list(found)

    def _steps(
        self, name: str, met: frozenset[int], wanted: frozenset[int] | None
    ) -> Reversible[_State]:
        """Return where each open link ends, with what is met there. No `wanted` opens them all."""
        links = (link for group in self._own.get(name, ()) for link in self._groups[group])
        if wanted is None:
            return dict.fromkeys((link.to or name, met) for link in links)
        return dict.fromkeys(
            (link.to or name, (met - link.effect.undoes | link.effect.meets) & wanted)
            for link in links
            if link.needs <= met
        )
