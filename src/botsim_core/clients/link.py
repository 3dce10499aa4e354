"""HTTP for clients: every failure becomes a `TransportError` that holds no secret."""

from __future__ import annotations

import codecs
import json
import ssl
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from email.message import Message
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
from botsim_core.clients import streams
from botsim_core.clients.certificates import tls_context, why_tls_failed
from botsim_core.clients.proxies import proxy_for
from botsim_core.clients.traffic import WATCHED, note_traffic
from botsim_core.text.crashes import breakdown_in
from botsim_core.text.words import quote

# Servers close an idle connection after as little as 2 s. A message that crosses that close is
# lost, and may not be sent again.
_IDLE_SECONDS = 1.0
_MEANINGS = {
    401: " (the credentials are missing or wrong, or have expired)",
    407: " (the proxy wants a login, which goes in its address)",
}


@frozen
class HttpReply:
    """A whole reply."""

    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def text(self) -> str:
        """The body, in the charset that it declares, or else in UTF-8."""
        return self.body.decode(self._charset, errors="replace").removeprefix("\ufeff")

    @property
    def media_type(self) -> str:
        return _content_type(self.headers.get("Content-Type", ""))[0]

    @property
    def _charset(self) -> str:
        charset = _content_type(self.headers.get("Content-Type", ""))[1]
        if charset == "cp1252":
            # Many servers declare it unasked, and no text in it is valid UTF-8 by chance.
            with suppress(UnicodeDecodeError):
                self.body.decode()
                return "utf-8"
        return charset

    def json(self) -> Any:
        try:
            return json.loads(self.body if self._charset == "utf-8" else self.text)
        except UnicodeDecodeError:
            raise unreadable(
                self, "the reply is not UTF-8, and declares no other charset"
            ) from None
        except (ValueError, RecursionError):
            raise unreadable(self, "the reply is not JSON") from None


@lru_cache(64)
def _content_type(header: str) -> tuple[str, str]:
    """Return the media type and Python's name for the charset. Latin-1 is read as browsers do."""
    parsed = Message()
    parsed["Content-Type"] = header
    try:
        charset = codecs.lookup(parsed.get_content_charset("utf-8")).name
        b"a".decode(charset, errors="replace")
    except (LookupError, ValueError):
        charset = "utf-8"
    return parsed.get_content_type(), "cp1252" if charset in ("ascii", "iso8859-1") else charset


def unreadable(reply: HttpReply, why: str) -> TransportError:
    """Return the error for a reply of the wrong shape. Many servers send a crash as a 200."""
    if told := breakdown_in(reply.text):
        return TransportError(f"{why}, and says {quote(told)}", crashed=True)
    return TransportError(why)


class HttpLink:
    """A pool of connections. It follows no redirect, and never sends a request twice.

    It keeps cookies only with `cookies`, and such a link must serve a single conversation. It
    uses the proxy and the certificate authorities that the environment names. The core applies
    time-outs and retries, so a client need not.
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

        `data` is a body as it stands, or the fields of a form. A failure is a `TransportError`
        that shows no path and no query.
        """
        kind, body = _body(json, data)
        try:
            reply = await self._exchange(method, URL(url), headers or {}, kind, body)
        except aiohttp.ClientHttpProxyError as error:
            message = f"cannot connect to {origin_of(url)} (the proxy answered HTTP {error.status})"
            raise TransportError(message, unprocessed=True) from None
        except aiohttp.ClientConnectorError as error:
            raise unconnected(url, error) from None
        except (aiohttp.ClientError, HttpProcessingError, OSError) as error:
            raise _broke(url, error) from None
        if reply.status // 100 != 2 and reply.status not in accept:
            raise refusal(url, reply)
        return reply

    async def _exchange(
        self, method: str, url: URL, headers: Mapping[str, str], kind: str, body: bytes
    ) -> HttpReply:
        if self._session is None:
            self._session = _new_session(self._cookies)
        headers = _headers(headers, kind, url)
        if watched := WATCHED.get() is not None:
            note_traffic("sent", f"{method.upper()} {url}", headers, body.decode(errors="replace"))
        async with self._session.request(
            method,
            url,
            data=body or None,
            headers=headers,
            ssl=tls_context() if url.scheme == "https" else True,
            proxy=self._proxy_for(url.scheme, url.host or "", url.port),
            allow_redirects=False,
        ) as response:
            content = b""
            while chunk := await response.content.readany():
                content += chunk
                if len(content) > limits.REPLY_BYTES:
                    megabytes = limits.REPLY_BYTES >> 20
                    raise TransportError(f"the reply is over the limit of {megabytes} MB")
                more = not response.content.at_eof() and response.content_type == streams.EVENTS
                if more and streams.is_over(content, len(chunk)):
                    break
        reply = HttpReply(response.status, response.headers, content)
        if watched:
            note_traffic("received", f"HTTP {reply.status}", reply.headers, reply.text)
        return reply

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


def refusal(url: str, reply: HttpReply) -> TransportError:
    """Return the error for a status that is no success."""
    return TransportError(
        f"{origin_of(url)} answered HTTP {reply.status}{_meaning(url, reply)}",
        unprocessed=reply.status == 429,
        crashed=reply.status >= 500,
        gateway=reply.status in (502, 503, 504),
        retry_after=_seconds(reply.headers.get("Retry-After", "")),
    )


def _meaning(url: str, reply: HttpReply) -> str:
    if reply.status // 100 == 3 and "Location" in reply.headers:
        where = _destination(URL(url), reply.headers["Location"])
        return f", a redirect {where}, which is not followed"
    return _MEANINGS.get(reply.status, "")


def _destination(url: URL, location: str) -> str:
    try:
        target = url.join(URL(location))
        if target.origin() != url.origin():
            return f"to {target.origin()}"
    except ValueError:
        return "to no valid address"
    if target.path != url.path and target.path.rstrip("/") == url.path.rstrip("/"):
        return f"to the same path {'with' if target.path.endswith('/') else 'without'} a last slash"
    return "to another of its addresses"


def unconnected(url: str, error: OSError) -> TransportError:
    cause = getattr(error, "certificate_error", error)
    why = why_tls_failed(cause) if isinstance(cause, ssl.SSLError) else "no answer"
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        why = "no answer from the proxy"
    return TransportError(f"cannot connect to {origin_of(url)} ({why})", unprocessed=True)


def _broke(url: str | URL, error: Exception) -> TransportError:
    return TransportError(f"the connection to {origin_of(url)} broke ({type(error).__name__})")


def origin_of(url: str | URL) -> str:
    """A path or a query may hold a key."""
    return str(URL(url).origin())


def _seconds(retry_after: str) -> float | None:
    if retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    moment = parsedate_tz(retry_after)
    return max(mktime_tz(moment) - time.time(), 0) if moment else None
