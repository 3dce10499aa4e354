"""Planning only the conversations that pass a part of a design."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy

from botsim_core.api.design import BotDesign
from botsim_core.api.element import Element, Kind
from botsim_core.api.goal import Goal
from botsim_core.api.ontology import Ontology
from botsim_core.api.scope import Part
from botsim_core.api.settings import GoalSettings
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.generate.plans import Plan, Planner
from botsim_core.generate.search_nodes import SearchNode, Target
from botsim_core.generate.slices import slice_of


def planner_for(
    graph: Graph, ontology: Ontology, settings: GoalSettings, part: Part | None
) -> Planner:
    """Search a slice of the design that holds the part, and all of it if that finds no way."""
    index, planner = graph.index, None
    # The ways through subagents are found by other means, which need the whole.
    if part and not (part.whole or index.subagents or index.design.loose):
        wanted = frozenset(map(Element, part.elements))
        design = slice_of(graph, wanted, by_slots=not part.reworded)
        small = Index(design, index.overlay, index.language)
        # A phrase that an intent outside the slice has too is no sure way to anything.
        small.phrase_owners = index.phrase_owners
        planner = Planner(Graph(small), ontology, settings)
        due = {*part.required, *(e for e in wanted if e.kind in (Kind.NODE, Kind.INTENT))}
        # Another task may set the slot that opens a way to it.
        due |= wanted if part.reworded else set()
        missed = (e for e in due if e not in planner.search.best)
        is_all = len(design.transitions) == len(index.design.transitions)
        if not is_all and any(_may_be_reached(graph, element) for element in missed):
            planner = None
    planner = planner or Planner(graph, ontology, settings)
    planner.texts = frozenset(part.texts if part else ())
    return planner


def _may_be_reached(graph: Graph, element: str) -> bool:
    if intent := graph.index.intent(element):
        routes = (t for t in graph.index.design.transitions if t.intent == intent.id)
        return bool(intent.utterances) and any(t.element in graph.reachable for t in routes)
    return element in graph.reachable


class PartPlanner(Planner):
    """Has, of all that another planner found, only what concerns the part."""

    def __init__(self, whole: Planner, part: Part) -> None:
        vars(self).update(vars(whole))
        self.whole = whole
        self.follows = part.follows
        self.wanted = frozenset(part.elements)
        self.search = search = copy(whole.search)
        search.best = {t: p for t, p in search.best.items() if self._is_wanted(t, p)}
        asked = search.asked.items()
        search.asked = {name: p for name, p in asked if Kind.QUESTION.of(name) in self.wanted}

    def _is_wanted(self, target: Target, point: SearchNode) -> bool:
        if isinstance(target, Element):
            return target in self.wanted
        if self._touches(point) or (isinstance(target, tuple) and target[0] in self.wanted):
            return True
        # A change may strand the user, or leave a gap in a message, many turns later.
        held = (value for said in point.path.said for value in said.values.values())
        is_odd = point.path.problem is not None or any(h.value is None for h in held)
        return self.follows and is_odd and any(map(self._touches, point.trail()))

    def _touches(self, point: SearchNode) -> bool:
        """Tell whether this turn passes the part, or answers a question of it."""
        asked = point.parent and point.parent.state.question
        intent = Kind.INTENT.of(point.path.intent or "")
        return not self.wanted.isdisjoint((*point.path.trail, intent, asked and asked.element))

    def plans(self) -> list[Plan]:
        """What one task leaves in its slots shows in the next, which may lie outside the part."""
        chains = self.whole.chains() if self.follows else ()
        own = [plan for plan in super().plans() if plan.kind != "chain" or not self.follows]
        return own + [plan for plan in chains if any(map(self._touches, plan.end.trail()))]

    def finished(self, point: SearchNode) -> Plan:
        """A named part is not held to account for what goes wrong after the user has left it."""
        plan = super().finished(point)
        if self.follows:
            return plan
        rest = plan.end.trail()[point.depth :]
        last = next((each for each in reversed(rest) if self._touches(each)), point)
        is_inside = Kind.NODE.of(last.state.node) in self.wanted
        return plan if last is plan.end and is_inside else Plan(last, finish=False)

    def questions_met(self) -> Mapping[str, SearchNode]:
        """Those on the way to the part, and on from it, must get an answer that the bot takes."""
        ends = (self.finished(point).end for point in {*self.search.best.values()})
        met = {q.id for end in ends for point in end.trail() if (q := point.state.question)}
        return {name: point for name, point in self.whole.search.asked.items() if name in met}


def within(part: Part, design: BotDesign, goals: Iterable[Goal]) -> Iterator[Goal]:
    """Yield those goals of another source that pass the part, or do not tell where they go."""
    wanted = frozenset(part.elements)
    flows = {node.element: node.dialog for node in design.nodes if not node.subagent}
    dialogs = {dialog for element, dialog in flows.items() if element in wanted}
    for goal in goals:
        named = {goal.aim, goal.probe and Kind.INTENT.of(goal.probe.intent)}
        named.add(goal.subagent and Kind.NODE.of(goal.subagent))
        for act in goal.agenda:
            named.add(act.intent and Kind.INTENT.of(act.intent))
            named.add(act.node and Kind.NODE.of(act.node))
        named -= {None, ""}
        # The goals for a flow that a subagent hands over to are aimed at its first node.
        called = flows.get(Element(goal.aim)) in dialogs
        is_derived = goal.varies or goal.company
        if part.whole or is_derived or called or not named or not wanted.isdisjoint(named):
            yield goal
