"""A loopback getReply API that fronts the emulator."""

import hashlib
import re
import time

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from anyio.from_thread import start_blocking_portal

from botsim_core import Session
from botsim_flowbot.emulator import Emulator
from botsim_flowbot.options import EmulatorOptions

PUBKEY, SECRET = "public-key-of-the-test", "secret-key-of-the-test"


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    monkeypatch.setenv("FLOWBOT_PUBKEY", PUBKEY)
    monkeypatch.setenv("FLOWBOT_SECRET", SECRET)
    return PUBKEY, SECRET


class Platform:
    """Serves a bot to requests that are rightly signed, fresh, and not replayed."""

    def __init__(self, source):
        self.emulator = Emulator(source, EmulatorOptions())
        self.users, self.nonces, self.requests = {}, set(), []

    def is_signed(self, headers):
        pubkey, nonce, moment, signature = (
            headers.get(f"Api-Auth-{name}", "") for name in ("pubkey", "nonce", "timestamp", "sign")
        )
        fresh = nonce not in self.nonces and abs(time.time() - int(moment or 0)) < 300
        self.nonces.add(nonce)
        expected = hashlib.sha1((nonce + moment + SECRET).encode()).hexdigest()
        well_formed = re.fullmatch("[A-Za-z0-9]{32}", nonce)
        return fresh and well_formed and (pubkey, signature) == (PUBKEY, expected)

    async def handle(self, request):
        if not self.is_signed(request.headers):
            return web.json_response({"message": "bad credentials"}, status=401)
        body = await request.json()
        self.requests.append((request.method, request.path, body))
        name = body["username"]
        if name not in self.users:
            self.users[name] = await self.emulator.open(Session(id=name))
        turn = await self.users[name].send(body["query"]["text"]["content"])
        reply = {
            "msgId": "1",
            "responses": [{"msgBody": {"text": {"content": text}}} for text in turn.messages],
            "quickReply": {"quickReplies": list(turn.buttons)},
            "slots": [{"name": k, "value": str(v)} for k, v in turn.trace.slots.items()],
            "intent": {"id": 3, "name": turn.trace.intent} if turn.trace.intent else None,
        }
        return web.json_response({key: value for key, value in reply.items() if value})


@pytest.fixture
def platform(sound):
    return Platform(sound)


@pytest.fixture
def served(platform):
    """The client's options for the sound bot, which another thread serves."""
    with start_blocking_portal() as portal:
        server = RawTestServer(platform.handle)
        with portal.wrap_async_context_manager(server):
            yield {"url": str(server.make_url("/")), "agent": "7", "channel": "web"}
