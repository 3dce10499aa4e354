"""What nothing uses: parts of the graph that cannot be reached, intents and entities."""

from collections.abc import Iterator

import networkx as nx

from botsim_core.design.finding import Finding
from botsim_core.design.model import Node
from botsim_core.design.text import some
from botsim_core.remediate.lint.survey import Survey


class Orphans:
    """Each is one finding, unless another check claims it for the fault that cut it off."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        design = survey.design
        routed = {transition.intent for transition in design.transitions}
        wanted = {entity for _, entity in survey.entity_uses()}
        # Each orphan, by the element at which it would be entered, with all that it holds.
        self._parts: dict[str, list[str]] = {
            **dict(self._islands()),
            **{f"intent:{i.id}": [] for i in design.intents if i.id not in routed},
            **{f"entity:{e.id}": [] for e in design.entities if not (e.id in wanted or e.system)},
        }
        self._after = dict(zip((node.id for node in design.nodes), design.nodes[1:], strict=False))

    def claim(self, element: str) -> bool:
        """Take an orphan for another finding. False means that `element` heads none."""
        return self._parts.pop(element, None) is not None

    def claim_after(self, node: Node) -> str | None:
        """Take the orphan that the export has next in the same dialog, and return its name."""
        after = self._after.get(node.id)
        is_next = after is not None and node.dialog and after.dialog == node.dialog
        return after.id if after and is_next and self.claim(f"node:{after.id}") else None

    def _islands(self) -> Iterator[tuple[str, list[str]]]:
        """Inherited handlers join no two nodes: they would make one part of a whole dialog."""
        survey, index = self.survey, self.survey.index
        links: nx.DiGraph[str] = nx.DiGraph()
        owner = {question: node.id for question, node in index.asked_at.items()}
        lost = [node for node in survey.design.nodes if f"node:{node.id}" not in survey.reached]
        links.add_nodes_from(f"node:{node.id}" for node in lost)
        for transition in survey.design.transitions:
            source = owner.get(transition.source, transition.source)
            start = f"{'node' if source in index.nodes else 'group'}:{source}"
            if not survey.reached.isdisjoint((start, f"inherited:{source}")):
                continue
            if start in links or not transition.implicit:
                links.add_edge(start, f"transition:{transition.id}")
            if start in links and (target := f"node:{transition.target}") in links:
                links.add_edges_from([(start, target)] * (target != start))
        for node in lost:
            groups = (f"group:{name}" for name in (*node.shares, *node.inherits))
            links.add_edges_from((f"node:{node.id}", group) for group in groups if group in links)
        order = {element: number for number, element in enumerate(links)}
        for part in nx.weakly_connected_components(links):
            members = sorted(part, key=order.__getitem__)
            own = [
                e for e in members if e.startswith("node:") and e[5:] not in index.implicit_nodes
            ]
            if not any(e.startswith("node:") for e in members):
                yield members[1], members
            elif own:
                # Those to which not even another of them leads are named first.
                members.sort(key=lambda e: links.in_degree(e) > 0)
                yield min(own, key=lambda e: links.in_degree(e) > 0), members

    def findings(self) -> Iterator[Finding]:
        finding = self.survey.finding
        for element, members in self._parts.items():
            kind, _, name = element.partition(":")
            if kind == "intent":
                message = f"No route takes the intent {name}."
                yield finding("unused_intent", element, message, "Give it a route, or delete it.")
            elif kind == "entity":
                message = f"No question, intent or condition uses the entity {name}."
                unless = ", unless custom code reads it" * self.survey.is_open
                yield finding(
                    "unused_entity", element, message, f"Give it to a slot, or delete it{unless}."
                )
            elif kind == "transition":
                source = self.survey.index.transitions[name].source
                message = f"No node has the routes of {source}, so none of them is ever taken."
                fix = f"Add {source} to the nodes that should have them, or delete it."
                yield finding("unreachable", element, message, fix, also=tuple(members[2:]))
            else:
                yield self._unreachable(element, [e for e in members if e != element])

    def _unreachable(self, element: str, others: list[str]) -> Finding:
        survey, name = self.survey, element[5:]
        nodes = [e[5:] for e in others if e.startswith("node:")]
        rest = some(node for node in nodes if node not in survey.index.implicit_nodes)
        unless = ", unless custom code sends users there" * survey.is_open
        return survey.finding(
            "unreachable",
            element,
            f"Nothing leads from the start to {name}{rest and ', nor to '}{rest}.",
            f"Add a route to {name}, or delete {'them' if rest else 'it'}{unless}.",
            also=tuple(f"node:{node}" for node in nodes),
        )
