"""Answers to an agent's webhook calls: mocks, or a service at an address that the user set."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from attrs import evolve, field, frozen

from botsim_core import LiveCall, Mock
from botsim_core.emulation import Mocks, WebhookCaller
from botsim_dialogflow.es.names import MOCK_LIFESPAN
from botsim_dialogflow.shared.webhooks import at


@frozen(kw_only=True)
class Response:
    # In the API's JSON. Any at all replace the intent's own.
    messages: Sequence[dict[str, Any]] = ()
    # Each context's new lifespan and parameters.
    contexts: Mapping[str, tuple[int, Mapping[str, Any]]] = field(factory=dict)
    event: str = ""
    event_parameters: Mapping[str, Any] = field(factory=dict)
    # What is meant for an integration, such as a phone gateway.
    payload: Mapping[str, Any] = field(factory=dict)
    live: LiveCall | None = None


class Webhook(Protocol):
    async def call(self, name: str, request: Mapping[str, Any]) -> Response: ...


class MockWebhook:
    """One conversation's made-up replies. A call that has none succeeds and does nothing."""

    def __init__(self, mocks: Mapping[str, Sequence[Mock]]) -> None:
        self._mocks = Mocks(mocks)

    async def call(self, name: str, request: Mapping[str, Any]) -> Response:
        mock = self._mocks.next(name) or Mock()
        event, *names = (mock.error or "").lower().split("#")
        return Response(event=event, contexts=dict.fromkeys(names, (MOCK_LIFESPAN, {})))


@frozen
class HttpWebhook:
    caller: WebhookCaller
    address: str = field(repr=False)
    timeout: float

    async def call(self, name: str, request: Mapping[str, Any]) -> Response:
        response, live, _ = await self.caller.send(
            name, self.address, request, _response, timeout=self.timeout, texts=_said
        )
        return evolve(response or Response(), live=live)


def _said(response: Response) -> list[str]:
    return [text for m in response.messages for text in m.get("text", {}).get("text", ())]


def _response(data: Any) -> Response:
    messages: list[dict[str, Any]] = []
    payload = dict(at(data, "payload") or {})
    for message in at(data, "fulfillmentMessages") or ():
        if (platform := at(message, "platform")) not in (None, "PLATFORM_UNSPECIFIED"):
            payload.setdefault(str(platform), message)
        elif texts := _texts(at(message, "text", "text")):
            messages.append({"text": {"text": texts[:1]}})
        elif replies := _texts(at(message, "quickReplies", "quickReplies")):
            messages.append({"quickReplies": {"quickReplies": replies}})
        elif kind := next((k for k in ("payload", "card", "image") if at(message, k)), None):
            messages.append({kind: at(message, kind)})
    if not any("text" in m for m in messages) and (text := at(data, "fulfillmentText")):
        messages.insert(0, {"text": {"text": _texts([text])}})
    contexts = {
        at(context, "name").rpartition("/")[2].lower(): (
            int(at(context, "lifespanCount") or 0),
            dict(at(context, "parameters") or {}),
        )
        for context in at(data, "outputContexts") or ()
    }
    return Response(
        messages=messages,
        payload=payload,
        contexts=contexts,
        event=(at(data, "followupEventInput", "name") or "").lower(),
        event_parameters=dict(at(data, "followupEventInput", "parameters") or {}),
    )


def _texts(value: Any) -> list[str]:
    if value and not (isinstance(value, list) and all(isinstance(text, str) for text in value)):
        raise TypeError("expected a list of texts")
    return value or []
