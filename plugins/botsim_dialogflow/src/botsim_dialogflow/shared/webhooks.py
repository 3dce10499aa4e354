"""Calling a webhook at an address that the user set, never at one from an export."""

import asyncio
import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from botsim_core import HttpLink, TransportError, read_secret

T = TypeVar("T")


class WebhookError(Exception):
    """`kind` is `timeout`, `not-found`, an HTTP status, or empty for any other failure."""

    def __init__(self, kind: str | int, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind


class WebhookCaller:
    def __init__(self, header_env: Mapping[str, str], timeout: float) -> None:
        self._link = HttpLink()
        self._timeout = timeout
        self._headers = {"Content-Type": "application/json"} | {
            header: read_secret(variable, f"client.header_env.{header}")
            for header, variable in header_env.items()
        }

    async def call(self, method: str, url: str, body: str, read: Callable[[Any], T]) -> T:
        """Return what `read` makes of the JSON reply, or raise `WebhookError`."""
        try:
            async with asyncio.timeout(self._timeout):
                reply = await self._link.request(
                    method, url, data=body or None, headers=self._headers, accept=range(300, 600)
                )
        except TimeoutError:
            raise WebhookError("timeout", f"did not answer within {self._timeout:g} s") from None
        except TransportError as error:
            raise WebhookError(
                "not-found" if error.unprocessed else "", f"failed: {error}"
            ) from None
        if reply.status >= 300:
            raise WebhookError(reply.status, f"answered HTTP {reply.status}")
        try:
            return read(json.loads(reply.text or "{}"))
        except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
            raise WebhookError("", "sent a reply that is not a webhook response") from None

    async def close(self) -> None:
        await self._link.close()


def at(data: Any, *path: str) -> Any:
    """Follow keys, which protobuf's JSON lets a service write in camel case or in snake case."""
    for key in path:
        data = {k.replace("_", "").lower(): v for k, v in (data or {}).items()}.get(key.lower())
    return data
