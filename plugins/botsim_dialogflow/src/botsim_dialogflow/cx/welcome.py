"""How a channel begins a conversation with a CX agent."""

import re
from collections.abc import Iterator

from botsim_dialogflow.cx.export import Export, Flow
from botsim_dialogflow.cx.schema import Handler, Page

_EVENT = re.compile(r"(?:\w+[._-])?welcome(?:[._-]?event)?", re.IGNORECASE)


def greeting(export: Export) -> str | None:
    """Return the welcome intent, if a user can say it and its route does more than talk."""
    for route in _welcome_routes(export):
        does = route.trigger_fulfillment
        acts = route.target or does.webhook or does.set_parameter_actions
        if acts and export.intents[route.intent].training_phrases:
            return route.intent
    return None


def opener(export: Export) -> Handler | None:
    """Return what only a channel can set off, if no greeting does the same work.

    That is the start page's handler of a welcome event, or its route for a welcome intent that
    has no phrases. It is left alone if it would take every user away from the start flow's intents.
    """
    if (flow := _start_flow(export)) is None or greeting(export):
        return None
    spoken = {name for name, intent in export.intents.items() if intent.training_phrases}
    handlers = [h for h in flow.start.event_handlers if _EVENT.fullmatch(h.event)]
    # An export with no phrases at all has lost them.
    handlers += (
        route
        for route in _welcome_routes(export)
        if spoken and route.intent not in spoken and route in flow.start.transition_routes
        if not route.target_flow and not route.condition.strip()
    )
    routes = _routes(export, flow, flow.start)
    offers = any(r.intent in spoken and not export.intents[r.intent].is_welcome for r in routes)
    return next((h for h in handlers if not (offers and _leaves(export, flow, h))), None)


def _start_flow(export: Export) -> Flow | None:
    return None if export.agent.start_playbook else export.flows[export.agent.start_flow]


def _welcome_routes(export: Export) -> Iterator[Handler]:
    flow = _start_flow(export)
    for route in _routes(export, flow, flow.start) if flow else ():
        if (intent := export.intents.get(route.intent)) and intent.is_welcome:
            yield route


def _routes(export: Export, flow: Flow, page: Page) -> Iterator[Handler]:
    yield from page.transition_routes
    for name in (*page.transition_route_groups, *page.agent_transition_route_groups):
        if group := flow.groups.get(name) or export.groups.get(name):
            yield from group.transition_routes


def _leaves(export: Export, flow: Flow, handler: Handler) -> bool:
    """Tell whether a handler may lead out of its flow before the user has had a word."""
    ways, seen = [handler], set()
    while ways:
        way = ways.pop()
        if way.target_flow or way.target_playbook:
            return True
        if (page := flow.pages.get(way.target_page)) and page not in seen:
            seen.add(page)
            if not any(field.required for field in page.form.parameters):
                ways += (route for route in _routes(export, flow, page) if not route.intent)
    return False
