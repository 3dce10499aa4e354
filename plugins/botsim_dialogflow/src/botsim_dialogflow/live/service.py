"""Connections to the API, and its failures in words that say what to check."""

import uuid
from collections.abc import Mapping
from typing import Any, Literal

import google.auth
import grpc
from google.api_core import exceptions
from google.auth.exceptions import GoogleAuthError
from google.protobuf.json_format import MessageToDict, ParseDict

from botsim_core import BotsimError, LiveCall, TransportError
from botsim_dialogflow.live.address import Address
from botsim_dialogflow.live.options import LiveOptions

_PLAIN = "http://"
_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_CHANNEL_OPTIONS = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]
# The codes that stand for a webhook's 4xx.
_REFUSALS = frozenset(
    "INVALID_ARGUMENT NOT_FOUND ALREADY_EXISTS PERMISSION_DENIED RESOURCE_EXHAUSTED "
    "FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNAUTHENTICATED".split()
)
_ADVICE = {
    grpc.StatusCode.UNAUTHENTICATED: "Sign in again with `gcloud auth application-default login`.",
    grpc.StatusCode.PERMISSION_DENIED: "Check the account's Dialogflow role in this project.",
    grpc.StatusCode.NOT_FOUND: "Check the agent's project, location, id and environment.",
    grpc.StatusCode.RESOURCE_EXHAUSTED: "Lower client.rate, or raise the project's quota.",
}


class Service:
    """Makes Google's clients for one agent. Credentials are looked for at once, and only once."""

    def __init__(self, address: Address, endpoint: str) -> None:
        self.host = (
            endpoint.removeprefix(_PLAIN).removeprefix("https://").strip("/") or address.host
        )
        self._credentials = None if endpoint.startswith(_PLAIN) else _default_credentials()

    def client(self, kind: Any, *, is_async: bool = False) -> Any:
        transport = kind.get_transport_class("grpc_asyncio" if is_async else "grpc")
        if self._credentials is not None:
            return kind(transport=transport(host=self.host, credentials=self._credentials))
        channel = (grpc.aio if is_async else grpc).insecure_channel(self.host, _CHANNEL_OPTIONS)
        return kind(transport=transport(host=self.host, channel=channel))

    def explain(self, error: exceptions.GoogleAPICallError) -> str:
        if _never_connected(error):
            return f"cannot connect to {self.host}"
        status = error.grpc_status_code or grpc.StatusCode.UNKNOWN
        advice = _ADVICE.get(status, "")
        return f"{self.host} answered {status.name}: {error.message} {advice}".strip()


class Sessions:
    """`DetectIntent` of either edition, as JSON. `api` is that edition's library."""

    def __init__(self, api: Any, address: Address, options: LiveOptions, timeout: float) -> None:
        self._api = api
        self._address = address
        self._options = options
        self._timeout = timeout
        self._service = Service(address, options.endpoint)
        self._client: Any = None

    def new(self) -> str:
        """Name a new session. The API takes an id of at most 36 characters."""
        return self._address.session(str(uuid.uuid4()), self._options.environment)

    async def detect_intent(self, request: Mapping[str, Any]) -> dict[str, Any]:
        if self._client is None:
            self._client = self._service.client(self._api.SessionsAsyncClient, is_async=True)
        kind = self._api.DetectIntentRequest
        message = kind.wrap(ParseDict(dict(request), kind.pb()()))
        try:
            # The library would send a message again after UNAVAILABLE, though it may have arrived.
            response = await self._client.detect_intent(message, retry=None, timeout=self._timeout)
        except exceptions.GoogleAPICallError as error:
            refused = isinstance(error, exceptions.TooManyRequests)
            raise TransportError(
                self._service.explain(error),
                unprocessed=refused or _never_connected(error),
                retry_after=self._options.quota_wait if refused else None,
            ) from None
        return MessageToDict(type(response).pb(response))

    async def close(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            await client.transport.close()


def webhook_call(name: str, status: Mapping[str, Any]) -> LiveCall:
    """Only the code is told, since the message may quote the webhook's address."""
    if not (number := status.get("code")):
        return LiveCall(call=name)
    code = next((code.name for code in grpc.StatusCode if code.value[0] == number), number)
    # A reply that cannot be read has the code of a 400.
    refused = code in _REFUSALS and "parse" not in status.get("message", "").lower()
    result: Literal["refused", "broke"] = "refused" if refused else "broke"
    return LiveCall(call=name, result=result, detail=f"failed with {code}")


def _never_connected(error: exceptions.GoogleAPICallError) -> bool:
    signs = ("failed to connect to all addresses", "dns resolution failed", "errors resolving")
    unavailable = isinstance(error, exceptions.ServiceUnavailable)
    return unavailable and str(error.message).lower().startswith(signs)


def _default_credentials() -> Any:
    try:
        return google.auth.default(scopes=[_SCOPE])[0]
    except GoogleAuthError:
        raise BotsimError(
            "No usable Google Cloud credentials were found. Run `gcloud auth application-default "
            "login`, or set GOOGLE_APPLICATION_CREDENTIALS to a service account's key file."
        ) from None
