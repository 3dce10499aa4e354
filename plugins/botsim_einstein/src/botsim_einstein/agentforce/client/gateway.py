"""Requests to Salesforce's gateway for agents, with the token that all sessions share."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from botsim_core import HttpLink, HttpReply, TransportError
from botsim_einstein.salesforce import FAILURES, OUTAGES, Token, failure

_ROOT = "einstein/ai-agent"
_BUSY_SECONDS = 5.0
_HINTS = {
    401: "a new token was refused too",
    403: "the app needs the scopes api, chatbot_api and sfap_api",
    404: "the session is over, the agent is not active, or its id or client.api_url is wrong",
}


class Gateway:
    """`sign_in` asks for a token. `advice` says what to check if Salesforce refuses one."""

    def __init__(
        self,
        url: str,
        sign_in: Callable[[HttpLink, tuple[int, ...]], Awaitable[HttpReply]],
        advice: str,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        self._url = f"{url.rstrip('/')}/{_ROOT}"
        self._headers = dict(headers or {})
        self._link = HttpLink()
        self._token = Token(lambda: sign_in(self._link, (302, 400, 401, 403, *OUTAGES)), advice)

    async def close(self) -> None:
        self._token.reset()
        await self._link.close()

    async def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
        *,
        to_agent: bool = False,
    ) -> HttpReply:
        """Only a request that goes `to_agent`, as a user's message does, can crash it."""

        async def attempt(token: str) -> HttpReply:
            return await self._link.request(
                method,
                f"{self._url}/{path}",
                json=body,
                headers={"Authorization": f"Bearer {token}", **self._headers, **(headers or {})},
                accept=(*_HINTS, *FAILURES, 400, 412, 423, 500),
            )

        reply = await attempt(token := await self._token.get())
        if reply.status == 401:
            reply = await attempt(token := await self._token.get(expired=token))
        if reply.status == 423:
            message = "the Agent API answered HTTP 423: the session is busy"
            raise TransportError(message, unprocessed=True, retry_after=_BUSY_SECONDS)
        if reply.status >= 400:
            raise failure("Agent API", reply, token, _HINTS, can_crash=to_agent)
        return reply
