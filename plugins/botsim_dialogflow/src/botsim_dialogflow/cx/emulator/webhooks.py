"""Answers to an agent's webhook calls: mocks, or a service at an address that the user set."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Protocol

from attrs import evolve, field, frozen

from botsim_core import LOCAL, LiveCall, Mock
from botsim_core.emulation import Mocks, WebhookCaller
from botsim_dialogflow.cx.emulator.functions import FAILURES, select
from botsim_dialogflow.cx.emulator.memory import Memory
from botsim_dialogflow.cx.emulator.webhook_requests import (
    Request,
    flexible_address,
    flexible_body,
    standard_body,
)
from botsim_dialogflow.cx.messages import HAND_OVERS, MEDIA, texts
from botsim_dialogflow.cx.names import STATUS_CODE, call_name, slot_name
from botsim_dialogflow.cx.schema import Webhook
from botsim_dialogflow.shared.webhooks import at

INVALID = "sys.invalid-parameter"
_EVENTS: dict[str | int, str] = {
    "timeout": ".timeout",
    "not-found": ".not-found",
    400: ".bad-request",
    401: ".rejected",
    403: ".rejected",
    503: ".unavailable",
}
# The status code that goes with each event that a mock may raise. With the others no reply came.
_STATUSES = {
    "": 200,
    INVALID: 200,
    "webhook.error": 500,
    "webhook.error.bad-request": 400,
    "webhook.error.rejected": 403,
    "webhook.error.unavailable": 503,
}


@frozen(kw_only=True)
class Response:
    parameters: Mapping[str, Any] = field(factory=dict)
    messages: Sequence[dict[str, Any]] = ()
    replaces: bool = False
    # The resource path of a page or a flow to go to.
    target: str = ""
    event: str = ""
    # With `sys.invalid-parameter`, the field that was refused, if that is known.
    invalid: str = ""
    # Why a real service failed.
    failure: str = ""
    live: LiveCall | None = None
    # None if no reply came.
    status: int | None = None


class Webhooks(Protocol):
    async def call(self, request: Request) -> Response: ...


class MockWebhooks:
    """One conversation's made-up replies. A call that has none succeeds and does nothing."""

    def __init__(self, mocks: Mapping[str, Sequence[Mock]]) -> None:
        self._mocks = Mocks(mocks)

    async def call(self, request: Request) -> Response:
        mock = self._mocks.next(call_name(request.webhook.display_name, request.tag)) or Mock()
        slots = {name.replace(LOCAL, "$flow."): value for name, value in mock.slots.items()}
        status = slots.pop(STATUS_CODE, _STATUSES.get(mock.error or ""))
        if mock.error:
            return Response(event=mock.error, status=status)
        return Response(parameters=slots, status=status)


@frozen(kw_only=True)
class HttpWebhooks:
    """Calls the webhooks that have one of `addresses`, and leaves the rest to `others`."""

    caller: WebhookCaller
    addresses: Mapping[str, str] = field(repr=False)
    timeout: float | None
    others: Webhooks

    async def call(self, request: Request) -> Response:
        webhook, name = request.webhook, request.webhook.display_name
        if name not in self.addresses:
            return await self.others.call(request)
        address, flexible = self.addresses[name], webhook.is_flexible
        attempt = partial(
            self.caller.send,
            call_name(name, request.tag),
            flexible_address(request, address) if flexible else address,
            flexible_body(request) if flexible else standard_body(request),
            partial(_mapped, webhook) if flexible else partial(_standard, request.memory),
            timeout=webhook.seconds if self.timeout is None else self.timeout,
            method=webhook.service.http_method if flexible else "POST",
            texts=lambda response: texts(response.messages),
        )
        response, live, error = await attempt()
        first = live
        # Dialogflow tries once more after a time-out, a broken connection or a 5xx.
        if first.status is None or first.status >= 500:
            response, live, error = await attempt()
        status = live.status
        if error:
            event = "webhook.error" + _EVENTS.get(error.kind, "")
            response = Response(event=event, failure=f"the webhook {name} {error}")
        if first.status == 500 and live.result != "broke":
            # The service's own code crashed, though the retry hides that from the user.
            live = evolve(first, detail=f"{first.detail} at the first of two attempts")
        return evolve(response or Response(), live=live, status=status)


def _mapped(webhook: Webhook, data: Any) -> Response:
    parameters = {}
    for mapped in webhook.service.parameter_mapping:
        with suppress(*FAILURES):
            parameters[mapped.key] = select(data, mapped.value)
    return Response(parameters=parameters)


def _standard(memory: Memory, data: Any) -> Response:
    fields = at(data, "pageInfo", "formInfo", "parameterInfo") or ()
    invalid = [str(at(f, "displayName")) for f in fields if at(f, "state") in ("INVALID", 2)]
    messages: list[dict[str, Any]] = []
    for message in at(data, "fulfillmentResponse", "messages") or ():
        if isinstance(said := at(message, "text", "text"), list) and said:
            messages.append({"text": {"text": [str(said[0])]}})
        elif said:
            raise ValueError("text.text must be a list")
        elif audio := at(message, "outputAudioText"):
            spoken = at(audio, "text") or at(audio, "ssml") or ""
            messages.append({"outputAudioText": {"text": str(spoken)}})
        else:
            parts = {kind: at(message, kind) for kind in (*MEDIA, *HAND_OVERS)}
            messages += ({kind: part} for kind, part in parts.items() if part is not None)
    return Response(
        parameters=_parameters(memory, data, fields) | dict.fromkeys(invalid[1:]),
        messages=messages,
        replaces=at(data, "fulfillmentResponse", "mergeBehavior") in ("REPLACE", 2),
        target=str(at(data, "targetPage") or at(data, "targetFlow") or ""),
        event=INVALID if invalid else "",
        invalid=next(iter(invalid), ""),
    )


def _parameters(memory: Memory, data: Any, fields: Sequence[Any]) -> dict[str, Any]:
    """A service may echo either part of the request, so the one that it changed counts."""
    session = dict(at(data, "sessionInfo", "parameters") or {})
    changed = {slot_name(name) for name, value in session.items() if value != memory.get(name)}
    form = {slot_name(asked.display_name) for asked in memory.fields} - changed
    values = {str(at(f, "displayName")): f["value"] for f in fields if "value" in f}
    new = {n: v for n, v in values.items() if slot_name(n) in form and v != memory.get(n)}
    return session | new
