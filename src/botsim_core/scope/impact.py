"""What a change of a design, or of its overlay, can affect."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from botsim_core.api.design import (
    Action,
    Assign,
    Call,
    Entity,
    If,
    Intent,
    Node,
    Question,
    Transition,
    flatten,
)
from botsim_core.api.element import Element, Kind
from botsim_core.api.overlay import Overlay
from botsim_core.api.scope import Part
from botsim_core.api.subagent import Tool
from botsim_core.design.graph import Graph
from botsim_core.design.index import Branch, Message
from botsim_core.design.overlay import calls_of
from botsim_core.scope.differences import Difference, Listed
from botsim_core.scope.neighbours import Neighbours
from botsim_core.scope.pairing import Pairing
from botsim_core.scope.rivals import Rivals
from botsim_core.text.words import normalise

# The entries of an overlay that bear on every conversation.
_EVERYWHERE = ("small_talk", "yes", "no", "parameters")


class Impact:
    """Gathers the part of the present design that is to be played.

    Attributes:
        calls: The webhooks for which the team's mock replies differ.
    """

    def __init__(self, graph: Graph, pairing: Pairing) -> None:
        self.index = graph.index
        self.pairing = pairing
        self.near = Neighbours(graph)
        self.rivals = Rivals(graph.index)
        self.elements: set[Element] = set()
        self.required: set[Element] = set()
        self.texts: set[str] = set()
        self.calls: set[str] = set()
        self.whole = False
        self.reworded = pairing.old.overlay == pairing.new.overlay
        self._slots: set[str] = set()

    def part(self) -> Part:
        found = self.elements | self.required | self.near.readers(self._slots)
        # What runs on every turn is tested by any conversation.
        elements = (e for e in found if self.index.part(e) and e.kind is not Kind.ENTITY)
        return Part(
            elements=tuple(sorted(elements)),
            required=tuple(sorted(self.required)),
            texts=tuple(sorted(self.texts)),
            follows=True,
            reworded=self.reworded,
            whole=self.whole,
        )

    def add(self, difference: Difference) -> None:
        before, after, depth = difference
        self.reworded &= depth == "words" and self._has_fixed_words(difference)
        if after and depth != "hints" and self._stands_alone(difference):
            self.required.add(after.element)
        if depth == "logic":
            self._slots |= _written(before, after)
        match part := difference.part:
            case Node() | Question() | Transition() if depth != "logic":
                self.elements.add(part.element)
                if isinstance(part, Node):
                    self._enter(part)
                elif isinstance(part, Question):
                    self.elements.add(self.index.asked_at[part.id].element)
            case Node():
                self._node(part if after else None)
            case Question():
                self._source(part.id if after else self._now(part.id), rest=after is None)
            case Transition():
                self._route(before, after)
            case Intent():
                self._intent(before, after)
            case Entity():
                self._entity(before, after)
            case Tool():
                self._tool(part.id)

    def add_as_is(self, part: Listed) -> None:
        """Play a part that may work differently, for a reason that the design does not show."""
        self.reworded = False
        if isinstance(part, Entity):
            self._entity(part, part)
        elif isinstance(part, Node):
            self._node(part)
        self.elements.add(part.element)

    def _has_fixed_words(self, difference: Difference) -> bool:
        """Tell whether both versions have as many messages, which say the same in any case."""
        sides = ((self.pairing.old, difference.before), (self.pairing.new, difference.after))
        old, new = (index.steps.get(part.element, ()) if part else () for index, part in sides)
        return len(old) == len(new) and all(
            step.templates and not step.values
            if isinstance(step, Message)
            else not isinstance(step, Branch)
            for step in (*old, *new)
        )

    def _stands_alone(self, difference: Difference) -> bool:
        """A new node comes with its platform's usual handlers, of which some may never fire."""
        part = difference.part
        if isinstance(part, Entity):
            return not part.system and any(self._users(part.id))
        if isinstance(part, Transition) and not difference.before:
            nodes = self.near.nodes_with(part.source)
            if nodes and all(node.element not in self.pairing.earlier for node in nodes):
                return False
        return not getattr(part, "implicit", False)

    def _now(self, source: str) -> str:
        """Return where an earlier source of transitions is now, or the node that had it."""
        old, later = self.pairing.old, self.pairing.later
        if source in old.questions and Kind.QUESTION.of(source) not in later:
            source = old.asked_at[source].id
        is_gone = source in old.nodes and Kind.NODE.of(source) not in later
        return "" if is_gone else self.pairing.source(source)

    def _enter(self, node: Node) -> None:
        """Each way into a node may come with other slots."""
        self.elements.update(route.element for route in self.near.routes_into(node))

    def _node(self, node: Node | None) -> None:
        if node is not None:
            self.elements.update(self.near.of_node(node, shared=self._shares_anew(node)))
            self._enter(node)

    def _shares_anew(self, node: Node) -> bool:
        before = self.pairing.old.node(self.pairing.earlier.get(node.element, ""))
        return before is None or before.shares != node.shares

    def _source(self, source: str, *, rest: bool) -> None:
        """`rest`: something was taken away here, and what is left must be seen to work."""
        self.elements.update(route.element for route in self.near.routes_from(source))
        nodes = self.near.nodes_with(source)
        for node in nodes:
            self.elements.update((node.element, *(q.element for q in node.questions)))
            self.elements.update(route.element for route in self.index.routes(node))
        if rest and len(nodes) == 1 and nodes[0].element in self.near.graph.reachable:
            self.required.update(node.element for node in nodes if not node.implicit)

    def _route(self, before: Listed | None, after: Listed | None) -> None:
        later = self.pairing.later
        if isinstance(before, Transition):
            intent = before.intent and self.pairing.name(Kind.INTENT, before.intent)
            self._trigger(self._now(before.source), intent, before.event, rest=after is None)
            # It may have been the only way on which that node's slots were set, or cleared.
            self.elements.add(later.get(Kind.NODE.of(before.target or ""), Element()))
        if isinstance(after, Transition):
            self._trigger(after.source, after.intent, after.event, rest=False)
            self.elements.add(after.element)
            if target := self.index.nodes.get(after.target or ""):
                self.elements.add(target.element)
                self.elements.update(route.element for route in self.index.routes(target))

    def _trigger(self, source: str, intent: str | None, event: str | None, *, rest: bool) -> None:
        """Add the routes that take a message in place of this one, or lose it to this one."""
        nodes = self.near.nodes_with(source)
        if intent is None and event is None:
            self._source(source, rest=rest)
            return
        self.elements.update(node.element for node in nodes)
        self.elements.add(Kind.QUESTION.of(source))
        if rest and len(nodes) == 1 and nodes[0].element in self.near.graph.reachable:
            self.required.update(node.element for node in nodes if not node.implicit)
        sources = {source, *(s for n in nodes for s in (n.id, *n.shares, *n.inherits))}
        routes = [route for name in sources for route in self.near.routes_from(name)]
        rivals: list[str | None] = [intent]
        if taken := self.index.intents.get(intent or ""):
            among = {route.intent for route in routes if route.intent}
            rivals += self.rivals.of(taken.id, [u.text for u in taken.utterances], among)
        self.elements.update(r.element for r in routes if r.intent in rivals and r.event == event)
        # A phrase that two intents share may have got its answer from the other's route.
        self.elements.update(Kind.INTENT.of(name) for name in rivals if name)

    def _intent(self, before: Listed | None, after: Listed | None) -> None:
        versions = [part for part in (before, after) if isinstance(part, Intent)]
        name = versions[-1].id
        phrases = {u.text for u in _unshared([v.utterances for v in versions])}
        self.texts |= phrases
        routes = self.near.routes_for(name)
        self.elements.add(Kind.INTENT.of(name))
        slots = {slot for slot, _ in _unshared([v.slots.items() for v in versions])}
        if slots or len(versions) == 1:
            self.elements.update(route.element for route in routes)
        self._slots |= slots
        sources = {route.source for route in routes}
        nodes = [n for n in self.index.design.nodes if self._has_in_scope(n, sources)]
        among = {other for node in nodes for other in self.index.intents_at(node)}
        self.elements.update(map(Kind.INTENT.of, self.rivals.of(name, phrases, among)))
        # A phrase may take an answer away from its question.
        said = {normalise(text) for text in phrases}
        for question in (question for node in nodes for question in node.questions):
            if taken := said & self.index.vocabulary(question.entity).meanings.keys():
                self.elements.add(question.element)
                self.texts |= taken

    def _has_in_scope(self, node: Node, sources: set[str]) -> bool:
        own = (node.id, *node.shares, *node.inherits, *(q.id for q in node.questions))
        return not sources.isdisjoint(own)

    def _entity(self, before: Listed | None, after: Listed | None) -> None:
        versions = [part for part in (before, after) if isinstance(part, Entity)]
        listed = [[(e.value, text) for e in v.values for text in e.wordings] for v in versions]
        self.texts.update(text for _, text in _unshared(listed))
        for user, slot in self._users(versions[-1].id):
            self.elements.add(user)
            self._slots.add(slot)

    def _users(self, entity: str) -> Iterator[tuple[Element, str]]:
        """Yield each question and intent that takes an entity's values, with the slot."""
        for question in self.index.questions.values():
            if question.entity == entity:
                yield question.element, question.slot
        for intent in self.index.design.intents:
            yield from ((intent.element, s) for s, own in intent.slots.items() if own == entity)

    def _tool(self, name: str) -> None:
        self.elements.add(Kind.TOOL.of(name))
        self.elements |= self.near.callers([name])
        for node in self.index.design.nodes:
            if node.subagent and any(use.tool == name for use in node.subagent.tools):
                self._node(node)

    def add_overlay(self, before: Overlay, after: Overlay) -> None:
        """A paraphrase that is dropped calls for no conversation."""
        index = self.index
        self.whole |= any(getattr(before, name) != getattr(after, name) for name in _EVERYWHERE)
        calls = {a.call for _, a in index.each_action() if isinstance(a, Call)}
        calls.update(index.subagents.tools)
        for name in calls if before.mocks != after.mocks else ():
            mocks = [[m for m in own.mocks if calls_of(m, [name])] for own in (before, after)]
            if mocks[0] != mocks[1]:
                self.calls.add(name)
                self._tool(name)
                self._slots.update(slot for own in mocks for mock in own for slot in mock.slots)
        records = [r for r in (*before.records, *after.records) if not _in_both(r, before, after)]
        named = {*_differing(before.values, after.values), *(s for r in records for s in r)}
        given = [[t for texts in own.values.values() for t in texts] for own in (before, after)]
        self.texts.update(_unshared(given), (text for r in records for text in r.values()))
        worded = {key.partition(".")[2] for key in _differing(before.templates, after.templates)}
        for question in index.questions.values():
            if {question.slot, question.entity} & named:
                self._slots.add(question.slot)
            if {"", question.slot} & worded:
                self.elements.add(question.element)
        self.elements.update(map(Kind.INTENT.of, _differing(before.paraphrases, after.paraphrases)))
        keys = (*_differing(before.wordings, after.wordings), *_differing(before.acts, after.acts))
        texts = set(map(normalise, keys))
        for message in index.messages.values() if texts else ():
            if not texts.isdisjoint(map(normalise, message.say.texts)):
                self.elements.add(Element(message.owner))


def _in_both(record: Mapping[str, str], before: Overlay, after: Overlay) -> bool:
    return record in before.records and record in after.records


def _differing(one: Mapping[str, Any], other: Mapping[str, Any]) -> list[str]:
    return [key for key in {**one, **other} if one.get(key) != other.get(key)]


def _unshared(versions: Sequence[Iterable[Any]]) -> set[Any]:
    """Return what only one of two versions has, or all that a single version has."""
    first, *rest = map(set, versions)
    return first ^ rest[0] if rest else first


def _written(before: Listed | None, after: Listed | None) -> set[str]:
    """Return the slots that a part now sets otherwise, or at other times."""
    is_steered = (
        isinstance(before, Transition)
        and isinstance(after, Transition)
        and (before.condition, before.intent) != (after.condition, after.intent)
    )
    old, new = (list(_writes(part)) for part in (before, after))
    changed = (w for w in (*old, *new) if is_steered or w not in old or w not in new)
    return {slot for slot, _ in changed}


def _writes(part: Listed | None) -> Iterator[tuple[str, object]]:
    """Yield each slot that a part sets, with what decides its value."""
    actions: Sequence[Action] = ()
    if isinstance(part, Question):
        yield part.slot, part.entity
        actions = part.prompt
    elif isinstance(part, Node | Transition):
        actions = part.actions
    for action in actions:
        within = action.condition if isinstance(action, If) else True
        for step in flatten([action]):
            if isinstance(step, Assign):
                yield step.slot, (step.value, within)
            elif isinstance(step, Call):
                yield from ((slot, step.call) for slot in step.sets)
