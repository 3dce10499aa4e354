"""A loopback Runtime API that fronts the emulator."""

import asyncio
import threading
import uuid

import jwt
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from botsim_core import Context, Mock, Session
from botsim_einstein.emulator import Emulator
from botsim_einstein.options import EmulatorOptions

ORG, BOT, USER, APP = "00D000000000001AAA", "0Xx000000000001AAA", "qa@example.com", "app-key-7"
FIELDS = {
    "text": {"text"},
    "choice": {"choiceId", "inReplyToMessageId"},
    "transferSucceeded": {"inReplyToMessageId"},
    "transferFailed": {"inReplyToMessageId", "reason"},
}
MOCKS = {
    "FindOrder": [Mock(slots={"Status": "packed"})],
    "FreeSlots": [Mock(slots={"$choices": ["9:00", "14:00"]})],
}
# What the shop says just before it hands over, and when that fails.
HAND_OVER, NO_AGENT = "Let me find a mechanic.", "No Agent"


class Salesforce:
    """Answers as the OpenAPI description says. A request that breaks it lands in `breaches`."""

    app_key, hand_over = APP, HAND_OVER
    # A client that gave up on a reply cannot know the CRC that came with it.
    loses_replies = False

    def __init__(self, source, public_key):
        self.emulator = Emulator(EmulatorOptions(), Context(source=source))
        self.public_key = public_key
        self.tokens, self.sign_ins = set(), 0
        self.sessions, self.request_ids, self.breaches = {}, set(), []
        self.messages, self.end_reasons = [], []
        # What to answer the next messages with, in place of processing them. None processes one.
        self.script = []
        self.app = web.Application(middlewares=[self.guard])
        self.app.router.add_post("/services/oauth2/token", self.sign_in)
        self.app.router.add_post(f"/v5.3.0/bots/{BOT}/sessions", self.start)
        self.app.router.add_post("/v5.3.0/sessions/{id}/messages", self.send)
        self.app.router.add_delete("/v5.3.0/sessions/{id}", self.end)

    @web.middleware
    async def guard(self, request, handler):
        try:
            if request.path.startswith("/v5"):
                assert request.headers["X-Org-Id"] == ORG
                assert uuid.UUID(request.headers["X-Request-ID"]) not in self.request_ids
                self.request_ids.add(uuid.UUID(request.headers["X-Request-ID"]))
                if request.headers["Authorization"].removeprefix("Bearer ") not in self.tokens:
                    return web.json_response({}, status=401)
            return await handler(request)
        except (AssertionError, KeyError, ValueError, jwt.PyJWTError) as error:
            self.breaches.append(error)
            return web.json_response({}, status=400)

    async def sign_in(self, request):
        form = await request.post()
        assert form["grant_type"] == "urn:ietf:params:oauth:grant-type:jwt-bearer"
        checks = {"audience": self.url, "issuer": APP, "options": {"require": ["exp"]}}
        claims = jwt.decode(form["assertion"], self.public_key, ["RS256"], **checks)
        self.sign_ins += 1
        if claims["sub"] != USER:
            refusal = {"error": "invalid_grant", "error_description": "user hasn't approved"}
            return web.json_response(refusal, status=400)
        self.tokens.add(token := f"access-token-{self.sign_ins}")
        return web.json_response({"access_token": token})

    async def start(self, request):
        body = await request.json()
        assert body["forceConfig"] == {"endpoint": "https://shop.example.com"}
        assert all(v.keys() == {"name", "type", "value"} for v in body["variables"])
        self.variables = body["variables"]
        key = str(uuid.UUID(body["externalSessionKey"]))
        assert key not in self.sessions
        chat = await self.emulator.open(Session(id=key, mocks=MOCKS))
        session = self.sessions[key] = {"chat": chat, "sequence": 0, "open": True}
        return self.reply(session, await chat.start(), body, sessionId=key)

    def session(self, request):
        session = self.sessions[request.match_info["id"]]
        assert session["open"]
        assert request.headers["X-Runtime-CRC"] == session["crc"]
        return session

    async def send(self, request):
        session, body = self.session(request), await request.json()
        message, kind = body["message"], body["message"]["type"]
        assert message.keys() == {"type", "sequenceId"} | FIELDS[kind]
        assert message["sequenceId"] > session["sequence"]
        assert kind == "text" or message["inReplyToMessageId"] == session["last"]["id"]
        assert kind.startswith("transfer") == (session["last"]["type"] == "escalate")
        if self.script and (scripted := self.script.pop(0)) is not None:
            return scripted
        session["sequence"] = message["sequenceId"]
        self.messages.append(message)
        if kind == "transferSucceeded":
            return web.json_response({"messages": []})
        if kind == "transferFailed":
            session["chat"] = await self.emulator.open(Session(id="next", mocks=MOCKS))
        labels = {choice["id"]: choice["label"] for choice in session["last"].get("choices", ())}
        text = labels[message["choiceId"]] if kind == "choice" else message.get("text", NO_AGENT)
        return self.reply(session, await session["chat"].send(text), body)

    async def end(self, request):
        self.session(request)["open"] = False
        self.end_reasons.append(request.headers["X-Session-End-Reason"])
        return web.json_response({"messages": [], "_links": None, "variables": None})

    def reply(self, session, turn, body, **more):
        assert body["responseOptions"]["variables"] == {"include": True, "onlyChanged": False}
        messages = [{"type": "text", "text": text} for text in turn.messages]
        if turn.buttons:
            choices = [{"id": str(uuid.uuid4()), "label": label} for label in turn.buttons]
            messages.append({"type": "choices", "widget": "buttons", "choices": choices})
        if HAND_OVER in turn.messages:
            messages.append({"type": "escalate", "targets": []})
        elif turn.ended:
            messages.append({"type": "sessionEnded", "reason": "Action"})
            session["open"] = False
        messages = [{**message, "id": str(uuid.uuid4())} for message in messages]
        session |= {"last": (messages or [{"type": ""}])[-1], "crc": str(uuid.uuid4())}
        taken = [turn.trace.intent] if turn.trace.intent else []
        more["intents"] = [
            {"label": name.replace("_", " "), "confidenceScore": 1} for name in taken
        ]
        more["variables"] = [
            {"name": k, "type": "text", "value": v} for k, v in turn.trace.slots.items()
        ]
        headers = {"X-Runtime-CRC": session["crc"]}
        return web.json_response({"messages": messages, **more}, headers=headers)


@pytest.fixture(scope="module")
def key():
    return rsa.generate_private_key(65537, 2048)


@pytest.fixture
def org(shop, key, monkeypatch):
    """Runs in a thread, since the command line brings an event loop of its own."""
    form = (serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    monkeypatch.setenv("EINSTEIN_CONSUMER_KEY", APP)
    monkeypatch.setenv(
        "EINSTEIN_PRIVATE_KEY", key.private_bytes(serialization.Encoding.PEM, *form).decode()
    )
    org, loop = Salesforce(shop, key.public_key()), asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    server = Server(org.app)
    asyncio.run_coroutine_threadsafe(server.start_server(), loop).result()
    org.url = str(server.make_url("")).rstrip("/")
    org.settings = {"url": org.url, "login_url": org.url, "org_url": "https://shop.example.com"}
    org.settings |= {"org_id": ORG, "bot_id": BOT, "username": USER}
    yield org
    asyncio.run_coroutine_threadsafe(server.close(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()
    assert org.loses_replies or org.breaches == []
