"""How much of a design the conversations passed, and why not the rest."""

from collections import defaultdict
from collections.abc import Container, Mapping
from itertools import chain

from botsim_core.analyze.subagents import NOT_PLAYED, parts_by_kind
from botsim_core.api.coverage import Coverage, DialogCoverage, Reach, Share, Uncovered
from botsim_core.api.design import NO_INPUT, NO_MATCH, Call
from botsim_core.api.element import Element
from botsim_core.api.episode import NOT_SHOWN, NOT_TRACED, Unjudged
from botsim_core.api.manifest import Manifest
from botsim_core.design.graph import Graph
from botsim_core.text.labels import cause_label


def _within_reach(graph: Graph, visits: Mapping[str, int], manifest: Manifest) -> set[str]:
    """Leave out the handlers of events that neither the client nor a mock can raise."""
    design = graph.index.design
    raised = {NO_MATCH, NO_INPUT} if manifest.takes_silence else {NO_MATCH}
    raised.update(transition.raises for transition in design.transitions if transition.raises)
    for _, action in graph.index.each_action() if manifest.takes_mocks else ():
        if isinstance(action, Call) and (
            manifest.emulated or action.call not in manifest.live_calls
        ):
            raised.update(action.errors)
    shut = {
        t.element
        for t in design.transitions
        if t.event and not any(f"{event}.".startswith(f"{t.event}.") for event in raised)
    }
    found = graph.reach([graph.start, *visits], lambda element: element not in shut)
    return found.union(visits, *map(graph.index.intent_of, found))


def measure_coverage(
    graph: Graph,
    visits: Mapping[str, int],
    untested: Mapping[str, Unjudged],
    unplanned: Mapping[str, str],
    manifest: Manifest,
    part: Container[str] | None = None,
) -> Coverage:
    """`visits` and `untested` are as `UntestedParts` gives them. Only a given `part` counts."""
    index, design = graph.index, graph.index.design
    reachable = _within_reach(graph, visits, manifest).union(untested)
    nodes = [node.element for node in design.nodes if not node.implicit]
    intents = [intent.element for intent in design.intents]
    transitions = [t.element for t in design.transitions if not t.implicit]
    silences = {t.element for t in design.transitions if t.event == NO_INPUT}
    node_of, driven = graph.node_of, parts_by_kind(index)
    if part is not None:
        for elements in (nodes, intents, transitions, *driven.values()):
            elements[:] = [element for element in elements if element in part]
        untested = {element: turn for element, turn in untested.items() if element in part}
    dialogs: dict[str, tuple[list[Element], list[Element]]] = defaultdict(lambda: ([], []))
    for side, elements in enumerate((nodes, transitions)):
        for element in elements:
            dialogs[node_of[element].dialog if element in node_of else ""][side].append(element)

    def share(elements: list[Element]) -> Share:
        return Share(covered=sum(element in visits for element in elements), total=len(elements))

    def reach(elements: list[Element]) -> Reach:
        count = len(reachable.intersection(elements))
        return Reach(covered=share(elements).covered, total=len(elements), reachable=count)

    def gap(element: str) -> Uncovered:
        where, name = str(index.place(element)), index.names.of(element)
        return Uncovered(element=element, where=where, reason=reason(element), name=name)

    def reason(element: str) -> str:
        if turn := untested.get(element):
            if turn.cause in (NOT_SHOWN, NOT_TRACED, NOT_PLAYED):
                return turn.detail
            if turn.cause == "refused":
                return f"{index.names.call(turn.detail)} refused every call"
            return (
                "no conversation that got there could be judged: "
                f"{turn.detail or cause_label(turn.cause)}"
            )
        if manifest.audit:
            return "no real conversation is known to have passed it"
        if manifest.migration:
            return "it is part of no task or rule that the new bot is known to have kept"
        if element in unplanned:
            return unplanned[element]
        if element not in graph.reachable:
            return "nothing leads to it from the start"
        if element in silences and not manifest.takes_silence:
            return "this client cannot tell the bot that the user kept silent"
        if manifest.settings.get("run", {}).get("episodes") or manifest.state != "finished":
            return "it can be reached, but none of the conversations that were played got there"
        return (
            "a conversation was planned for it, but the bot failed earlier, took another branch, "
            "or gave replies that do not show that it got there"
        )

    return Coverage(
        nodes=reach(nodes),
        intents=reach(intents),
        transitions=reach(transitions),
        dialogs={
            name: DialogCoverage(nodes=share(own), transitions=share(routes))
            for name, (own, routes) in dialogs.items()
        },
        visits=visits,
        uncovered=tuple(
            gap(e) for e in chain(nodes, intents, transitions, *driven.values()) if e not in visits
        ),
        untested=tuple(map(gap, untested)),
        subagents={kind: reach(elements) for kind, elements in driven.items()},
    )
