"""One turn of the state machine: handler order, forms, events and the flow stack."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from attrs import define, evolve, field

from botsim_core import quote
from botsim_dialogflow.cx.emulator.fulfillment import Fulfiller
from botsim_dialogflow.cx.emulator.memory import NotEmulated
from botsim_dialogflow.cx.emulator.pages import Spot, Spots, intent_path
from botsim_dialogflow.cx.emulator.understanding import Match
from botsim_dialogflow.cx.emulator.webhooks import INVALID
from botsim_dialogflow.cx.names import slot_name
from botsim_dialogflow.cx.schema import Field, Fulfillment, Handler

MAX_STACK = 25
MAX_VISITS = 100
_MISSES = {"NO_MATCH": "sys.no-match", "NO_INPUT": "sys.no-input"}
# With no flow to return to, this hands the user to a person.
_ESCALATION = "END_FLOW_WITH_HUMAN_ESCALATION"
_FLOW_ENDS = {
    "END_FLOW": "",
    "END_FLOW_WITH_FAILURE": "flow.failed",
    "END_FLOW_WITH_CANCELLATION": "flow.cancelled",
    _ESCALATION: "flow.failed.human-escalation",
}


class Looped(Exception):
    """Pages keep leading to each other, and none waits for the user."""


class Step(NamedTuple):
    """A page to enter or, with `resume`, the condition route at which to go on there."""

    spot: Spot
    resume: int | None = None


@define
class Position:
    """Where a session stands between turns."""

    spot: Spot
    previous: Step | None = None
    # Each page that called a flow, with its own flow's parameters.
    callers: list[tuple[Step, dict[str, Any]]] = field(factory=list)
    # The kind of the last miss on this page, and how often in a row it came.
    misses: tuple[str, int] = ("", 0)
    ended: bool = False
    # The last request that a route took, on this turn or an earlier one.
    last_intent: Match | None = None


class Turn:
    """`about` is what a standard webhook is told of the request."""

    def __init__(
        self, spots: Spots, position: Position, fulfiller: Fulfiller, about: dict[str, Any]
    ) -> None:
        self.spots, self.position, self.fulfiller, self.about = spots, position, fulfiller, about
        self.memory = fulfiller.memory
        # What the message came to: an intent that no route takes is a miss.
        self.match = Match(kind="NO_MATCH")
        # A real webhook's failure that no handler took.
        self._failure = ""
        # The status code in memory is that of this failure.
        self._failed_last = False
        self.entered: list[Spot] = []
        self._event = ""
        self._invalid = ""
        self._redirect: Handler | None = None
        self._forwarded = ""
        self._reprompted = False

    @property
    def failure(self) -> str:
        """An agent that looks at the status code of a failed call has dealt with it too."""
        return "" if self._failed_last and self.memory.status_read else self._failure

    @property
    def is_stranded(self) -> bool:
        """The user got no reply, or waits where nothing that they say leads on."""
        position = self.position
        if position.ended:
            return False
        spot = position.spot
        ways = self.memory.missing() or spot.intent_routes or spot.page.event_handlers
        return not (self.fulfiller.queue and ways)

    async def play(self, match: Match) -> None:
        self._stand(self.position.spot)
        step = await self._hear(match)
        while step is not None and not self.position.ended:
            self._stand(step.spot)
            step = await (self._enter() if step.resume is None else self._routes(step.resume))
        asked = self.memory.missing()
        if asked and not self._reprompted and not self.position.ended:
            await self._fulfil(asked[0].fill_behavior.initial_prompt_fulfillment)

    def _stand(self, spot: Spot) -> None:
        self.position.spot, self.memory.fields = spot, spot.page.form.parameters

    async def _hear(self, match: Match) -> Step | None:
        memory, spot = self.memory, self.position.spot
        asked = memory.missing()[:1]
        before = dict(memory.session), dict(memory.flow)
        for name, given in match.parameters.items():
            memory.set(name, given.resolved)
            memory.intent[slot_name(name)] = given._asdict()
        route = self._for_intent(match.intent) if match.intent else None
        if route or match.kind == "PARAMETER_FILLING":
            self.match, self.position.misses = match, ("", 0)
            self.position.last_intent = match if route else self.position.last_intent
            return (await self._take(route, 0) if route else None) or Step(spot, 0)
        (memory.session, memory.flow), memory.intent = before, {}
        if match.kind == "EVENT":
            missed = match.event.startswith(tuple(_MISSES.values()))
            # An event that is sent by name is taken literally: it counts as no miss in a row.
            handler = self._handler([match.event], asked, of_flow=not (missed and asked))
            if handler or missed:
                self.match = match
                return await self._take(handler, 0) if handler else Step(spot, 0)
        self.match = Match(kind="NO_INPUT" if match.kind == "NO_INPUT" else "NO_MATCH")
        return await self._miss(_MISSES[self.match.kind], asked)

    def _for_intent(self, intent: str) -> Handler | None:
        routes = self.position.spot.intent_routes
        return next(
            (r for r in routes if r.intent == intent and self.memory.holds(r.condition)), None
        )

    def _handler(
        self, events: Sequence[str], fields: Iterable[Field], *, of_flow: bool
    ) -> Handler | None:
        """The nearest scope that has any of `events` wins. A field's own replaces its prompt."""
        spot = self.position.spot
        scopes = [(f.fill_behavior.reprompt_event_handlers, True) for f in fields]
        scopes += [(spot.page.event_handlers, False)]
        scopes += [(spot.flow.start.event_handlers, False)] * of_flow
        for handlers, of_field in scopes:
            for event in map(_dotted, events):
                if found := next((h for h in handlers if _dotted(h.event) == event), None):
                    self._reprompted = of_field
                    return found
        return None

    async def _miss(self, kind: str, asked: list[Field]) -> Step | None:
        position, spot = self.position, self.position.spot
        count = position.misses[1] + 1 if position.misses[0] == kind else 1
        position.misses = (kind, count)
        stores = (page.knowledge_connector_settings for page in (spot.page, spot.flow.start))
        if kind == _MISSES["NO_MATCH"] and any(store.enabled for store in stores):
            self.fulfiller.omit("a data store")
        events = (f"{kind}-{count}", f"{kind}-default")
        handler = self._handler(events, asked, of_flow=not asked)
        return await self._take(handler, 0) if handler else Step(spot, 0)

    async def _enter(self) -> Step | None:
        memory, spot = self.memory, self.position.spot
        self.entered.append(spot)
        if (visits := self.entered.count(spot)) > MAX_VISITS:
            raise Looped(f"the page {quote(spot.name)} was entered {MAX_VISITS} times in one turn")
        if visits == 1:
            # What led here has no say in what this page does, unless the turn goes round.
            memory.guessed = ""
        await self._fulfil(spot.page.entry_fulfillment, raises=True)
        for optional in (f for f in memory.fields if not f.required):
            if memory.get(optional.display_name) is None:
                memory.set(optional.display_name, memory.resolve(optional.default_value))
        intent, self._forwarded = self._forwarded, ""
        route = self._for_intent(intent) if intent else None
        return (await self._take(route, 0) if route else None) or Step(spot, 0)

    async def _routes(self, start: int) -> Step | None:
        routes = self.position.spot.condition_routes
        for number in range(start, len(routes) + 1):
            if handler := self._redirect or self._raised():
                self._redirect = None
                return await self._take(handler, number)
            holds = number < len(routes) and self.memory.holds(routes[number].condition)
            if holds and (step := await self._take(routes[number], number + 1)):
                return step
        return None

    def _raised(self) -> Handler | None:
        """A handler of `webhook.error` also takes `webhook.error.timeout`, if that has none."""
        event, self._event = self._event, ""
        fields = [f for f in self.memory.fields if f.required]
        if event == INVALID:
            fields = [f for f in fields if self._is_refused(f)][:1]
            for refused in fields:
                self.memory.set(refused.display_name, None)
        while event:
            if handler := self._handler([event], fields, of_flow=True):
                self._failure = ""
                return handler
            event = event.rpartition(".")[0]
        return None

    def _is_refused(self, asked: Field) -> bool:
        """A mock names no field, and refuses the first that has a handler for it."""
        if self._invalid:
            return slot_name(asked.display_name) == slot_name(self._invalid)
        return any(h.event == INVALID for h in asked.fill_behavior.reprompt_event_handlers)

    async def _fulfil(self, fulfillment: Fulfillment, *, raises: bool = False) -> None:
        earlier, calls = self.failure, len(self.fulfiller.calls)
        response = await self.fulfiller.run(
            fulfillment, self._told() if fulfillment.webhook else {}
        )
        if len(self.fulfiller.calls) > calls:
            self._failure, self._failed_last = earlier or response.failure, not earlier
        if response.target:
            self._redirect = self.spots.route_to(response.target)
        if response.event and raises:
            self._event, self._invalid = response.event, response.invalid

    def _told(self) -> dict[str, Any]:
        spot, last = self.position.spot, self.position.last_intent
        told = {**self.about, "pageInfo": {"currentPage": spot.path, "displayName": spot.name}}
        if last is not None:
            told["intentInfo"] = {
                "lastMatchedIntent": intent_path(spot.export, last.intent),
                "displayName": last.intent,
                "parameters": {
                    name: {"originalValue": given.original, "resolvedValue": given.resolved}
                    for name, given in last.parameters.items()
                },
                "confidence": last.estimate or 1.0,
            }
        return told

    async def _take(self, handler: Handler, resume: int) -> Step | None:
        """Run a handler. None means that it has no target, and evaluation goes on."""
        await self._fulfil(handler.trigger_fulfillment, raises=not handler.event)
        if redirect := self._redirect:
            handler = evolve(redirect, intent=handler.intent)
        if not handler.target:
            return None
        # A webhook that fails on the way to another page fails silently.
        self._event, self._redirect, self._reprompted = "", None, False
        self.position.misses = ("", 0)
        if handler.target_playbook:
            raise NotEmulated(f"the playbook {quote(handler.target_playbook)}")
        here = Step(self.position.spot, resume)
        if handler.target_flow:
            return self._call(handler, here)
        return self._go(handler.target_page, here)

    def _call(self, handler: Handler, here: Step) -> Step:
        position = self.position
        if (start := self.spots.get(handler.target_flow)) is None:
            return self._nowhere(here)
        position.callers = [*position.callers, (here, self.memory.flow)][-MAX_STACK:]
        position.previous, self.memory.flow, self._forwarded = here, {}, handler.intent
        return Step(start)

    def _go(self, name: str, here: Step) -> Step:
        position, flow = self.position, here.spot.flow.name
        symbol = "" if name in here.spot.flow.pages else name.upper().replace(" ", "_")
        if symbol in _FLOW_ENDS and position.callers:
            caller, self.memory.flow = position.callers.pop()
            position.previous, self._event = None, _FLOW_ENDS[symbol]
            return caller
        if symbol in _FLOW_ENDS or symbol == "END_SESSION":
            position.ended = True
            if symbol == _ESCALATION:
                self.fulfiller.queue.append({"liveAgentHandoff": {}})
            return here
        if symbol == "PREVIOUS_PAGE" and (previous := position.previous):
            position.previous = None
            return previous
        if symbol in ("CURRENT_PAGE", "PREVIOUS_PAGE"):
            return Step(here.spot)
        spot = self.spots.get(flow) if symbol == "START_PAGE" else self.spots.get(flow, name)
        if spot is None:
            return self._nowhere(here)
        position.previous = here
        return Step(spot)

    def _nowhere(self, here: Step) -> Step:
        """A target that does not exist leaves the session where it is, with nothing to say."""
        self._reprompted = True
        return Step(here.spot, len(here.spot.condition_routes))


def _dotted(event: str) -> str:
    """The documentation writes `flow-failed` where exports write `flow.failed`."""
    return event.replace("-", ".") if event.startswith("flow") else event
