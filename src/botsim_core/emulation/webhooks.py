"""Calling a webhook at an address that the user set, never at one from an export."""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from botsim_core.api.client import LiveCall
from botsim_core.api.errors import TransportError
from botsim_core.clients.deadline import time_limit
from botsim_core.clients.link import HttpLink

T = TypeVar("T")
_UNREADABLE = (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError)


class WebhookError(Exception):
    """`kind` is `timeout`, `not-found`, an HTTP status, or empty for any other failure."""

    def __init__(self, kind: str | int, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind

    def of_call(self, name: str) -> LiveCall:
        """Return the failure as a turn reports it, for the call of that name in the design."""
        refused = self.kind in range(400, 500)
        return LiveCall(call=name, result="refused" if refused else "broke", detail=str(self))


class WebhookCaller:
    """Serves all conversations of one emulator. `headers` go with every request."""

    def __init__(self, headers: Mapping[str, str] | None = None) -> None:
        self._link = HttpLink()
        self._headers = {"Content-Type": "application/json", **(headers or {})}

    async def call(
        self, method: str, url: str, body: str, read: Callable[[Any], T], *, timeout: float
    ) -> T:
        """Return what `read` makes of the JSON reply, or raise `WebhookError`."""
        try:
            async with time_limit(timeout):
                reply = await self._link.request(
                    method, url, data=body or None, headers=self._headers, accept=range(300, 600)
                )
        except TimeoutError:
            raise WebhookError("timeout", f"did not answer within {timeout:g} s") from None
        except TransportError as error:
            kind = "not-found" if error.unprocessed else ""
            raise WebhookError(kind, f"failed: {error}") from None
        if reply.status >= 300:
            raise WebhookError(reply.status, f"answered HTTP {reply.status}")
        try:
            return read(json.loads(reply.text or "{}"))
        except _UNREADABLE:
            raise WebhookError("", "sent a reply that is not a webhook response") from None

    async def close(self) -> None:
        await self._link.close()
