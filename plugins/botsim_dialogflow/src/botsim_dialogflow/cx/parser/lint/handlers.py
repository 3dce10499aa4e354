"""Routes that do nothing, and event handlers that never run."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from botsim_core import Finding, quote
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.parser.elements import Part
from botsim_dialogflow.cx.schema import Fulfillment, Handler
from botsim_dialogflow.shared.lint.names import folded, meant

_MISSES = [f"sys.no-{kind}-{n}" for kind in ("match", "input") for n in ("default", *"123456")]
_FAILURES = ("", ".timeout", ".bad-request", ".rejected", ".unavailable", ".not-found")
_BUILT_IN = (
    *_MISSES,
    "sys.invalid-parameter",
    "sys.long-utterance",
    *(f"webhook.error{kind}" for kind in _FAILURES),
)
_NUMBERED = re.compile(r"(sys\.no-(?:match|input)-)([2-6])")


def handler_faults(export: Export, parts: Sequence[Part]) -> Iterator[Finding]:
    seen: dict[object, list[str]] = defaultdict(list)
    for part in parts:
        handler = part.handler
        if handler is None:
            continue
        if handler.event:
            earlier = seen[part.field or part.sheet.page]
            if problem := _never_runs(part, handler, earlier):
                yield part.site.finding(
                    "event_never_fires",
                    f"The handler of {quote(handler.event)} never runs: {problem[0]}.",
                    problem[1],
                    handler.event,
                )
            if not handler.condition:
                earlier.append(handler.event)
        elif not (handler.intent or handler.condition.strip()):
            message = "A route has neither an intent nor a condition, and needs one of them."
            fix = "Give it an intent or a condition. The condition true always holds."
            yield part.site.finding("import_refused", message, fix, error=True)
        elif not (handler.intent or handler.target or _acts(handler.trigger_fulfillment)):
            # The console leaves such a route on `true`, and it stands for no decision.
            if handler.condition.strip().lower() == "true":
                continue
            yield part.site.finding(
                "empty_route",
                f"The route on {quote(handler.condition)} has no target and no fulfillment, so it "
                "does nothing.",
                "Give it a target or a fulfillment, or remove it.",
                explains=("dead_end",),
            )


def _acts(fulfillment: Fulfillment) -> bool:
    return bool(
        any(
            message.text is None or any(message.wordings) for message in fulfillment.every_message()
        )
        or fulfillment.set_parameter_actions
        or fulfillment.webhook
        or fulfillment.generators
    )


def _calls_all_leave(part: Part) -> bool:
    flow, page = part.sheet
    if flow is None or part.sheet.is_start:
        return False
    callers = [own.handler for own in part.sheet.parts() if own.fulfillment.webhook]
    shared = any(
        sheet.transition_route_groups or sheet.agent_transition_route_groups
        for sheet in (page, flow.start)
    )
    staying = any(h.trigger_fulfillment.webhook and not h.target for h in flow.start.handlers())
    return bool(callers) and all(h and h.target for h in callers) and not (shared or staying)


def _never_runs(part: Part, handler: Handler, earlier: Collection[str]) -> tuple[str, str] | None:
    """Return the reason and the fix."""
    event, (flow, page) = handler.event, part.sheet
    if event in earlier:
        return "an earlier handler takes the same event", "Remove one, or change its event."
    if event not in _BUILT_IN:
        spellings = (event, f"sys.{event}", f"{event}-default", f"sys.{event}-default")
        near = next((name for name in _BUILT_IN if folded(name) in map(folded, spellings)), None)
        if near := near or meant(event, _BUILT_IN):
            return "Dialogflow raises no event of that name", f"Write {quote(near)}."
    is_first = not any(name.startswith("webhook.error") for name in earlier)
    if event.startswith("webhook.error") and is_first and _calls_all_leave(part):
        return (
            "each webhook call of the page has a target, and the failure of such a call is silent",
            "Move the call to an entry fulfillment or to a route with no target.",
        )
    if event == "sys.invalid-parameter" and part.field is None:
        return "only a form parameter gets that event", "Move it to the parameter's handlers."
    if (numbered := _NUMBERED.fullmatch(event)) and flow and not part.sheet.is_start:
        before = f"{numbered[1]}{int(numbered[2]) - 1}"
        own = part.field.fill_behavior.reprompt_event_handlers if part.field else page.handlers()
        if not any(
            h.event == before for h in (*own, *page.event_handlers, *flow.start.event_handlers)
        ):
            return (
                f"they run in sequence, and {quote(before)} has none",
                f"Add a handler for {quote(before)}.",
            )
    return None
