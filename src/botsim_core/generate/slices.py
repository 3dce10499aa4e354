"""A smaller design, in which the conversations through a part of a bot can be planned.

It is made by taking words from the user, and nothing from the bot: some intents are never said,
and what only they lead to is left out. So each of its conversations is one of the whole design.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator

from attrs import evolve

from botsim_core.api.design import Assign, BotDesign, Call, Transition
from botsim_core.api.element import Element, Kind
from botsim_core.design.graph import Graph, closure
from botsim_core.design.index import Index
from botsim_core.design.operators import slots_read


def slice_of(graph: Graph, wanted: Collection[Element], *, by_slots: bool) -> BotDesign:
    """Keep the tasks that pass a wanted element and, `by_slots`, all that share a slot with one.

    What is wanted stays even where nothing leads to it, so that the planner can say why.
    """
    index, design = graph.index, graph.index.design
    greeting = [Kind.INTENT.of(design.greeting)] if design.greeting else []
    tasks = _Tasks(graph)
    tasks.add(wanted)
    while by_slots and (more := tasks.sharing_slots(wanted)):
        tasks.add(more)
    elements = {*tasks.elements, *greeting}
    said = set(Kind.INTENT.names(e for each in elements for e in (each, *index.intent_of(each))))

    def is_open(element: Element) -> bool:
        route = index.transition(element)
        return route is None or route.intent in (None, *said)

    kept = {*graph.reach([graph.start], is_open), *wanted}
    routes = [route for route in design.transitions if route.element in kept]
    names = {graph.node_of[element].id for element in kept if element in graph.node_of}
    names.update(route.target for route in routes if route.target)
    return evolve(
        design,
        nodes=tuple(node for node in design.nodes if node.id in names),
        transitions=tuple(routes),
        intents=tuple(intent for intent in design.intents if intent.id in said),
    )


class _Tasks:
    """A task is all that can lead to an element, and all that can follow, short of the start.

    A fault may show only on a longer way, which comes with other slots, or after a return.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph, index = graph, graph.index
        self.elements: set[str] = set()
        start = index.nodes[index.design.start]
        # The start's routes may be in scope everywhere, so a task begins with one of them.
        sources = (start.id, *start.shares, *start.inherits)
        self._stops = {graph.start, *map(Kind.GROUP.of, sources), *map(Kind.INHERITED.of, sources)}
        self._routes: dict[str, list[Transition]] = defaultdict(list)
        for route in index.design.transitions:
            self._routes[Kind.INTENT.of(route.intent or "")].append(route)
        self._reads, self._writes = list(_reads(index)), list(_writes(index))

    def add(self, elements: Collection[str]) -> None:
        routes = (route.element for element in elements for route in self._routes.get(element, ()))
        ends = {*elements, *routes} - self._stops
        before = closure(ends, lambda element: set(self.graph.before(element)) - self._stops)
        found = closure(before, lambda element: set(self.graph.after(element)) - self._stops)
        self.elements.update(elements, found, *map(self.graph.index.intent_of, found))

    def sharing_slots(self, wanted: Collection[Element]) -> set[Element]:
        """Return what else sets a slot that these tasks use, or reads one that they set."""
        # What the start sets is the same for every task, and so ties none to another.
        own = self.elements - self._stops.difference(wanted)
        written = {slot for element, slot in self._writes if element in own}
        used = written | {slot for element, slot in self._reads if element in self.elements}
        others = (
            *(element for element, slot in self._writes if slot in used),
            *(element for element, slot in self._reads if slot in written),
        )
        return set(others) - self.elements


def _reads(index: Index) -> Iterator[tuple[Element, str]]:
    """Yield each element with each slot that it tests, copies or shows."""
    for owner, term in (*index.terms(), *index.shown_terms()):
        yield from ((owner, slot) for slot in slots_read(term))


def _writes(index: Index) -> Iterator[tuple[Element, str]]:
    for owner, action in index.each_action():
        if isinstance(action, Assign | Call):
            slots = (action.slot,) if isinstance(action, Assign) else action.sets
            yield from ((owner, slot) for slot in slots)
    for question in index.questions.values():
        yield from ((question.element, slot) for slot in (question.slot, *question.also_fills))
    for intent in index.design.intents:
        yield from ((intent.element, slot) for slot in intent.slots)
