"""A smaller design, in which the conversations through a part of a bot can be planned.

It is made by taking words from the user, and nothing from the bot: some intents are never said,
and what only they lead to is left out. So each of its conversations is one of the whole design.
"""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator

from attrs import evolve

from botsim_core.api.design import Assign, BotDesign, Call, Node, Transition, flatten
from botsim_core.api.element import Element, Kind
from botsim_core.design.graph import Graph, closure
from botsim_core.design.operators import slots_read


class Slice:
    """Holds the tasks that pass a wanted element, and those that give a value which these read.

    A task is all that can lead to the element, or follow it, while the user is not back at the
    start. A fault may show only on a longer way, which comes with other slots.
    """

    def __init__(self, graph: Graph, wanted: Collection[Element]) -> None:
        self.graph = graph
        self.index = index = graph.index
        self.wanted = wanted
        self.nodes: set[str] = set()
        self.intents: set[str] = set()
        self._sources: set[tuple[str, bool]] = set()
        self._waiting: dict[str, list[Transition]] = defaultdict(list)
        self._todo = deque([index.design.start])
        self._routes: dict[str, list[Transition]] = defaultdict(list)
        for route in index.design.transitions:
            self._routes[route.source].append(route)
        self._parents = self._shortest_ways()
        self._order = {element: number for number, element in enumerate(self._parents)}
        self._say(index.design.greeting)
        self._lead_to(wanted)
        self._lead_to(tasks := self._tasks())
        self._lead_to(list(self._writers({*tasks, *wanted})))

    def design(self) -> BotDesign:
        """What is wanted stays even where nothing leads to it, so that the planner can say why."""
        design, node_of = self.index.design, self.graph.node_of
        names = self.nodes | {node_of[e].id for e in self.wanted if e in node_of}
        sources = {source for source, _ in self._sources}
        routes = [
            route
            for route in design.transitions
            if route.element in self.wanted
            or (route.source in sources and route.intent in (None, *self.intents))
        ]
        names.update(route.target for route in routes if route.target)
        return evolve(
            design,
            nodes=tuple(node for node in design.nodes if node.id in names),
            transitions=tuple(routes),
            intents=tuple(intent for intent in design.intents if intent.id in self.intents),
        )

    def _tasks(self) -> list[Element]:
        """The start's own routes may be in scope everywhere, so a way begins with one of them."""
        graph, start = self.graph, self.index.nodes[self.index.design.start]
        sources = (start.id, *start.shares, *start.inherits)
        stops = {graph.start, *map(Kind.GROUP.of, sources), *map(Kind.INHERITED.of, sources)}
        ends = [element for element in self.wanted if element not in stops]
        before = closure(ends, lambda element: set(graph.before(element)) - stops)
        after = closure(ends, lambda element: set(graph.after(element)) - stops)
        return [element for element in self._parents if element in before or element in after]

    def _shortest_ways(self) -> dict[Element, Element | None]:
        """Return, nearest first, what comes before each element on the shortest way to it."""
        parents: dict[Element, Element | None] = {self.graph.start: None}
        todo = deque([self.graph.start])
        while todo:
            element = todo.popleft()
            for following in (*self.graph.after(element), *self.index.intent_of(element)):
                if following not in parents:
                    parents[following] = element
                    todo.append(following)
        return parents

    def _lead_to(self, elements: Iterable[Element]) -> None:
        passed: set[Element] = set()
        for element in elements:
            step: Element | None = element
            while step is not None and step not in passed:
                passed.add(step)
                for intent in Kind.INTENT.names([step, *self.index.intent_of(step)]):
                    self._say(intent)
                step = self._parents.get(step)
        while self._todo:
            if (name := self._todo.popleft()) not in self.nodes and name in self.index.nodes:
                self.nodes.add(name)
                self._enter(self.index.nodes[name])

    def _say(self, intent: str | None) -> None:
        if intent is not None and intent not in self.intents:
            self.intents.add(intent)
            self._todo += (route.target or "" for route in self._waiting.pop(intent, ()))

    def _enter(self, node: Node) -> None:
        own = (node.id, *(question.id for question in node.questions), *node.shares)
        for source in (*own, *node.inherits):
            is_own = source in own and node.id != self.index.design.start
            if (source, is_own) in self._sources:
                continue
            self._sources.add((source, is_own))
            for route in self._routes.get(source, ()):
                if is_own and self._is_of_the_task(route, node):
                    self._say(route.intent)
                if route.intent is None or route.intent in self.intents:
                    self._todo.append(route.target or "")
                else:
                    self._waiting[route.intent].append(route)

    def _is_of_the_task(self, route: Transition, node: Node) -> bool:
        """It goes on with the dialog or ends it, and is no change of topic and no aside."""
        if route.stays:
            return any(isinstance(action, Assign | Call) for action in flatten(route.actions))
        target = self.index.nodes.get(route.target or "")
        if target is None or target.id == self.index.design.start:
            return True
        return target.dialog == node.dialog or target.final

    def _writers(self, readers: Collection[Element]) -> Iterator[Element]:
        """Yield the nearest that gives a value which `readers` read, and none here gives."""
        index, node_of = self.index, self.graph.node_of
        terms = [term for owner, term in index.terms() if owner in readers]
        shown = (m for m in index.messages.values() if m.owner in readers)
        terms += (term for message in shown for term in message.values.values())
        read = {slot for term in terms for slot in slots_read(term)}
        writers: dict[tuple[str, str], list[Element]] = defaultdict(list)
        for owner, action in index.each_action():
            if isinstance(action, Assign) and action.slot in read:
                writers[action.slot, repr(action.value)].append(owner)
        for question in index.questions.values():
            if question.slot in read:
                writers[question.slot, question.entity].append(question.element)

        def is_here(element: Element) -> bool:
            route, node = index.transition(element), node_of.get(element)
            is_said = route is None or route.intent in (None, *self.intents)
            return is_said and (node is None or node.id in self.nodes)

        for owners in writers.values():
            reachable = [owner for owner in owners if owner in self._order]
            if reachable and not any(map(is_here, owners)):
                yield min(reachable, key=self._order.__getitem__)
