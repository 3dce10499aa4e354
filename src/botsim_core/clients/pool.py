"""One HTTP exchange on aiohttp's connections, with its pool, TLS and parser.

A `ClientSession` builds every request's head anew, and sends the body from a task of its own. That
costs more than simulating and judging the turn, so here a head is built once and written directly.
"""

import asyncio
import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import aiohttp
from attrs import frozen
from yarl import URL

from botsim_core.api import limits
from botsim_core.api.errors import TransportError

Headers = tuple[tuple[str, str], ...]
_NO_TIMEOUT = aiohttp.ClientTimeout()
# Servers close an idle connection after as little as 2 s. A message that crosses that close is
# lost, and may not be sent again.
_IDLE_SECONDS = 1.0


@frozen
class HttpReply:
    """A whole reply."""

    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            raise TransportError("the reply is not JSON") from None


class Pool:
    """Is made while its event loop runs. It never sends a request twice."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_SECONDS)
        self._prepared = lru_cache(256)(self._prepare)

    def _prepare(
        self, method: str, url: str, headers: Headers
    ) -> tuple[aiohttp.ClientRequest, bytes]:
        """Return a request with no body, and its head but for the body's length."""
        request = aiohttp.ClientRequest(method, URL(url), headers=dict(headers), loop=self._loop)
        lines = [f"{request.method} {request.url.raw_path_qs} HTTP/1.1"]
        own = ("content-length", "transfer-encoding")
        lines += (f"{k}: {v}" for k, v in request.headers.items() if k.lower() not in own)
        if not all(line.replace("\t", " ").isprintable() for line in lines):
            raise TransportError("a header holds a line break or a control code")
        return request, "".join(f"{line}\r\n" for line in lines).encode()

    async def exchange(self, method: str, url: str, headers: Headers, body: bytes) -> HttpReply:
        request, head = self._prepared(method, url, headers)
        if body or method != "GET":
            head += b"Content-Length: %d\r\n" % len(body)
        connection = await self._connector.connect(request, [], _NO_TIMEOUT)
        # What the server wrote to an idle connection would be taken for this request's reply.
        while connection.protocol is not None and connection.protocol.should_close:
            connection.close()
            connection = await self._connector.connect(request, [], _NO_TIMEOUT)
        try:
            protocol, transport = connection.protocol, connection.transport
            if protocol is None or transport is None:
                raise ConnectionResetError
            protocol.set_response_params(skip_payload=method == "HEAD", read_until_eof=True)
            transport.write(b"%b\r\n%b" % (head, body))
            message, payload = await protocol.read()
            while 100 <= message.code < 200:
                message, payload = await protocol.read()
            content = b""
            while chunk := await payload.readany():
                content += chunk
                if len(content) > limits.REPLY_BYTES:
                    megabytes = limits.REPLY_BYTES >> 20
                    raise TransportError(f"the reply is over the limit of {megabytes} MB")
        except BaseException:
            connection.close()
            raise
        connection.release()
        return HttpReply(message.code, message.headers, content)

    async def close(self) -> None:
        await self._connector.close()
