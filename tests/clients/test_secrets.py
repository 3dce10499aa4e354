"""A secret in a client's settings reaches no file or terminal, even when the bot says it."""

import json
import re
from base64 import b64encode
from urllib.parse import quote

import pytest
from aiohttp import web

from botsim_core import BotTurn, HttpLink, Trace, TransportError
from botsim_core.api.client import Halt, LiveCall
from botsim_core.clients.options import HttpOptions
from botsim_core.clients.secrets import secrets_of_option, secrets_of_variable
from botsim_core.simulate.masking import Mask

KEY = "sesame-0123"


async def echo(request):
    said = f"{request.rel_url} {dict(request.query)} {dict(request.headers)} {await request.text()}"
    return web.json_response({"messages": [f"Bad request: {said}"], "buttons": [said.upper()]})


def everything(run):
    return run.out + run.err + "".join(path.read_text() for path in run.folder.iterdir())


@pytest.mark.parametrize(
    "settings",
    [
        [f"url=http://HOST/?key={KEY}"],
        ["url=http://HOST/?k=openwheat&token=sesame"],
        [f"url=http://HOST/?s={{session}}&code={quote('sesame/01+2=', safe='')}"],
        [f"url=http://HOST/bot{KEY}/chat"],
        ["url=http://me:sesame@HOST/"],
        ["url=http://HOST/", f"headers.Authorization=Bearer {KEY}"],
        ["url=http://HOST/", f"headers.X-Tenant={KEY} ${{BOT_KEY}}"],
        ["url=http://HOST/", "body.text={text}", "body.login.password=sesame"],
        ["url=${BOT_URL}"],
    ],
)
def test_an_echoed_secret_is_masked(botsim, play, serve, monkeypatch, settings):
    host = serve(echo).removeprefix("http://")
    monkeypatch.setenv("BOT_KEY", "sesame too")
    monkeypatch.setenv("BOT_URL", f"http://{host}/?key={KEY}")
    flags = [f"--set=client.{s.replace('HOST', host)}" for s in (*settings, "buttons=buttons")]
    run = play(None, "--episodes=2", *flags)
    talks = (
        botsim("replay", run.folder, "flow-1", *flags),
        botsim("chat", "design.json", *flags, input="hi\n"),
    )
    for text in (everything(run), *(talk.out + talk.err for talk in talks)):
        assert "[secret]" in text
        # A word that has no secret's name is masked only beside the name that it has.
        assert not re.search(f"(?i)sesame|k=openwheat|{b64encode(b'me:sesame').decode()}", text)


def test_workers_mask_too(play, serve):
    run = play(None, "--episodes=2", "--workers=2", f"--set=client.url={serve(echo)}/?key={KEY}")
    assert ("[secret]" in everything(run), KEY in everything(run)) == (True, False)


@pytest.mark.parametrize("kind", [TransportError, ValueError])
def test_a_clients_error_is_masked(play, monkeypatch, kind):
    async def request(self, method, url, **_):
        raise kind(f"no way to {url}")

    monkeypatch.setattr(HttpLink, "request", request)
    run = play(None, "--episodes=1", f"--set=client.url=http://127.0.0.1:9/?key={KEY}")
    assert ("[secret]" in run.out + run.err, KEY in everything(run)) == (True, False)


def test_a_password_that_the_design_says_does_not_fail_a_sound_bot(play, serve, Shop):
    bot = Shop()

    async def handler(request):
        body = await request.json()
        return web.json_response({"messages": bot(body["session"], body["text"])})

    run = play(None, f"--set=client.url={serve(handler)}", "--set=client.headers.Token=order")
    assert run.verdicts() == {("passed", None)}


def test_ordinary_settings_garble_no_reply():
    options = {
        "url": "https://bot.example.com/api/v1alpha1/webhooks/customer-care?channel=website&v=2024-10-01",
        "headers": {"Accept": "application/json", "X-Language": "English", "Api-Key": "pass"},
        "body": {"max_tokens": 1000, "sort_key": "price", "prompt": "Be friendly, answer briefly."},
    }
    found = {
        s for key, value in options.items() for s in secrets_of_option(HttpOptions, key, value)
    }
    reply = (
        "Our website, customer-care and webhooks speak English and application/json since "
        "2024-10-01. Be friendly: the price of a passport is 1000, briefly."
    )
    assert Mask(found)(reply) == reply
    assert Mask(found)("Your key is pass.") == "Your key is [secret]."


def test_an_ordinary_address_is_remembered(play, serve):
    url = f"{serve(echo)}/api/v1/webhooks/chat"
    run = play(None, "--episodes=1", f"--set=client.url={url}")
    assert (
        json.loads((run.folder / "manifest.json").read_text())["settings"]["client"]["url"] == url
    )


def test_every_part_of_a_turn_is_masked():
    turn = BotTurn(
        trace=Trace(slots={"seen": {"headers": [KEY]}}),
        halt=Halt(cause="webhook_failed", detail=KEY),
        live_calls=[LiveCall(call="look", texts=[KEY])],
        omitted=KEY,
    )
    masked = Mask(secrets_of_variable(f"Bearer {KEY}"))(turn)
    assert repr(masked) == repr(turn).replace(KEY, "[secret]")
