"""Cycles that never wait for the user."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import networkx as nx

from botsim_core.api.design import Assign, Call, Expr, Node, Term, Transition, flatten
from botsim_core.api.element import Kind
from botsim_core.api.finding import Finding
from botsim_core.design.logic import all_of, negation
from botsim_core.design.operators import slots_read
from botsim_core.lint.conditions import Case, describe_case, example, simplified
from botsim_core.lint.context import LintContext, markers_needed
from botsim_core.text.words import plural

# How many of the cycles that share a node are tried.
MAX_CYCLES = 8
# Past this many earlier routes, it is left open whether they all fail.
MAX_EARLIER = 12
_UNDECIDED = Expr("opaque", "the earlier routes fail")


def endless_cycles(context: LintContext) -> Iterator[Finding]:
    """Cycles that share a node are one finding."""
    cycles = _AutomaticSteps(context)
    for component in _components(cycles.links):
        if possible := list(cycles.possible(component)):
            proofs = ((cycle, _proof(context, cycle)) for cycle in possible)
            proved = ((cycle, case) for cycle, case in proofs if case is not None)
            yield _finding(context, *next(proved, (possible[0], None)))


class _Cycle(NamedTuple):
    nodes: list[Node]
    routes: list[Transition]
    # Values under which it may go round.
    case: Case


def _proof(context: LintContext, cycle: _Cycle) -> Case | None:
    """Return answers with which it never ends. The failure of a call may lead out of it."""
    staying = (route for node in cycle.nodes for route in context.routes(node)[0] if route.stays)
    parts: list[Node | Transition] = [*cycle.nodes, *cycle.routes, *staying]
    actions = flatten(action for part in parts for action in part.actions)
    if any(isinstance(action, Call) and action.errors for action in actions):
        return None
    return context.proofs.loop_through(cycle.routes)


def _components(links: "nx.DiGraph[str]") -> Iterator[list[str]]:
    return (sorted(part) for part in nx.strongly_connected_components(links) if len(part) > 1)


def _within(links: "nx.DiGraph[str]", elements: list[str]) -> "nx.DiGraph[str]":
    kept = set(elements)
    part: nx.DiGraph[str] = nx.DiGraph()
    part.add_edges_from((a, b) for a in elements for b in links.succ[a] if b in kept)
    return part


class _AutomaticSteps:
    """The steps that need no word from the user: from a node to a route, and on to a node."""

    def __init__(self, context: LintContext) -> None:
        self.context, self.index = context, context.index
        self.links: nx.DiGraph[str] = nx.DiGraph()
        # When each step is taken, and the steps that a node takes whatever its slots hold.
        self.guards: dict[tuple[str, str], Term] = {}
        self.forced: nx.DiGraph[str] = nx.DiGraph()
        for node in context.design.nodes:
            if node.element in context.live:
                self._add(node)

    def _add(self, node: Node) -> None:
        cleared = {a.slot for a in node.actions if isinstance(a, Assign) and a.value is None}
        filled = {q.slot for q in node.questions} - cleared
        empty = {q.slot for q in node.questions} & cleared

        failed: list[Term] = []
        for route in self.context.routes(node)[0]:
            if route.stays or markers_needed(route):
                continue
            # An answer is still there from the last round, unless the node clears it.
            own = simplified(route.condition, node, filled=filled, empty=empty, just_filled=False)
            guard = all_of([own, *failed] if len(failed) <= MAX_EARLIER else [own, _UNDECIDED])
            target = node.id if route.move == "again" else route.target
            if guard is not False and route.move in ("goto", "call", "again"):
                steps = (node.element, route.element, Kind.NODE.of(target or ""))
                self.guards[steps[:2]] = guard
                self.links.add_edges_from(pairwise(steps))
                self.forced.add_edges_from(pairwise(steps) if guard is True else ())
            if own is True:
                break
            if own is not False:
                failed.append(negation(own))

    def _nodes(self, elements: list[str]) -> list[Node]:
        return [self.index.nodes[name] for name in Kind.NODE.names(elements)]

    def _assigned(self, element: str) -> Iterator[Assign]:
        """Yield what entering a node sets, with its routes that stay, or what a route sets."""
        actions = list(self.context.actions[element])
        if node := self.index.node(element):
            routes = self.context.routes(node)[0]
            actions += (action for route in routes if route.stays for action in route.actions)
        assigns = (action for action in flatten(actions) if isinstance(action, Assign))
        # A call's results are its own affair, whatever they are reset to before it.
        return (a for a in assigns if a.slot not in self.context.sources.returned)

    def _deciding(self, elements: list[str]) -> set[str]:
        """Return the slots that the nodes among `elements` test or ask for."""
        slots: set[str] = set()
        for node in self._nodes(elements):
            slots.update(question.slot for question in node.questions)
            for route in self.context.routes(node)[0]:
                slots |= slots_read(route.condition)
        return slots

    def _candidates(self, component: list[str]) -> Iterator[list[str]]:
        """Yield a few cycles on which nothing changes that could make the bot stop or wait."""
        forced = _within(self.forced, [e for e in component if e in self.forced])
        for cycle in _components(forced):
            nodes = self._nodes(cycle)
            asked = {question.slot for node in nodes for question in node.questions}
            if not any(
                a.slot in asked and a.value is None for e in cycle for a in self._assigned(e)
            ):
                yield self._through(forced, cycle[-1])
                if len(cycle) == len(component):
                    return
        deciding = self._deciding(component)
        steady = [e for e in component if not any(a.slot in deciding for a in self._assigned(e))]
        links = _within(self.links, steady)
        for part in _components(links):
            inner = _within(links, part)
            passed: set[str] = set()
            routes = (e for e in part if self.index.transition(e) and e not in passed)
            for route in islice(routes, MAX_CYCLES):
                passed.update(cycle := self._through(inner, route))
                yield cycle

    @staticmethod
    def _through(links: "nx.DiGraph[str]", route: str) -> list[str]:
        """Return the shortest cycle through a route, from the node that it leads to."""
        return nx.shortest_path(links, next(iter(links.succ[route])), route)

    def _polls(self, cycle: list[str]) -> bool:
        """A call on the cycle gives a value by which a route may leave it.

        Where the cycle passes a question, the call only checks the same old answer again.
        """
        nodes = self._nodes(cycle)
        if any(node.questions for node in nodes):
            return False
        routes = [route for node in nodes for route in self.context.routes(node)[0]]
        tested = {slot for route in routes for slot in slots_read(route.condition)}
        parts = (*cycle, *(route.element for route in routes if route.stays))
        actions = flatten(action for part in parts for action in self.context.actions[part])
        return any(isinstance(a, Call) and not tested.isdisjoint(a.sets) for a in actions)

    def possible(self, component: list[str]) -> Iterator[_Cycle]:
        for cycle in self._candidates(component):
            guard = all_of(self.guards[step] for step in zip(cycle[::2], cycle[1::2], strict=True))
            case = None if self._polls(cycle) else example(self.context.sources, guard)
            if case is not None:
                nodes = self._nodes(cycle)
                routes = [self.index.transitions[name] for name in Kind.TRANSITION.names(cycle)]
                yield _Cycle(nodes, routes, case)


def _finding(context: LintContext, cycle: _Cycle, proof: Case | None) -> Finding:
    """It is named by the same node as a conversation names it by."""
    own = [node.id for node in cycle.nodes if not node.implicit] or [n.id for n in cycle.nodes]
    head = own.index(min(own))
    names, ways = context.index.names, plural(context.design.nouns.transition)
    when = describe_case(proof or cycle.case, names)
    if asked := [question.slot for node in cycle.nodes for question in node.questions]:
        fix = (
            f"Clear {names.some(map(Kind.SLOT.of, asked))} on the way back, so that the bot asks "
            "again."
        )
    elif all(route.condition is True for route in cycle.routes):
        fix = f"Point one of these {ways} at the next step, or let the bot wait for an answer."
    else:
        fix = f"Count the rounds and leave after a few, or change what the {ways} test."
    nodes = (node.element for node in cycle.nodes if node.id != own[head])
    return context.finding(
        "loop",
        Kind.NODE.of(own[head]),
        f"{f'When {when}, the' if when else 'The'} bot {'can go' if proof is None else 'goes'} "
        f"round in a loop through {names.some(map(Kind.NODE.of, (*own[head:], *own[:head])))}, "
        "without ever waiting for the user.",
        fix,
        error=proof is not None,
        also=(*nodes, *(route.element for route in cycle.routes)),
    )
