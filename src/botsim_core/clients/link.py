"""HTTP for clients: every failure becomes a `TransportError` that holds no secret."""

from __future__ import annotations

import json
import time
from collections.abc import Collection, Mapping
from email.utils import mktime_tz, parsedate_tz
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

import aiohttp
from aiohttp.connector import Connection
from aiohttp.http import HttpProcessingError
from attrs import frozen
from yarl import URL

from botsim_core.api import limits
from botsim_core.api.errors import TransportError
from botsim_core.clients.proxies import proxy_for
from botsim_core.text.crashes import breakdown_in
from botsim_core.text.words import quote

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
            raise unreadable(self, "the reply is not JSON") from None


def unreadable(reply: HttpReply, why: str) -> TransportError:
    """Return the error for a reply of the wrong shape. Many servers send a crash as a 200."""
    if told := breakdown_in(reply.text):
        return TransportError(f"{why}, and says {quote(told)}", crashed=True)
    return TransportError(why)


class HttpLink:
    """A pool of connections. It follows no redirect, and never sends a request twice.

    It keeps cookies only with `cookies`, and such a link must serve a single conversation. It
    uses the proxy that the environment names. The core applies time-outs and retries, so a client
    need not.
    """

    def __init__(self, *, cookies: bool = False) -> None:
        self._cookies = cookies
        self._session: aiohttp.ClientSession | None = None
        self._proxy_for = lru_cache(64)(proxy_for)

    async def request(
        self,
        method: str,
        url: str,
        *,
        json: Any = None,
        data: str | bytes | Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
        accept: Collection[int] = (),
    ) -> HttpReply:
        """Send a request. A status that is neither 2xx nor in `accept` is a failure.

        `data` is a body as it stands, or the fields of a form.
        """
        kind, body = _body(json, data)
        try:
            reply = await self._exchange(method, URL(url), headers or {}, kind, body)
        except aiohttp.ClientHttpProxyError as error:
            message = f"cannot connect to {_origin(url)} (the proxy answered HTTP {error.status})"
            raise TransportError(message, unprocessed=True) from None
        except aiohttp.ClientConnectorError as error:
            message = f"cannot connect to {_origin(url)} ({_why_unconnected(error)})"
            raise TransportError(message, unprocessed=True) from None
        except (aiohttp.ClientError, HttpProcessingError, OSError) as error:
            raise _broke(url, error) from None
        if reply.status // 100 != 2 and reply.status not in accept:
            raise TransportError(
                f"{_origin(url)} answered HTTP {reply.status}",
                unprocessed=reply.status == 429,
                crashed=reply.status >= 500,
                gateway=reply.status in (502, 503, 504),
                retry_after=_seconds(reply.headers.get("Retry-After", "")),
            )
        return reply

    async def _exchange(
        self, method: str, url: URL, headers: Mapping[str, str], kind: str, body: bytes
    ) -> HttpReply:
        if self._session is None:
            self._session = _new_session(self._cookies)
        async with self._session.request(
            method,
            url,
            data=body or None,
            headers=_headers(headers, kind, url),
            proxy=self._proxy_for(url.scheme, url.host or "", url.port),
            allow_redirects=False,
        ) as response:
            content = b""
            while chunk := await response.content.readany():
                content += chunk
                if len(content) > limits.REPLY_BYTES:
                    megabytes = limits.REPLY_BYTES >> 20
                    raise TransportError(f"the reply is over the limit of {megabytes} MB")
            return HttpReply(response.status, response.headers, content)

    async def close(self) -> None:
        """Close every connection, and forget the cookies. A later request makes new ones."""
        session, self._session = self._session, None
        if session is not None:
            await session.close()


class _Connector(aiohttp.TCPConnector):
    async def connect(self, *args: Any, **kwargs: Any) -> Connection:
        """Pass over an idle connection to which the server wrote: that would pass for the reply."""
        connection = await super().connect(*args, **kwargs)
        while connection.protocol is not None and connection.protocol.should_close:
            connection.close()
            connection = await super().connect(*args, **kwargs)
        return connection


def _new_session(cookies: bool) -> aiohttp.ClientSession:
    """`trust_env` stays off, since it would also send the logins of `~/.netrc` to a bot."""
    # `unsafe` takes cookies from a host that is given by its IP address.
    jar = aiohttp.CookieJar(unsafe=True, quote_cookie=False) if cookies else None
    return aiohttp.ClientSession(
        connector=_Connector(limit=0, keepalive_timeout=_IDLE_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar() if jar is None else jar,
        skip_auto_headers=["Content-Type"],
        timeout=aiohttp.ClientTimeout(),
        middlewares=[_only_once],
    )


async def _only_once(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """On these errors aiohttp would repeat a GET, though the bot may have acted on it."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise _broke(request.url, error) from None


def _headers(given: Mapping[str, str], kind: str, url: URL) -> dict[str, str]:
    """The body decides its own length, and a login in the address is the authorisation."""
    overruled = ["content-length", "transfer-encoding"]
    if url.user or url.password:
        overruled.append("authorization")
    headers = {name: text for name, text in given.items() if name.lower() not in overruled}
    if not all(f"{name}{text}".replace("\t", " ").isprintable() for name, text in headers.items()):
        raise TransportError("a header holds a line break or a control code")
    if kind and not any(name.lower() == "content-type" for name in headers):
        headers["Content-Type"] = kind
    return headers


def _body(value: Any, data: str | bytes | Mapping[str, str] | None) -> tuple[str, bytes]:
    """Return a body's media type, and its bytes."""
    if value is not None:
        return "application/json", json.dumps(value).encode()
    if isinstance(data, str):
        return "text/plain; charset=utf-8", data.encode(errors="replace")
    if isinstance(data, Mapping):
        return "application/x-www-form-urlencoded", urlencode(data, errors="replace").encode()
    return "application/octet-stream" if data else "", data or b""


def _why_unconnected(error: aiohttp.ClientConnectorError) -> str:
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return "no answer from the proxy"
    return "TLS failed" if isinstance(error, aiohttp.ClientSSLError) else "no answer"


def _broke(url: str | URL, error: Exception) -> TransportError:
    return TransportError(f"the connection to {_origin(url)} broke ({type(error).__name__})")


def _origin(url: str | URL) -> str:
    """A path or a query may hold a key."""
    return str(URL(url).origin())


def _seconds(retry_after: str) -> float | None:
    if retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    moment = parsedate_tz(retry_after)
    return max(mktime_tz(moment) - time.time(), 0) if moment else None
