"""HTTP for clients: every failure becomes a `TransportError` that holds no secret."""

from __future__ import annotations

import json
import time
from collections.abc import Collection, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any
from urllib.parse import urlencode

import aiohttp
from aiohttp.http import HttpProcessingError
from yarl import URL

from botsim_core.api.errors import TransportError
from botsim_core.clients.pool import HttpReply, Pool


class HttpLink:
    """A pool of connections. It follows no redirect and keeps no cookie.

    The core applies time-outs and retries, so a client need not.
    """

    def __init__(self) -> None:
        self._pool: Pool | None = None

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
        if self._pool is None:
            self._pool = Pool()
        kind, body = _body(json, data)
        lines = tuple(headers.items()) if headers else ()
        if kind and not any(name.lower() == "content-type" for name, _ in lines):
            lines += (("Content-Type", kind),)
        try:
            reply = await self._pool.exchange(method.upper(), url, lines, body)
        except aiohttp.ClientConnectorError as error:
            reason = "TLS failed" if isinstance(error, aiohttp.ClientSSLError) else "no answer"
            message = f"cannot connect to {_origin(url)} ({reason})"
            raise TransportError(message, unprocessed=True) from None
        except (aiohttp.ClientError, HttpProcessingError, aiohttp.EofStream, OSError) as error:
            message = f"the connection to {_origin(url)} broke ({type(error).__name__})"
            raise TransportError(message) from None
        if reply.status // 100 != 2 and reply.status not in accept:
            raise TransportError(
                f"{_origin(url)} answered HTTP {reply.status}",
                unprocessed=reply.status == 429,
                crashed=reply.status >= 500,
                gateway=reply.status in (502, 503, 504),
                retry_after=_seconds(reply.headers.get("Retry-After", "")),
            )
        return reply

    async def close(self) -> None:
        """Close every connection. A later request makes new ones."""
        pool, self._pool = self._pool, None
        if pool is not None:
            await pool.close()


def _body(value: Any, data: str | bytes | Mapping[str, str] | None) -> tuple[str, bytes]:
    """Return a body's media type, and its bytes."""
    if value is not None:
        return "application/json", json.dumps(value).encode()
    if isinstance(data, str):
        return "text/plain; charset=utf-8", data.encode(errors="replace")
    if isinstance(data, Mapping):
        return "application/x-www-form-urlencoded", urlencode(data, errors="replace").encode()
    return "application/octet-stream" if data else "", data or b""


def _origin(url: str) -> str:
    """A path or a query may hold a key."""
    return str(URL(url).origin())


def _seconds(retry_after: str) -> float | None:
    if retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    moment = parsedate_tz(retry_after)
    return max(mktime_tz(moment) - time.time(), 0) if moment else None
