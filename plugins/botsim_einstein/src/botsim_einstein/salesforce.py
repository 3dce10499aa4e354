"""What Salesforce's APIs for bots and for agents have in common: the token, and the errors."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from botsim_core import BotsimError, HttpReply, TransportError, quote, without_secrets

# From the sign-in, these are no crash of the bot.
OUTAGES = range(500, 600)
# Salesforce answers with these when it is itself in trouble, and when a bot's action is.
FAILURES = (422, 502, 503, 504)
_OWN_CODE = re.compile(r"\b(?:apex|flow\b|invocation)", re.IGNORECASE)


class Token:
    """The one access token that all sessions share.

    `sign_in` asks for one. `advice` says what to check if Salesforce refuses it.
    """

    def __init__(
        self, sign_in: Callable[[], Awaitable[HttpReply]], advice: str, user: str = ""
    ) -> None:
        self._sign_in = sign_in
        self._advice = advice
        self._whose = f" of {user}" if user else ""
        self.reset()

    def reset(self) -> None:
        self._token = self._refusal = ""
        self._lock = asyncio.Lock()

    async def get(self, *, expired: str = "") -> str:
        """Return a token, and a new one if the one held is `expired`.

        Refused credentials end the run, and are not tried again, since that can lock the user out.
        """
        async with self._lock:
            if self._token in ("", expired) and not self._refusal:
                await self._fetch()
            if self._refusal:
                raise BotsimError(
                    f"Salesforce refused the sign-in{self._whose}: {self._refusal}. {self._advice}"
                )
            return self._token

    async def _fetch(self) -> None:
        reply = await self._sign_in()
        if reply.status in OUTAGES:
            raise TransportError(f"Salesforce's sign-in answered HTTP {reply.status}")
        match _data(reply):
            case {"access_token": str(token)} if token and token.isprintable():
                self._token = token
            case {"error_description": str(reason)} | {"error": str(reason)}:
                self._refusal = quote(reason)
            case _:
                self._refusal = self._refusal_in(reply)

    def _refusal_in(self, reply: HttpReply) -> str:
        """Say what is wrong with a reply that has neither a token nor a reason."""
        return f"it answered HTTP {reply.status}, with no token"


def failure(
    api: str, reply: HttpReply, token: str, hints: Mapping[int, str], *, can_crash: bool = True
) -> TransportError:
    """Return the error for a request that failed. `hints` explain statuses."""
    own_code = reply.status in FAILURES and _OWN_CODE.search(reply.text) is not None
    message = f"the {api} answered HTTP {reply.status}"
    if why := "an Apex action or a flow failed" if own_code else hints.get(reply.status):
        message += f": {why}"
    match _data(reply):
        case {"message": str(told)} if told.strip():
            message += f". It said {quote(without_secrets(told.strip().replace(token, '***')))}"
    return TransportError(message, crashed=can_crash and (own_code or reply.status == 500))


def _data(reply: HttpReply) -> Any:
    try:
        return json.loads(reply.body)
    except (ValueError, RecursionError):
        return None
