"""Answers to an agent's webhook calls: mocks, or a service at an address that the user set."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Protocol

from attrs import evolve, field, frozen

from botsim_core import LOCAL, LiveCall, Mock
from botsim_core.emulation import Mocks, WebhookCaller
from botsim_dialogflow.cx.emulator.functions import FAILURES, select
from botsim_dialogflow.cx.emulator.memory import Memory
from botsim_dialogflow.cx.messages import HAND_OVERS, MEDIA, texts
from botsim_dialogflow.cx.names import call_name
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


@frozen(kw_only=True)
class Request:
    webhook: Webhook
    tag: str
    memory: Memory
    # The parts of a standard request that tell of the turn and the page.
    about: Mapping[str, Any]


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


class Webhooks(Protocol):
    async def call(self, request: Request) -> Response: ...


class MockWebhooks:
    """One conversation's made-up replies. A call that has none succeeds and does nothing."""

    def __init__(self, mocks: Mapping[str, Sequence[Mock]]) -> None:
        self._mocks = Mocks(mocks)

    async def call(self, request: Request) -> Response:
        mock = self._mocks.next(call_name(request.webhook.display_name, request.tag)) or Mock()
        if mock.error:
            return Response(event=mock.error)
        return Response(parameters={k.replace(LOCAL, "$flow."): v for k, v in mock.slots.items()})


@frozen(kw_only=True)
class HttpWebhooks:
    """Calls the webhooks that have one of `addresses`, and leaves the rest to `others`."""

    caller: WebhookCaller
    addresses: Mapping[str, str] = field(repr=False)
    timeout: float
    others: Webhooks

    async def call(self, request: Request) -> Response:
        webhook, name = request.webhook, request.webhook.display_name
        if name not in self.addresses:
            return await self.others.call(request)
        flexible = webhook.is_flexible
        response, live, error = await self.caller.send(
            call_name(name, request.tag),
            self.addresses[name],
            _flexible_body(request) if flexible else _standard_body(request),
            partial(_mapped, webhook) if flexible else _standard,
            timeout=self.timeout,
            method=webhook.service.http_method if flexible else "POST",
            texts=lambda response: texts(response.messages),
        )
        if error:
            event = "webhook.error" + _EVENTS.get(error.kind, "")
            response = Response(event=event, failure=f"the webhook {name} {error}")
        return evolve(response or Response(), live=live)


def _standard_body(request: Request) -> str:
    memory = request.memory
    fields = [
        {
            "displayName": asked.display_name,
            "required": asked.required,
            "state": "EMPTY" if memory.get(asked.display_name) is None else "FILLED",
            "value": memory.get(asked.display_name),
            "justCollected": asked.display_name.lower() in memory.intent,
        }
        for asked in memory.fields
    ]
    body = {**request.about, "fulfillmentInfo": {"tag": request.tag}}
    body["pageInfo"] = {**body["pageInfo"], "formInfo": {"parameterInfo": fields}}
    body["sessionInfo"] = {**body["sessionInfo"], "parameters": memory.session}
    return json.dumps(body)


def _flexible_body(request: Request) -> str:
    """A value is escaped, so that what a user said cannot break out of its JSON string."""
    template = request.webhook.service.request_body
    return request.memory.render(template, lambda text: json.dumps(text)[1:-1])


def _mapped(webhook: Webhook, data: Any) -> Response:
    parameters = {}
    for mapped in webhook.service.parameter_mapping:
        with suppress(*FAILURES):
            parameters[mapped.key] = select(data, mapped.value)
    return Response(parameters=parameters)


def _standard(data: Any) -> Response:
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
        parameters=dict(at(data, "sessionInfo", "parameters") or {}),
        messages=messages,
        replaces=at(data, "fulfillmentResponse", "mergeBehavior") in ("REPLACE", 2),
        target=str(at(data, "targetPage") or at(data, "targetFlow") or ""),
        event=INVALID if invalid else "",
        invalid=next(iter(invalid), ""),
    )
