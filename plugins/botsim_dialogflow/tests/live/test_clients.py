import json
import sys

import pytest
from grpc import StatusCode

from botsim_core import BotsimError, Context, Run, Session, TransportError
from botsim_dialogflow.live.address import Address
from botsim_dialogflow.live.options import LiveOptions
from botsim_dialogflow.plugin import botsim_clients


async def say(server, *texts, context=None, **options):
    (component,) = (c for c in botsim_clients() if c.name == server.client)
    options = LiveOptions(agent=server.path, endpoint=server.endpoint, **options)
    client = component.factory(options, context or Context())
    try:
        conversation = await client.open(Session(id="x" * 50))
        return [await conversation.start()] + [await conversation.send(text) for text in texts]
    finally:
        await client.close()


def test_a_live_agent_is_judged_as_its_emulator_is(front, run_summary, source):
    def faults(summary):
        return {(f["cause"], f["where"]) for f in summary["findings"] if f["severity"] == "error"}

    quiet = ("--set", "goals.seeds_per_intent=0")
    emulated, live = (
        run_summary(source, *quiet),
        run_summary(source, *quiet, *front(source).flags()),
    )
    assert faults(live) == faults(emulated) != set()
    assert live["episodes"]["inconclusive"] == live["episodes"]["error"] == 0
    assert not Run(live["folder"]).manifest.emulated


def test_a_sound_live_agent_passes_though_the_quota_bites(front, run_summary, sound_pizzeria):
    server = front(sound_pizzeria)
    server.refusals = [StatusCode.RESOURCE_EXHAUSTED] * 3
    summary = run_summary(sound_pizzeria, "--episodes", "20", *server.flags(quota_wait=0.01))
    assert (summary["code"], summary["episodes"]["passed"]) == (0, 20)
    assert len(server.requests) == summary["turns"] + 3


@pytest.mark.parametrize(
    ("status", "again", "words"),
    [
        (StatusCode.RESOURCE_EXHAUSTED, True, "client.rate"),
        (StatusCode.UNAVAILABLE, False, "UNAVAILABLE"),
        (StatusCode.DEADLINE_EXCEEDED, False, "DEADLINE_EXCEEDED"),
        (StatusCode.PERMISSION_DENIED, False, "role"),
        (StatusCode.NOT_FOUND, False, "location"),
    ],
)
async def test_only_a_refused_message_may_be_sent_again(front, source, status, again, words):
    server = front(source)
    server.refusals = [status]
    with pytest.raises(TransportError, match=words) as caught:
        await say(server, "hello")
    assert (caught.value.unprocessed, len(server.requests)) == (again, 1)


async def test_a_failed_connect_may_be_tried_again(front, pizzeria):
    server = front(pizzeria)
    server.server.stop(0).wait()
    with pytest.raises(TransportError, match=r"cannot connect to 127\.0\.0\.1") as caught:
        await say(server, "hello")
    assert caught.value.unprocessed


async def test_cx_sends_the_environment_the_language_and_once_the_parameters(front, bikes):
    server = front(bikes)
    context = Context(parser_options={"language": "de", "parameters": {"member": True}})
    turns = await say(server, "hello", "", context=context, environment="prod")
    first, second = server.requests
    assert first.session.startswith(f"{server.path}/environments/prod/sessions/")
    assert (first.session, first.query_input.language_code) == (second.session, "de")
    assert (dict(first.query_params.parameters), bool(second.query_params.parameters)) == (
        {"member": True},
        False,
    )
    assert (turns[2].trace.missed, turns[2].trace.slots) == (True, {"member": True})


async def test_es_opens_with_the_welcome_event_where_no_phrase_can(front, es):
    agent = es.agent(es.intent("hi", [], "Hello.", events=["WELCOME"]))
    server = front(agent)
    (opening,) = await say(server, context=Context(source=agent), environment="prod")
    assert opening.messages == ["Hello."]
    assert server.requests[0].session.startswith("projects/p/agent/environments/prod/users/-/")


async def test_a_cx_conversation_opens_with_the_welcome_event(front, tmp_path):
    said = {"messages": [{"text": {"text": ["Welcome."]}}]}
    flow = {
        "displayName": "Main",
        "eventHandlers": [{"event": "WELCOME", "triggerFulfillment": said}],
    }
    (tmp_path / "flows/Main").mkdir(parents=True)
    (tmp_path / "flows/Main/Main.json").write_text(json.dumps(flow))
    (tmp_path / "agent.json").write_text('{"defaultLanguageCode": "en", "startFlow": "Main"}')
    server = front(tmp_path)
    (opening,) = await say(server, context=Context(source=tmp_path))
    assert (opening.messages, server.requests[0].query_input.event.event) == (
        ["Welcome."],
        "WELCOME",
    )


async def test_a_failed_webhook_is_reported_without_its_address(front, source):
    server = front(source)
    status = {"code": 14, "message": "https://user:hunter2@hook.invalid"}
    in_cx = {"queryResult": {"webhookStatuses": [{}, status]}}
    server.extra = in_cx if server.client == "dialogflow-cx" else {"webhookStatus": status}
    halt = (await say(server, "hello"))[1].halt
    assert (halt.cause, halt.detail) == ("webhook_failed", "the webhook failed with UNAVAILABLE")


@pytest.mark.parametrize(
    ("status", "result"),
    [
        ({"message": "Webhook execution successful"}, "answered"),
        ({"code": 5}, "refused"),
        ({"code": 4}, "broke"),
        ({"code": 3, "message": "Failed to parse webhook JSON response"}, "broke"),
    ],
)
async def test_a_webhooks_status_tells_how_the_call_went(front, source, status, result):
    server = front(source)
    in_cx = {"queryResult": {"webhookStatuses": [status]}}
    server.extra = in_cx if server.client == "dialogflow-cx" else {"webhookStatus": status}
    assert [call.result for call in (await say(server, "hello"))[1].live_calls] == [result]


def test_a_message_past_the_limit_is_not_sent(front, run_summary, es):
    agent = es.agent(es.intent("talk", ["hello", "so " * 100], "Hello."), es.fallback())
    server = front(agent)
    summary = run_summary(agent, *server.flags())
    assert (summary["errors"], summary["episodes"]["error"]) == ([], 0)
    assert 0 < max(len(request.query_input.text.text) for request in server.requests) <= 256


@pytest.mark.parametrize(
    ("given", "agent", "region"),
    [
        ("projects/p", "projects/p/agent", ""),
        ("projects/p/locations/europe-west2/agent", "", "europe-west2-"),
        ("projects/p/locations/global/agents/a-1", "", ""),
        (
            "https://console.example/cx/projects/p/locations/us-east1/agents/a/flows/0?x",
            "projects/p/locations/us-east1/agents/a",
            "us-east1-",
        ),
    ],
)
def test_the_host_follows_from_the_agent(given, agent, region):
    address = Address.parse(given, "client.agent")
    assert (address.agent, address.host) == (agent or given, f"{region}dialogflow.googleapis.com")


@pytest.mark.parametrize("given", ["p", "projects/p/agents/a", "projects/p/locations/x.example#"])
def test_what_names_no_agent_is_refused(given):
    with pytest.raises(BotsimError, match=r"client\.agent must be"):
        Address.parse(given, "client.agent")


@pytest.mark.parametrize(
    ("client", "agent", "advice"),
    [
        ("dialogflow-es", "projects/p", "gcloud auth application-default login"),
        ("dialogflow-es", "projects/p/locations/eu/agents/a", "use the client dialogflow-cx"),
        ("dialogflow-cx", "projects/p", "use the client dialogflow-es"),
    ],
)
def test_a_mistake_in_the_set_up_is_explained(botsim, pizzeria, client, agent, advice):
    settings = (f"--set=client.agent={agent}", "--set=client.endpoint=127.0.0.1:1")
    result = botsim("run", pizzeria, "--client", client, *settings)
    assert result.code == 2
    assert advice in result.err


def test_without_google_s_libraries_the_extra_is_named(botsim, monkeypatch):
    monkeypatch.setitem(sys.modules, "botsim_dialogflow.live.download", None)
    assert "botsim_dialogflow[live]" in botsim("dialogflow", "export", "projects/p").err
