"""Flows, pages and route groups as the design's nodes and transitions."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from attrs import evolve

from botsim_core import (
    NO_INPUT,
    NO_MATCH,
    Action,
    Assign,
    BotDesign,
    Expr,
    If,
    Node,
    Nouns,
    Question,
    Say,
    Term,
    Transition,
)
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.names import END_SESSION, START_PAGE, STATUS_CODE, node_id, session_only
from botsim_dialogflow.cx.parser.elements import Listed, Sheet, group_id
from botsim_dialogflow.cx.parser.fulfillments import Fulfillments, hands_over
from botsim_dialogflow.cx.parser.intents import intents
from botsim_dialogflow.cx.parser.omissions import omissions
from botsim_dialogflow.cx.parser.parameters import Parameters
from botsim_dialogflow.cx.parser.playbooks import playbook_nodes, tools
from botsim_dialogflow.cx.parser.terms import parameter_slot
from botsim_dialogflow.cx.schema import Field, Handler, Page
from botsim_dialogflow.cx.syntax import PLACEHOLDER
from botsim_dialogflow.cx.welcome import greeting, opener
from botsim_dialogflow.shared.entities import Entities

_MISS = re.compile(r"sys\.no-(match|input)-(?:default|([1-6]))")
_INVALID = "sys.invalid-parameter"
_ESCALATION = "flow.failed.human-escalation"
# Symbolic targets, which exports spell in two ways, and the events that some of them raise.
_MOVES: dict[str, dict[str, Any]] = {
    "END_SESSION": {"move": "end"},
    "CURRENT_PAGE": {"move": "again"},
    "PREVIOUS_PAGE": {"move": "back"},
    "START_PAGE": {"move": "restart"},
    "END_FLOW": {"move": "return"},
    "END_FLOW_WITH_FAILURE": {"move": "return", "raises": "flow.failed"},
    "END_FLOW_WITH_CANCELLATION": {"move": "return", "raises": "flow.cancelled"},
    "END_FLOW_WITH_HUMAN_ESCALATION": {"move": "return", "raises": _ESCALATION},
}
_DOCUMENTED = {
    "flow-failed": "flow.failed",
    "flow-cancelled": "flow.cancelled",
    "flow-failed-human-escalation": _ESCALATION,
}
# Dialogflow tries no route before the user's first message, which sets this slot.
_HEARD = "$heard"
# Any words at all can be a value of these, so it proves nothing that an answer might hold one.
_UNBOUNDED = frozenset(
    "text person first_name last_name city state country address airport color language".split()
)
_NOUNS = Nouns(
    node="page",
    transition="route",
    slot="parameter",
    entity="entity type",
    dialog="flow",
    subagent="playbook",
    places=("route group", "operation"),
    local="$flow.",
)


def describe(export: Export, given: Mapping[str, Any], welcome: bool) -> BotDesign:
    """`given` holds the session parameters that the agent's caller sets."""
    parameters, entities = Parameters(export, given), Entities(export.entities)
    sheets = [_Describer(export, Sheet(*s), parameters, entities) for s in export.sheets()]
    nodes = [sheet.node() for sheet in sheets if not sheet.sheet.is_group]
    transitions = [transition for sheet in sheets for transition in sheet.transitions()]
    start = export.start_playbook or node_id(export.agent.start_flow, START_PAGE)
    nodes += playbook_nodes(export)
    if idle := _idle_flow(export, nodes, transitions):
        nodes = [evolve(node, implicit=True) if node.id == idle else node for node in nodes]
        transitions = [evolve(t, implicit=True) if t.source == idle else t for t in transitions]
    first = next((start, *node.shares) for node in nodes if node.id == start)
    eager = {t.id for t in transitions if t.source in first and not (t.intent or t.event)}
    transitions = [_once_heard(t) if t.id in eager else t for t in transitions]
    requests = list(intents(export))
    if opening := opener(export) if welcome else None:
        name = next(h.id for s in sheets for h in s.sheet.handlers() if h.handler is opening)
        rest = [t for t in transitions if t.id != name]
        transitions = [*(_unasked(t) for t in transitions if t.id == name), *rest]
        if not any(t.intent == opening.intent for t in rest):
            requests = [intent for intent in requests if intent.id != opening.intent]
    return BotDesign(
        name=export.agent.display_name or export.root.resolve().name,
        nouns=_NOUNS,
        start=start,
        language=export.language,
        languages=export.languages,
        intents=tuple(requests),
        entities=entities.all(export.entities_used()),
        nodes=tuple(nodes),
        transitions=tuple(transitions),
        warnings=tuple(omissions(export)),
        opening=tuple(
            Assign(slot=parameter_slot(name), value=parameters.terms.value(value))
            for name, value in session_only(given).items()
        ),
        greeting=greeting(export) if welcome else None,
        each_turn=(
            *([Assign(slot=_HEARD, value=True)] if eager or opening else []),
            *([Assign(slot=STATUS_CODE)] if parameters.reads_status else []),
        ),
        other_messages=tuple(say for sheet in sheets for say in sheet.other_messages()),
        unfilled=PLACEHOLDER,
        records=parameters.recorded.records,
        tools=tuple(tools(export)),
    )


def _idle_flow(export: Export, nodes: list[Node], transitions: list[Transition]) -> str:
    """Return the start page of the default flow, if an agent has it only as none can be without."""
    flow = export.flows.get(export.agent.start_flow)
    if not export.start_playbook or flow is None or flow.pages:
        return ""
    name = node_id(flow.name, START_PAGE)
    ways = (way for node in nodes if node.subagent for way in node.subagent.handovers)
    is_used = any(way.target == name for way in ways) or any(t.target == name for t in transitions)
    return "" if is_used or any(handler.target for handler in flow.start.handlers()) else name


def _once_heard(route: Transition) -> Transition:
    return evolve(route, condition=Expr("and", Expr("slot", _HEARD), route.condition))


def _unasked(handler: Transition) -> Transition:
    """Make the handler that the channel sets off a route that is taken before the first message."""
    # After an event that leads nowhere, Dialogflow tries no route.
    goes_on = handler.intent or not handler.stays
    heard = (Assign(slot=_HEARD, value=True),) if goes_on else ()
    unheard = Expr("eq", Expr("slot", _HEARD), None)
    actions = (*handler.actions, *heard)
    return evolve(handler, intent=None, event=None, condition=unheard, actions=actions)


class _Describer:
    """Describes one start page, page or route group."""

    def __init__(
        self, export: Export, sheet: Sheet, parameters: Parameters, entities: Entities
    ) -> None:
        self.export, self.sheet, self.entities = export, sheet, entities
        self.flow, self.page = sheet
        formless = not sheet.is_group and not self.page.form.parameters
        self.terms = evolve(parameters.terms, formless=formless)
        self._fulfillments = Fulfillments(export=export, terms=self.terms, parameters=parameters)
        self.actions = self._fulfillments.actions

    def other_messages(self) -> Iterator[Say]:
        for part in self.sheet.parts():
            yield from self._fulfillments.others(part.fulfillment, part.place)

    def node(self) -> Node:
        page, flow = self.page, self.flow
        assert flow is not None
        start = Sheet(flow, flow.start)
        inherits = () if self.sheet.is_start else (start.id, *self._groups(start))
        return Node(
            id=self.sheet.id,
            dialog=flow.name,
            actions=(
                *self.actions(page.entry_fulfillment, page, self._errors()),
                *self._defaults(),
            ),
            questions=tuple(self._question(*asked) for asked in self.sheet.questions()),
            shares=self._groups(self.sheet),
            inherits=inherits,
            waits=True,
            final=self._is_final(),
            place=self.sheet.place(),
        )

    def _groups(self, sheet: Sheet) -> tuple[str, ...]:
        flow, page = sheet
        own = flow.groups if flow else {}
        return (
            *(
                group_id(flow if name in own else None, name)
                for name in page.transition_route_groups
            ),
            *(group_id(None, name) for name in page.agent_transition_route_groups),
        )

    def _is_final(self) -> bool:
        """A page hands the user over, or is a leaf from which only the flow's intents lead on."""
        page, flow = self.page, self.flow
        if any(hands_over(m) for f in page.fulfillments() for m in f.every_message()):
            return not any(route.target for route in page.transition_routes)
        if flow is None or self.sheet.is_start or self._groups(self.sheet):
            return False
        inherited = [route.intent for route in flow.start.transition_routes]
        leads_on = any(route.target or route.intent for route in page.transition_routes)
        return not leads_on and bool(any(inherited) or self._groups(Sheet(flow, flow.start)))

    def _errors(self) -> list[str]:
        """Return the events of a failed webhook that have a handler where this sheet applies."""
        if self.flow is None:
            pages = [page for _, page in self.export.sheets()]
        elif self.sheet.is_group or self.sheet.is_start:
            pages = [self.flow.start, *self.flow.pages.values()]
        else:
            pages = [self.page, self.flow.start]
        events = (handler.event for page in pages for handler in page.handlers())
        return sorted({e for e in events if e.startswith("webhook.error") or e == _INVALID})

    def _defaults(self) -> Iterator[Action]:
        for field in self.page.form.parameters:
            if not field.required and field.default_value is not None:
                slot = parameter_slot(field.display_name)
                default = Assign(slot=slot, value=self.terms.value(field.default_value))
                yield If(condition=Expr("eq", Expr("slot", slot), None), then=(default,))

    def _question(self, name: str, field: Field) -> Question:
        prompt = self.actions(field.fill_behavior.initial_prompt_fulfillment, None)
        fields = self.page.form.parameters
        others = {
            parameter_slot(other.display_name): other.entity
            for number, other in enumerate(fields)
            if (not other.required or number > fields.index(field))
            and other.entity_type != field.entity_type
        }
        offered = (button for say in prompt if isinstance(say, Say) for button in say.buttons)
        return Question(
            id=name,
            slot=parameter_slot(field.display_name),
            entity=field.entity,
            prompt=prompt,
            choices=tuple(dict.fromkeys(button for button in offered if "{" not in button)),
            also_fills={s: e for s, e in others.items() if self._is_bounded(e)},
            place=self.sheet.field_place(field),
        )

    def _is_bounded(self, name: str) -> bool:
        entity = self.entities.get(name)
        return entity.system not in _UNBOUNDED if entity.system else not entity.open

    def transitions(self) -> Iterator[Transition]:
        errors = self._errors()
        for listed in self.sheet.handlers():
            yield self._transition(listed, errors)

    def _transition(self, listed: Listed, errors: list[str]) -> Transition:
        handler = listed.handler
        silent = handler.target or handler.event
        following: Page | None = self.page
        if handler.target:
            following = self.flow.pages.get(handler.target_page) if self.flow else None
        actions = self.actions(handler.trigger_fulfillment, following, () if silent else errors)
        if handler.event == _INVALID and listed.field:
            actions = (Assign(slot=parameter_slot(listed.field.display_name)), *actions)
        move = self._move(handler)
        outermost = self.flow is not None and self.flow.name == self.export.agent.start_flow
        if outermost and move.get("raises") == _ESCALATION:
            # With no flow to return to, it hands the user to a person.
            actions = (*actions, Say(texts=()))
        condition: Term = self.terms.condition(handler.condition)
        if not (handler.intent or handler.event or handler.condition.strip()):
            condition = False
        return Transition(
            id=listed.id,
            source=listed.source,
            intent=handler.intent or None,
            condition=condition,
            actions=actions,
            place=listed.place,
            **_event(handler.event),
            **move,
        )

    def _move(self, handler: Handler) -> dict[str, Any]:
        flow, name = self.flow, handler.target_page
        if handler.target_playbook:
            return {"move": "call", "target": self.export.playbook_name(handler.target_playbook)}
        if handler.target_flow:
            target = node_id(handler.target_flow, START_PAGE)
            return {"move": "call", "target": target, "forwards_intent": bool(handler.intent)}
        if not name:
            return {}
        symbol = name.upper().replace(" ", "_")
        own = flow is not None and name in flow.pages and name != END_SESSION
        if own or symbol not in _MOVES:
            return {"target": node_id(flow.name if flow else "agent", name)}
        if symbol == "START_PAGE" and flow is not None:
            return {"target": node_id(flow.name, START_PAGE)}
        return _MOVES[symbol]


def _event(name: str) -> dict[str, Any]:
    if miss := _MISS.fullmatch(name):
        event = NO_MATCH if miss[1] == "match" else NO_INPUT
        return {"event": event, "attempt": int(miss[2]) if miss[2] else None}
    return {"event": _DOCUMENTED.get(name, name) or None}
