"""One session with a live bot. It has one request in flight at a time."""

import uuid
from itertools import count
from typing import Any
from urllib import parse

from botsim_core import BotTurn, HttpLink, HttpReply, TransportError
from botsim_einstein.options import RuntimeOptions
from botsim_einstein.runtime.replies import Reply, ReplyReader
from botsim_einstein.runtime.sign_in import SignIn
from botsim_einstein.salesforce import FAILURES, failure

_VERSION = "v5.3.0"
_TRACE = {"intents": True, "variables": {"include": True, "onlyChanged": False}}
# Seconds to wait after each 423 in a row. Salesforce frees a session after 30 s at most.
_BUSY_WAITS = (0.5, 5.0, 25.0)
# A dialog for failed transfers may itself transfer, again and again.
_TRANSFERS_A_TURN = 5
_HINTS = {
    401: "a new token was refused too: add the connected app to the bot's Connections",
    403: "the connected app needs the scope chatbot_api",
    404: "the session is over, the bot is not active, or client.bot_id or org_id is wrong",
}


class RuntimeSession:
    """A step that the core tries again goes on at the request that was turned away."""

    def __init__(
        self, options: RuntimeOptions, link: HttpLink, sign_in: SignIn, reader: ReplyReader
    ) -> None:
        self._options = options
        self._link = link
        self._sign_in = sign_in
        self._reader = reader
        self._path = ""
        self._crc: dict[str, str] = {}
        self._sequence = count(1)
        self._busy = 0
        self._reply = Reply()

    async def start(self) -> BotTurn:
        if not self._path:
            options = self._options
            variables = options.variables.items()
            request = {
                "externalSessionKey": str(uuid.uuid4()),
                "forceConfig": {"endpoint": options.org_url},
                "variables": [{"name": n, "type": "text", "value": v} for n, v in variables],
                "responseOptions": _TRACE,
            }
            path = f"bots/{parse.quote(options.bot_id, safe='')}/sessions"
            body = (await self._request("POST", path, request)).json()
            if not isinstance(body, dict) or not isinstance(body.get("sessionId"), str):
                raise TransportError("the reply holds no session id")
            self._path = f"sessions/{parse.quote(body['sessionId'], safe='')}"
            self._reader.read(body, self._reply)
        return await self._finish_turn()

    async def send(self, text: str) -> BotTurn:
        if self._reply.escalation is None:
            choice = self._choice(text)
            body = await self._post(choice or {"type": "text", "text": text})
            self._reply = Reply()
            self._reader.read(body, self._reply)
            if choice:
                # The button decided, whatever intent its label resembles.
                self._reply.intent = None
        return await self._finish_turn()

    async def close(self) -> None:
        if self._path and not self._reply.end_reason:
            reason = "Transfer" if self._reply.transferred else "UserRequest"
            await self._request("DELETE", self._path, headers={"X-Session-End-Reason": reason})

    def _choice(self, text: str) -> dict[str, Any] | None:
        """Press the button that `text` names. Sources disagree on indexes, so this uses its id."""
        for label, choice_id in self._reply.choices:
            if label.casefold().split() == text.casefold().split():
                asked = self._reply.choices_id
                return {"type": "choice", "choiceId": choice_id, "inReplyToMessageId": asked}
        return None

    async def _finish_turn(self) -> BotTurn:
        """Answer each hand-over as the settings say."""
        reply, succeeds = self._reply, self._options.transfer == "succeeded"
        outcome = {"type": "transferFailed", "reason": "NoAgentAvailable"}
        if succeeds:
            outcome = {"type": "transferSucceeded"}
        for _ in range(_TRANSFERS_A_TURN):
            if reply.escalation is None or reply.end_reason:
                return reply.turn()
            body = await self._post({**outcome, "inReplyToMessageId": reply.escalation})
            reply.escalation, reply.transferred = None, succeeds
            self._reader.read(body, reply)
        raise TransportError("the bot asks for a transfer again each time that one fails")

    async def _post(self, message: dict[str, Any]) -> Any:
        numbered = {**message, "sequenceId": next(self._sequence)}
        request = {"message": numbered, "responseOptions": _TRACE}
        return (await self._request("POST", f"{self._path}/messages", request)).json()

    async def _request(
        self, method: str, path: str, body: Any = None, headers: dict[str, str] | None = None
    ) -> HttpReply:
        async def attempt(token: str) -> HttpReply:
            own = {
                "Authorization": f"Bearer {token}",
                "X-Org-Id": self._options.org_id,
                "X-Request-ID": str(uuid.uuid4()),
            }
            return await self._link.request(
                method,
                f"{self._options.url.rstrip('/')}/{_VERSION}/{path}",
                json=body,
                headers=own | self._crc | (headers or {}),
                accept=(*_HINTS, *FAILURES, 400, 423, 500),
            )

        token = await self._sign_in.get()
        reply = await attempt(token)
        if reply.status == 401:
            reply = await attempt(token := await self._sign_in.get(expired=token))
        if reply.status == 423:
            wait = _BUSY_WAITS[min(self._busy, len(_BUSY_WAITS) - 1)]
            self._busy += 1
            message = "the Runtime API answered HTTP 423: the session is busy"
            raise TransportError(message, unprocessed=True, retry_after=wait)
        self._busy = 0
        if reply.status >= 400:
            raise failure("Runtime API", reply, token, _HINTS)
        if crc := reply.headers.get("X-Runtime-CRC"):
            self._crc = {"X-Runtime-CRC": crc}
        return reply
