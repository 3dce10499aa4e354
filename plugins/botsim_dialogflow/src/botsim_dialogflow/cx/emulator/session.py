"""An emulated agent, and a session with it."""

import random
import uuid
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from typing import Any, Literal
from zoneinfo import ZoneInfo

from attrs import evolve, field, frozen

from botsim_core import BotsimError, Halt, Language, LiveCall, TracedCall, quote
from botsim_dialogflow.cx.emulator.fulfillment import Fulfiller
from botsim_dialogflow.cx.emulator.memory import Memory, NotEmulated
from botsim_dialogflow.cx.emulator.pages import AGENT_PATH, Spots, intent_path
from botsim_dialogflow.cx.emulator.request_values import known_values
from botsim_dialogflow.cx.emulator.turn import Looped, Position, Turn
from botsim_dialogflow.cx.emulator.understanding import Match, Understanding
from botsim_dialogflow.cx.emulator.webhooks import MockWebhooks, Webhooks
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.messages import texts
from botsim_dialogflow.cx.names import END_SESSION, REQUEST, START_PAGE, slot_name
from botsim_dialogflow.cx.schema import Handler

_MESSAGES_OF_A_LOOP = 10


@frozen(kw_only=True)
class Reply:
    """A turn's result. Flows, pages and intents go by display name, and messages are API JSON."""

    messages: Sequence[dict[str, Any]] = ()
    # Every way in which each of the design's text messages could have been worded.
    wordings: Sequence[Sequence[str]] = ()
    flow: str = ""
    page: str = ""
    # The flow and name of each page that the turn entered.
    entered: Sequence[tuple[str, str]] = ()
    # The webhook and tag of each call that it made.
    calls: Sequence[tuple[str, str]] = ()
    call_details: Sequence[TracedCall] = ()
    live_calls: Sequence[LiveCall] = ()
    match: Match
    parameters: Mapping[str, Any] = field(factory=dict)
    # The same session parameters, by their display names.
    named_parameters: Mapping[str, Any] = field(factory=dict)
    flow_parameters: Mapping[str, Any] = field(factory=dict)
    halt: Halt | None = None
    # What would have written some of the words, and was not run.
    omitted: str = ""


class Agent:
    """What all sessions share."""

    def __init__(
        self, export: Export, generated_text: str = "", language: Language | None = None
    ) -> None:
        self.export = export
        self.generated_text = generated_text
        self.spots = Spots(export)
        self.understanding = Understanding(export, language)
        try:
            self.zone: tzinfo = ZoneInfo(export.agent.time_zone)
        except (ValueError, LookupError, OSError):
            self.zone = UTC

    def now(self) -> datetime:
        return datetime.now(self.zone).replace(tzinfo=None)


class Session:
    """After `End Session`, the next message begins anew."""

    def __init__(
        self, agent: Agent, *, name: str = "", seed: int = 0, webhooks: Webhooks | None = None
    ) -> None:
        self.agent = agent
        self.name = name
        self.webhooks = webhooks or MockWebhooks({})
        self.memory = Memory(rng=random.Random(seed), clock=agent.now)
        self._last_said = ""
        self._turns = 0
        # The `$request` values that the caller sends with every message.
        self._sent_along: dict[str, Any] = {}
        self._position: Position | None = None
        self._begin()

    def _begin(self) -> None:
        self.memory.session, self.memory.flow = {}, {}
        if not self.agent.export.agent.start_playbook:
            self.move_to(self.agent.export.agent.start_flow)

    def move_to(self, flow: str, page: str = START_PAGE) -> None:
        """Stand at a page, with no history."""
        if (spot := self.agent.spots.get(flow, page)) is None:
            raise BotsimError(f"The agent has no page {page!r} in a flow {flow!r}.")
        self._position, self.memory.fields = Position(spot), spot.page.form.parameters

    def set_parameters(self, parameters: Mapping[str, Any]) -> None:
        for name, value in parameters.items():
            if slot_name(name).startswith(REQUEST):
                self._sent_along[slot_name(name).removeprefix(REQUEST)] = value
            else:
                self.memory.set(name, value)

    async def send(self, text: str) -> Reply:
        """Say something. An empty text is silence."""
        match = Match(kind="NO_MATCH")
        if self._position is not None:
            spot = self._position.spot
            scope = [route.intent for route in spot.intent_routes]
            match = self.agent.understanding.match(text, spot.flow, scope, self.memory.missing())
        return await self.play(match, text)

    async def open(self, opener: Handler) -> Reply:
        """Begin as a channel does, with the event or the intent of a start page's handler."""
        kind: Literal["EVENT", "INTENT"] = "EVENT" if opener.event else "INTENT"
        reply = await self.play(Match(kind=kind, event=opener.event, intent=opener.intent))
        start = self.agent.export.agent.start_flow, START_PAGE
        return evolve(reply, entered=[start, *reply.entered])

    async def play(self, match: Match, text: str = "") -> Reply:
        """Take a turn whose meaning is already known."""
        export, position, memory = self.agent.export, self._position, self.memory
        if position is None:
            playbook = f"the playbook {quote(export.agent.start_playbook)}"
            return Reply(match=match, halt=Halt(cause="not_emulated", detail=playbook))
        self._turns += 1
        memory.intent, memory.omitted, memory.guessed = {}, "", ""
        known = known_values(match, text, self._last_said, export.language, self.name)
        memory.request, memory.estimate = known | self._sent_along, match.estimate
        fulfiller = Fulfiller(
            export=export,
            memory=memory,
            webhooks=self.webhooks,
            generated_text=self.agent.generated_text,
        )
        turn = Turn(self.agent.spots, position, fulfiller, self._about(match, text))
        try:
            await turn.play(match)
            halt = Halt(cause="webhook_failed", detail=turn.failure) if turn.failure else None
        except Looped as error:
            halt = Halt(cause="loop", detail=str(error))
            del fulfiller.queue[_MESSAGES_OF_A_LOOP:]
        except NotEmulated as error:
            halt = Halt(cause="not_emulated", detail=str(error))
        stuck = halt.cause == "loop" if halt else turn.is_stranded
        if stuck and memory.guessed:
            detail = f"the value of {memory.guessed} (give it in parser.parameters)"
            halt = Halt(cause="not_emulated", detail=detail)
        reply = Reply(
            messages=fulfiller.queue,
            wordings=fulfiller.wordings,
            flow=position.spot.flow.name,
            page=END_SESSION if position.ended else position.spot.name,
            entered=[(spot.flow.name, spot.name) for spot in turn.entered],
            calls=fulfiller.calls,
            call_details=fulfiller.call_details,
            live_calls=fulfiller.live_calls,
            match=turn.match,
            parameters=dict(memory.session),
            named_parameters=memory.as_named(),
            flow_parameters=dict(memory.flow),
            halt=halt,
            omitted=fulfiller.omitted or memory.omitted,
        )
        self._last_said = " ".join(texts(reply.messages))
        if position.ended:
            self._begin()
        return reply

    def _about(self, match: Match, text: str) -> dict[str, Any]:
        export, query = self.agent.export, {"text": text}
        if match.event:
            query = {"triggerEvent": match.event}
        elif match.intent and not text:
            query = {"triggerIntent": intent_path(export, match.intent)}
        response = uuid.uuid5(uuid.NAMESPACE_OID, f"{self.name}/{self._turns}")
        return {
            "detectIntentResponseId": str(response),
            "languageCode": export.language,
            "languageInfo": {
                "inputLanguageCode": export.language,
                "resolvedLanguageCode": export.language,
                "confidenceScore": 1.0,
            },
            "sessionInfo": {"session": f"{AGENT_PATH}/sessions/{self.name}"},
            **query,
        }
