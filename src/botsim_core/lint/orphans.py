"""What nothing uses: parts of the graph that cannot be reached, intents and entities."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

import networkx as nx

from botsim_core.api.design import Intent, Node
from botsim_core.api.element import Element, Kind
from botsim_core.api.finding import Finding
from botsim_core.lint.context import LintContext
from botsim_core.text.words import listing, plural, quote

_MANY = 3


class Orphans:
    """Each is one finding, unless another check claims it for the fault that cut it off."""

    def __init__(self, context: LintContext) -> None:
        self.context = context
        design = context.design
        routed = {transition.intent for transition in design.transitions}
        wanted = {entity for _, entity in context.entity_uses()}
        # Each orphan, by the element at which it would be entered, with all that it holds.
        self._parts: dict[Element, list[Element]] = {
            **dict(self._islands()),
            **{i.element: [] for i in design.intents if i.id not in routed},
            **{e.element: [] for e in design.entities if not (e.id in wanted or e.system)},
        }
        self._after = dict(zip((node.id for node in design.nodes), design.nodes[1:], strict=False))

    def claim(self, element: Element) -> bool:
        """Take an orphan for another finding. False means that `element` heads none."""
        return self._parts.pop(element, None) is not None

    def claim_after(self, node: Node) -> str | None:
        """Take the orphan that the export has next in the same dialog, and return its name."""
        after = self._after.get(node.id)
        is_next = after is not None and node.dialog and after.dialog == node.dialog
        return after.id if after and is_next and self.claim(after.element) else None

    def _islands(self) -> Iterator[tuple[Element, list[Element]]]:
        """Inherited handlers join no two nodes: they would make one part of a whole dialog."""
        context, index = self.context, self.context.index
        links: nx.DiGraph[Element] = nx.DiGraph()
        owner = {question: node.id for question, node in index.asked_at.items()}
        lost = [node for node in context.design.nodes if node.element not in context.reached]
        links.add_nodes_from(node.element for node in lost)
        for transition in context.design.transitions:
            source = owner.get(transition.source, transition.source)
            start = (Kind.NODE if source in index.nodes else Kind.GROUP).of(source)
            if not context.reached.isdisjoint((start, Kind.INHERITED.of(source))):
                continue
            if start in links or not transition.implicit:
                links.add_edge(start, transition.element)
            target = Kind.NODE.of(transition.target or "")
            if start in links and target in links and target != start:
                links.add_edge(start, target)
        for node in lost:
            ways = node.subagent.handovers if node.subagent else ()
            targets = (Kind.NODE.of(way.target or "") for way in ways)
            links.add_edges_from([(node.element, target) for target in targets if target in links])
            groups = (Kind.GROUP.of(name) for name in (*node.shares, *node.inherits))
            links.add_edges_from((node.element, group) for group in groups if group in links)
        order = {element: number for number, element in enumerate(links)}
        for part in nx.weakly_connected_components(links):
            members = sorted(part, key=order.__getitem__)
            nodes = [e for e in members if e.kind is Kind.NODE]
            own = [e for e in nodes if e.name not in index.implicit_nodes]
            if not nodes:
                yield members[1], members
            elif own:
                # Those to which not even another of them leads are named first.
                members.sort(key=lambda e: links.in_degree(e) > 0)
                yield min(own, key=lambda e: links.in_degree(e) > 0), members

    def _claim_triggers(self) -> dict[str, str]:
        """Return, by island, the unused intent that was its way in before a route was removed.

        That is the only one named like it or, for a whole dialog, the only one that there is.
        """
        nodes = self.context.index.nodes
        islands = [nodes[name] for name in Kind.NODE.names(self._parts)]
        intents = Kind.INTENT.names(self._parts)
        by_word: dict[str, set[str]] = defaultdict(set)
        for intent in intents:
            for word in _name_words(intent):
                by_word[word].add(intent)
        matches: dict[str, list[Node]] = defaultdict(list)
        for node in islands:
            named = [by_word[word] for word in _name_words(node.dialog or node.id)]
            if named and len(alike := set.intersection(*named)) == 1:
                matches[alike.pop()].append(node)
        if len(islands) == len(intents) == 1 and islands[0].dialog not in self._dialogs_reached:
            matches[intents[0]] = islands
        return {
            own[0].element: intent
            for intent, own in matches.items()
            if len(own) == 1 and self.claim(Kind.INTENT.of(intent))
        }

    def findings(self) -> Iterator[Finding]:
        finding, triggers = self.context.finding, self._claim_triggers()
        names, nouns = self.context.index.names, self.context.design.nouns
        yield from self._unused_intents()
        for element, members in self._parts.items():
            kind, name = element.kind, element.name
            if kind is Kind.ENTITY and not self.context.is_open:
                message = f"No question, intent or condition uses {names.of(element)}."
                yield finding(
                    "unused_entity", element, message, f"Use it for a {nouns.slot}, or delete it."
                )
            elif kind is Kind.TRANSITION and not self._is_a_spare_group(members[1:]):
                ways = plural(nouns.transition)
                message = (
                    f"No {nouns.node} uses the group of {ways} that holds {names.of(element)}, so "
                    "none of them is ever taken."
                )
                fix = (
                    f"Add the group to the {plural(nouns.node)} that should have these {ways}, or "
                    "delete it."
                )
                yield finding("unreachable", element, message, fix, also=tuple(members[2:]))
            elif kind is Kind.NODE and (element in triggers or not self._is_entered_by_code(name)):
                yield self._unreachable(element, members, triggers.get(element))

    def _unused_intents(self) -> Iterator[Finding]:
        """Many that are named alike were left by one import, and are one finding."""
        index = self.context.index
        unused = (index.intents[name] for name in Kind.INTENT.names(self._parts))
        # No user comes up with one that has no phrases, or only a label.
        said = [intent for intent in unused if intent.utterances and not intent.literal]
        sizes = Counter(_family(intent.id) for intent in said)
        families: dict[str, list[Intent]] = defaultdict(list)
        for intent in said:
            family = _family(intent.id)
            families[family if sizes[family] >= _MANY else intent.id].append(intent)
        for first, *others in families.values():
            names, them = listing(i.id for i in (first, *others)), "them" if others else "it"
            nouns = self.context.design.nouns
            yield self.context.finding(
                "unused_intent",
                first.element,
                f"Nothing in the bot uses the {plural(nouns.intent) if others else nouns.intent} "
                f"{names}, so the bot has no answer to {quote(first.utterances[0].text)}.",
                f"Add a {nouns.transition} for {them}, or delete {them}.",
                also=tuple(intent.element for intent in others),
            )

    @cached_property
    def _routed_intents(self) -> set[str]:
        live, transitions = self.context.live, self.context.design.transitions
        return {t.intent for t in transitions if t.intent and t.element in live}

    def _is_a_spare_group(self, routes: list[Element]) -> bool:
        """Users lose nothing if other routes take all its intents."""
        transitions = self.context.index.transitions
        return all(transitions[element.name].intent in self._routed_intents for element in routes)

    @cached_property
    def _dialogs_reached(self) -> set[str]:
        nodes, reached = self.context.design.nodes, self.context.reached
        return {node.dialog for node in nodes if node.element in reached}

    def _is_entered_by_code(self, node: str) -> bool:
        """Custom code may start a whole dialog. A part cut off from its own is a mistake."""
        dialog = self.context.index.nodes[node].dialog
        if node in self.context.index.subagents:
            return False
        return self.context.is_open and bool(dialog) and dialog not in self._dialogs_reached

    def _unreachable(self, element: Element, members: list[Element], intent: str | None) -> Finding:
        context, name = self.context, element.name
        nodes = [node for node in Kind.NODE.names(members) if node != name]
        names, way = context.index.names, context.design.nouns.transition
        own = (Kind.NODE.of(node) for node in nodes if node not in context.index.implicit_nodes)
        part = names.of(element)
        rest = names.some(other for other in own if names.of(other) != part)
        unless = ", unless custom code sends users there" if context.is_open else ""
        if name in context.index.subagents:
            unless = ", unless your app begins conversations there"
        message = f"Nothing leads from the start to {part}{rest and ', nor to '}{rest}."
        fix = f"Add a {way} to {part}, or delete {'them' if rest else 'it'}{unless}."
        also = [Kind.NODE.of(node) for node in nodes]
        if intent is not None:
            message += f" Nothing uses {names.intent(intent)} either."
            fix = f"Add a {way} to {part} for {names.intent(intent)}, or delete them{unless}."
            also.append(Kind.INTENT.of(intent))
        return context.finding("unreachable", element, message, fix, also=tuple(also))


def _family(intent: str) -> str:
    """Return the first word of a name, as in `billing.refund` or `billing_refund`."""
    return re.split(r"[\W_]", intent, maxsplit=1)[0]


def _name_words(name: str) -> set[str]:
    """Cut `book_hotel`, `Book hotel` and `bookHotel` into the same words."""
    return {word.casefold() for word in re.findall(r"[A-Z]+(?![a-z])|[^\W_][^\WA-Z_]*", name)}
