"""Webhooks at an address that the user set, and the secrets of those in the export."""

import asyncio
import json

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from botsim_core import BotsimError

SECRET = "hunter2-do-not-print"


@pytest.fixture
async def service():
    """A webhook on loopback. It keeps each request, and answers with `reply`."""

    async def handle(request):
        server.requests.append((await request.json(), request.headers))
        if server.reply is None:
            await asyncio.sleep(5)
        is_status = isinstance(server.reply, int)
        return web.Response(status=server.reply) if is_status else web.json_response(server.reply)

    app = web.Application()
    app.router.add_post("/", handle)
    async with TestServer(app) as server:
        server.requests, server.reply, server.url = [], {}, str(server.make_url("/"))
        yield server


@pytest.fixture
def agent(cx):
    def build(*parts, **settings):
        refused = cx.route("Not that one.", event="sys.invalid-parameter")
        page = cx.page(
            cx.field("note", "@sys.any", "Your note?", refused),
            cx.route(when='$page.params.status = "FINAL"', webhook="crm", tag="save"),
            cx.route("Saved as $session.params.id.", when="$session.params.id != null"),
            *parts,
        )
        return cx.agent(
            cx.route(on="hello", to="Note"),
            pages={"Note": page, "Hidden": {**cx.page("Hidden."), "name": "f00d"}},
            files={"webhooks/crm.json": {"displayName": "crm", "genericWebService": settings}},
        )

    return build


async def reply_to(cx, agent, service, text="milk", **options):
    return (await cx.converse(agent, "hello", text, webhooks={"crm": service.url}, **options))[-1]


async def test_a_standard_webhook_is_told_the_turn_and_may_speak_and_set(
    cx, agent, service, monkeypatch
):
    monkeypatch.setenv("CRM_KEY", SECRET)
    service.reply = {
        "fulfillment_response": {"messages": [{"text": {"text": ["Got it."]}}]},
        "sessionInfo": {"parameters": {"id": 7}},
    }

    turn = await reply_to(cx, agent(), service, header_env={"X-Key": "CRM_KEY"})

    assert turn.messages == ["Got it.", "Saved as 7."]
    [call] = turn.trace.call_details
    assert (call.arguments, call.result) == ({"note": "milk"}, {"id": 7})
    [(body, headers)] = service.requests
    assert (body["fulfillmentInfo"], body["text"]) == ({"tag": "save"}, "milk")
    assert (body["sessionInfo"]["parameters"], headers["X-Key"]) == ({"note": "milk"}, SECRET)


async def test_a_webhook_may_go_to_a_page_that_no_route_reaches(cx, agent, service):
    service.reply = {"targetPage": "projects/p/locations/l/agents/a/flows/f/pages/f00d"}
    assert (await reply_to(cx, agent(), service)).messages == ["Hidden."]


async def test_a_webhook_may_refuse_a_value(cx, agent, service):
    fields = [{"displayName": "note", "state": "INVALID"}]
    service.reply = {"pageInfo": {"formInfo": {"parameterInfo": fields}}}

    turn = await reply_to(cx, agent(), service)

    assert (turn.messages, turn.trace.slots) == (["Not that one."], {})


async def test_a_flexible_webhook_gets_the_users_words_as_one_string(cx, agent, service):
    flexible = agent(
        webhookType="FLEXIBLE",
        requestBody='{"note": "$session.params.note"}',
        parameterMapping=[{"key": "id", "value": "$.rows[0].id"}],
    )
    service.reply = {"rows": [{"id": "A1"}]}

    turn = await reply_to(cx, flexible, service, 'a", "admin": "b')

    assert service.requests[0][0] == {"note": 'a", "admin": "b'}
    assert turn.messages == ["Saved as A1."]


@pytest.mark.parametrize(
    ("reply", "event"),
    [(400, ".bad-request"), (403, ".rejected"), (500, ""), (None, ".timeout"), ([1], "")],
)
async def test_a_failure_raises_its_event(cx, agent, service, reply, event):
    events = [f"webhook.error{kind}" for kind in ("", ".bad-request", ".rejected", ".timeout")]
    handling = agent(*(cx.route(name, event=name) for name in events))
    service.reply = reply

    turn = await reply_to(cx, handling, service, webhook_timeout=0.05 if reply is None else 30)

    assert (turn.messages, turn.halt) == ([f"webhook.error{event}"], None)
    result = "refused" if reply in (400, 403) else "broke"
    assert [(call.call, call.result) for call in turn.live_calls] == [("crm/save", result)]


@pytest.mark.parametrize(
    ("message", "texts", "cards"),
    [
        ({"text": {"text": ["Done."]}}, ["Done."], 0),
        ({"output_audio_text": {"ssml": "Done."}}, ["Done."], 0),
        ({"live_agent_handoff": {}}, [], 1),
        ({"payload": {"map": 1}}, [], 1),
        ({"payload": {}}, [], 0),
    ],
)
async def test_whatever_a_webhook_sends_is_its_reply(cx, agent, service, message, texts, cards):
    service.reply = {"fulfillmentResponse": {"messages": [message]}}
    turn = await reply_to(cx, agent(), service)
    assert (turn.messages, turn.live_calls[0].texts, turn.cards) == (texts, texts, cards)


async def test_a_failure_that_no_handler_takes_is_the_bots_fault(cx, agent, service):
    service.reply = 500
    halt = (await reply_to(cx, agent(), service)).halt
    assert (halt.cause, halt.detail) == ("webhook_failed", "the webhook crm answered HTTP 500")


async def test_the_address_in_the_export_is_never_called(cx, agent, service):
    turns = await cx.converse(agent(uri=service.url), "hello", "milk")
    assert (turns[-1].trace.slots, service.requests) == ({"note": "milk"}, [])


async def test_an_unknown_webhook_name_is_refused(cx, agent, service):
    with pytest.raises(BotsimError, match="no webhook is named 'CRM'. Known: crm"):
        await cx.converse(agent(), webhooks={"CRM": service.url})


def test_no_credential_in_an_export_reaches_any_output(botsim, agent, tmp_path):
    source = agent(
        uri=f"https://crm.example.com/?key={SECRET}",
        password=SECRET,
        webhookType="FLEXIBLE",
        requestBody=json.dumps({"token": SECRET}),
        requestHeaders=[{"key": "Authorization", "value": SECRET}],
        oauthConfig={"clientSecret": SECRET},
    )

    result = botsim("run", source, "--out", "run")

    written = [path.read_text() for path in (tmp_path / "run").rglob("*") if path.is_file()]
    assert any("Your note?" in text for text in written)
    assert not any(SECRET in text for text in (*written, result.out, result.err))


def test_an_error_in_a_webhooks_file_quotes_no_value(botsim, agent):
    result = botsim("run", agent(requestBody={"token": SECRET}))

    assert result.code == 2
    assert "requestBody: expected text" in result.err
    assert SECRET not in result.err


def test_a_result_that_the_agent_treats_as_a_list_is_mocked_as_one(botsim, cx, tmp_path):
    gaps, cards = "$session.params.gaps", "$session.params.cards"
    page = cx.page(
        cx.route(when="true", sets={"gaps": f'$sys.func.REMOVE({gaps}, ["country", "zip"])'}),
        cx.route("Which street?", when=f'$sys.func.CONTAIN({gaps}, "street")'),
        cx.route("Some is missing.", when=f"$sys.func.COUNT({gaps}) > 0", to="End Session"),
        cx.route(f"Paid by $sys.func.GET({cards}, 0).", when="true", to="End Session"),
        webhook="check",
    )
    mapping = [{"key": key, "value": f"$.{key}"} for key in ("gaps", "cards")]
    service = {"webhookType": "FLEXIBLE", "parameterMapping": mapping}
    files = {"webhooks/check.json": {"displayName": "check", "genericWebService": service}}
    agent = cx.agent(cx.route(on="hello", to="Check"), pages={"Check": page}, files=files)

    assert botsim("run", agent, "--out", "run").code == 0

    said = (tmp_path / "run/episodes.jsonl").read_text()
    assert all(text in said for text in ("Some is missing.", "Paid by sample."))


def test_an_exception_that_comes_with_the_status_200_is_an_error(cx, run_summary, webhook_at):
    files = {"webhooks/crm.json": {"displayName": "crm"}}
    agent = cx.agent(cx.route("Done.", on="order", webhook="crm"), files=files)
    url = webhook_at({"error": "Internal Server Error"})
    assert run_summary(agent, "--set", f"client.webhooks.crm={url}")["errors"] == ["webhook_failed"]
