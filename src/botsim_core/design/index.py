"""A design arranged for look-up, so that the cost of a turn does not grow with the design."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import TypeAlias

from attrs import define, field, frozen

from botsim_core.api.design import (
    Action,
    Assign,
    BotDesign,
    Call,
    Entity,
    Expr,
    If,
    Intent,
    Node,
    Place,
    Question,
    Say,
    Term,
    Transition,
    flatten,
)
from botsim_core.api.element import EACH_TURN, OPENING, Element, Kind
from botsim_core.api.language import Language
from botsim_core.api.overlay import Overlay
from botsim_core.api.subagent import Example, Handover, Tool, ToolUse
from botsim_core.design.entities import Vocabulary
from botsim_core.design.names import Names
from botsim_core.design.subagents import Subagents
from botsim_core.text.english import unplugged
from botsim_core.text.templates import Template
from botsim_core.text.words import normalise, words


@frozen(eq=False)
class Message:
    """A `Say` with its identity, its owner's element and its parsed wordings.

    Attributes:
        plain: The wordings that have no placeholder.
    """

    id: str
    owner: str
    say: Say
    act: str
    templates: tuple[Template, ...]
    values: Mapping[str, Term]
    plain: frozenset[str] = field(init=False)

    @plain.default
    def _plain(self) -> frozenset[str]:
        return frozenset(template.parts[0] for template in self.templates if not template.names)


@frozen(eq=False)
class Branch:
    """An `If` with its identity."""

    id: str
    condition: Term
    then: tuple[Step, ...]
    otherwise: tuple[Step, ...]


Step: TypeAlias = Message | Assign | Call | Branch
Part: TypeAlias = (
    Intent | Entity | Node | Question | Transition | Tool | ToolUse | Handover | Example
)


@define
class Handlers:
    """The transitions of one source, by what sets them off."""

    intents: dict[str, list[Transition]] = field(factory=dict)
    events: dict[str, list[Transition]] = field(factory=dict)
    conditions: list[Transition] = field(factory=list)


class Index:
    """Finds the parts of a design by their ids and elements, and what is in scope at each."""

    def __init__(
        self, design: BotDesign, overlay: Overlay | None = None, language: Language | None = None
    ) -> None:
        self.design = design
        self.language = language or unplugged(design.language)
        self.overlay = overlay or Overlay()
        self.intents = {intent.id: intent for intent in design.intents}
        self.entities = {entity.id: entity for entity in design.entities}
        self.nodes = {node.id: node for node in design.nodes}
        self.transitions = {transition.id: transition for transition in design.transitions}
        self.questions = {q.id: q for node in design.nodes for q in node.questions}
        self.asked_at = {q.id: node for node in design.nodes for q in node.questions}
        self.subagents = Subagents(design)
        self._parts: dict[Kind, Mapping[str, Part]] = {
            Kind.INTENT: self.intents,
            Kind.ENTITY: self.entities,
            Kind.NODE: self.nodes,
            Kind.QUESTION: self.questions,
            Kind.TRANSITION: self.transitions,
            Kind.TOOL: self.subagents.tools,
            Kind.HANDOVER: self.subagents.handovers,
            Kind.GUARD: self.subagents.guards,
            Kind.EXAMPLE: self.subagents.examples,
        }
        self.messages: dict[str, Message] = {}
        self.handlers: dict[str, Handlers] = defaultdict(Handlers)
        self._vocabularies: dict[str, Vocabulary] = {}
        self._routes: dict[str, list[Transition]] = {}
        self._scopes: dict[tuple[str, object], list[Handlers]] = {}
        self._wordings = {normalise(k): v for k, v in self.overlay.wordings.items()}
        self._acts = {normalise(k): v for k, v in self.overlay.acts.items()}
        self.steps: dict[str, tuple[Step, ...]] = {
            owner: self._compile(owner, owner, actions) for owner, actions in self.actions()
        }
        for transition in design.transitions:
            handlers = self.handlers[transition.source]
            if transition.intent is not None:
                handlers.intents.setdefault(transition.intent, []).append(transition)
            elif transition.event is not None:
                handlers.events.setdefault(transition.event, []).append(transition)
            else:
                handlers.conditions.append(transition)

    def actions(self) -> Iterator[tuple[Element, tuple[Action, ...]]]:
        """Yield each element that has actions, with them."""
        yield OPENING, self.design.opening
        yield EACH_TURN, self.design.each_turn
        for node in self.design.nodes:
            yield node.element, node.actions
            for question in node.questions:
                yield question.element, question.prompt
        for transition in self.design.transitions:
            yield transition.element, transition.actions

    def each_action(self) -> Iterator[tuple[Element, Action]]:
        """Yield every action after its element, those inside an `If` too."""
        return ((element, a) for element, actions in self.actions() for a in flatten(actions))

    @cached_property
    def calls(self) -> dict[str, Call]:
        """Each call that an action makes, by its name."""
        return {action.call: action for _, action in self.each_action() if isinstance(action, Call)}

    def shown_terms(self) -> Iterator[tuple[Element, Term]]:
        """Yield the value of each placeholder in a message, after the message's element."""
        for message in self.messages.values():
            yield from ((Element(message.owner), term) for term in message.values.values())

    def terms(self) -> Iterator[tuple[Element, Term]]:
        """Yield each condition, and each value that is assigned, after its element."""
        for transition in self.design.transitions:
            yield transition.element, transition.condition
        for element, action in self.each_action():
            if isinstance(action, If | Assign):
                yield element, action.condition if isinstance(action, If) else action.value

    def _compile(self, owner: Element, path: str, actions: Iterable[Action]) -> tuple[Step, ...]:
        steps: list[Step] = []
        for number, action in enumerate(actions):
            name = f"{path}#{number}"
            if isinstance(action, Say):
                steps.append(self._message(owner, name, action))
            elif isinstance(action, If):
                then = self._compile(owner, f"{name}.then", action.then)
                otherwise = self._compile(owner, f"{name}.else", action.otherwise)
                steps.append(Branch(name, action.condition, then, otherwise))
            else:
                steps.append(action)
        return tuple(steps)

    def _message(self, owner: Element, name: str, say: Say) -> Message:
        keys = [normalise(text) for text in say.texts]
        texts = [*say.texts, *(text for key in keys for text in self._wordings.get(key, ()))]
        templates = tuple(Template.parse(text) for text in texts if text.strip())
        values = {n: say.values.get(n, Expr("slot", n)) for t in templates for n in t.names}
        act = next((self._acts[key] for key in keys if key in self._acts), say.act)
        self.messages[name] = Message(name, owner, say, act, templates, values)
        return self.messages[name]

    def vocabulary(self, entity: str) -> Vocabulary:
        """Return an entity's vocabulary. One that the design lacks is opaque."""
        if entity not in self._vocabularies:
            defined = self.entities.get(entity) or Entity(id=entity)
            self._vocabularies[entity] = Vocabulary(defined, self.language)
        return self._vocabularies[entity]

    def scope(self, node: Node, question: Question | None = None) -> list[Handlers]:
        """Return the handlers that can take a user's message at `node`, nearest first."""
        if (key := (node.id, question and question.id)) not in self._scopes:
            sources = [*([question.id] if question else ()), node.id, *node.shares, *node.inherits]
            self._scopes[key] = [self.handlers[s] for s in sources if s in self.handlers]
        return self._scopes[key]

    def intents_at(self, node: Node, question: Question | None = None) -> list[str]:
        if question is not None and question.exclusive:
            return []
        return list(dict.fromkeys(i for h in self.scope(node, question) for i in h.intents))

    def takes(self, node: Node, question: Question | None, intent: str) -> bool:
        if question is not None and question.exclusive:
            return False
        return any(intent in handlers.intents for handlers in self.scope(node, question))

    def routes(self, node: Node) -> list[Transition]:
        """Return the transitions of `node` that need no intent and no event."""
        if node.id not in self._routes:
            sources = [s for s in (node.id, *node.shares) if s in self.handlers]
            self._routes[node.id] = [t for s in sources for t in self.handlers[s].conditions]
        return self._routes[node.id]

    def own_transitions(self, trail: Iterable[str]) -> list[Transition]:
        """Return the transitions among these elements that the export itself holds."""
        taken = (self.transitions[name] for name in Kind.TRANSITION.names(trail))
        return [transition for transition in taken if not transition.implicit]

    def part(self, element: str) -> Part | None:
        """Return the part of the design that an element names, if there is one."""
        element = Element(element)
        return self._parts.get(element.kind, {}).get(element.name)

    @cached_property
    def names(self) -> Names:
        """What messages call the parts of the design."""
        return Names(self.design, self.part)

    def node(self, element: str) -> Node | None:
        return part if isinstance(part := self.part(element), Node) else None

    def transition(self, element: str) -> Transition | None:
        return part if isinstance(part := self.part(element), Transition) else None

    def intent(self, element: str) -> Intent | None:
        return part if isinstance(part := self.part(element), Intent) else None

    def intent_of(self, element: str) -> list[Element]:
        """Return, as an element, the intent that a transition waits for, if it is such a one."""
        route = self.transition(element)
        return [Kind.INTENT.of(route.intent)] if route and route.intent else []

    @cached_property
    def user_slots(self) -> frozenset[str]:
        """The slots that a request or an answer can fill."""
        requested = (slot for intent in self.design.intents for slot in intent.slots)
        answered = (slot for q in self.questions.values() for slot in (q.slot, *q.also_fills))
        return frozenset((*requested, *answered))

    @cached_property
    def set_slots(self) -> frozenset[str]:
        """The slots that a user, an action or a call can fill."""
        actions = [action for _, action in self.each_action()]
        assigned = (action.slot for action in actions if isinstance(action, Assign))
        return self.user_slots.union(assigned, *(a.sets for a in actions if isinstance(a, Call)))

    @cached_property
    def quiet_assigns(self) -> dict[str, list[tuple[Transition, Assign]]]:
        """By node, what its routes that lead nowhere set, of the slots that only actions set."""
        heard = self.user_slots.union(
            *(a.sets for _, a in self.each_action() if isinstance(a, Call))
        )
        return {
            node.id: [
                (route, action)
                for route in self.routes(node)
                if route.stays and not route.implicit
                for action in route.actions
                if isinstance(action, Assign) and action.slot not in heard
            ]
            for node in self.design.nodes
        }

    @cached_property
    def traced_nodes(self) -> dict[str, list[Node]]:
        """The nodes by the names that a trace has for them. Several may share one."""
        nodes: dict[str, list[Node]] = defaultdict(list)
        for node in self.design.nodes:
            nodes[node.traced_as or node.id].append(node)
        return dict(nodes)

    @cached_property
    def implicit_nodes(self) -> set[str]:
        return {node.id for node in self.design.nodes if node.implicit}

    def source_of(self, message: Message) -> str:
        """Return a message's owner. The implicit copies of one message all have the same."""
        copied = self.transition(message.owner)
        if copied is None or not copied.implicit:
            return message.owner
        return next(m.owner for m in self.messages.values() if m.say == message.say)

    def place(self, element: str) -> Place:
        """Return where an element stands in the export."""
        place = part.place if (part := self.part(element)) else Place()
        if place.element or not element:
            return place
        name = self.names.of(element).removeprefix("the ")
        return Place(file=place.file, line=place.line, element=name)

    @cached_property
    def phrase_owners(self) -> dict[str, list[str]]:
        """The intents that are trained on each phrase, by its `words`."""
        owners: dict[str, list[str]] = defaultdict(list)
        for intent in self.design.intents:
            for key in dict.fromkeys(words(u.text) for u in intent.utterances):
                owners[key].append(intent.id)
        return dict(owners)


def messages_of(design: BotDesign, overlay: Overlay | None = None) -> list[Message]:
    """Return each message of a design, with the wordings and acts that the overlay adds."""
    return list(Index(design, overlay).messages.values())
